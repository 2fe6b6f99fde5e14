"""What changed between two texts, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from django.utils.safestring import SafeString, mark_safe

from hippocampus.web.verbatim import revealed

Piece = tuple[Literal["same", "del", "ins"], str]

# Scripts that put no space between words compare by the character.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)
# Matching takes time in proportion to the product of the two lengths. Past this, a stretch shows as replaced whole.
_MOST_PAIRS = 250_000
_CONTEXT_CHARS = 240


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Pairs of old and new text, equal where nothing changed."""
    start = _shared_start(old, new)
    yield "".join(old[:start]), "".join(new[:start])
    old, new = old[start:], new[start:]
    end = _shared_start(old[::-1], new[::-1])
    tail = "".join(old[len(old) - end :])
    old, new = old[: len(old) - end], new[: len(new) - end]
    if len(old) * len(new) > _MOST_PAIRS:
        yield "".join(old), "".join(new)
    else:
        # Spaces match anywhere, and would cut a rewritten sentence into many tiny changes.
        for _, a, b, c, d in SequenceMatcher(str.isspace, old, new).get_opcodes():
            yield "".join(old[a:b]), "".join(new[c:d])
    yield tail, tail


def pieces(old: str, new: str) -> list[Piece]:
    found: list[Piece] = []
    for old_lines, new_lines in _stretches(old.splitlines(keepends=True), new.splitlines(keepends=True)):
        changed = old_lines != new_lines
        words = _stretches(_WORD.findall(old_lines), _WORD.findall(new_lines)) if changed else []
        for before, after in words or [(old_lines, new_lines)]:
            if before != after:
                found += [("del", before), ("ins", after)]
            elif found and found[-1][0] == "same":
                found[-1] = ("same", found[-1][1] + before)
            else:
                found.append(("same", before))
    return [piece for piece in found if piece[1]]


def _shortened(text: str, *, first: bool, last: bool) -> str:
    if len(text) < 3 * _CONTEXT_CHARS:
        return revealed(text)
    head, tail = ("" if first else text[:_CONTEXT_CHARS]), ("" if last else text[-_CONTEXT_CHARS:])
    return f'{revealed(head)}<span class="gap">unchanged text</span>{revealed(tail)}'


def word_diff(old: str, new: str) -> SafeString:
    found = pieces(old, new)
    html = (
        _shortened(text, first=at == 0, last=0 < at == len(found) - 1)
        if kind == "same"
        else f"<{kind}>{revealed(text)}</{kind}>"
        for at, (kind, text) in enumerate(found)
    )
    return mark_safe(f'<div class="diff" dir="auto">{"".join(html)}</div>')
