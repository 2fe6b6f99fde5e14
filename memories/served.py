"""The access rule as SQL, for reads that every search makes: building its queryset takes longer than they do."""

import functools
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import BooleanField

from memories import access
from memories.actor import Actor
from memories.models import User

_USER_FLAGS = [field.name for field in User._meta.get_fields() if isinstance(field, BooleanField)]


class Served:
    """Runs queries in which the table `served` holds the rows of `access.served`, as they are now."""

    def __init__(self, actor: Actor) -> None:
        try:
            sql, self._params = access.served(actor).query.sql_with_params()
        except EmptyResultSet:  # A token that is limited to no project at all.
            sql, self._params = "SELECT * FROM memories_memory WHERE 1 = 0", ()
        self._with = f"WITH served AS NOT MATERIALIZED ({sql}) "

    def rows(self, sql: str, params: Sequence[Any] = ()) -> list[Any]:
        with connection.cursor() as cursor:
            cursor.execute(self._with + sql, [*self._params, *params])
            return cursor.fetchall()


def served_to(actor: Actor) -> Served:
    # Users compare by id alone, so their roles go into the key. Memberships are read by the SQL itself.
    return _compiled(actor, *(getattr(actor.user, flag) for flag in _USER_FLAGS))


@functools.lru_cache(maxsize=256)
def _compiled(actor: Actor, *roles: bool) -> Served:
    return Served(actor)


def marks(values: Sequence[Any]) -> str:
    """The placeholders of an IN list. An empty one matches nothing."""
    return ", ".join(["%s"] * len(values)) or "NULL"
