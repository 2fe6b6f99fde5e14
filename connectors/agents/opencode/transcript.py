"""OpenCode's messages, each `{info, parts}`: from its plugin, its export, or its database."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from connectors.agents import transcript
from connectors.agents.settings import folder_from
from connectors.agents.transcript import Found
from connectors.agents.turns import (
    Record,
    Turn,
    as_record,
    moment,
    parse_json,
    records_in,
    said,
    text_of,
    tool_turn,
)


class Reader(transcript.Reader):
    agent = "opencode"

    @staticmethod
    def recognises(record: Record) -> bool:
        return "parts" in record

    def turns(self, record: Record) -> Iterator[Turn]:
        info = as_record(record.get("info"))
        self.session = self.session or text_of(info.get("sessionID"))
        if "messages" in record:  # An export. A message's own `parentID` is the prompt that it answers.
            self.is_subagent = bool(info.get("parentID"))
        provider, model = (text_of(info.get(name)) for name in ("providerID", "modelID"))
        if provider and model:
            self.model = f"{provider}/{model}"
        return opencode_turns(record)

    @staticmethod
    def file_of(session: str) -> Path:
        return folder_from("XDG_DATA_HOME", ".local/share") / "opencode/opencode.db"

    @staticmethod
    def sessions(roots: set[str], since: float) -> Iterator[Found]:
        database = Reader.file_of("")
        with suppress(sqlite3.Error):
            for row in stored_sessions(database):
                if row.get("directory") and (row.get("time_updated") or 0) / 1000 >= since:
                    yield Found("opencode", row["id"], database, row["directory"])


def opencode_turns(message: Record) -> Iterator[Turn]:
    info, parts = as_record(message.get("info")), records_in(message.get("parts"))
    at = moment(as_record(info.get("time")).get("created"))
    if info.get("role") == "user":
        yield from said("user", _unquoted(text_of(parts).strip()), at)
    elif info.get("role") == "assistant" and info.get("summary") is not True:
        for part in parts:
            yield from said("assistant", [part], at)
            state = as_record(part.get("state"))
            if state.get("status") in ("completed", "error"):
                failed = state["status"] == "error" or bool(as_record(state.get("metadata")).get("exit"))
                output = state.get("output") or state.get("error")
                yield from tool_turn(part.get("tool"), state.get("input"), output, at, failed=failed)


def _unquoted(text: str) -> str:
    """`opencode run` wraps its argument in quotes, which would read as someone else's words."""
    return text[1:-1].replace('\\"', '"') if re.fullmatch(r'"(?>(?:\\"|[^"])+)"', text) else text


def _connect(database: Path) -> closing[sqlite3.Connection]:
    connection = sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)
    connection.row_factory = sqlite3.Row
    return closing(connection)


def stored_sessions(database: Path) -> list[Record]:
    """The rows of `opencode.db` that describe its sessions: `id`, `directory`, `parent_id` and more."""
    with _connect(database) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'session'").fetchone():
            return []
        return [dict(row) for row in connection.execute("SELECT * FROM session")]


def stored_messages(database: Path, session: str) -> Iterator[Record]:
    """One session's messages in `opencode.db`."""
    with _connect(database) as connection:
        query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
        for message_id, info in connection.execute(query, [session]).fetchall():
            parts = connection.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", [message_id])
            yield {"info": parse_json(info), "parts": [parse_json(part) for (part,) in parts]}
