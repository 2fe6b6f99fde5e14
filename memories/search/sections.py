"""Splits a note at its `##` headings. Long sections are split again; nothing is cut off."""

import re
from typing import NamedTuple

# About 300 tokens of English: with the note's title, it fits the window of every supported model.
SECTION_CHARS = 1_200
# Each section costs a vector, so in a long body of tiny ones, neighbours share.
_MOST_HEADINGS = 500

_FENCE_OR_HEADING = re.compile(r"^ {0,3}(?:(?P<fence>```|~~~)|##[ \t]+(?P<heading>\S.*))", re.MULTILINE)
_WIDE = re.compile("[\u2e80-\ud7af]")
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


class Span(NamedTuple):
    start: int
    end: int
    heading: str


def split(body: str) -> list[Span]:
    """The sections of a body, in order. A body without text has one, empty."""
    spans = [piece for section in _sections(body) for piece in _pieces(body, section)]
    return [span for span in spans if body[span.start : span.end].strip()] or [Span(0, 0, "")]


def _sections(body: str) -> list[Span]:
    spans = []
    start, heading, fence = 0, "", None
    for match in _FENCE_OR_HEADING.finditer(body) if "##" in body else ():
        if match["fence"]:
            fence = None if fence == match["fence"] else fence or match["fence"]
        elif not fence and (not match.start() or match.start() - start >= len(body) // _MOST_HEADINGS):
            spans.append(Span(start, match.start(), heading))
            start, heading = match.start(), match["heading"].strip()[:200]
    return [*spans, Span(start, len(body), heading)]


def _pieces(body: str, section: Span) -> list[Span]:
    pieces = []
    start = section.start
    while (left := section.end - start) > (room := _room(body, start)):
        # Pieces of like size, so that the last is not a few words.
        size = min(room, left // -(-left // room) * 5 // 4)
        end = _break_before(body, start + size // 2, start + size)
        pieces.append(Span(start, end, section.heading))
        start = end
    return [*pieces, Span(start, section.end, section.heading)]


def _room(body: str, start: int) -> int:
    """A CJK character costs a model about as much as three Latin ones."""
    window = body[start : start + SECTION_CHARS]
    wide = len(_WIDE.findall(window)) / len(window) if not window.isascii() else 0
    return int(SECTION_CHARS / (1 + 2 * wide))


def _break_before(body: str, earliest: int, latest: int) -> int:
    for separator in _BREAKS:
        if (found := body.rfind(separator, earliest, latest)) >= 0:
            return found + len(separator)
    return latest


def is_bare_heading(text: str) -> bool:
    return text.lstrip().startswith("#") and "\n" not in text.strip()
