from contextlib import closing
from pathlib import Path

from django.db import connection

from memories.errors import Invalid
from memories.sqlite.base import Database


def save(target: Path) -> None:
    # It reads in one transaction, which in WAL mode holds up no writer, and it copies no deleted text.
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(target)])


def load(source: Path) -> None:
    try:
        with closing(Database.connect(source)) as copy:
            [(verdict,), *_] = copy.execute("PRAGMA quick_check").fetchall()
    except Database.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise Invalid(f"The database in the backup is damaged: {verdict}")
    connection.close()
    live = Path(connection.settings_dict["NAME"])
    for suffix in ("-wal", "-shm"):
        live.with_name(live.name + suffix).unlink(missing_ok=True)
    source.replace(live)
