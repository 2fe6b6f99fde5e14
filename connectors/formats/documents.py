"""What every reader gives: documents that hold the memories-to-be, and word of what it left out."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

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
    # The successor as the server finds it: its `project`, `name` and `key`.
    successor: dict[str, str] | None = None


@dataclass(frozen=True)
class Omission:
    source: str
    reason: str
    result: str = "skipped"  # or "failed", or "duplicate"


Item = Document | Omission


def failure(source: str, cause: object) -> Omission:
    return Omission(source, str(cause), "failed")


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


def dict_of(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def list_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
