"""A superseded team note needs one successor that its readers are served. This handles none, and two."""

from collections.abc import Collection

from django.db.models import QuerySet

from memories import access, succession
from memories.actor import Actor
from memories.models import Conflict, Memory, Status
from memories.search.ranking import succeeds

_AUDIENCE = {"archived_at", "private", "project", "review"}
_RIVALS = "Each was approved in place of the same memory."


def resting_on(actor: Actor, successor_id: int) -> QuerySet[Memory]:
    """The team's memories that this one answers for."""
    return access.of_the_team(actor).filter(superseded_by=successor_id)


def gap_left(actor: Actor, memory: Memory, changed: Collection[str]) -> str:
    """A warning if, after a change to these fields, a superseded note's readers lack its successor."""
    if "superseded_by" in changed and _has_narrower_successor(memory):
        return "Its successor has fewer readers, and the others are now told neither note."
    if _AUDIENCE.intersection(changed) and _fails_what_it_replaced(actor, memory):
        return "What it replaced stays superseded, so whoever loses this note is told neither."
    return ""


def _has_narrower_successor(memory: Memory) -> bool:
    return bool(memory.is_shared and memory.superseded_by and not succeeds(memory.superseded_by, memory))


def _fails_what_it_replaced(actor: Actor, memory: Memory) -> bool:
    if memory.status == Status.SUPERSEDED:
        return False  # A later note answers for both.
    return any(not (memory.is_live and succeeds(memory, old)) for old in resting_on(actor, memory.pk))


def dispute(actor: Actor, *successor_ids: int | None) -> str:
    """Two successors of one memory conflict, whatever their words. Returns a warning if both are in service."""
    latest = [pk for start in successor_ids for pk in list(succession.line_from(start))[-1:]]
    sides = list(access.of_the_team(actor).filter(pk__in=latest, status=Status.ACTIVE).order_by("pk"))
    if len(sides) < 2 or not access.share_readers(*sides):
        return ""
    first, second = sides
    if Conflict.objects.filter(first=first, second=second, settled_by__isnull=False).exists():
        return ""
    unsettled = {"replace_same": True, "reason": _RIVALS, "settled_at": None, "settlement": ""}
    Conflict.objects.update_or_create(first=first, second=second, defaults=unsettled)
    return f"“{first.name}” and “{second.name}” both replace it, so they wait in the queue as a conflict."
