"""A zip file with each table in COPY's binary format. The migrations that it lists make the schema again."""

import json
import zipfile
from pathlib import Path
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from memories.errors import Invalid
from memories.postgres import bulk
from memories.sql import execute

FORMAT = 1
_CONTENTS = "contents.json"
_BLOCK_BYTES = 2**20


def _copy(table: str, columns: list[str], direction: str) -> Any:
    return bulk.copying(f"COPY {bulk.quoted([table])} ({bulk.quoted(columns)}) {direction} (FORMAT binary)")


def save(target: Path) -> None:
    connection.ensure_connection()
    # Not `atomic`, which would keep writers waiting for their turn.
    with (
        connection.wrap_database_errors,
        connection.connection.transaction(),
        zipfile.ZipFile(target, "x") as archive,
    ):
        execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        names = bulk.our_tables()
        tables = {
            name: {"columns": list(bulk.columns(name)), "last_id": bulk.last_id(name)} for name in names
        }
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        archive.writestr(
            _CONTENTS, json.dumps({"format": FORMAT, "migrations": migrations, "tables": tables})
        )
        for name in names:
            with (
                archive.open(name, "w", force_zip64=True) as file,
                _copy(name, list(bulk.columns(name)), "TO STDOUT") as copy,
            ):
                waiting = bytearray()
                for row in copy:
                    waiting += row
                    if len(waiting) > _BLOCK_BYTES:
                        file.write(waiting)
                        waiting.clear()
                file.write(waiting)


def load(source: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive, transaction.atomic():
            contents = json.loads(archive.read(_CONTENTS))
            if contents["format"] > FORMAT:
                raise Invalid("The backup is from a newer release. Upgrade Hippocampus first.")
            _make_schema({(app, name) for app, name in contents["migrations"]})
            _fill(archive, contents["tables"])
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise Invalid(f"The database in the backup is damaged: {error}") from None
    except DatabaseError as error:
        raise Invalid(f"The backup could not be loaded, and nothing has changed: {error}") from None
    bulk.settle(bulk.our_tables())


def _make_schema(migrations: set[tuple[str, str]]) -> None:
    if present := bulk.our_tables():
        execute(f"DROP TABLE {bulk.quoted(present)}")
    executor = MigrationExecutor(connection)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in whole if (step[0].app_label, step[0].name) in migrations]
    executor.migrate([], plan)


def _fill(archive: zipfile.ZipFile, tables: dict[str, Any]) -> None:
    # A table that no migration makes belongs to something that is no longer installed.
    names = [name for name in bulk.our_tables() if name in tables]
    if not names:
        return
    with bulk.unindexed(names):
        execute(f"TRUNCATE {bulk.quoted(names)}")
        for name in names:
            with archive.open(name) as file, _copy(name, tables[name]["columns"], "FROM STDIN") as copy:
                while block := file.read(_BLOCK_BYTES):
                    copy.write(block)
    for name in names:
        bulk.continue_ids(name, tables[name]["last_id"])
