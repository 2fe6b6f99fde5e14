"""Copying a SQLite store into PostgreSQL, row for row."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.utils import ConnectionHandler

from hippocampus.operations.schema import migrate
from hippocampus.settings.database import sqlite_settings
from memories.errors import Invalid
from memories.models import Memory, Project, User
from memories.postgres import bulk
from memories.postgres.base import storable_json
from memories.sql import execute

# FTS5 lists each occurrence of a term.
_QUERIES = {"memories_postings": "SELECT term, doc, count(*) FROM memories_postings GROUP BY term, doc"}


@contextmanager
def _source() -> Iterator[Any]:
    """The SQLite store, brought up to this release, with its writers held off."""
    found = sqlite_settings(settings.DATA_DIR)
    if not found["NAME"].is_file():
        raise Invalid(f"There is no SQLite store at {found['NAME']}. Check HIPPOCAMPUS_DATA.")
    source, target = (
        ConnectionHandler({DEFAULT_DB_ALIAS: found})[DEFAULT_DB_ALIAS],
        connections[DEFAULT_DB_ALIAS],
    )
    try:
        connections[DEFAULT_DB_ALIAS] = source
        try:
            migrate()
        finally:
            connections[DEFAULT_DB_ALIAS] = target
        source.cursor().execute("BEGIN IMMEDIATE")
        yield source.cursor()
    finally:
        source.close()


def _refuse_used_target() -> None:
    if (
        User.objects.exclude(username=User.SERVER).exists()
        or Project.objects.exists()
        or Memory.objects.exists()
    ):
        raise Invalid(
            f"The PostgreSQL database '{connection.settings_dict['NAME']}' already holds users or memories, and "
            "nothing was moved. Name an empty one."
        )


def _copy(source: Any, table: str) -> int:
    columns = bulk.columns(table)
    # SQLite would read a double-quoted name that it lacks as a string.
    query = _QUERIES.get(table) or f"SELECT `{'`, `'.join(columns)}` FROM `{table}`"
    is_json = [kind == "jsonb" for kind in columns.values()]
    rows = (
        [
            storable_json(str(value)) if json and value else value
            for value, json in zip(row, is_json, strict=True)
        ]
        for row in source.execute(query)
    )
    bulk.copy_rows(table, columns, rows if any(is_json) else source.execute(query))
    [(expected,)] = source.execute(f"SELECT count(*) FROM ({query})")
    if (arrived := bulk.count(table)) != expected:
        raise Invalid(f"{arrived:,} of the {expected:,} rows of {table} arrived, so nothing was moved.")
    return arrived


def move() -> dict[str, int]:
    """All or nothing. Returns how many rows each table has on both sides."""
    with _source() as source:
        migrate()
        tables = bulk.our_tables()
        with transaction.atomic():
            _refuse_used_target()
            with bulk.unindexed(tables):
                execute(f"TRUNCATE {bulk.quoted(tables)}")
                counts = {table: _copy(source, table) for table in tables}
            last_ids = dict(source.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
            for table in tables:
                bulk.continue_ids(table, last_ids.get(table, 0))
    bulk.settle(tables)
    return counts
