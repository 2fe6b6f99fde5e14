"""Filling tables by COPY."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.db import connection

from memories.sql import execute, fetch


def quoted(names: Iterable[str]) -> str:
    return ", ".join('"{}"'.format(name.replace('"', '""')) for name in names)


def our_tables() -> list[str]:
    """Those of any release. The database may hold others, which are left alone."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    return [table for table in connection.introspection.table_names() if table.startswith(prefixes)]


def columns(table: str) -> dict[str, str]:
    """Each column's name and type, in order."""
    sql = """SELECT attname, atttypid::regtype::text FROM pg_attribute
        WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
    return dict(fetch(sql, [quoted([table])]))


def count(table: str) -> int:
    return int(fetch(f"SELECT count(*) FROM {quoted([table])}")[0][0])


@contextmanager
def copying(statement: str) -> Iterator[Any]:
    with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(statement) as copy:
        yield copy


def copy_rows(table: str, names: Iterable[str], rows: Iterable[Sequence[Any]]) -> None:
    with copying(f"COPY {quoted([table])} ({quoted(names)}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def _sequence(table: str) -> str | None:
    sql = """SELECT pg_get_serial_sequence(attrelid::regclass::text, attname) FROM pg_attribute
        WHERE attrelid = %s::regclass AND attname = 'id'"""
    return next((name for (name,) in fetch(sql, [quoted([table])])), None)


def last_id(table: str) -> int:
    """The highest id ever given out, though its row may be gone."""
    sequence = _sequence(table)
    return int(fetch(f"SELECT last_value * is_called::int FROM {sequence}")[0][0]) if sequence else 0


def continue_ids(table: str, after: int = 0) -> None:
    if sequence := _sequence(table):
        sql = f"SELECT setval(%s, greatest(max(id), %s) + 1, false) FROM {quoted([table])}"
        execute(sql, [sequence, after])


@contextmanager
def unindexed(tables: Collection[str]) -> Iterator[None]:
    """Inside a transaction, make indexes and check constraints once at the end, and not for each row."""
    names = [quoted([table]) for table in tables]
    execute("SET CONSTRAINTS ALL IMMEDIATE")
    constraints = fetch(
        """SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint
        WHERE ARRAY[conrelid, confrelid]::regclass[] && %s::regclass[] AND contype IN ('f', 'p', 'u')
        ORDER BY contype""",
        [names],
    )
    for table, name, _ in constraints:
        execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    indexes = fetch(
        """SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index
        WHERE indrelid = ANY(%s::regclass[])""",
        [names],
    )
    for name, _ in indexes:
        execute(f"DROP INDEX {name}")
    yield
    # The graph of nearest vectors is built many times faster while it fits in memory.
    execute("SET LOCAL maintenance_work_mem = '256MB'")
    for _, definition in indexes:
        execute(definition)
    for table, name, definition in reversed(constraints):
        execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def settle(tables: Collection[str]) -> None:
    """After the transaction: until a table is vacuumed, no query can be answered from an index alone."""
    execute(f"VACUUM (ANALYZE) {quoted(tables)}")
