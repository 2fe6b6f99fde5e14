"""Queries without the ORM's cost of building them.

Django has no public way to keep a compiled query, so `sql_of` and `Prepared` use its compiler.
Through querysets, a search by words takes 1.5 times the CPU, finding a token 7 times, and counting
the review queue 10 times (`python -m benchmarks.compiled`). tests/memories/test_databases.py fails
if the compiler changes.
"""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model, QuerySet, TextChoices
from django.db.models.base import ModelState

Loaded = TypeVar("Loaded", bound=Model)


def execute(sql: str, params: Sequence[Any] = ()) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)


def fetch(sql: str, params: Sequence[Any] = ()) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


def marks(values: Sequence[Any]) -> str:
    """The placeholders of an IN list. An empty one matches nothing."""
    return ", ".join(["%s"] * len(values)) or "NULL"


def sql_of(queryset: QuerySet[Any, Any]) -> tuple[str, Sequence[Any]]:
    """Its SQL and parameters. The SQL is empty if it can match nothing, as with `pk__in=[]`."""
    try:
        return _with_choices_written_in(*queryset.query.sql_with_params())
    except EmptyResultSet:
        return "", ()


def _with_choices_written_in(sql: str, params: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """SQLite parses a query anew on every run if a parameter, as in `review = %s`, may select a partial index."""
    written = tuple(f"'{value}'" if isinstance(value, TextChoices) else "%s" for value in params)
    return sql.replace("%%", "%%%%") % written, [
        value for value in params if not isinstance(value, TextChoices)
    ]


class Prepared:
    """An unordered `values_list` queryset, compiled once."""

    def __init__(self, queryset: QuerySet[Any, Any], key: str = "id") -> None:
        compiler = queryset.query.get_compiler(queryset.db)
        try:
            self._sql, self._params = _with_choices_written_in(*compiler.as_sql())
        except EmptyResultSet:  # A token that is limited to no project at all.
            self._sql, self._params = "", ()
        self._converters = compiler.get_converters([column for column, _, _ in compiler.select])
        self._compiler = compiler
        self._joint = "AND" if queryset.query.where else "WHERE"
        self._id = f"{queryset.model._meta.db_table}.{key}"

    def rows(self, ids: Sequence[Any] | None = None) -> list[Any]:
        """All its rows, or those with these keys."""
        if not self._sql:
            return []
        if ids is None:
            rows = fetch(self._sql, self._params)
        else:
            rows = (
                fetch(f"{self._sql} {self._joint} {self._id} IN ({marks(ids)})", [*self._params, *ids])
                if ids
                else []
            )
        return list(self._compiler.apply_converters(rows, self._converters)) if self._converters else rows


def columns(model: type[Model], *unread: str) -> list[str]:
    """A model's columns but for these, which then load when they are asked for."""
    fields = (field for field in model._meta.get_fields() if field.concrete and not field.many_to_many)
    return [field.attname for field in fields if field.name not in unread]  # type: ignore[union-attr]


class Loader(Generic[Loaded]):
    """`only` and `select_related`, compiled once. Each list of columns has the id first."""

    def __init__(
        self, queryset: QuerySet[Loaded], own: list[str], key: str = "id", **related: list[str]
    ) -> None:
        self._model, self._own = queryset.model, own
        self._related: list[tuple[Any, list[str], int]] = []
        selected = list(own)
        for name, theirs in related.items():
            self._related.append((self._model._meta.get_field(name), theirs, len(selected)))
            selected += [f"{name}__{column}" for column in theirs]
        self._prepared = Prepared(queryset.values_list(*selected), key)

    def load(self, keys: Sequence[Any]) -> list[Loaded]:
        found = []
        known: dict[tuple[int, int], Model] = {}
        for row in self._prepared.rows(keys):
            found.append(_instance(self._model, self._own, row))
            for field, theirs, start in self._related:
                if (start, row[start]) not in known:
                    known[start, row[start]] = _instance(field.related_model, theirs, row[start:])
                field.set_cached_value(found[-1], known[start, row[start]])
        return found


def _instance(model: type[Loaded], names: list[str], values: Sequence[Any]) -> Loaded:
    """Filled in at once, as unpickling does. `from_db` goes field by field, which takes longer than the query."""
    instance = model.__new__(model)
    vars(instance).update(zip(names, values, strict=False))
    instance._state = ModelState()
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
    return instance
