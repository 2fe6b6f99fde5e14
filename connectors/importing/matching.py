"""Finds the memory that an earlier import made of an entry.

A memory's `origin_key` holds three hashes: of its document, of its place there, and of what was imported.
The last one tells an edit at the source from an edit made here, which a second import must not undo.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from connectors.formats.documents import Document, Entry
from memories import names
from memories.models import Memory

_PREFIX = "import1:"
_HASH_CHARS = 16
_PLACE_CHARS = len(_PREFIX) + 2 * _HASH_CHARS
DOCUMENT_CHARS = len(_PREFIX) + _HASH_CHARS
# These change when a file is moved or touched, and say nothing about its content.
INCIDENTAL = ("modified", "origin", "origin_key", "evidence")

# A reworded rule keeps most of its letter triples; two rules under one heading share a quarter or less.
_ALIKE = 0.5
_MOST_COMPARISONS = 50_000


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:_HASH_CHARS]


def document_prefix(key: str) -> str:
    return _PREFIX + _hash(key)


def origin_key(document: Document, entry: Entry) -> str:
    content = {name: value for name, value in entry.fields.items() if name not in INCIDENTAL}
    return document_prefix(document.key) + _hash(entry.slot) + _hash(content)


def same_place(first_key: str, second_key: str) -> bool:
    return first_key[:_PLACE_CHARS] == second_key[:_PLACE_CHARS]


def imported_from(keys: Iterable[str]) -> Q:
    # A range, because SQLite's LIKE cannot use the index.
    prefixes = {document_prefix(key) for key in keys}
    return Q(*(Q(origin_key__range=(prefix, f"{prefix}z")) for prefix in prefixes), _connector=Q.OR)


@dataclass
class Pair:
    entry: Entry
    key: str
    memory: Memory | None = None


@dataclass
class Matches:
    pairs: list[Pair]
    # Memories of this document whose entries it no longer has.
    gone: list[Memory] = field(default_factory=list)


def match(document: Document, earlier: list[Memory]) -> Matches:
    """`earlier` holds the memories that were imported under the document's key."""
    pairs = [Pair(entry, origin_key(document, entry)) for entry in document.entries]
    # Of several with one key, the last wins: a live one over an archived one, one's own over the team's.
    earlier = sorted(earlier, key=lambda memory: (memory.is_live, not memory.is_shared, memory.pk))
    by_key = {memory.origin_key: memory for memory in earlier}
    by_place = {memory.origin_key[:_PLACE_CHARS]: memory for memory in earlier}
    for pair in pairs:
        in_place = by_place.get(pair.key[:_PLACE_CHARS])
        pair.memory = in_place if "name" in pair.entry.fields else by_key.get(pair.key)
    taken = {pair.memory.origin_key for pair in pairs if pair.memory}
    files = _same_files(document, pairs, earlier)
    left = [m for key, m in by_key.items() if key not in taken and m.is_live and _file_of(m) in files]
    _pair_edits([pair for pair in pairs if pair.memory is None], left)
    return Matches(pairs, left)


def _file_of(memory: Memory) -> str:
    return memory.origin.rpartition("#")[0] or memory.origin


def _digest(pair: Pair) -> str:
    return names.text_digest(pair.entry.fields["body"].encode(errors="replace").decode())


def _same_files(document: Document, pairs: list[Pair], earlier: list[Memory]) -> set[str]:
    """Two repositories may both have a CLAUDE.md. One at another address is this one if half of it is the same."""
    digests = {_digest(pair) for pair in pairs}
    shared = Counter(_file_of(memory) for memory in earlier if memory.digest in digests)
    return {document.origin, *(file for file, count in shared.items() if 2 * count >= len(pairs))}


def _pair_edits(pairs: list[Pair], left: list[Memory]) -> None:
    """Give edited entries their memories, taking those out of `left`."""

    def join(pair: Pair, memory: Memory | None) -> None:
        if memory and pair.memory is None and memory in left:
            pair.memory = memory
            left.remove(memory)

    by_digest = {memory.digest: memory for memory in left}
    for pair in pairs if left else ():
        join(pair, by_digest.get(_digest(pair)))
    pairs = [pair for pair in pairs if pair.memory is None and "name" not in pair.entry.fields]
    for pair, memory in _most_alike(pairs, left):
        join(pair, memory)
    # The only new text under a heading, where only one old text went missing, is that one rewritten.
    pairs = [pair for pair in pairs if pair.memory is None]
    new = Counter(pair.key[:_PLACE_CHARS] for pair in pairs)
    old = Counter(memory.origin_key[:_PLACE_CHARS] for memory in left)
    by_place = {memory.origin_key[:_PLACE_CHARS]: memory for memory in left}
    for pair in pairs:
        if new[place := pair.key[:_PLACE_CHARS]] == old[place] == 1:
            join(pair, by_place[place])


def _triples(body: str) -> set[str]:
    text = " ".join((body.partition("\n")[2] if body.startswith("## ") else body).lower().split())[:2_000]
    return {text[at : at + 3] for at in range(max(len(text) - 2, 1))}


def _most_alike(pairs: list[Pair], left: list[Memory]) -> list[tuple[Pair, Memory]]:
    if not 0 < len(pairs) * len(left) <= _MOST_COMPARISONS:
        return []
    olds = [(memory, _triples(memory.body)) for memory in left]
    scored = []
    for pair in pairs:
        new = _triples(pair.entry.fields["body"])
        for memory, old in olds:
            if (likeness := 2 * len(new & old) / (len(new) + len(old))) >= _ALIKE:
                scored.append((likeness, pair, memory))
    return [(pair, memory) for _, pair, memory in sorted(scored, key=lambda found: -found[0])]
