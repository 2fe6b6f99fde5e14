"""The work that a hook starts and does not wait for: `python -m hippocampus.client.background TASK ...`."""

import sys

from hippocampus.client import machine
from hippocampus.client.config import Config, has_spooled_writes
from hippocampus.client.hooks import problems, wire
from hippocampus.client.hooks.triggers import TriggerCache
from hippocampus.client.repository import locate

_SECONDS = 30


def refresh_triggers(config: Config, folder: str) -> None:
    project = config.project_for(folder)
    request = {"current_project": project, "branch": locate(folder).feature_branch}
    answer = wire.post(config, "machines/triggers/", {**request, "machine": machine.describe()}, _SECONDS)
    TriggerCache(config, project).store(answer["triggers"])


def _refresh(folder: str) -> None:
    try:
        refresh_triggers(Config.load(), folder)
    except wire.WireError:
        return  # The prompt hook is the one that warns about the server.
    if has_spooled_writes():
        from hippocampus.client import spool

        spool.flush()


def _capture(agent: str, session: str, transcript: str, folder: str) -> None:
    from hippocampus.client import spool
    from hippocampus.client.capturing import capture_session

    spool.flush()
    capture_session(agent, session, transcript or None, folder)


def main(task: str, *arguments: str) -> None:
    try:
        if task == "capture":
            _capture(*arguments)
        else:
            _refresh(*arguments)
    except Exception:
        problems.log_exception(task)


if __name__ == "__main__":
    main(*sys.argv[1:])
