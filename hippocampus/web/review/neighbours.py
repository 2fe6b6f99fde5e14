"""The approved memories to show beside a new one."""

from typing import NamedTuple

from django.db.models import Q

from memories import access, lookup
from memories.actor import Actor
from memories.models import Memory, Status
from memories.search import search, similar
from memories.search.similarity import shared_wording
from memories.upkeep import visibility

_SHOWN = 3
# Below this, the nearest memory is about something else, and would only invite a wrong merge.
_RELATED = 0.3
# Above this, a diff reads better than two texts.
_NEARLY_THE_SAME = 0.7


class Neighbour(NamedTuple):
    memory: Memory
    note: str
    as_diff: bool
    # The reviewer may merge into it, or supersede it.
    can_change: bool


def _rivals(actor: Actor, memory: Memory) -> list[Memory]:
    conflicts = visibility.open_conflicts(actor).filter(Q(first=memory) | Q(second=memory))[:_SHOWN]
    return [side for conflict in conflicts for side in (conflict.first, conflict.second) if side.is_shared]


def _namesake(actor: Actor, memory: Memory) -> dict[Memory, str]:
    holders = access.name_holders(actor, memory.project).filter(slug=memory.slug, name=memory.name)
    return {holder: "same name" for holder in holders if holder.is_shared}


def _named(actor: Actor, memory: Memory, query: str) -> list[Memory]:
    exact = lookup.in_project(actor, memory.project, query)
    hits = search(
        actor, query, limit=_SHOWN, current_project=memory.project.name, shared=True, raw=False, prefix=True
    )
    return [*([exact] if exact and exact.is_shared else []), *(hit.memory for hit in hits)]


def neighbours(actor: Actor, memory: Memory, query: str = "") -> list[Neighbour]:
    """The most similar ones, or with a query, those that the reviewer is looking for."""
    if query:
        notes = dict.fromkeys(_named(actor, memory, query), "")
    else:
        alike = similar(actor, memory, limit=_SHOWN, embed=False, shared=True)
        notes = {one.memory: f"{one.similarity:.0%} alike" for one in alike if one.similarity >= _RELATED}
        warnings = _namesake(actor, memory) or dict.fromkeys(_rivals(actor, memory), "disagrees")
        notes = warnings | {other: note for other, note in notes.items() if other not in warnings}
    reviewed = set(access.reviewed_projects(actor).values_list("pk", flat=True))
    if memory.project.restricted:
        # One key must not copy a restricted project's text into another project.
        reviewed &= {memory.project_id}
    return [
        Neighbour(
            other,
            note,
            shared_wording(memory.body[:4000], other.body[:4000]) >= _NEARLY_THE_SAME,
            other.project_id in reviewed and other.status != Status.SUPERSEDED,
        )
        for other, note in list(notes.items())[:_SHOWN]
    ]
