"""What every reader gives: documents with an entry for each memory, and a reason for all that it left out."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

from memories.names import text_digest
from memories.redaction import mask

_SUMMARY_CHARS = 160
_LINE_MARKER = re.compile(r"^\s*(?:#{1,6}|>|[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")


class Unreadable(ValueError):
    """The message names the cause, in words for the person who imports."""


class PastLimit(Unreadable):
    """The input is past a stated limit of size or nesting."""


@dataclass
class Entry:
    """One memory. `fields` are named as in the REST API."""

    fields: dict[str, Any]
    # Its place in the document, such as its heading. It outlives an edit to the text.
    slot: str = ""
    warnings: list[str] = field(default_factory=list)
    # The `body_digest` of each smaller memory that this text gives when it is cut up, as release 1.0 did.
    parts: list[str] = field(default_factory=list)
    # What links may call it besides its name.
    other_names: list[str] = field(default_factory=list)


@dataclass
class Document:
    """Memories that a second import compares as a set: one note, or the rules of one file."""

    source: str  # As a report shows it.
    key: str  # The same in every import of this document.
    origin: str  # Its address, without a #fragment.
    entries: list[Entry]
    project: str = ""
    # The source's own ids for this document and for the one that supersedes it.
    ref: str = ""
    successor_ref: str = ""
    # The successor as the server finds it: its `project`, `name`, `key` and `address`.
    successor: dict[str, str] | None = None
    # Its file within the import. Empty for what is known by its `key` alone, such as a row with an id.
    path: str = ""
    # Its file wherever the import starts: see `addresses.py`.
    address: str = ""
    # Nobody named the project, so memories that an earlier import put elsewhere are still this document's.
    in_any_project: bool = False
    # Its address before it was moved, and the addresses to compare it with if it may have been moved and edited.
    # `perhaps` is None when the import's files were not compared with the last import's.
    formerly: str = ""
    perhaps: list[str] | None = None
    # The digests of the texts that it still holds but that make no memory.
    passed_over: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Omission:
    source: str
    reason: str
    result: str = "skipped"  # or "failed", or "duplicate"
    # The file was read and gives no memory any more, unlike one that could not be read.
    emptied: bool = False


Item = Document | Omission


def failure(source: str, cause: object) -> Omission:
    return Omission(source, str(cause), "failed")


def body_digest(body: str) -> str:
    """The same for a text as it is read and as it is stored."""
    return text_digest(mask(body.encode(errors="replace").decode()))[:16]


def summary(text: str) -> str:
    """The opening of a text, as one plain line."""
    opening = text.strip()[:1000].split("\n\n")[0].split("\n")
    lines = [_LINE_MARKER.sub("", line) for line in opening if not line.lstrip().startswith(("```", "~~~"))]
    line = " ".join(" ".join(lines).replace("**", "").split())
    if len(line) <= _SUMMARY_CHARS:
        return line
    shortened = textwrap.shorten(line, _SUMMARY_CHARS, placeholder="…", break_on_hyphens=False)
    return shortened if len(shortened) > _SUMMARY_CHARS // 2 else line[: _SUMMARY_CHARS - 1] + "…"


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else ""


def word_of(value: Any) -> str:
    """A keyword of a format, such as a role or a type, however its letters are cased."""
    return text_of(value).strip().lower()


def dict_of(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def list_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
