"""Cursor's lines, `{role, message}`. They have Claude Code's blocks, but no tool results and no times."""

from connectors.agents.claude_code import transcript
from connectors.agents.turns import Record


class Reader(transcript.Reader):
    agent = "cursor"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.keys() == {"role", "message"}
