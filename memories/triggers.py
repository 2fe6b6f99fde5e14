"""The memories whose triggers a machine should watch for."""

from typing import Any

from django.db.models import Q, QuerySet

from memories import drafts, limits
from memories.actor import Actor
from memories.models import DeliveryMode, Memory, Status
from memories.recall import Note, frame
from memories.recall.choosing import injectable, reason_to_withhold

# This many travel with their text, for a match while the server is away. A session start has about a second.
MOST_WATCHED = 500
_OFFLINE_NOTE_CHARS = 800


def _newest_first(actor: Actor, project: str, branch: str) -> QuerySet[Memory]:
    edited = drafts.open_edits(actor).filter(changes__has_key="triggers").values("memory")
    found = injectable(actor, project).filter(~Q(triggers=[]) | Q(pk__in=edited), branch__in=["", branch])
    return (
        found.exclude(status=Status.SUPERSEDED)
        .exclude(delivery=DeliveryMode.SEARCH)
        .order_by("-updated", "-pk")
    )


def _firing(actor: Actor, memories: list[Memory]) -> list[Memory]:
    return [one for one in drafts.as_seen_by(actor, memories) if one.triggers and not reason_to_withhold(one)]


def watched(actor: Actor, project: str, branch: str) -> list[Memory]:
    """The newest of the project's and the team's that recall would give on this branch."""
    return _firing(actor, list(_newest_first(actor, project, branch)[: limits.WATCHED]))


def watch_list(actor: Actor, project: str, branch: str) -> tuple[list[dict[str, Any]], int]:
    """What a machine keeps of each watched memory, and how many are past the limit."""
    found = _newest_first(actor, project, branch)
    newest = list(found[:MOST_WATCHED])
    listed = [
        {"id": one.pk, "branch": one.branch, "triggers": one.triggers, "context": offline_note(one)}
        for one in _firing(actor, newest)
    ]
    if len(newest) < MOST_WATCHED:
        return listed, 0
    # Whole rows would take too long. If one of these is to be withheld, that shows when it fires.
    older = list(found.values("id", "branch", "triggers")[MOST_WATCHED : limits.WATCHED])
    listed += [{**row, "context": ""} for row in older if row["triggers"]]
    is_full = len(newest) + len(older) == limits.WATCHED
    return listed, found.count() - limits.WATCHED if is_full else 0


def offline_note(memory: Memory) -> str:
    """The block that a machine shows for a match while the server is away."""
    if memory.delivery == DeliveryMode.LEAD:
        return frame([], lines=[Note(memory, "", "trigger")])
    body = memory.body.strip()
    text = body if len(body) <= _OFFLINE_NOTE_CHARS else f"{body[:_OFFLINE_NOTE_CHARS]} …"
    return frame([Note(memory, text, "trigger")])
