import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from hippocampus.client import files

_WAIT_SECONDS = 1_800  # Longer than two calls to a model can take.


@contextmanager
def one_at_a_time(lock: str) -> Iterator[None]:
    """Across processes. SQLite locks on every platform."""
    files.touch(lock)
    with closing(sqlite3.connect(lock, timeout=_WAIT_SECONDS)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        yield
