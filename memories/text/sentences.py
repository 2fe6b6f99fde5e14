"""Where sentences end. Standard library only: the client uses it too."""

import re
from itertools import pairwise

_STOP = re.compile(r"[.!?](?=\s++(?P<next>\S))|[。！？]++")
# These are searched for in the few characters that end with a stop.
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|vs|ex|cf)\.\Z", re.IGNORECASE)
_INITIAL = re.compile(r"(?:\A|[\s(]|\b[A-Z]\.)[^\W\d_]\.\Z")
_LIST_NUMBER = re.compile(r"\d{1,2}\.")
_LOOKED_BACK = 6


def ends(text: str, *, only_sure: bool = False) -> list[int]:
    """The offset after each stop that ends a sentence. A last `.`, `!` or `?`, with nothing after it, is left out.

    People start sentences in lower case, in a chat or with a command's name, so by default those count. Use
    `only_sure` where half a sentence is worse than two: it passes over "etc. and" and "J. Smith".
    """
    found = []
    for stop in _STOP.finditer(text):
        before = text[max(stop.end() - _LOOKED_BACK, 0) : stop.end()]
        is_doubtful = stop["next"] and (stop["next"].islower() or _INITIAL.search(before))
        if not (
            _ABBREVIATION.search(before) or _LIST_NUMBER.fullmatch(before) or (only_sure and is_doubtful)
        ):
            found.append(stop.end())
    return found


def split(text: str, *, only_sure: bool = False) -> list[str]:
    """The sentences of a paragraph, as written."""
    cuts = [0, *ends(text, only_sure=only_sure), len(text)]
    return [sentence for start, end in pairwise(cuts) if (sentence := text[start:end].strip())]


def split_lines(text: str) -> list[str]:
    """As `split`, where the end of a line also ends a sentence, as in a prompt."""
    return [sentence for line in text.splitlines() for sentence in split(line)]
