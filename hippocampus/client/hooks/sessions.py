"""What this machine remembers about each agent session between one hook and the next."""

from __future__ import annotations

import os
from zlib import crc32

from hippocampus.client import files
from hippocampus.client.config import state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1


class Session:
    """Its fields:

    `told`: the triggered memories already shown.
    `withheld`: keeps the conversation from capture.
    `due`: `start` or `restart`, while the agent still waits for its briefing.
    `compacted`: Cursor's next tool call is to bring that briefing.
    `compaction`, `occasion`: the latest that an event gave of each.
    `lost`: the requests whose answers never reached the agent.
    `loaded`: the marks of the instruction files that the agent read when it started.
    """

    def __init__(self, agent: str, session_id: str) -> None:
        readable = "".join(
            character for character in session_id if character.isascii() and character.isalnum()
        )
        name = f"{agent}-{readable[:64]}-{crc32(session_id.encode(errors='replace')):08x}.json"
        self.path = state_path("sessions", name) if session_id else ""
        self.fields = {"agent": agent, "session": session_id, **files.read_json(self.path)}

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
