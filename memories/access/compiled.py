"""The access rule as SQL, for reads that every search makes: building its queryset takes longer than they do."""

from collections.abc import Sequence
from typing import Any

from memories.access.notes import served
from memories.actor import Actor, once_per_actor
from memories.sql import fetch, sql_of


class Served:
    """Runs queries in which the table `served` holds the rows of `access.served`, as they are now."""

    def __init__(self, actor: Actor) -> None:
        sql, self._params = sql_of(served(actor))
        # A token may be limited to no project at all.
        self._with = (
            f"WITH served AS NOT MATERIALIZED ({sql or 'SELECT * FROM memories_memory WHERE 1 = 0'}) "
        )

    def rows(self, sql: str, params: Sequence[Any] = ()) -> list[Any]:
        return fetch(self._with + sql, [*self._params, *params])


served_to = once_per_actor(Served)
