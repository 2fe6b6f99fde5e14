"""Pairs the entries of a document with the memories that an earlier import made of it.

A memory's `origin_key` holds three hashes: of its document, of its place there, and of what was imported.
It is part of every revision and proposal, so it always says which version of the file a text came from.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from django.db.models import Q

from connectors.formats import prose
from connectors.formats.documents import Document, Entry, body_digest
from connectors.importing.imprints import INCIDENTAL, json_digest
from connectors.models.imports import ImportedEntry
from memories.redaction import MASK

PREFIX = "import1:"
HASH_CHARS = 16
DOCUMENT_CHARS = len(PREFIX) + HASH_CHARS
_PLACE_CHARS = DOCUMENT_CHARS + HASH_CHARS

# A reworded rule keeps most of its letter triples; two rules under one heading share a quarter or less.
_ALIKE = 0.5
_MOST_COMPARISONS = 50_000


def _hash(value: Any) -> str:
    return json_digest(value)[:HASH_CHARS]


def document_prefix(key: str) -> str:
    return PREFIX + _hash(key)


def origin_key(document: Document, entry: Entry) -> str:
    content = {name: value for name, value in entry.fields.items() if name not in INCIDENTAL}
    return document_prefix(document.key) + _hash(entry.slot) + _hash(content)


def is_key(text: str) -> bool:
    return bool(re.fullmatch(rf"{PREFIX}[0-9a-f]{{{3 * HASH_CHARS}}}", text))


def slot_of(key: str) -> str:
    return key[DOCUMENT_CHARS:_PLACE_CHARS]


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
    digest: str
    row: ImportedEntry | None = None
    # The smaller memories that an earlier import cut this entry's text into.
    fragments: list[ImportedEntry] = field(default_factory=list)

    @property
    def slot(self) -> str:
        return slot_of(self.key)

    @property
    def is_named(self) -> bool:
        return "name" in self.entry.fields


def pairs_of(document: Document) -> list[Pair]:
    return [
        Pair(entry, origin_key(document, entry), body_digest(entry.fields["body"]))
        for entry in document.entries
    ]


def match(document: Document, pairs: list[Pair], earlier: list[ImportedEntry]) -> list[ImportedEntry]:
    """Give each pair its row among this document's `earlier` ones. Returns the rows of what is gone."""
    # Of several for one text, the last counts: a live one over an archived one, one's own over the team's.
    ranked = sorted(earlier, key=lambda row: (row.memory.is_live, not row.memory.is_shared, row.memory_id))
    left = list({(row.slot, row.digest): row for row in ranked}.values())
    _pair_by(pairs, left, lambda one: (one.slot, one.digest))
    named = [pair for pair in pairs if pair.is_named]
    # A file that was once imported by section is now one note. Its first section may have that note's name,
    # and must not be paired with it for that.
    own, is_whole = document_prefix(document.key), document.key.startswith("note:")
    others = [row for row in left if is_whole and row.document != own]
    left = [row for row in left if not is_whole or row.document == own]
    _pair_by(named, left, lambda one: one.slot)
    taken = {pair.slot for pair in named if pair.row}
    left = [row for row in left if row.slot not in taken] + others
    _pair_by(pairs, left, lambda one: one.digest)
    _take_fragments([pair for pair in pairs if pair.row is None], left)
    if len(pairs) == len(earlier) == len(left) == 1 and named:  # The one note of a file, under a new name.
        _pair_by(pairs, left, lambda one: None)
    live = [row for row in left if row.memory.is_live]
    if named and is_whole and named[0].row is None and not document.formerly:
        named[0].fragments += live  # The sections of a document that is now kept whole.
        live = []
    _pair_edits([pair for pair in pairs if not (pair.row or pair.fragments or pair.is_named)], live)
    held = {*document.passed_over, *(digest for pair in pairs for digest in pair.entry.parts)}
    return [row for row in live if row.digest not in held]


