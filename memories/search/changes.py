"""The log of changes to the index, which each process follows to keep what it holds in step."""

import random

from memories.models.index import IndexChange
from memories.sql import fetch

KEPT_CHANGES = 2_000
_nonces = random.SystemRandom()

# A place in the log: an entry's id, which a rollback may free again, and a random number. None for an empty log.
Mark = tuple[int, int] | None


def announce(memory_id: int) -> None:
    [(change_id,)] = fetch(
        "INSERT INTO memories_indexchange(memory_id, nonce) VALUES (%s, %s) RETURNING id",
        [memory_id, _nonces.getrandbits(62)],
    )
    if change_id % KEPT_CHANGES == 0:
        IndexChange.objects.filter(pk__lte=change_id - KEPT_CHANGES).delete()


def latest_mark() -> Mark:
    rows = fetch("SELECT id, nonce FROM memories_indexchange ORDER BY id DESC LIMIT 1")
    return rows[0] if rows else None


def changed_since(mark: Mark) -> list[int] | None:
    """The memories changed after a mark. None if the log no longer holds it: pruned, or rolled back."""
    if mark is None:
        return None
    rows = fetch(
        "SELECT id, nonce, memory_id FROM memories_indexchange WHERE id >= %s ORDER BY id LIMIT %s",
        [mark[0], KEPT_CHANGES],
    )
    if not 0 < len(rows) < KEPT_CHANGES or rows[0][:2] != mark:
        return None
    return list({memory_id for _, _, memory_id in rows[1:]})
