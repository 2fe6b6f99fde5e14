"""Merging a memory into an approved one."""

from typing import Any

from django.utils import timezone

from memories import access, field_values, fields, succession, transitions, widening
from memories.actions import store
from memories.actions.review.subjects import reviewable
from memories.actions.written import Result, Written
from memories.actor import Actor
from memories.errors import Clash, Invalid
from memories.fingerprints import Seen
from memories.models import Memory, Status
from memories.transitions import Act


@store.writing()
def merge_memory(
    actor: Actor,
    memory_id: int,
    into_id: int,
    *,
    version: int | None = None,
    body: str | None = None,
    fingerprint: str = "",
    widen: bool | None = None,
) -> Written:
    """Fold a memory into an approved one, and archive it. Without `body`, its text is appended.

    Where that one is superseded, the text goes to the memory that now answers for it.
    """
    seen = Seen.read(actor, fingerprint)
    memory = reviewable(actor, memory_id, version)
    seen.require(memory)
    transitions.rule(actor, Act.MERGE, memory)
    target = access.reviewable_memory(actor, into_id)
    if body is None:
        *_, last = succession.line_from(target.pk)
        target = access.reviewable_memory(actor, last)
    else:
        seen.require_if_shown(target)
    if not (target.is_shared and target.is_live):
        raise Invalid(f"'{target.name}' is not an approved memory of the team.")
    if memory.pk == target.pk:
        raise Invalid("A memory cannot be merged into itself.")
    if target.status == Status.SUPERSEDED:
        raise Clash(f"'{target.name}' is superseded, so nobody would find the text there.", code="retired")
    meant = widening.is_meant(actor, widen, fingerprint) and target.pk == into_id
    widening.require_meant(memory, target.project, False, meant)
    if body is None:
        already_there = memory.body.strip() in target.body
        body = target.body if already_there else f"{target.body.rstrip()}\n\n{memory.body.strip()}"
    return fold(actor, memory, target, body)


def combined(kept: Memory, other: Memory, body: str) -> dict[str, Any]:
    """What a memory takes on when another is merged into it."""
    lists = {name: getattr(kept, name) + getattr(other, name) for name in ("tags", "triggers", "citations")}
    return fields.clean({"body": body, **lists}).values


def fold(actor: Actor, memory: Memory, target: Memory, body: str) -> Written:
    changes = field_values.differences(field_values.snapshot(target), combined(target, memory, body))
    # So that deleting a source flags the memory that now holds its text.
    target.derived_from.add(*memory.derived_from.exclude(pk=target.pk))
    store.touch_memory(target)
    gone = {"archived_at": timezone.now(), "status": Status.SUPERSEDED, "superseded_by": target.pk}
    revisions = [store.apply(actor, memory, gone, action="merged", reason="Merged into an approved memory")]
    if changes:
        revisions.append(
            store.apply(actor, target, changes, action="merged", reason=f"With text by {memory.author}")
        )
    return Written(target, Result.REVISED, revisions=revisions, done=f"Merged into “{target.name}”.")
