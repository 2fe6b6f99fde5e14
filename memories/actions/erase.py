"""The one exception to "nothing is dropped": a memory goes for good, with every copy of its text."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from django.db import connection, transaction

from memories import access, fields
from memories.actions import store
from memories.actor import Actor
from memories.mirror import erasing
from memories.models import Memory, Revision, Trust
from memories.search import index

logger = logging.getLogger(__name__)

# A checkpoint holds up every writer while it waits for a reader, such as a backup.
_CHECKPOINT_WAIT_MS = 2_000


@dataclass
class Erased:
    memories: int
    flagged: list[Memory]


@store.writing()
def erase_memories(actor: Actor, memory_ids: Iterable[int], *, reason: str, wipe: bool = True) -> Erased:
    """Delete memories with their revisions, proposals, index entries and files. There is no undo.

    What was derived from them becomes `stale`, with `reason` in its history, so `reason` must not quote them.
    A caller that erases many times in a row passes `wipe=False`, and ends with one `wipe_leftovers()`.
    """
    access.require_admin(actor)
    reason = fields.clean_text("reason", reason)
    doomed = list(Memory.objects.filter(pk__in=list(memory_ids)))
    others = Memory.objects.exclude(pk__in=[memory.pk for memory in doomed]).select_related(
        "project", "author"
    )
    derived = list(others.filter(derived_from__in=doomed).distinct())
    for replaced in others.filter(superseded_by__in=doomed):
        store.apply(actor, replaced, {"superseded_by": None}, action="edited", reason=reason)
    for memory in derived:
        memory.refresh_from_db()
        _flag(actor, memory, reason)

    traces = erasing.traces_of(doomed)
    for memory in doomed:
        index.forget(memory)
        memory.delete()
    # Before the commit, so that a crash leaves a row without its file, which is repaired, and never a file
    # that `sync --full` would bring back. After it too, since a write just before may still be mirrored.
    erasing.remove(traces)
    transaction.on_commit(partial(erasing.remove_in_turn, traces), robust=True)
    if wipe and doomed:
        transaction.on_commit(wipe_leftovers, robust=True)
    return Erased(len(doomed), derived)


def _flag(actor: Actor, memory: Memory, reason: str) -> None:
    # Its evidence quotes what is being erased.
    revisions = list(memory.revisions.exclude(snapshot__evidence=""))
    for revision in revisions:
        revision.snapshot["evidence"] = ""
    Revision.objects.bulk_update(revisions, ["snapshot"])
    store.apply(actor, memory, {"trust": Trust.STALE, "evidence": ""}, action="source erased", reason=reason)


def wipe_leftovers(*, rewrite: bool = True) -> bool:
    """Clear deleted text out of the database's own files. Call it outside any transaction.

    SQLite zeroes what it deletes, but not the copies that it left behind while moving rows between pages.
    Only `rewrite` reaches those, and writers wait while it copies the database.
    Returns False when a long read kept the write-ahead log from being emptied: call it again later.
    """
    with transaction.atomic():
        index.compact()
    if connection.vendor != "sqlite":
        return True
    with connection.cursor() as cursor:
        if rewrite:
            cursor.execute("VACUUM")
        [usual_wait] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {_CHECKPOINT_WAIT_MS}")
        try:
            blocked, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_wait}")
    if blocked:
        logger.warning("Erased text is still in the write-ahead log, which a long read is holding.")
    return not blocked
