"""Reads a transcript of any agent in `connectors.agents`, or plain text, as turns."""

import hashlib
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from connectors.agents import parts
from connectors.agents.claude_code import transcript as claude_code
from connectors.agents.opencode import transcript as opencode
from connectors.agents.transcript import LINE_BYTES, Reader, first_records, record_on
from connectors.agents.turns import Record, Turn, as_record, parse_json, records_in, without_colour
from memories.frontmatter import decode

from .plain import plain_turns

__all__ = ["Transcript", "TranscriptError", "Turn", "without_colour"]

DOCUMENT_BYTES = 64 * 1024 * 1024  # Formats that are not one record a line are read whole.
_LINES_TO_DETECT = 5


class TranscriptError(Exception):
    """The file is no transcript, and the message says why."""


class Transcript:
    """The turns after `offset`. Once they are read, `offset` is where the next reading starts.

    It counts bytes in a file of JSON lines, which is streamed, and turns in any other format.
    Reading also sets `agent`, the program that wrote the file, and `model`, where that program needs it named.

    Where the agent writes its file anew each time, `marks` serve in place of `offset`, if they are given.
    They count the turns that have been read, each under a checksum, and reading brings them up to date.
    """

    def __init__(
        self, path: Path, offset: int = 0, session: str = "", marks: dict[str, int] | None = None
    ) -> None:
        self.path, self.offset, self.session, self.marks = path, offset, session, marks
        self.agent = self.model = ""
        self._reader: Reader = claude_code.Reader()

    def __iter__(self) -> Iterator[Turn]:
        try:
            with self.path.open("rb") as file:
                if file.read(15) == b"SQLite format 3":
                    yield from self._counted(self._turns(self._stored_messages()))
                elif _holds_json_lines(file):
                    yield from self._live_turns(file)
                else:
                    yield from self._counted(self._document_turns(file))
        except (OSError, sqlite3.Error) as error:
            raise TranscriptError(f"Cannot read {self.path}: {error}") from error

    def _stored_messages(self) -> Iterator[Record]:
        if not self.session:
            raise TranscriptError(f"{self.path} holds many conversations: name one with --session.")
        self._reader = opencode.Reader()
        self._reader.is_subagent = any(
            row.get("parent_id") for row in opencode.stored_sessions(self.path) if row["id"] == self.session
        )
        return opencode.stored_messages(self.path, self.session)

    def _counted(self, turns: Iterable[Turn]) -> Iterator[Turn]:
        for turn in islice(turns, self.offset, None):
            self.offset += 1
            yield turn

    def _live_turns(self, file: BinaryIO) -> Iterator[Turn]:
        self._begin(list(first_records(self.path)))
        if self.marks is None or not self._reader.is_rewritten:
            return self._turns(self._live_records(file))
        self.offset = 0
        return _unmarked(self._turns(self._live_records(file)), self.marks)

    def _live_records(self, file: BinaryIO) -> Iterator[Record]:
        if self.offset > self.path.stat().st_size:
            self.offset = 0  # The file was written anew.
        start = self.offset
        given_up = self._reader.given_up(self._streamed_records(file))
        self.offset = start
        yield from (record for at, record in enumerate(self._streamed_records(file)) if at not in given_up)

    def _streamed_records(self, file: BinaryIO) -> Iterator[Record]:
        file.seek(self.offset)
        while line := file.readline(LINE_BYTES):
            record = record_on(line)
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
            self._begin([as_record(document) or records[0], *records])
            if not (turns := list(self._turns(self._not_given_up(records)))) and document:
                raise TranscriptError(
                    f"{self.path} holds no messages. For a chat export, use `hippocampus import`."
                )
            return iter(turns)
        if text.startswith(("{", '[{"', "[\n", "[\r")):
            # Read as plain text, the tool output in broken JSON would count as a person's words.
            lines = [record for line in re.split(r"[\r\n]", text) if (record := as_record(parse_json(line)))]
            if not lines and text.count("\n"):
                raise TranscriptError(f"{self.path} starts like JSON, but is not valid JSON.")
            self._begin(lines)
            return self._turns(self._not_given_up(lines))
        return plain_turns(without_colour(text))

    def _begin(self, records: list[Record]) -> None:
        """Picks the reader, and shows it the first record, which often says alone whose session this is."""
        self._reader = next(filter(None, map(_reader_of, records)), claude_code.Reader)()
        for first in records[:1]:
            list(self._turns([first]))

    def _not_given_up(self, records: list[Record]) -> list[Record]:
        given_up = self._reader.given_up(records)
        return [record for at, record in enumerate(records) if at not in given_up]

    def _turns(self, records: Iterable[Record]) -> Iterator[Turn]:
        reader = self._reader
        for record in records:
            turns = list(reader.turns(record))
            self.agent, self.model, self.session = reader.agent, reader.model, self.session or reader.session
            for turn in turns:
                # What a subagent is told was written by a model.
                role = "assistant" if turn.role == "user" and reader.is_subagent else turn.role
                yield replace(turn, role=role, branch=reader.branch, folder=reader.folder)


def _unmarked(turns: Iterable[Turn], marks: dict[str, int]) -> Iterator[Turn]:
    met: Counter[str] = Counter()
    for turn in turns:
        mark = hashlib.sha256(ascii((turn.role, turn.text, turn.command, turn.files)).encode()).hexdigest()[
            :12
        ]
        met[mark] += 1
        if met[mark] > marks.get(mark, 0):
            marks[mark] = met[mark]
            yield turn


@cache
def _readers() -> list[type[Reader]]:
    return [module.Reader for module in parts("transcript").values()]


def _reader_of(record: Record) -> type[Reader] | None:
    return next((reader for reader in _readers() if reader.recognises(record)), None)


def _holds_json_lines(file: BinaryIO) -> bool:
    file.seek(0)
    lines = filter(bytes.strip, iter(lambda: file.readline(LINE_BYTES), b""))
    for line in islice(lines, _LINES_TO_DETECT):
        if line.startswith(b"["):
            return False
        record = record_on(line)
        is_message = record.keys() & {"type", "role"} or _reader_of(record)
        if is_message and not line[:1].isspace() and "messages" not in record:
            return True
    return False
