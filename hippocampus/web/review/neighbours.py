"""The approved memories to show beside a new one."""

from typing import NamedTuple

from django.db.models import Q

from hippocampus.web.memory.linking import is_same_subject
from memories import access, lookup
from memories.actor import Actor
from memories.models import Memory, Status
from memories.search import search, similar
from memories.search.similarity import shared_wording

_SHOWN = 3
# Below this, the nearest memory is about something else.
_RELATED = 0.3
# Above this, a diff reads better than two texts.
_NEARLY_THE_SAME = 0.7


class Neighbour(NamedTuple):
    memory: Memory
    note: str
    # Only a close one is shown expanded, where one keyboard shortcut merges into it or supersedes it.
    is_close: bool
    as_diff: bool
    # The reviewer may merge into it, or supersede it.
    can_change: bool


def _rivals(actor: Actor, memory: Memory) -> list[Memory]:
    """Also another proposal that disagrees: its author may not have known of this one."""
    conflicts = access.conflicts(actor).filter(Q(first=memory) | Q(second=memory))[:_SHOWN]
    sides = [side for conflict in conflicts for side in (conflict.first, conflict.second)]
    return [side for side in sides if side != memory and not side.private]


def _namesake(actor: Actor, memory: Memory) -> dict[Memory, str]:
    holders = access.name_holders(actor, memory.project).filter(slug=memory.slug, name=memory.name)
    return {holder: "same name" for holder in holders if holder.is_shared}


def _named(actor: Actor, memory: Memory, query: str) -> list[Memory]:
    exact = lookup.in_project(actor, memory.project, query)
    hits = search(
        actor, query, limit=_SHOWN, current_project=memory.project.name, shared=True, raw=False, prefix=True
    )
    return [*([exact] if exact and exact.is_shared else []), *(hit.memory for hit in hits)]


def _found(actor: Actor, memory: Memory, query: str) -> dict[Memory, tuple[str, bool]]:
    """Each with its note, and whether it is close enough to be shown open."""
    if query:
        return dict.fromkeys(_named(actor, memory, query), ("", True))
    warnings = _namesake(actor, memory) or dict.fromkeys(_rivals(actor, memory), "disagrees")
    found = {other: (note, True) for other, note in warnings.items()}
    for one in similar(actor, memory, limit=_SHOWN, embed=False, shared=True):
        if one.similarity >= _RELATED:
            found.setdefault(one.memory, (f"{one.similarity:.0%} alike", is_same_subject(one)))
    return found


def neighbours(actor: Actor, memory: Memory, query: str = "") -> list[Neighbour]:
    """The most similar ones, or with a query, those that the reviewer is looking for."""
    reviewed = set(access.reviewed_projects(actor).values_list("pk", flat=True))
    if memory.project.restricted:
        # A keyboard shortcut must not copy a restricted project's text into another project.
        reviewed &= {memory.project_id}
    found = sorted(_found(actor, memory, query).items(), key=lambda item: not item[1][1])
    return [
        Neighbour(
            other,
            note,
            is_close,
            shared_wording(memory.body[:4000], other.body[:4000]) >= _NEARLY_THE_SAME,
            other.project_id in reviewed and other.status != Status.SUPERSEDED,
        )
        for other, (note, is_close) in found[:_SHOWN]
    ]
