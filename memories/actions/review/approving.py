"""Approving a memory or a proposed revision."""

from collections.abc import Mapping
from typing import Any

from memories import access, field_values, fields, names, transitions, waiting, widening
from memories.actions import proposals, store, successors
from memories.actions.audience import follow_approval
from memories.actions.change import check_successor
from memories.actions.projects import project_for_write
from memories.actions.review.merging import fold
from memories.actions.review.rejecting import left_standing, reject_proposal, release_replaced
from memories.actions.review.subjects import (
    meant_proposals,
    open_proposal,
    reviewable,
    successor_of,
    together,
)
from memories.actions.written import Result, Written
from memories.actor import Actor
from memories.errors import Clash, Invalid
from memories.fingerprints import Seen, stale
from memories.models import Memory, Proposal, Review, Revision, Status
from memories.transitions import Act, Rule

_KEPT = "Kept beside the newer memory"


def _edits(given: Mapping[str, Any] | None) -> dict[str, Any]:
    values = fields.clean(given or {}).values
    return {
        name: value
        for name, value in values.items()
        if name not in ("review", "private") and value is not None
    }


def _move(
    actor: Actor, memory: Memory, changes: Mapping[str, Any], widen: bool | None, fingerprint: str
) -> None:
    if "project" in changes:
        meant = widening.is_meant(actor, widen, fingerprint, changes["project"])
        project = project_for_write(actor, changes["project"])
        access.require_reviewer(actor, project)
        widening.require_meant(memory, project, memory.private, meant)
        memory.project = project


@store.writing()
def approve_memory(
    actor: Actor,
    memory_id: int,
    *,
    version: int | None = None,
    edits: Mapping[str, Any] | None = None,
    supersedes: int | None = None,
    fingerprint: str = "",
    widen: bool | None = None,
) -> Written:
    """Approve a proposed memory, or the revision proposed for an approved one.

    A name that an approved memory holds is settled by another name in `edits`, by `supersedes`, or by
    `merge_memory`.
    """
    seen = Seen.read(actor, fingerprint)
    memory = reviewable(actor, memory_id, version)
    if meant := meant_proposals(seen, memory, version):
        for proposal in meant:
            _require_approvable(seen, proposal, edits)
        return together([_apply_proposal(actor, one.pk, edits, widen, fingerprint) for one in meant])
    seen.require(memory)
    if transitions.rule(actor, Act.APPROVE, memory) == Rule.SAME:
        return Written(memory, Result.UNCHANGED, done=f"Nothing changed: “{memory.name}” needs no approval.")
    old = access.reviewable_memory(actor, supersedes) if supersedes else None
    if old:
        seen.require_if_shown(old)
    return _approve(actor, memory, edits, old, widen, fingerprint)


def _approve(
    actor: Actor,
    memory: Memory,
    edits: Mapping[str, Any] | None,
    old: Memory | None,
    widen: bool | None,
    fingerprint: str,
    proposal: Proposal | None = None,
) -> Written:
    changes = field_values.differences(field_values.snapshot(memory), _edits(edits))
    verb = "Edited and approved" if changes else "Approved"
    _move(actor, memory, changes, widen, fingerprint)
    changes["review"] = Review.APPROVED
    field_values.assign(memory, changes)
    revisions = [_retire(actor, old, memory, proposal)] if old else []
    if holder := store.name_holder(memory):
        if old or holder.body.strip() != memory.body.strip():
            raise store.name_taken(
                holder, "Approve this one under another name, merge it, or supersede that one."
            )
        return fold(actor, access.reviewable_memory(actor, memory.pk), holder, holder.body)
    revisions.append(store.apply(actor, memory, changes, action="approved"))
    follow_approval(revisions[-1])
    done = f"{verb} “{memory.name}”" + (f" in place of “{old.name}”." if old else ".")
    return Written(memory, Result.REVISED, revisions=revisions, done=done)


def _retire(actor: Actor, old: Memory, successor: Memory, proposal: Proposal | None) -> Revision:
    if old.private or not old.is_live:
        raise Invalid(f"'{old.name}' is not a memory of the team, nor proposed as one.")
    check_successor(old, successor)
    changes: dict[str, Any] = {"status": Status.SUPERSEDED, "superseded_by": successor.pk}
    if (old.project, old.name) == (successor.project, successor.name):
        changes["name"] = names.with_suffix(old.name, f" (superseded, {old.pk})")
    return store.apply(actor, old, changes, action="superseded", proposal=proposal)


