"""What this machine remembers about each agent session between one hook and the next."""

from __future__ import annotations

import os
from zlib import crc32

from hippocampus.client import files
from hippocampus.client.config import state_path
from memories.limits import LABEL_CHARS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
_KEEP_SUBAGENTS_SECONDS = 7 * 86400


class Session:
    """A subagent has its own context, so it is a session of its own here and on the server. The fields:

    `told`: the triggered memories already shown.
    `withheld`: keeps the conversation from capture.
    `due`: `start` or `restart`, while the agent still waits for its briefing.
    `compacted`: the next tool call is to bring that briefing.
    `compaction`, `occasion`: the latest that an event gave of each.
    `quiet_since`: names the turn after which no prompt has come.
    `lost`: the requests whose answers never reached the agent.
    `loaded`: the marks of the instruction files that the agent read when it started.
    """

    def __init__(self, agent: str, session_id: str, subagent: str = "") -> None:
        self.name = f"{session_id[: LABEL_CHARS - len(subagent) - 1]}/{subagent}" if subagent else session_id
        readable = "".join(
            character for character in self.name if character.isascii() and character.isalnum()
        )
        file = f"{agent}-{readable[:64]}-{crc32(self.name.encode(errors='replace')):08x}.json"
        self.path = state_path("subagents" if subagent else "sessions", file) if session_id else ""
        at_first = {"due": "start"} if subagent else {}
        self.fields: dict[str, Any] = {"agent": agent, "session": session_id, **at_first}
        self.fields |= files.read_json(self.path)

    def update(self, **fields: Any) -> None:
        if self.path and any(self.fields.get(name) != value for name, value in fields.items()):
            self.fields |= fields
            with files.if_writable():
                files.write_json(self.path, {**self.fields, "format": FORMAT})


def known_sessions() -> list[Session]:
    folder = state_path("sessions")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    records = [files.read_json(os.path.join(folder, name)) for name in names if name.endswith(".json")]
    return [Session(record["agent"], record["session"]) for record in records if "session" in record]


def forget_old_subagents() -> None:
    if os.path.isdir(folder := state_path("subagents")):
        files.remove_older(folder, _KEEP_SUBAGENTS_SECONDS)
