"""A reviewer's decisions."""

import datetime as dt
from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from memories import access, fields, limits, snapshots
from memories.actions import proposals, store
from memories.actions.change import check_successor, require_version
from memories.actions.projects import project_for_write
from memories.actions.store import Result, Written
from memories.actor import Actor
from memories.errors import Clash, Invalid, NotFound
from memories.models import Memory, Proposal, Review, Revision, Status

State = Proposal.State
_RETRY_WINDOW = dt.timedelta(minutes=1)


def _edits(given: Mapping[str, Any] | None) -> dict[str, Any]:
    values = fields.clean(given or {}).values
    return {
        name: value
        for name, value in values.items()
        if name not in ("review", "private") and value is not None
    }


def _move(actor: Actor, memory: Memory, changes: Mapping[str, Any]) -> None:
    if "project" in changes:
        memory.project = project_for_write(actor, changes["project"])
        access.require_reviewer(actor, memory.project)


def _undecided(actor: Actor, memory_id: int, version: int | None) -> Memory:
    memory = access.reviewable_memory(actor, memory_id)
    require_version(memory, version)
    if memory.archived and not memory.is_shared:
        raise Clash("Its author has withdrawn this memory.", code="archived")
    return memory


def _meant_proposals(memory: Memory) -> list[Proposal]:
    """The open proposals that a decision on the memory as a whole is about."""
    waiting = list(memory.proposals.filter(state=State.OPEN).order_by("pk")) if memory.is_shared else []
    if len({proposal.author_id for proposal in waiting}) > 1:
        ids = [proposal.pk for proposal in waiting]
        raise Clash(
            f"Several people have proposed changes to this memory. Name one as 'proposal': {ids}.",
            code="several_proposals",
            proposals=ids,
        )
    return waiting


def _together(results: list[Written]) -> Written:
    results[-1].revisions = [revision for written in results for revision in written.revisions]
    return results[-1]


@store.writing()
def approve_memory(
    actor: Actor,
    memory_id: int,
    *,
    version: int | None = None,
    edits: Mapping[str, Any] | None = None,
    supersedes: int | None = None,
) -> Written:
    """Approve a proposed memory, or the revision proposed for an approved one.

    `version` is the one that was shown. A name that an approved memory holds is settled by another
    name in `edits`, by `supersedes`, or by `merge_memory`.
    """
    memory = _undecided(actor, memory_id, version)
    if waiting := _meant_proposals(memory):
        return _together([approve_proposal(actor, proposal.pk, edits=edits) for proposal in waiting])
    if memory.review == Review.APPROVED:
        return Written(memory, Result.UNCHANGED)
    changes = snapshots.differences(snapshots.snapshot(memory), _edits(edits))
    _move(actor, memory, changes)
    changes |= {"review": Review.APPROVED, "review_note": ""}
    snapshots.assign(memory, changes)
    revisions = [_retire(actor, supersedes, memory)] if supersedes else []
    if holder := store.name_holder(memory):
        if holder.body.strip() != memory.body.strip():
            raise store.name_taken(
                holder, "Approve this one under another name, merge it, or supersede that one."
            )
        return merge_memory(actor, memory.pk, holder.pk, body=holder.body)
    revisions.append(store.apply(actor, memory, changes, action="approved"))
    return Written(memory, Result.REVISED, revisions=revisions)


def _shared_memory(actor: Actor, memory_id: int) -> Memory:
    memory = access.reviewable_memory(actor, memory_id)
    if not (memory.is_shared and memory.is_live):
        raise Invalid(f"'{memory.name}' is not an approved memory of the team.")
    return memory


def _retire(actor: Actor, old_id: int, successor: Memory) -> Revision:
    old = _shared_memory(actor, old_id)
    check_successor(old, successor)
    changes: dict[str, Any] = {"status": Status.SUPERSEDED, "superseded_by": successor.pk}
    if (old.project, old.name) == (successor.project, successor.name):
        suffix = f" (superseded, {old.pk})"
        changes["name"] = old.name[: limits.NAME_CHARS - len(suffix)] + suffix
    return store.apply(actor, old, changes, action="superseded")


