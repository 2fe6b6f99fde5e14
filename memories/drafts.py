"""A proposed revision serves its author at once, while the team keeps the approved text."""

import copy
from collections.abc import Iterable

from django.db.models import QuerySet

from memories import snapshots
from memories.actor import Actor
from memories.models import Memory, Proposal

SHOWN = (*snapshots.CONTENT, "status_note", "modified")


def open_edits(actor: Actor) -> QuerySet[Proposal]:
    return Proposal.objects.filter(author=actor.user.pk, state=Proposal.State.OPEN, kind=Proposal.Kind.EDIT)


def with_proposal(memory: Memory, proposal: Proposal) -> Memory:
    """A copy of the memory as the proposal would leave it."""
    shown = copy.copy(memory)
    snapshots.assign(shown, {name: value for name, value in proposal.changes.items() if name in SHOWN})
    shown.draft = proposal
    return shown


def as_seen_by(actor: Actor, memories: Iterable[Memory]) -> list[Memory]:
    memories = list(memories)
    if not memories or actor.is_job:
        return memories
    own = {edit.memory_id: edit for edit in open_edits(actor).filter(memory__in=[m.pk for m in memories])}
    return [with_proposal(memory, own[memory.pk]) if memory.pk in own else memory for memory in memories]


def one_as_seen_by(actor: Actor, memory: Memory) -> Memory:
    return as_seen_by(actor, [memory])[0]
