"""Queries without the ORM's cost of building them.

Django has no public way to keep a compiled query, so `sql_of` and `Prepared` use its compiler.
Through querysets, a search by words takes 1.5 times the CPU, finding a token 7 times, and counting
the review queue 10 times (`python -m benchmarks.compiled`). tests/memories/test_databases.py fails
if the compiler changes.
"""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet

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
        return queryset.query.sql_with_params()
    except EmptyResultSet:
        return "", ()


class Prepared:
    """An unordered `values_list` queryset, compiled once."""

    def __init__(self, queryset: QuerySet[Any, Any], key: str = "id") -> None:
        compiler = queryset.query.get_compiler(queryset.db)
        try:
            self._sql, self._params = compiler.as_sql()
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
    """`only` and `select_related`, compiled once. Each list of columns is in its model's order, the id first."""

    def __init__(
        self, queryset: QuerySet[Loaded], own: list[str], key: str = "id", **related: list[str]
    ) -> None:
        self._model, self._own = queryset.model, dict.fromkeys(own)  # `from_db` looks each column up in it.
        self._related: list[tuple[str, Any, list[str], int]] = []
        selected = list(own)
        for name, theirs in related.items():
            self._related.append(
                (name, self._model._meta.get_field(name).related_model, theirs, len(selected))
            )
            selected += [f"{name}__{column}" for column in theirs]
        self._prepared = Prepared(queryset.values_list(*selected), key)

    def load(self, keys: Sequence[Any]) -> list[Loaded]:
        found = []
        known: dict[tuple[str, int], Model] = {}
        for row in self._prepared.rows(keys):
            found.append(self._model.from_db("default", self._own, row[: len(self._own)]))
            for name, model, theirs, start in self._related:
                if (name, row[start]) not in known:
                    known[name, row[start]] = model.from_db(
                        "default", theirs, row[start : start + len(theirs)]
                    )
                setattr(found[-1], name, known[name, row[start]])
        return found
