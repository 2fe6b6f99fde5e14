"""A few numbers for each document, and which memories each caller is served, kept in each process.

Asking the database for both on every search would cost more than the search. They follow the log
of index changes instead, and what is returned is checked against the access rule again on loading.
"""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import BooleanField, ExpressionWrapper, Q

from memories import access
from memories.access.compiled import Served, served_to
from memories.actor import Actor
from memories.models import Memory, Project, Review
from memories.models.index import Document
from memories.search import texts
from memories.search.backends import backend
from memories.search.changes import Mark, changed_since
from memories.search.changes import latest_mark as latest_mark
from memories.sql import Loader, Prepared, columns

_KEPT_READERS = 128
_KEPT_POSTINGS = 1_000_000  # 16 MB
_POSTINGS_PER_TERM = 30  # what an entry takes even when empty
# Every column but those that no result shows.
_MEMORY_FIELDS = columns(
    Memory,
    *("uid", "digest", "mirror_path", "mirror_key", "updated", "shelved_at", "last_served_at"),
    *("review_note", "evidence", "citations"),
)
_PROJECT_FIELDS = columns(Project, "created")
_AUTHOR_FIELDS = ["id", "username"]


class Catalogue(NamedTuple):
    """Arrays indexed by document id. Where there is no document, `memory` is 0."""

    memory: np.ndarray
    length: np.ndarray
    sitting: np.ndarray  # See `texts.sitting`.
    project: np.ndarray
    raw: np.ndarray
    shared: np.ndarray
    drafter: np.ndarray  # The author of the proposed revision that the document holds, or 0.
    proposal: np.ndarray
    branch: np.ndarray


class Reader:
    """The compiled queries for one caller's access, and the memories that they were last known to be served."""

    def __init__(self, actor: Actor, reach: access.Reach) -> None:
        served = access.served(actor)
        self._ids = Prepared(served.values_list("pk"))
        self._memories = Loader(served, _MEMORY_FIELDS, project=_PROJECT_FIELDS, author=_AUTHOR_FIELDS)
        self._known: tuple[Mark, np.ndarray] = (None, np.zeros(0, bool))

    def served(self, mark: Mark, size: int) -> np.ndarray:
        """Whether each memory id below `size` is served."""
        known_mark, served = self._known
        if mark is None or mark != known_mark:
            changed = changed_since(known_mark)
            ids = [memory_id for (memory_id,) in self._ids.rows(changed)]
            served = _grown(served[:0] if changed is None else served, max([0, *ids, *(changed or [])]) + 1)
            served[changed or []] = False
            served[ids] = True
            self._known = (mark, served)
        return served if len(served) >= size else _grown(served, size)

    def load(self, ids: Sequence[int]) -> dict[int, Memory]:
        """Those of these memories that are served right now, each with its project and author."""
        return {memory.pk: memory for memory in self._memories.load(ids)}


_lock = threading.Lock()
_readers: OrderedDict[tuple[Served, access.Reach], Reader] = OrderedDict()
_table: tuple[Mark, np.ndarray] = (None, np.zeros((len(Catalogue._fields), 1), np.int32))


def reader_for(actor: Actor) -> Reader:
    # A change to the caller's role or memberships gives a new key, and so new queries.
    key = (served_to(actor), reach := access.reach(actor))
    with _lock:
        if key not in _readers:
            _readers[key] = Reader(actor, reach)
            if len(_readers) > _KEPT_READERS:
                _readers.popitem(last=False)
        _readers.move_to_end(key)
        return _readers[key]


def catalogue(mark: Mark) -> Catalogue:
    """As of `mark` or later. The arrays are never changed in place, so threads share them freely."""
    global _table
    known_mark, table = _table
    if mark is None or mark != known_mark:
        changed = changed_since(known_mark)
        table = _with_documents(table[:, :0] if changed is None else table, changed)
        _table = (mark, table)
    return Catalogue(*table)


class Postings:
    """The documents that hold each term, kept from its first look-up until the index changes."""

    def __init__(self, mark: Mark) -> None:
        self.mark = mark
        self._known: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self._size = 0

    def of(self, term: str) -> tuple[np.ndarray, np.ndarray]:
        if (found := self._known.get(term)) is None:
            if self._size > _KEPT_POSTINGS:
                self._known, self._size = {}, 0
            found = self._known[term] = backend().postings(term)
            self._size += len(found[0]) + _POSTINGS_PER_TERM
        return found


_postings = Postings(None)


def postings(mark: Mark) -> Postings:
    global _postings
    known = _postings
    if mark is None or mark != known.mark:
        known = _postings = Postings(mark)
    return known


def _with_documents(table: np.ndarray, changed: list[int] | None) -> np.ndarray:
    documents = Document.objects.all() if changed is None else Document.objects.filter(memory__in=changed)
    selected = documents.values_list(
        *("pk", "memory", "length", "sitting", "memory__project", "memory__raw"),
        ExpressionWrapper(Q(memory__review=Review.APPROVED, memory__private=False), BooleanField()),
        *("proposal__author", "proposal", "memory__branch"),
    )
    rows = np.fromiter(
        ((*row[:7], row[7] or 0, row[8] or 0, texts.label(row[9])) for row in selected.iterator()),
        dtype=(np.int32, 1 + len(Catalogue._fields)),
    )
    table = _grown(table, rows[:, 0].max(initial=0) + 1)
    table[:, np.isin(table[0], changed or [])] = 0
    table[:, rows[:, 0]] = rows[:, 1:].T
    return table


def _grown(array: np.ndarray, size: int) -> np.ndarray:
    """A copy whose last axis has at least `size` places."""
    grown = np.zeros((*array.shape[:-1], max(size, array.shape[-1])), array.dtype)
    grown[..., : array.shape[-1]] = array
    return grown
