"""The work that a hook starts and does not wait for: `python -m hippocampus.client.background TASK ...`."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress

from hippocampus.client import machine
from hippocampus.client.config import Config, has_spooled_writes
from hippocampus.client.hooks import problems, wire
from hippocampus.client.hooks.sessions import Session
from hippocampus.client.hooks.triggers import TriggerCache
from hippocampus.client.repository import locate

_SECONDS = 30
# Also the least wait: Cursor announces a turn's end before it writes the turn down.
_LOOK_EVERY_SECONDS = 2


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
    from hippocampus.client.backlog import StillWaiting
    from hippocampus.client.capturing import capture_session
    from hippocampus.client.writer import note_environment

    note_environment(in_hook=True)
    try:
        _flush_spool()
    finally:
        with suppress(StillWaiting):
            capture_session(agent, session, transcript or None, folder)


def _capture_when_quiet(agent: str, session: str, turn: str) -> None:
    """Gives way to the next prompt, so that a chat costs one model call and not one for each turn."""
    until = time.time() + 60 * Config.load().option("capture_after")
    while True:
        time.sleep(_LOOK_EVERY_SECONDS)
        fields = Session(agent, session).fields
        if fields.get("quiet_since") != turn or fields.get("withheld"):
            return
        if time.time() >= until:
            break
    config = Config.load()
    if config.option("capture") and config.may_send_from(fields["folder"]):
        _capture(agent, session, fields.get("transcript", ""), fields["folder"])


def _flush_spool() -> None:
    if has_spooled_writes():
        from hippocampus.client import spool

        spool.flush()


# Each imports what it needs when it runs: the refresh starts every minute, and can do with very little.
_TASKS: dict[str, Callable[..., None]] = {
    "refresh": _refresh,
    "catch-up": _catch_up,
    "capture": _capture,
    "capture-when-quiet": _capture_when_quiet,
}


def main(task: str, *arguments: str) -> None:
    try:
        _TASKS[task](*arguments)
    except Exception:
        problems.log_exception(task)


if __name__ == "__main__":
    main(*sys.argv[1:])
