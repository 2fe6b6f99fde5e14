"""A proposed revision serves its author at once, while the team keeps the approved text."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import QuerySet

from memories import access, field_values
from memories.actor import Actor
from memories.models import Memory, Proposal

SHOWN = (*field_values.CONTENT, "status_note", "modified")


def open_edits(actor: Actor) -> QuerySet[Proposal]:
    return Proposal.objects.filter(author=actor.user.pk, state=Proposal.State.OPEN, kind=Proposal.Kind.EDIT)


def shown_changes(proposal: Proposal) -> dict[str, Any]:
    return {name: value for name, value in proposal.changes.items() if name in SHOWN}


def with_proposal(memory: Memory, proposal: Proposal) -> Memory:
    """A copy of the memory as the proposal would leave it."""
    shown = copy.copy(memory)
    field_values.assign(shown, shown_changes(proposal))
    shown.draft = proposal
    return shown


def as_seen_by(actor: Actor, memories: Iterable[Memory]) -> list[Memory]:
    memories = list(memories)
    if not memories or actor.is_job:
        return memories
    # Once a memory is its author's again, they change it at once, and a draft would hide that.
    shared = [memory.pk for memory in memories if memory.is_shared]
    own = {edit.memory_id: edit for edit in open_edits(actor).filter(memory__in=shared)}
    return [with_proposal(memory, own[memory.pk]) if memory.pk in own else memory for memory in memories]


def one_as_seen_by(actor: Actor, memory: Memory) -> Memory:
    return as_seen_by(actor, [memory])[0]


def to_edit(actor: Actor, memory: Memory) -> Memory:
    """What an edit starts from. A reviewer's is stored at once, and must not take a draft with it."""
    return memory if access.skips_review(actor, memory.project) else one_as_seen_by(actor, memory)


def hidden_by(draft: Proposal, memory: Memory) -> dict[str, Any]:
    """The team's values, in place of which its author is served the draft's."""
    return {name: field_values.plain(getattr(memory, name)) for name in shown_changes(draft)}


def _parts(value: Any) -> set[str]:
    parts = value if isinstance(value, list) else str(value or "").splitlines()
    return {str(part).strip() for part in parts} - {""}


def drops_hidden(draft: Proposal, memory: Memory, changes: Mapping[str, Any]) -> bool:
    """Whether the changes lack a line or an item that the team has, and that the draft hides from its author."""
    return any(
        _parts(approved) - _parts(draft.changes[name]) - _parts(changes[name])
        for name, approved in hidden_by(draft, memory).items()
        if name in changes and name in field_values.CONTENT
    )
