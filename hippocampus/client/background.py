"""The work that a hook starts and does not wait for: `python -m hippocampus.client.background TASK ...`."""

import sys
from collections.abc import Callable
from contextlib import suppress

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
    # The prompt hook is the one that warns about the server.
    with suppress(wire.WireError):
        refresh_triggers(Config.load(), folder)
        _flush_spool()


def _catch_up(folder: str) -> None:
    from hippocampus.client.http import ClientError
    from hippocampus.client.lessons import promote_merged

    _flush_spool()
    # A token that only reads cannot promote.
    with suppress(ClientError):
        promote_merged(folder)
    _refresh(folder)


def _capture(agent: str, session: str, transcript: str, folder: str) -> None:
    from hippocampus.client.capturing import capture_session
    from hippocampus.client.writer import note_environment

    note_environment()
    try:
        _flush_spool()
    finally:
        capture_session(agent, session, transcript or None, folder)


def _flush_spool() -> None:
    if has_spooled_writes():
        from hippocampus.client import spool

        spool.flush()


# Each imports what it needs when it runs: the refresh starts every minute, and can do with very little.
_TASKS: dict[str, Callable[..., None]] = {"refresh": _refresh, "catch-up": _catch_up, "capture": _capture}


def main(task: str, *arguments: str) -> None:
    try:
        _TASKS[task](*arguments)
    except Exception:
        problems.log_exception(task)


if __name__ == "__main__":
    main(*sys.argv[1:])
