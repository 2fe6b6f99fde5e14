"""Many Python builds cannot load SQLite extensions, so the backend runs on a bundled SQLite.

Never open the live database through the standard `sqlite3` module in the same process: closing
that connection drops this one's POSIX locks, and commits get lost.
"""

import datetime
import decimal
import importlib.util
import os
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base
from django.db.backends.sqlite3._functions import register as register_functions
from django.utils.dateparse import parse_date, parse_datetime, parse_time

try:
    from pysqlite3 import dbapi2 as Database
except ImportError:  # pysqlite3 has no wheel for Linux on ARM or for Intel Macs.
    from sqlean import dbapi2 as Database

Database.register_converter("bool", b"1".__eq__)
Database.register_converter("date", lambda value: parse_date(value.decode()))
Database.register_converter("time", lambda value: parse_time(value.decode()))
Database.register_converter("datetime", lambda value: parse_datetime(value.decode()))
Database.register_converter("timestamp", lambda value: parse_datetime(value.decode()))
Database.register_adapter(decimal.Decimal, str)
Database.register_adapter(datetime.date, datetime.date.isoformat)
Database.register_adapter(datetime.datetime, lambda value: value.isoformat(" "))

WAIT_SECONDS = 30

# SQLite's own waiting is a poll with growing sleeps, in which a busy server starves some writers.
# Threads queue here instead, so only one per process ever polls.
_write_turn = threading.Lock()


def _reset_write_turn() -> None:
    global _write_turn
    _write_turn = threading.Lock()


os.register_at_fork(after_in_child=_reset_write_turn)


def _vector_extension() -> str:
    # Importing sqlite_vec would pull in numpy and the standard sqlite3 just to learn this path.
    spec = importlib.util.find_spec("sqlite_vec")
    assert spec and spec.origin
    return str(Path(spec.origin).with_name("vec0"))


def _placeholders(query: str, params: Any) -> str:
    if isinstance(params, Mapping):
        return query % {name: f":{name}" for name in params}
    if "%%" not in query:
        return query.replace("%s", "?")
    return base.FORMAT_QMARK_REGEX.sub("?", query).replace("%%", "%")


class Cursor(Database.Cursor):
    def execute(self, query: str, params: Any = None) -> Any:
        if params is None:
            return super().execute(query)
        return super().execute(_placeholders(query, params), params)

    def executemany(self, query: str, param_list: Iterable[Any]) -> Any:
        rows = list(param_list)
        return super().executemany(_placeholders(query, rows[0] if rows else ()), rows)


class DatabaseWrapper(base.DatabaseWrapper):
    Database = Database
    _held_turn: "threading.Lock | None" = None

    def get_connection_params(self) -> dict[str, Any]:
        # SQLite may refuse to upgrade a read transaction, so take the write lock up front.
        self.settings_dict["OPTIONS"]["transaction_mode"] = "IMMEDIATE"
        return super().get_connection_params()

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = Database.connect(**{"timeout": WAIT_SECONDS, **conn_params})
        # Django's own method would connect through the standard `sqlite3`, so this repeats its steps.
        register_functions(connection)
        connection.enable_load_extension(True)
        connection.load_extension(_vector_extension())
        connection.enable_load_extension(False)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA legacy_alter_table = OFF")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA journal_size_limit = 33554432")
        # Erased text must not linger in free pages.
        connection.execute("PRAGMA secure_delete = ON")
        for command in self.init_commands:  # type: ignore[attr-defined]
            connection.execute(command)
        return connection

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=Cursor)

    def set_autocommit(
        self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False
    ) -> None:
        """`atomic` calls it with the second argument to begin, and with `autocommit` once it has ended."""
        self.validate_no_atomic_block()
        self.ensure_connection()
        if autocommit:
            self._end_turn()  # First, since Django goes on to run what waits for the commit.
        elif force_begin_transaction_with_broken_autocommit:
            if not _write_turn.acquire(timeout=WAIT_SECONDS):
                raise OperationalError("database is locked")
            self._held_turn = _write_turn
        try:
            super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)
        except BaseException:
            self._end_turn()
            raise

    def close(self) -> None:
        self.validate_thread_sharing()
        try:
            super().close()
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        turn, self._held_turn = self._held_turn, None
        if turn:
            turn.release()