def _pair_by(pairs: list[Pair], left: list[ImportedEntry], mark: Callable[[Any], object]) -> None:
    """Pair each unpaired entry with a row for which `mark` gives the same, and take that row out of `left`."""
    marked = defaultdict(list)
    for row in left:
        marked[mark(row)].append(row)
    for pair in pairs:
        if pair.row is None and not pair.fragments and marked[mark(pair)]:
            pair.row = marked[mark(pair)].pop()
    taken = {id(pair.row) for pair in pairs}
    left[:] = [row for row in left if id(row) not in taken]


def _take_fragments(pairs: list[Pair], left: list[ImportedEntry]) -> None:
    by_digest, masked = {row.digest: row for row in left}, defaultdict(list)
    for row in left:
        if MASK in row.memory.body:
            masked[row.slot].append(row)
    for pair in pairs:
        pair.fragments = [
            by_digest[digest] for digest in dict.fromkeys(pair.entry.parts) if digest in by_digest
        ]
        if len(pair.entry.parts) > 1:
            pair.fragments += [row for row in masked[pair.slot] if _was_masked_more(row, pair)]
    taken = {id(row) for pair in pairs for row in pair.fragments}
    left[:] = [row for row in left if id(row) not in taken]


def _was_masked_more(row: ImportedEntry, pair: Pair) -> bool:
    """Release 1.0 masked what is no secret, such as `process.env.SECRET`, so that fragment has another digest."""
    kept = row.memory.body.replace(MASK, "\n").split("\n")
    return row.digest not in pair.entry.parts and all(text in pair.entry.fields["body"] for text in kept)


def _pair_edits(pairs: list[Pair], left: list[ImportedEntry]) -> None:
    for pair, row in _most_alike(pairs, left):
        if pair.row is None and any(row is other for other in left):
            pair.row = row
            left[:] = [other for other in left if other is not row]
    # The only new text under a heading, where only one old text went missing, is that one rewritten.
    pairs = [pair for pair in pairs if pair.row is None]
    new, old = Counter(pair.slot for pair in pairs), Counter(row.slot for row in left)
    _pair_by([pair for pair in pairs if new[pair.slot] == old[pair.slot] == 1], left, lambda one: one.slot)


def _dice(first: set[Any], second: set[Any]) -> float:
    return 2 * len(first & second) / ((len(first) + len(second)) or 1)


def _triples(body: str) -> set[str]:
    text = " ".join((body.partition("\n")[2] if body.startswith("## ") else body).lower().split())[:2_000]
    return {text[at : at + 3] for at in range(max(len(text) - 2, 1))}


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(["", *prose.words(text[:20_000].lower()), ""]))


def _most_alike(pairs: list[Pair], left: list[ImportedEntry]) -> list[tuple[Pair, ImportedEntry]]:
    if not 0 < len(pairs) * len(left) <= _MOST_COMPARISONS:
        return []
    olds = [(row, _triples(row.memory.body)) for row in left]
    scored = []
    for pair in pairs:
        new = _triples(pair.entry.fields["body"])
        scored += [(likeness, pair, row) for row, old in olds if (likeness := _dice(new, old)) >= _ALIKE]
    return [(pair, row) for _, pair, row in sorted(scored, key=lambda found: -found[0])]


def likeliest_file(pairs: list[Pair], files: Iterable[list[ImportedEntry]]) -> list[ImportedEntry]:
    """Of the rows of several files, those of the one that this document is an edit of, if any is.

    It compares pairs of words, since any two long texts in one language share most of their letter triples.
    """
    texts = (f"{pair.entry.fields.get('description') or ''} {pair.entry.fields['body']}" for pair in pairs)
    new = _word_pairs(" ".join(texts))
    scored = [
        (
            _dice(new, _word_pairs(" ".join(f"{row.memory.description} {row.memory.body}" for row in rows))),
            rows,
        )
        for rows in files
    ]
    likeness, rows = max(scored, key=lambda found: found[0], default=(0, []))
    return rows if likeness >= _ALIKE else []
