"""Queries without the ORM's cost of building them, which would be most of a search."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from memories.served import marks as marks


def execute(sql: str, params: Sequence[Any] = ()) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)


def fetch(sql: str, params: Sequence[Any] = ()) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


class Prepared:
    """Kept for programs that use it. Search asks `memories.served`."""

    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self._queryset = queryset

    def rows(self, ids: Sequence[int] | None = None) -> list[Any]:
        """All its rows, or those with these primary keys."""
        return list(self._queryset.all() if ids is None else self._queryset.filter(pk__in=ids))
