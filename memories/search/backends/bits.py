"""Each section's vector at one bit a dimension, about 56 bytes, kept in each process: SQLite scans too slowly."""

from typing import NamedTuple

import numpy as np

from memories.search.changes import Mark, changed_since, latest_mark
from memories.sql import fetch, marks


class _Table(NamedTuple):
    mark: Mark
    model: int
    memories: np.ndarray
    documents: np.ndarray
    # One row for each 64 dimensions, and one column for each section.
    words: np.ndarray


_table: _Table | None = None


def nearest(model: int, bits: bytes, allowed: np.ndarray, limit: int) -> list[int]:
    asked = _words([bits], len(bits))
    table = _current(model, len(bits))
    # A document written since the scope was made is past its end.
    places = np.flatnonzero(allowed.take(table.documents, mode="clip") & (table.documents < len(allowed)))
    if len(places) > limit:
        distances = np.bitwise_count(table.words ^ asked).sum(axis=0, dtype=np.int32)[places]
        # Ties go by document, so that neither hidden sections nor the order of loading changes the answer.
        order = distances.astype(np.int64) << 32 | table.documents[places]
        places = places[np.argpartition(order, limit)[:limit]]
    return list(table.documents[places].tolist())


def _current(model: int, width: int) -> _Table:
    """The arrays are never changed in place, so threads share them freely."""
    global _table
    known, mark = _table, latest_mark()
    if known and known.model == model and mark and known.mark == mark:
        return known
    changed = changed_since(known.mark) if known and known.model == model else None
    table = _read(mark, model, width, changed)
    if known and changed is not None:
        kept = ~np.isin(known.memories, changed)
        joined = (
            np.concatenate([old[..., kept], new], axis=-1)
            for old, new in zip(known[2:], table[2:], strict=True)
        )
        table = _Table(mark, model, *joined)
    _table = table
    return table


def _read(mark: Mark, model: int, width: int, memory_ids: list[int] | None) -> _Table:
    among = "" if memory_ids is None else f"AND memory_id IN ({marks(memory_ids)})"
    rows = fetch(
        f"""SELECT memory_id, document_id, bits FROM memories_document AS document
        CROSS JOIN memories_section INDEXED BY section_bits WHERE model = %s AND document_id = document.id {among}""",
        [model, *(memory_ids or ())],
    )
    memories, documents = (np.array([row[column] for row in rows], np.int32) for column in (0, 1))
    return _Table(mark, model, memories, documents, _words([row[2] for row in rows], width))


def _words(rows: list[bytes], width: int) -> np.ndarray:
    count = -(-width // 8)
    padded = b"".join(row.ljust(8 * count, b"\0") for row in rows)
    return np.frombuffer(padded, np.uint64).reshape(-1, count).T.copy()
