"""A superseded team note needs one successor that its readers are served. This handles none, and two."""

from collections.abc import Collection

from django.db.models import QuerySet

from memories import access, succession
from memories.actor import Actor
from memories.models import Conflict, Memory, Status
from memories.models.memory import SHARED
from memories.search.ranking import succeeds

RIVALS = "Each was approved in place of the same memory."


def resting_on(actor: Actor, successor_id: int) -> QuerySet[Memory]:
    """The team's memories that this one answers for."""
    return access.reachable(actor).filter(SHARED, archived_at=None, superseded_by=successor_id)


def gap_left(actor: Actor, memory: Memory, changed: Collection[str]) -> str:
    """A warning if, after a change to these fields, a superseded note's readers lack its successor."""
    if "superseded_by" in changed and memory.superseded_by and memory.is_shared:
        if not succeeds(memory.superseded_by, memory):
            return "Its successor has fewer readers, and the others are now told neither note."
    elif {"archived_at", "private", "project", "review"} & set(
        changed
    ) and memory.status != Status.SUPERSEDED:
        replaced = resting_on(actor, memory.pk)
        if any(not (memory.is_live and succeeds(memory, old)) for old in replaced):
            return "What it replaced stays superseded, so whoever loses this note is told neither."
    return ""


def dispute(actor: Actor, *successor_ids: int | None) -> str:
    """Two successors of one memory conflict, whatever their words. Returns a warning if both are in service."""
    latest = [pk for start in successor_ids for pk in list(succession.line_from(start))[-1:]]
    standing = access.reachable(actor).filter(SHARED, archived_at=None, status=Status.ACTIVE)
    sides = list(standing.filter(pk__in=latest).order_by("pk"))
    if len(sides) < 2 or not access.share_readers(*sides):
        return ""
    first, second = sides
    if Conflict.objects.filter(first=first, second=second, settled_by__isnull=False).exists():
        return ""
    unsettled = {"reason": RIVALS, "settled_at": None, "settlement": ""}
    Conflict.objects.update_or_create(first=first, second=second, defaults=unsettled)
    return f"“{first.name}” and “{second.name}” both replace it, so they wait in the queue as a conflict."
