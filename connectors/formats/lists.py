"""Plain text and pasted lists of memories: a memory for each paragraph, or for each line."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from connectors.formats import splitting
from connectors.formats.documents import Document, Entry, Item, summary
from connectors.formats.sources import Source
from memories.redaction import mask

_BULLET = re.compile(r"(?:[-*+–]\s+|[•·▪◦]\s*|\d{1,4}[.)]\s+)")
_DATE = re.compile(r"\[(\d{4}-\d\d-\d\d)[^\]\n]{0,20}\][\s.:–-]*|(\d{4}-\d\d-\d\d)(?:[.:]| [–-])\s+")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_ONE_FENCE = re.compile(r"```(?:text|markdown|md)?\r?\n((?>(?:(?!```).)*))```", re.DOTALL)
_RULER = re.compile(r"\s*[-=*_]{3,}\s*")
_PARAGRAPH_LINES = 8
_WRAPPED_LINE_CHARS = 55


def read(source: Source, *, private: bool = False) -> Iterator[Item]:
    fields = {"private": True} if private else {}
    found = entries(source.text(), source.origin, **fields)
    yield Document(source.path, f"list:{source.path}", source.origin, found, path=source.path)


def entries(text: str, origin: str, **fields: Any) -> list[Entry]:
    found = []
    if fenced := _ONE_FENCE.fullmatch(text.strip()):  # As an assistant gives a list that it was asked for.
        text = fenced[1]
    heading = ""
    for line, statement in _statements(mask(text)):
        if re.fullmatch(r"#{1,6} [^\n]{1,200}|[^\n]{1,80}:", statement):
            heading = statement.strip("#: ")
        elif entry := entry_of(statement, f"{origin}#L{line}", **fields):
            if heading:
                entry.slot, entry.fields["body"] = heading, f"## {heading}\n\n{entry.fields['body']}"
            found.append(entry)
    return found


def entry_of(statement: str, origin: str, **fields: Any) -> Entry | None:
    """One statement, without its bullet, number or leading date."""
    statement = statement.strip()
    if bullet := _BULLET.match(statement):
        statement = statement[bullet.end() :]
    if date := _DATE.match(statement):
        statement, fields = statement[date.end() :], {**fields, "modified": date[1] or date[2]}
    if not any(map(str.isalnum, statement)):
        return None
    return Entry({"description": summary(mask(statement)), "body": statement, "origin": origin, **fields})


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _paragraphs(text: str) -> list[list[tuple[int, str]]]:
    """Numbered lines, in paragraphs. A fenced block counts as more of the line before it."""
    paragraphs: list[list[tuple[int, list[str]]]] = []
    in_fence, is_open = False, False
    for number, line in enumerate(splitting.lines_of(text), 1):
        if not in_fence and _RULER.fullmatch(line):
            line = ""
        is_fence = bool(_FENCE.match(line))
        is_nested = is_open and line.strip() and _indent(line) > _indent(paragraphs[-1][-1][1][0])
        if paragraphs and (in_fence or is_fence or is_nested):
            paragraphs[-1][-1][1].append(line)
        elif line.strip():
            if not is_open:
                paragraphs.append([])
            paragraphs[-1].append((number, [line]))
        in_fence ^= is_fence
        is_open = bool(line.strip())
    return [[(number, "\n".join(parts).strip()) for number, parts in lines] for lines in paragraphs]


def _statements(text: str) -> Iterator[tuple[int, str]]:
    paragraphs = _paragraphs(text)
    for lines in paragraphs:
        is_list = any(_starts_item(line) for _, line in lines)
        # With blank lines to part the memories, a paragraph is one; without any, each line is.
        by_line = len(paragraphs) == 1 or len(lines) > _PARAGRAPH_LINES
        groups = [[lines[0]]]
        for (_, above), (number, line) in pairwise(lines):
            is_wrapped = len(above) >= _WRAPPED_LINE_CHARS and line[0].islower() and above[-1] not in ".!?"
            if above.startswith("# ") or (_starts_item(line) if is_list else by_line and not is_wrapped):
                groups.append([])
            groups[-1].append((number, line))
        for group in groups:
            yield group[0][0], "\n".join(line for _, line in group)


def _starts_item(line: str) -> bool:
    return bool(_BULLET.match(line) or _DATE.match(line))
