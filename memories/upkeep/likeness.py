"""Which texts say the same, found in linear time. No Django."""

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memories.text import prose
from memories.text.stemming import ENVIRONMENTS, stem
from memories.text.stopwords import FUNCTION_WORDS, vocabulary
from memories.upkeep.conflicts import lexicon
from memories.upkeep.conflicts.values import read_value

_DENIALS = vocabulary("not never no avoid without nao nunca jamais sem evite")
_FILLER = FUNCTION_WORDS | _DENIALS | vocabulary("always again remember note currently sempre novamente")
# MinHash, with two hashes in a band. Texts that share 60% of their words are equal in at least one of
# these bands 97 times in 100.
_BANDS = 8
_SALTS = [(2 * zlib.crc32(bytes([at])) + 1) for at in range(2 * _BANDS)]
_NEIGHBOURS = 6


class Wording(NamedTuple):
    terms: frozenset[str]
    # Numbers, hosts, environments and the like, in order. Texts that differ in one say different things.
    marks: tuple[str, ...]
    denials: int
    # The terms in order, since "A before B" is not "B before A".
    order: tuple[str, ...]

    def overlap(self, other: "Wording") -> float:
        if (self.marks, self.denials) != (other.marks, other.denials) or not self.terms:
            return 0.0
        return len(self.terms & other.terms) / len(self.terms | other.terms)


def wording(text: str) -> Wording:
    words = prose.words(text)
    order = tuple(
        dict.fromkeys(word if word.startswith("-") else stem(word) for word in words if word not in _FILLER)
    )
    marks = tuple(dict.fromkeys(stem(word) for word in words if _is_mark(word)))
    return Wording(frozenset(order), marks, sum(word in _DENIALS for word in words), order)


def _is_mark(word: str) -> bool:
    is_switch = word in lexicon.DENYING and word not in _DENIALS
    is_place = word in ENVIRONMENTS or word in lexicon.ORDER or word.startswith("-")
    return is_switch or is_place or prose.has_digit(word) or read_value(word, "")[0] is not None


def candidates(texts: Iterable[tuple[int, Wording]]) -> Iterator[tuple[int, int]]:
    """Pairs of ids whose texts may be alike, the earlier first. Of each text only a few numbers are kept."""
    latest: dict[int, int] = {}
    for text_id, words in texts:
        hashes = [zlib.crc32(term.encode(errors="replace")) for term in words.terms]
        if not hashes:
            continue
        least = [min([value * salt & 0xFFFFFFFF for value in hashes]) for salt in _SALTS]
        bands = [hash((at, *least[2 * at : 2 * at + 2], words.marks, words.denials)) for at in range(_BANDS)]
        met = sorted({latest[band] for band in bands if band in latest})
        yield from ((earlier, text_id) for earlier in met[-_NEIGHBOURS:])
        latest.update(dict.fromkeys(bands, text_id))