@store.writing()
def merge_memory(
    actor: Actor, memory_id: int, into_id: int, *, version: int | None = None, body: str | None = None
) -> Written:
    """Fold a memory into an approved one, and archive it. Without `body`, its text is appended."""
    memory = _undecided(actor, memory_id, version)
    target = _shared_memory(actor, into_id)
    if memory.pk == target.pk or memory.private:
        raise Invalid("A memory cannot be merged into itself, and a private one not at all.")
    if body is None:
        already_there = memory.body.strip() in target.body
        body = target.body if already_there else f"{target.body.rstrip()}\n\n{memory.body.strip()}"
    joined = {
        name: getattr(target, name) + getattr(memory, name) for name in ("tags", "triggers", "citations")
    }
    changes = snapshots.differences(snapshots.snapshot(target), fields.clean({"body": body, **joined}).values)
    # So that deleting a source flags the memory that now holds its text.
    target.derived_from.add(*memory.derived_from.exclude(pk=target.pk))
    store.touch_memory(target)
    gone = {"archived_at": timezone.now()}
    revisions = [store.apply(actor, memory, gone, action="merged", reason="Merged into an approved memory")]
    if changes:
        revisions.append(
            store.apply(actor, target, changes, action="merged", reason=f"With text by {memory.author}")
        )
    return Written(target, Result.REVISED, revisions=revisions)


@store.writing()
def approve_proposal(actor: Actor, proposal_id: int, *, edits: Mapping[str, Any] | None = None) -> Written:
    """Apply a proposed revision, merged with what changed since. `edits` replace what it proposes."""
    proposal = proposals.get_proposal(actor, proposal_id)
    memory = proposal.memory
    access.require_reviewer(actor, memory.project)
    proposals.require_open(proposal)
    changes = proposals.pending_changes(proposal, _edits(edits))
    _move(actor, memory, changes)
    revisions = (
        _approve_successor(actor, memory, changes["superseded_by"]) if changes.get("superseded_by") else []
    )
    proposals.set_state(actor, proposal, State.APPROVED)
    reason = f"Proposed by {proposal.author}" + (f": {proposal.reason}" if proposal.reason else "")
    revisions.append(store.apply(actor, memory, changes, action="approved", reason=reason, proposal=proposal))
    return Written(memory, Result.REVISED, proposal, revisions)


def _approve_successor(actor: Actor, memory: Memory, successor_id: int) -> list[Revision]:
    try:
        successor = access.referable_memory(actor, successor_id)
    except NotFound:
        raise Clash(
            "The proposed successor is not shared with you, so it cannot replace this memory."
        ) from None
    check_successor(memory, successor)
    if successor.review != Review.PROPOSED:
        return []
    # Otherwise the old memory would stop answering while nothing answers for it.
    revisions = approve_memory(actor, successor.pk, supersedes=memory.pk).revisions
    memory.refresh_from_db()
    return revisions


@store.writing()
def reject_proposal(actor: Actor, proposal_id: int, *, reason: str = "") -> Written:
    proposal = proposals.get_proposal(actor, proposal_id)
    access.require_reviewer(actor, proposal.memory.project)
    proposals.require_open(proposal)
    proposals.set_state(actor, proposal, State.REJECTED, fields.clean_text("reason", reason))
    return Written(proposal.memory, Result.REVISED, proposal)


@store.writing()
def reject_memory(actor: Actor, memory_id: int, *, reason: str = "", version: int | None = None) -> Written:
    """Reject the revision proposed for a memory if one waits, and otherwise the memory itself."""
    memory = _undecided(actor, memory_id, version)
    reason = fields.clean_text("reason", reason)
    if memory.private:
        raise Invalid("A private memory is not reviewed. Archive it instead.")
    if waiting := _meant_proposals(memory):
        return _together([reject_proposal(actor, proposal.pk, reason=reason) for proposal in waiting])
    # A retried rejection of a revision must not go on to reject the approved memory.
    just_rejected = memory.proposals.filter(
        state=State.REJECTED, decided_by=actor.user, decided_at__gt=timezone.now() - _RETRY_WINDOW
    )
    if memory.review == Review.REJECTED or (version is None and just_rejected.exists()):
        return Written(memory, Result.UNCHANGED)
    changes = {"review": Review.REJECTED, "review_note": reason}
    revision = store.apply(actor, memory, changes, action="rejected", reason=reason)
    return Written(memory, Result.REVISED, revisions=[revision])
