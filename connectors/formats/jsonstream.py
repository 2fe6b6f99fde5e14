"""Reads the items of a JSON file one at a time, so that its size does not matter."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any

import ijson

from connectors.formats.documents import PastLimit, Unreadable
from connectors.formats.sources import MIB, Source
from memories import frontmatter

ITEM_BYTES = 16 * MIB
ITEM_VALUES = 1_000_000
DEPTH = 64

_CHUNK = 65_536
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# Chat exports hold NULs and halves of emoji, which cannot be stored. The parser would stop at the latter.
_SURROGATES = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..|\\u0000", re.IGNORECASE)


class _Utf8:
    """Any encoding as the UTF-8 that the parser takes."""

    def __init__(self, source: Source, stream: IO[bytes]) -> None:
        self._source, self._stream = source, stream
        self._text = io.TextIOWrapper(stream, frontmatter.encoding_of(source.head()), "surrogateescape")
        self.last_value_at = 0

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        chunks = [self._text.read(size)]
        while "\\" in chunks[-1][-12:] and len(chunks) < 10_000:  # Never stop inside an escape.
            chunks.append(self._text.read(100))
        self._source.position = self._stream.tell()
        if self._source.position - self.last_value_at > 2 * ITEM_BYTES:
            raise PastLimit(f"holds a value past the limit of {ITEM_BYTES // MIB} MB")
        text = "".join(chunks)
        try:
            data = text.encode()
        except UnicodeEncodeError:
            data = frontmatter.decode(text.encode(errors="surrogateescape")).encode()
        return _without_half_characters(data)


def _without_half_characters(data: bytes) -> bytes:
    return _SURROGATES.sub(lambda match: match[1] or rb"\ufffd", data)


def items(source: Source) -> Iterator[Any]:
    """Each item of the file's array, or its one object. An item past a limit comes as a `PastLimit`."""
    count = 0
    with source.opener() as stream:
        try:
            for item in _build(source, _Utf8(source, stream)):
                count += 1
                yield item
        except ijson.JSONError as error:
            message = (
                error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            )
            place = f" after item {count:,}" if count else ""
            raise Unreadable(f"not valid JSON{place}: {message.strip().splitlines()[0]}") from None


def _build(source: Source, reader: _Utf8) -> Iterator[Any]:
    depth = floor = values = started_at = 0
    builder = ijson.ObjectBuilder()
    for event, value in ijson.basic_parse(reader, buf_size=_CHUNK, multiple_values=True):
        if depth == 0 and event == "start_array":
            depth = floor = 1
            continue
        depth += _NESTING.get(event, 0)
        if depth < floor:
            floor = 0
            continue
        if depth > DEPTH:
            raise PastLimit(f"its JSON is nested past the limit of {DEPTH} levels")
        values += 1
        reader.last_value_at = source.position
        fits = values <= ITEM_VALUES and source.position - started_at <= ITEM_BYTES
        if fits:
            builder.event(event, value)
        if depth == floor:
            limit = f"{ITEM_BYTES // MIB} MB and {ITEM_VALUES:,} values"
            yield builder.value if fits else PastLimit(f"is past the limit of {limit} for one item")
            builder, values, started_at = ijson.ObjectBuilder(), 0, source.position


def lines(source: Source) -> Iterator[tuple[int, Any]]:
    """Each line of a JSON Lines file, with its number. A bad one comes as an `Unreadable`."""
    with source.opener() as stream:
        text = io.TextIOWrapper(stream, frontmatter.encoding_of(source.head()), "surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(ITEM_BYTES), ""), 1):
            source.position = stream.tell()
            if len(line) == ITEM_BYTES:
                raise PastLimit(f"line {number:,} is past the limit of {ITEM_BYTES // MIB} MB")
            if line.strip():
                yield number, _parsed(line)


def _parsed(line: str) -> Any:
    try:
        text = frontmatter.decode(line.encode(errors="surrogateescape"))
        return json.loads(_without_half_characters(text.encode()))
    except RecursionError:
        return PastLimit(f"its JSON is nested past the limit of {DEPTH} levels")
    except ValueError as error:
        return Unreadable(f"not valid JSON: {error}")