def _require_approvable(seen: Seen, proposal: Proposal, edits: Mapping[str, Any] | None) -> None:
    if why := proposals.obstacle(proposal):
        raise Clash(f"{why} Reject the change, or bring the memory back first.", code="retired")
    # A proposed edit is joined with later ones. A reviewer's own text, or a retirement, would bury them.
    if edits or proposal.kind != Proposal.Kind.EDIT or "project" in proposal.changes:
        seen.require_if_shown(proposal.memory)
    if (successor := successor_of(seen.actor, proposal)) and not successor.is_shared:
        seen.require(successor)


@store.writing()
def approve_proposal(
    actor: Actor,
    proposal_id: int,
    *,
    edits: Mapping[str, Any] | None = None,
    successor_edits: Mapping[str, Any] | None = None,
    fingerprint: str = "",
    widen: bool | None = None,
) -> Written:
    """Apply a proposed revision, merged with what changed since. `edits` replace what it proposes.

    A supersession also approves a successor that is itself proposed, with `successor_edits`.
    """
    seen = Seen.read(actor, fingerprint)
    _require_approvable(seen, open_proposal(seen, proposal_id), edits)
    return _apply_proposal(actor, proposal_id, edits, widen, fingerprint, successor_edits)


def _apply_proposal(
    actor: Actor,
    proposal_id: int,
    edits: Mapping[str, Any] | None,
    widen: bool | None,
    fingerprint: str,
    successor_edits: Mapping[str, Any] | None = None,
) -> Written:
    proposal = proposals.get_proposal(actor, proposal_id)
    memory = proposal.memory
    changes = proposals.pending_changes(proposal, _edits(edits))
    earlier_successor = memory.superseded_by_id
    first = _approve_successor(actor, proposal, successor_edits) if "superseded_by" in changes else None
    _move(actor, memory, changes, widen, fingerprint)
    proposals.set_state(actor, proposal, Proposal.State.APPROVED)
    reason = f"Proposed by {proposal.author}" + (f": {proposal.reason}" if proposal.reason else "")
    revision = store.apply(actor, memory, changes, action="approved", reason=reason, proposal=proposal)
    done = f"{'Edited and approved' if edits else 'Approved'} the change to “{memory.name}”."
    written = Written(memory, Result.REVISED, proposal, [revision], done=done)
    if first:
        written.revisions, written.done = [*first.revisions, revision], first.done
    warnings = [successors.gap_left(actor, memory, changes)]
    # Unless its author knew of the earlier successor, and meant to correct that link.
    if "superseded_by" in changes and earlier_successor != proposal.base.get("superseded_by"):
        warnings.append(successors.dispute(actor, earlier_successor, memory.superseded_by_id))
    written.warning = " ".join(filter(None, warnings))
    return written


def _approve_successor(actor: Actor, proposal: Proposal, edits: Mapping[str, Any] | None) -> Written | None:
    successor = successor_of(actor, proposal)
    if successor is None or successor.private:
        raise Clash("The proposed successor is not shared with you, so it cannot replace this memory.")
    check_successor(proposal.memory, successor)
    if successor.is_shared:
        if edits:
            raise stale(f"'{successor.name}' was approved meanwhile. Edit it on its own page.")
        return None
    # Otherwise the old memory would stop answering while nothing answers for it.
    access.require_reviewer(actor, successor.project)
    return _approve(actor, successor, edits, proposal.memory, False, "", proposal)


@store.writing()
def keep_both(
    actor: Actor,
    memory_id: int,
    *,
    version: int | None = None,
    edits: Mapping[str, Any] | None = None,
    fingerprint: str = "",
    widen: bool | None = None,
) -> Written:
    """Approve a proposed memory that is good, and let what it would replace stand.

    Where `fingerprint` names some of its supersessions, the others go on waiting.
    """
    seen, memory = Seen.read(actor, fingerprint), reviewable(actor, memory_id, version)
    asked = waiting.supersessions_by(actor, memory.pk)
    if memory.is_shared and not edits and (shown := list(asked.filter(pk__in=seen.proposals))):
        # It was approved with another of its supersessions, which leaves only these to decide.
        written = together([reject_proposal(actor, one.pk, reason=_KEPT) for one in shown])
        written.done = f"{left_standing(shown)} beside “{memory.name}”."
        return written
    seen.require(memory)
    if transitions.rule(actor, Act.APPROVE, memory) == Rule.SAME:
        raise stale(f"'{memory.name}' no longer waits for approval.")
    rejected, revisions = release_replaced(actor, memory, _KEPT, only=seen.proposals)
    written = _approve(actor, memory, edits, None, widen, fingerprint)
    written.rejected, written.revisions = rejected, revisions + written.revisions
    if not asked.exists():
        written.done += " It replaces nothing."
    elif rejected:
        written.done += f" {left_standing(rejected)}; what else it would replace still waits."
    return written
