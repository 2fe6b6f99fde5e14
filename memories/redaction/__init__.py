"""Masks secrets in text. The hook path uses it, so it imports the standard library only.

Every pattern is bounded, or possessive and anchored at the start of a word, to keep the time linear. Each finder
names `HINTS`, one of which any match holds in lower case, so that clean text compiles nothing.
"""

from collections import namedtuple
from collections.abc import Container

from memories.redaction import commands, keys, shapes
from memories.redaction.values import MASK

__all__ = ["MASK", "Redacted", "mask", "redact", "secrets_in"]

# Not `typing.NamedTuple`: importing `typing` would cost a hook several milliseconds.
Redacted = namedtuple("Redacted", ["text", "kinds"])

_PASSES = 4
# An import checks each text five times on its way. These are the hashes of texts that were found to hold no
# secret, and not the texts, which a purge could not reach here.
_clean: set[int] = set()
_MOST_CLEAN = 20_000


def _mask_all(text: str, only: Container[str] | None = None) -> tuple[str, list[tuple[str, str]]]:
    if hash(text) in _clean:
        return text, []
    found = []
    # A mask can uncover the start of a secret that was glued to the one before it.
    for _ in range(_PASSES):
        before, lowered = text, text.lower()
        for finder in (shapes, commands, keys):
            if not any(map(lowered.__contains__, finder.HINTS)):
                continue
            kept, done = [], 0
            for start, end, kind in finder.find(text):
                if start >= done and (only is None or text[start:end] in only):
                    found.append((kind, text[start:end]))
                    kept += [text[done:start], MASK]
                    done = end
            text = "".join([*kept, text[done:]])
        if text == before:
            break
    if not found and only is None:
        if len(_clean) >= _MOST_CLEAN:
            _clean.clear()
        _clean.add(hash(text))
    return text, found


def redact(text: str) -> Redacted:
    """The text with each secret replaced by `MASK`, and the kinds of secret that were found."""
    masked, found = _mask_all(text)
    return Redacted(masked, tuple(dict.fromkeys(kind for kind, _ in found)))


def mask(text: str, *, only: Container[str] | None = None) -> str:
    """With `only`, other secrets than these stay."""
    return _mask_all(text, only)[0]


def secrets_in(text: str) -> list[tuple[str, str]]:
    """The kind and the text of each secret that `mask` would replace."""
    return _mask_all(text)[1]
