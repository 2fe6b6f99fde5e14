from contextlib import closing
from pathlib import Path
from typing import Any

from django.db import connection

from memories.errors import Invalid
from memories.sqlite.base import Database


def save(target: Path) -> None:
    # It reads in one transaction, which in WAL mode holds up no writer, and it copies no deleted text.
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(target)])


def _damage(copy: Any) -> str:
    try:
        [(verdict,), *_] = copy.execute("PRAGMA quick_check").fetchall()
    except Database.DatabaseError as error:
        return str(error)
    return "" if verdict == "ok" else verdict


def load(source: Path) -> None:
    with closing(Database.connect(source)) as copy:
        if damage := _damage(copy):
            raise Invalid(f"The database in the backup is damaged: {damage}")
        # SQLite copies the pages in one transaction, so a restore that is cut short changes nothing.
        connection.ensure_connection()
        with connection.wrap_database_errors:
            copy.backup(connection.connection)
    connection.close()
