"""What an import does besides creating and editing."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.utils import timezone

from memories import access, fields, names
from memories.actions import proposals, store
from memories.actions.store import Written
from memories.actor import Actor
from memories.errors import Invalid
from memories.models import Memory, OtherName, Proposal

OTHER_NAMES = 30


def _of_the_team(actor: Actor, memory_id: int) -> Memory:
    memory = access.writable_memory(actor, memory_id)
    if not (memory.is_shared and memory.is_live):
        raise Invalid(f"'{memory.name}' is not an approved memory of the team.")
    return memory


@store.writing()
def propose_edit(actor: Actor, memory_id: int, given: Mapping[str, Any], *, reason: str) -> Written:
    """Put a change before a reviewer, even where the actor could make it at once."""
    changes = {name: value for name, value in fields.clean(given).values.items() if value is not None}
    for name in ("project", "review", "private"):
        changes.pop(name, None)
    reason = fields.clean_text("reason", reason)
    return proposals.propose(actor, _of_the_team(actor, memory_id), Proposal.Kind.EDIT, changes, reason)


@store.writing()
def propose_archiving(actor: Actor, memory_id: int, *, reason: str) -> Written:
    """The same, for archiving."""
    memory, reason = _of_the_team(actor, memory_id), fields.clean_text("reason", reason)
    return proposals.propose(actor, memory, Proposal.Kind.ARCHIVE, {"archived_at": timezone.now()}, reason)


@store.writing()
def add_other_names(actor: Actor, memory: Memory, other_names: Iterable[str]) -> None:
    """Let links reach a memory by these too. They count only where no memory has the name itself."""
    access.require_writer(actor, memory.project)
    slugs = list(
        dict.fromkeys(slug for name in other_names if (slug := names.slug(name)) != memory.slug and slug)
    )
    OtherName.objects.bulk_create(
        [OtherName(memory=memory, project=memory.project, slug=slug) for slug in slugs[:OTHER_NAMES]],
        ignore_conflicts=True,
    )
