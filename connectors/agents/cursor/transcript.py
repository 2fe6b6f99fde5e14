"""Cursor's lines, `{role, message}`. They have Claude Code's blocks, but no tool results and no times."""

import re
from collections.abc import Iterator
from pathlib import Path

from connectors.agents.claude_code import transcript
from connectors.agents.settings import folder_from
from connectors.agents.transcript import Found, changed_since, named_by
from connectors.agents.turns import Record


class Reader(transcript.Reader):
    agent = "cursor"
    is_rewritten = True

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.keys() == {"role", "message"}

    @staticmethod
    def file_of(session: str) -> Path | None:
        return named_by(session, _projects(), "*/agent-transcripts/{0}/{0}.jsonl")

    @staticmethod
    def sessions(roots: set[str], since: float) -> Iterator[Found]:
        for root in roots:
            folder = _projects() / re.sub(r"[^A-Za-z0-9]+", "-", root).strip("-")
            for path in changed_since(folder.glob("agent-transcripts/*/*.jsonl"), since):
                yield Found("cursor", path.stem, path, root)


def _projects() -> Path:
    return folder_from("CURSOR_DATA_DIR", ".cursor") / "projects"
