"""FTS5 for terms and sqlite-vec for vectors."""

import json
from collections.abc import Sequence

import numpy as np

from memories.search.backends import bits as kept_bits
from memories.search.changes import announce
from memories.search.terms import PUNCTUATION
from memories.sql import execute, fetch, marks


def create() -> None:
    # The terms arrive ready, so the tokenizer only has to split at spaces.
    execute(
        f"""CREATE VIRTUAL TABLE memories_terms USING fts5(
            terms, content='', contentless_delete=1, tokenize="ascii tokenchars '{PUNCTUATION}'")"""
    )
    # FTS5's own bm25() would count documents that the caller may not see.
    execute("CREATE VIRTUAL TABLE memories_postings USING fts5vocab(memories_terms, instance)")


def drop() -> None:
    execute("DROP TABLE memories_postings")
    execute("DROP TABLE memories_terms")


def put_terms(document_id: int, terms: Sequence[str]) -> None:
    execute(
        "INSERT OR REPLACE INTO memories_terms(rowid, terms) VALUES (%s, %s)", [document_id, " ".join(terms)]
    )


def drop_terms(document_id: int) -> None:
    execute("DELETE FROM memories_terms WHERE rowid = %s", [document_id])


def compact() -> None:
    execute("INSERT INTO memories_terms(memories_terms) VALUES ('optimize')")


def postings(term: str, *, prefix: bool = False, most: int = -1) -> tuple[np.ndarray, np.ndarray]:
    condition, params = ("BETWEEN %s AND %s", [term, term + "\U0010ffff"]) if prefix else ("= %s", [term])
    # One string crosses into Python several times faster than one row for each occurrence.
    # The limit is no parameter, which would have SQLite parse the query anew on every run.
    [(joined,)] = fetch(
        f"SELECT group_concat(doc) FROM (SELECT doc FROM memories_postings WHERE term {condition} LIMIT {most:d})",
        params,
    )
    ids = np.fromstring(joined or "", dtype=np.int64, sep=",")
    return np.unique(ids[:0] if len(ids) == most else ids, return_counts=True)


def nearest(model: int, vector: np.ndarray, bits: bytes, allowed: np.ndarray, limit: int) -> list[int]:
    # A `vec0` table cannot be filtered by our access rule.
    return kept_bits.nearest(model, bits, allowed, limit)


def vectors_stored(document_ids: Sequence[int]) -> None:
    sql = f"SELECT DISTINCT memory_id FROM memories_document WHERE id IN ({marks(document_ids)})"
    for (memory_id,) in fetch(sql, document_ids):
        announce(memory_id)


def cosines(model: int, vector: np.ndarray, document_ids: Sequence[int]) -> list[tuple[int, int, float]]:
    return fetch(
        """SELECT document_id, position, 1 - vec_distance_cosine(vector, %s) FROM memories_section
        WHERE model = %s AND document_id IN (SELECT value FROM json_each(%s))""",
        [vector.tobytes(), model, json.dumps(document_ids)],
    )
