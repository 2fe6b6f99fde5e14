"""A table of postings for terms, and pgvector for vectors.

A GIN index over `tsvector` holds no counts, so BM25 would have to read the row of every match.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import psycopg
from django.db import DatabaseError, connection, transaction

from memories.errors import Invalid
from memories.sql import execute, fetch

# Up to this many documents, comparing them all is as quick as the HNSW graph, and misses nothing.
EXACT_DOCUMENTS = 10_000
_OLDEST_PGVECTOR = (0, 8)  # It brought the index scans that go on until a filter is satisfied.
# The graph needs one width for all models. The cast pads narrower vectors, and cuts wider ones.
_BITS = "('x' || encode({}, 'hex'))::bit(1024)"
_STORED, _ASKED = _BITS.format("bits"), _BITS.format("%s")
_POSTING = np.dtype([("document", ">i8"), ("count", ">i4")])


def _require_pgvector() -> None:
    try:
        with transaction.atomic():
            execute("CREATE EXTENSION IF NOT EXISTS vector")
    except DatabaseError as error:
        raise Invalid(
            f"The database needs the pgvector extension: {str(error).splitlines()[0]}. Install pgvector on the "
            "PostgreSQL server, and have a superuser run `CREATE EXTENSION vector` in this database."
        ) from None
    [(version,)] = fetch("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_PGVECTOR:
        raise Invalid(
            f"The database has pgvector {version}, and needs 0.8 or later. Upgrade it on the PostgreSQL "
            "server, and run `ALTER EXTENSION vector UPDATE` in this database."
        )


def create() -> None:
    _require_pgvector()
    execute(
        """CREATE TABLE memories_postings (
            term text COLLATE "C" NOT NULL, document_id bigint NOT NULL, count integer NOT NULL,
            PRIMARY KEY (term, document_id) INCLUDE (count)
        ) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_insert_scale_factor = 0.01)"""
    )
    execute("CREATE INDEX postings_of_document ON memories_postings (document_id)")
    # It follows its table, so `drop` leaves it. IF NOT EXISTS would fail in a transaction that has written there.
    if fetch("SELECT to_regclass('section_graph') IS NULL")[0][0]:
        execute(
            f"""CREATE INDEX section_graph ON memories_section
            USING hnsw (({_STORED}) bit_hamming_ops) WHERE model > 0"""
        )


def drop() -> None:
    execute("DROP TABLE memories_postings")


def put_terms(document_id: int, terms: Sequence[str]) -> None:
    counts = Counter(terms)
    drop_terms(document_id)
    execute(
        """INSERT INTO memories_postings(term, document_id, count)
        SELECT term, %s, count FROM unnest(%s::text[], %s::integer[]) AS given(term, count)""",
        [document_id, list(counts), list(counts.values())],
    )


def drop_terms(document_id: int) -> None:
    execute("DELETE FROM memories_postings WHERE document_id = %s", [document_id])


def compact() -> None:
    """Only VACUUM FULL would do it, which stops every search while it runs. That is the operator's choice."""


def _fetch_binary(sql: str, params: Sequence[Any]) -> list[Any]:
    """Django's cursor would have the bytes spelt out in hexadecimal."""
    with connection.cursor(), connection.wrap_database_errors:
        return psycopg.Cursor(connection.connection).execute(sql.encode(), params, binary=True).fetchall()


def postings(term: str, *, prefix: bool = False, most: int = -1) -> tuple[np.ndarray, np.ndarray]:
    condition, params = ("BETWEEN %s AND %s", [term, term + "\U0010ffff"]) if prefix else ("= %s", [term])
    [(packed,)] = _fetch_binary(
        f"""SELECT string_agg(int8send(document_id) || int4send(count), '') FROM (
            SELECT document_id, count FROM memories_postings WHERE term {condition}
            ORDER BY term, document_id LIMIT %s) AS found""",
        [*params, most if most >= 0 else None],
    )
    found = np.frombuffer(packed or b"", _POSTING)
    if 0 <= most <= found["count"].sum():
        found = found[:0]
    ids, counts = found["document"].astype(np.int64), found["count"].astype(np.int64)
    if (ids[1:] > ids[:-1]).all():
        return ids, counts
    ids, places = np.unique(ids, return_inverse=True)
    return ids, np.bincount(places, counts).astype(np.int64)


def _array(ids: Sequence[int]) -> str:
    # psycopg adapts a list item by item, at several times the cost.
    return "{" + ",".join(map(str, ids)) + "}"


def _walk_graph(model: int, bits: bytes, allowed: np.ndarray, limit: int) -> list[Any]:
    with connection.cursor() as cursor:
        # The planner cannot know how much the filter lets through, and would often sort the whole table.
        cursor.execute(
            f"""SET enable_sort = off;
            SELECT document_id FROM memories_section WHERE model > 0 AND model = %s
            AND CASE WHEN document_id < %s THEN get_bit(%s, document_id) = 1 END
            ORDER BY {_STORED} <~> {_ASKED} LIMIT %s;
            RESET enable_sort""",
            [model, len(allowed), np.packbits(allowed, bitorder="little").tobytes(), bits, limit],
        )
        cursor.nextset()
        return cursor.fetchall()


def _compare_all(model: int, bits: bytes, allowed: np.ndarray, limit: int) -> list[Any]:
    return fetch(
        f"""SELECT document_id FROM memories_section WHERE model = %s AND document_id = ANY(%s::bigint[])
        ORDER BY hamming_distance({_STORED}, {_ASKED}), document_id LIMIT %s""",
        [model, _array(np.flatnonzero(allowed).tolist()), bits, limit],
    )


def nearest(model: int, vector: np.ndarray, bits: bytes, allowed: np.ndarray, limit: int) -> list[int]:
    found = _walk_graph(model, bits, allowed, limit) if np.count_nonzero(allowed) > EXACT_DOCUMENTS else []
    # The graph gives up where nearly all that lies near the query is hidden from the caller.
    if len(found) < limit:
        found = _compare_all(model, bits, allowed, limit)
    return [document_id for (document_id,) in found]


def vectors_stored(document_ids: Sequence[int]) -> None:
    """No process keeps any of them."""


def cosines(model: int, vector: np.ndarray, document_ids: Sequence[int]) -> list[tuple[int, int, float]]:
    rows = _fetch_binary(
        """SELECT document_id, position, vector FROM memories_section
        WHERE model = %s AND document_id = ANY(%s::bigint[])""",
        [model, _array(document_ids)],
    )
    # Both are of unit length.
    return [
        (document, at, float(np.frombuffer(stored, np.float32) @ vector)) for document, at, stored in rows
    ]
