"""Going through many memories without holding much in memory, or the write lock for long."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from django.db.models import QuerySet

from memories.actions import store
from memories.models import Memory

T = TypeVar("T")

_CHUNK = 200
_TURN_SECONDS = 0.05


def chunks(memories: QuerySet[Memory]) -> Iterator[list[Memory]]:
    """Oldest first. No cursor stays open between chunks, so the caller may write."""
    ids = list(memories.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), _CHUNK):
        chunk = Memory.objects.filter(pk__in=ids[start : start + _CHUNK])
        yield list(chunk.select_related("project").order_by("pk"))


def in_turns(items: Iterable[T], write: Callable[[T], object]) -> None:
    """Write each item, in transactions so short that other writers hardly wait."""
    waiting = list(items)[::-1]
    while waiting:
        with store.writing():
            deadline = time.monotonic() + _TURN_SECONDS
            write(waiting.pop())
            while waiting and time.monotonic() < deadline:
                write(waiting.pop())
        if waiting:
            # A waiting writer polls for the lock, and would never find it free.
            time.sleep(_TURN_SECONDS / 2)
