"""Finds what is worth looking up in a prompt: all of a short one, and a few lines of a long one."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from memories.search.scope import Scope
from memories.search.terms import terms
from memories.search.words import COMMON, Posting, posting
from memories.text import sentences

SHORT_CHARS = 300
_WHOLE_CHARS = 700
_MOST_QUERIES = 10  # Each costs a search.
_CODE_WEIGHT = 2  # A shared code or number is a better sign than a shared word.
_WINDOW = 30  # words
_MOST_LINES = 3_000
_MOST_LOOKUPS = 1_500
_MOST_OCCURRENCES = 3_000

_PLEASANTRIES = frozenset(
    terms(
        """ahead alright awesome bye carry cheers continue cool done exactly fine go going good got great hello hey
        hi keep lgtm look lot morning much next nice no nope now ok okay perfect proceed right sorry sound stop
        sure thank thanks thx try work yeah yep yes
        beleza bom certo continua continuar dia obrigada obrigado oi ola pode sim nao valeu gracias danke merci"""
    )
)


class Queries(NamedTuple):
    texts: list[str]
    # How many lines they were picked from.
    lines: int


def has_subject(prompt: str) -> bool:
    return len(prompt) > SHORT_CHARS or not _PLEASANTRIES.issuperset(terms(prompt))


def queries(scope: Scope, prompt: str) -> Queries:
    if len(prompt) <= SHORT_CHARS:
        return Queries([prompt], 1)
    lines = {line: set(terms(line)) - COMMON for line in _ends(_lines(prompt))}
    lines = {line: found for line, found in lines.items() if found}
    if not lines:
        return Queries([prompt[:_WHOLE_CHARS]], 1)
    ordered = list(lines)
    # People ask at the start or at the end, maybe in words that no note uses.
    picked = [
        ordered[0],
        ordered[-1],
        *(_by_promise(scope, lines) if len(lines) >= _MOST_QUERIES else ordered),
    ]
    whole = [prompt] if len(prompt) <= _WHOLE_CHARS else []
    return Queries(list(dict.fromkeys(whole + picked))[:_MOST_QUERIES], len(lines))


def _lines(prompt: str) -> list[str]:
    found = []
    for line in sentences.split_lines(prompt):
        words = line.split()
        windows = [words]
        if len(line) > SHORT_CHARS:
            # Overlapping, so that a thought in text without full stops is whole in some window.
            starts = range(0, max(len(words) - _WINDOW // 2, 1), _WINDOW // 2)
            windows = [words[start : start + _WINDOW] for start in starts]
        for text in map(" ".join, windows):
            found += [text[at : at + 2 * SHORT_CHARS] for at in range(0, len(text), 2 * SHORT_CHARS)]
    return found


def _ends(lines: list[str]) -> list[str]:
    lines = list(dict.fromkeys(lines))
    return lines if len(lines) <= _MOST_LINES else lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]


def _by_promise(scope: Scope, lines: dict[str, set[str]]) -> list[str]:
    """The lines, in order of how well each matches its best note by words."""
    counts = Counter(term for found in lines.values() for term in sorted(found))
    # A huge log has too many terms to look up. Take words before ids, and the least repeated first.
    wanted = sorted(counts, key=lambda term: (not term.isalpha(), counts[term]))[:_MOST_LOOKUPS]
    postings = {term: posting(scope, term, most=_MOST_OCCURRENCES) for term in wanted}
    for term, held in postings.items():
        if not term.isalpha():
            postings[term] = held._replace(scores=held.scores * _CODE_WEIGHT)
    scores = {
        line: _best_match([postings[term] for term in found if term in postings]) / math.sqrt(len(found) + 1)
        for line, found in lines.items()
    }
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _best_match(postings: list[Posting]) -> float:
    postings = [found for found in postings if len(found.documents)]
    if not postings:
        return 0.0
    _, places = np.unique(np.concatenate([found.documents for found in postings]), return_inverse=True)
    return float(np.bincount(places, np.concatenate([found.scores for found in postings])).max())
