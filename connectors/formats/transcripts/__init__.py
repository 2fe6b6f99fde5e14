"""Reads a transcript of Claude Code, Codex, OpenCode or Cursor, or plain text, as turns."""

import codecs
import re
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from memories.frontmatter import decode

from .claude import ClaudeReader, rewound
from .codex import CodexReader
from .opencode import model_of, opencode_turns, stored_messages, stored_sessions
from .plain import plain_turns
from .turns import Record, Turn, as_record, parse_json, records_in, text_of, without_colour

__all__ = ["Transcript", "TranscriptError", "Turn", "without_colour"]

LINE_BYTES = 16 * 1024 * 1024  # A longer line is an image or a dump, and is skipped.
DOCUMENT_BYTES = 64 * 1024 * 1024  # Formats that are not one record a line are read whole.
_LINES_TO_DETECT = 5


class TranscriptError(Exception):
    """The file is no transcript, and the message says why."""


class Transcript:
    """The turns after `offset`. Once they are read, `offset` is where the next reading starts.

    It counts bytes in a file of JSON lines, which is streamed, and turns in any other format.
    Reading also sets `agent`, the program that wrote the file, and `model`, where that program needs it named.
    """

    def __init__(self, path: Path, offset: int = 0, session: str = "") -> None:
        self.path, self.offset, self.session = path, offset, session
        self._claude, self._codex = ClaudeReader(), CodexReader()
        self.agent = self.model = ""
        self._is_subagent = False

    def __iter__(self) -> Iterator[Turn]:
        try:
            with self.path.open("rb") as file:
                if file.read(15) == b"SQLite format 3":
                    yield from self._counted(self._turns(self._stored_messages()))
                elif _holds_json_lines(file):
                    yield from self._turns(self._live_records(file))
                else:
                    yield from self._counted(self._document_turns(file))
        except (OSError, sqlite3.Error) as error:
            raise TranscriptError(f"Cannot read {self.path}: {error}") from error

    def _stored_messages(self) -> Iterator[Record]:
        if not self.session:
            raise TranscriptError(f"{self.path} holds many conversations: name one with --session.")
        self._is_subagent = any(
            row.get("parent_id") for row in stored_sessions(self.path) if row["id"] == self.session
        )
        return stored_messages(self.path, self.session)

    def _counted(self, turns: Iterable[Turn]) -> Iterator[Turn]:
        for turn in islice(turns, self.offset, None):
            self.offset += 1
            yield turn

    def _live_records(self, file: BinaryIO) -> Iterator[Record]:
        if self.offset > self.path.stat().st_size:
            self.offset = 0  # The file was written anew.
        start = self.offset
        given_up = rewound(self._streamed_records(file))
        self.offset = start
        if start:
            # Codex says only on its first line whose session this is.
            file.seek(0)
            if (first := _record(file.readline(LINE_BYTES))).get("type") == "session_meta":
                yield first
        yield from (record for at, record in enumerate(self._streamed_records(file)) if at not in given_up)

    def _streamed_records(self, file: BinaryIO) -> Iterator[Record]:
        file.seek(self.offset)
        while line := file.readline(LINE_BYTES):
            record = _record(line)
            if not record and not line.endswith(b"\n") and len(line) < LINE_BYTES:
                return  # The agent is still writing this line.
            self.offset += len(line)
            yield record

    def _document_turns(self, file: BinaryIO) -> Iterator[Turn]:
        if self.path.stat().st_size > DOCUMENT_BYTES:
            raise TranscriptError(
                f"{self.path} is over {DOCUMENT_BYTES >> 20} MB, and is not JSON lines in UTF-8."
            )
        file.seek(0)
        try:
            text = decode(file.read()).strip()
        except ValueError as error:
            raise TranscriptError(f"{self.path} is {error}") from error
        document = parse_json(text)
        if isinstance(document, dict | list):
            records = records_in(as_record(document).get("messages", document)) or [as_record(document)]
            self._is_subagent = bool(as_record(as_record(document).get("info")).get("parentID"))
            if not (turns := list(self._turns(_not_rewound(records)))) and document:
                raise TranscriptError(
                    f"{self.path} holds no messages. For a chat export, use `hippocampus import`."
                )
            return iter(turns)
        if text.startswith(("{", '[{"', "[\n", "[\r")):
            # Read as plain text, the tool output in broken JSON would count as a person's words.
            lines = [record for line in re.split(r"[\r\n]", text) if (record := as_record(parse_json(line)))]
            if not lines and text.count("\n"):
                raise TranscriptError(f"{self.path} starts like JSON, but is not valid JSON.")
            return self._turns(_not_rewound(lines))
        return plain_turns(without_colour(text))

    def _turns(self, records: Iterable[Record]) -> Iterator[Turn]:
        for record in records:
            self.session = self.session or _session_of(record)
            for turn in self._turns_in(record):
                # What a subagent is told was written by a model.
                is_brief = turn.role == "user" and (self._is_subagent or self._codex.is_subagent)
                yield replace(turn, role="assistant") if is_brief else turn

    def _turns_in(self, record: Record) -> Iterator[Turn]:
        if "payload" in record:
            self.agent = "codex"
            for turn in self._codex.turns(record):
                yield replace(turn, branch=self._codex.branch, folder=self._codex.folder)
        elif "parts" in record:
            self.agent, self.model = "opencode", model_of(record) or self.model
            yield from opencode_turns(record)
        else:
            self.agent = "claude-code" if "sessionId" in record else self.agent
            branch, folder = text_of(record.get("gitBranch")), text_of(record.get("cwd"))
            yield from (replace(turn, branch=branch, folder=folder) for turn in self._claude.turns(record))


def _not_rewound(records: list[Record]) -> list[Record]:
    given_up = rewound(records)
    return [record for at, record in enumerate(records) if at not in given_up]


def _record(line: bytes) -> Record:
    return as_record(parse_json(line.removeprefix(codecs.BOM_UTF8).decode(errors="replace")))


def _holds_json_lines(file: BinaryIO) -> bool:
    file.seek(0)
    lines = filter(bytes.strip, iter(lambda: file.readline(LINE_BYTES), b""))
    for line in islice(lines, _LINES_TO_DETECT):
        if line.startswith(b"["):
            return False
        record = _record(line)
        if not line[:1].isspace() and record.keys() & {"type", "role", "parts"} and "messages" not in record:
            return True
    return False


def _session_of(record: Record) -> str:
    meta = as_record(record.get("payload")) if record.get("type") == "session_meta" else {}
    return str(
        record.get("sessionId") or meta.get("id") or as_record(record.get("info")).get("sessionID") or ""
    )
