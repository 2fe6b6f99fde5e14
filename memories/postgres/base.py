"""Where PostgreSQL's defaults differ from SQLite's in ways that the product would notice."""

import re
from typing import Any

from django.db.backends.postgresql import base, creation, schema
from psycopg.abc import Buffer
from psycopg.types.json import Jsonb, JsonbDumper
from psycopg.types.string import StrDumperUnknown

_WRITE_LOCK = 0x68697070
# A machine that vanishes in mid-write loses its locks within half a minute. JIT only slows our short queries.
_SESSION = """SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
SET jit = off; SET hnsw.iterative_scan = relaxed_order; SET hnsw.ef_search = 200"""
# An escaped backslash is matched too, so that the `u0000` after it is not taken for an escape.
_UNSTORABLE_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\u0000|\\ud[89a-f]..", re.IGNORECASE)


def storable_json(text: str) -> str:
    """jsonb takes neither NUL nor half of a surrogate pair."""
    return _UNSTORABLE_ESCAPE.sub(lambda found: found[1] or r"\ufffd", text)


class _TextDumper(StrDumperUnknown):
    """PostgreSQL refuses NUL, even in a lookup, which should simply find nothing."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\x00", "\ufffd"))


class _JsonDumper(JsonbDumper):
    def dump(self, obj: Any) -> Buffer | None:
        return storable_json(bytes(super().dump(obj) or b"null").decode()).encode()


def _collation(column_type: str, chosen: str | None) -> str | None:
    return chosen or ("C" if column_type in ("text", "varchar") else None)


class SchemaEditor(schema.DatabaseSchemaEditor):
    """Text sorts and compares by code point, whatever the database's locale.

    It overrides private methods, which tests/memories/test_databases.py watches. The public `db_collation`
    would name a collation that SQLite lacks, and cannot reach the tables of other apps.
    """

    def _iter_column_sql(self, column_type: str, params: Any, model: Any, field: Any, *rest: Any) -> Any:
        field_params, include_default = rest
        field_params = {**field_params, "collation": _collation(column_type, field_params.get("collation"))}
        return super()._iter_column_sql(column_type, params, model, field, field_params, include_default)  # type: ignore[misc]

    def _alter_column_type_sql(self, model: Any, old: Any, new: Any, new_type: str, *collations: Any) -> Any:
        before, after = collations
        return super()._alter_column_type_sql(model, old, new, new_type, before, _collation(new_type, after))  # type: ignore[misc]

    def _create_like_index_sql(self, model: Any, field: Any) -> None:
        """Under that collation, the ordinary index serves LIKE too."""


class Creation(creation.DatabaseCreation):
    def _destroy_test_db(self, name: str, verbosity: int) -> None:
        """Background threads keep their connections, and Django has no option to force the drop."""
        with self._nodb_cursor() as cursor:  # type: ignore[attr-defined]
            cursor.execute(f"DROP DATABASE {self.connection.ops.quote_name(name)} WITH (FORCE)")


class DatabaseWrapper(base.DatabaseWrapper):
    creation_class = Creation
    SchemaEditorClass = SchemaEditor
    # Only the actions limit the length of text, so whatever a SQLite store holds can move here.
    data_types = base.DatabaseWrapper.data_types | {"CharField": "varchar"}

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_dumper(str, _TextDumper)
        connection.adapters.register_dumper(Jsonb, _JsonDumper)
        connection.autocommit = True
        connection.execute(_SESSION)
        return connection

    def set_autocommit(
        self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False
    ) -> None:
        """Transactions read, check and then write. That is sound, and free of deadlocks, while they take turns."""
        super().set_autocommit(autocommit)
        # `atomic` passes this when it begins.
        if force_begin_transaction_with_broken_autocommit and not autocommit:
            try:
                with self.wrap_database_errors:
                    self.connection.execute("SELECT pg_advisory_xact_lock(%s)", [_WRITE_LOCK])
            except BaseException:
                self.close()
                raise
