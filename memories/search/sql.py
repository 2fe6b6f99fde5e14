"""Queries without the ORM's cost of building them, which would be most of a search."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet


def execute(sql: str, params: Sequence[Any] = ()) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)


def fetch(sql: str, params: Sequence[Any] = ()) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


def marks(values: Sequence[Any]) -> str:
    return ", ".join(["%s"] * len(values))


class Prepared:
    """A filtered, unordered `values_list` queryset, compiled once."""

    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        compiler = queryset.query.get_compiler(queryset.db)
        try:
            self._sql, self._params = compiler.as_sql()
        except EmptyResultSet:  # A token that is limited to no project at all.
            self._sql, self._params = "", ()
        self._converters = compiler.get_converters([column for column, _, _ in compiler.select])
        self._compiler = compiler
        self._id = f"{queryset.model._meta.db_table}.id"

    def rows(self, ids: Sequence[int] | None = None) -> list[Any]:
        """All its rows, or those with these primary keys."""
        if not self._sql:
            return []
        if ids is None:
            rows = fetch(self._sql, self._params)
        else:
            rows = (
                fetch(f"{self._sql} AND {self._id} IN ({marks(ids)})", [*self._params, *ids]) if ids else []
            )
        return list(self._compiler.apply_converters(rows, self._converters)) if self._converters else rows
