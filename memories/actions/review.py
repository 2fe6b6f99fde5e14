"""A reviewer's decisions. Each takes the `fingerprint` of what was shown, and refuses if that has changed."""

import datetime as dt
from collections.abc import Mapping
from functools import partial
from typing import Any

from django.utils import timezone

from memories import access, field_values, fields, limits, succession, transitions, waiting, widening
from memories.actions import proposals, store
from memories.actions.audience import follow_approval
from memories.actions.change import check_successor, require_version
from memories.actions.projects import project_for_write
from memories.actions.written import Result, Written
from memories.actor import Actor
from memories.errors import Clash, Invalid, NotFound
from memories.fingerprints import Seen, stale
from memories.models import Memory, Proposal, Review, Revision, Status
from memories.transitions import Act, Rule

State = Proposal.State
_RETRY_WINDOW = dt.timedelta(minutes=1)
_NAME_ONE = "Send its 'fingerprint', or name the 'proposal'."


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


def _reviewable(actor: Actor, memory_id: int, version: int | None) -> Memory:
    memory = access.reviewable_memory(actor, memory_id)
    require_version(memory, version)
    return memory


def _closed_at_this_version(memory: Memory) -> bool:
    """Proposals come and go while the version stays, so a version does not say which one was read."""
    return memory.proposals.filter(decided_at__gt=memory.updated).exists()


def _meant_proposals(seen: Seen, memory: Memory, version: int | None) -> list[Proposal]:
    """The open proposals that a decision on the memory as a whole is about."""
    if not memory.is_shared:
        return []
    made = access.proposals(seen.actor).filter(memory=memory).order_by("pk")
    found = list(made.filter(state=State.OPEN))
    for shown in made.filter(pk__in=seen.proposals):
        proposals.require_open(shown)
    for proposal in found:
        seen.require_proposal(proposal)
    ids = [proposal.pk for proposal in found]
    if len({proposal.author_id for proposal in found}) > 1:
        raise Clash(
            f"Several people have proposed changes to this memory. Name one as 'proposal': {ids}.",
            code="several_proposals",
            proposals=ids,
        )
    if found and version is not None and not seen and (found[1:] or _closed_at_this_version(memory)):
        raise stale(f"Several changes were proposed at version {version}. {_NAME_ONE}", proposals=ids)
    return found


def _together(results: list[Written]) -> Written:
    results[-1].revisions = [revision for written in results for revision in written.revisions]
    results[-1].rejected = [proposal for written in results for proposal in written.rejected]
    return results[-1]


# Approving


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
    memory = _reviewable(actor, memory_id, version)
    if meant := _meant_proposals(seen, memory, version):
        for proposal in meant:
            _require_approvable(seen, proposal, edits)
        return _together([_apply_proposal(actor, one.pk, edits, widen, fingerprint) for one in meant])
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
) -> Written:
    changes = field_values.differences(field_values.snapshot(memory), _edits(edits))
    verb = "Edited and approved" if changes else "Approved"
    _move(actor, memory, changes, widen, fingerprint)
    changes |= {"review": Review.APPROVED, "review_note": ""}
    field_values.assign(memory, changes)
    revisions = [_retire(actor, old, memory)] if old else []
    if holder := store.name_holder(memory):
        if old or holder.body.strip() != memory.body.strip():
            raise store.name_taken(
                holder, "Approve this one under another name, merge it, or supersede that one."
            )
        return _fold(actor, access.reviewable_memory(actor, memory.pk), holder, holder.body)
    revisions.append(store.apply(actor, memory, changes, action="approved"))
    follow_approval(revisions[-1])
    done = f"{verb} “{memory.name}”" + (f" in place of “{old.name}”." if old else ".")
    return Written(memory, Result.REVISED, revisions=revisions, done=done)


def _retire(actor: Actor, old: Memory, successor: Memory) -> Revision:
    if old.private or not old.is_live:
        raise Invalid(f"'{old.name}' is not a memory of the team, nor proposed as one.")
    check_successor(old, successor)
    changes: dict[str, Any] = {"status": Status.SUPERSEDED, "superseded_by": successor.pk}
    if (old.project, old.name) == (successor.project, successor.name):
        suffix = f" (superseded, {old.pk})"
        changes["name"] = old.name[: limits.NAME_CHARS - len(suffix)] + suffix
    return store.apply(actor, old, changes, action="superseded")


def _open_proposal(seen: Seen, proposal_id: int) -> Proposal:
    proposal = proposals.get_proposal(seen.actor, proposal_id)
    access.require_reviewer(seen.actor, proposal.memory.project)
    proposals.require_open(proposal)
    seen.require_proposal(proposal)
    return proposal


def _successor(actor: Actor, proposal: Proposal) -> Memory | None:
    """None also where it is hidden from the actor."""
    try:
        successor_id = proposal.changes.get("superseded_by")
        return access.referable_memory(actor, successor_id) if successor_id else None
    except NotFound:
        return None


def _require_approvable(seen: Seen, proposal: Proposal, edits: Mapping[str, Any] | None) -> None:
    if why := proposals.obstacle(proposal):
        raise Clash(f"{why} Reject the change, or bring the memory back first.", code="retired")
    # A proposed edit is joined with later ones. A reviewer's own text, or a retirement, would bury them.
    if edits or proposal.kind != Proposal.Kind.EDIT or "project" in proposal.changes:
        seen.require_if_shown(proposal.memory)
    if (successor := _successor(seen.actor, proposal)) and not successor.is_shared:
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
    _require_approvable(seen, _open_proposal(seen, proposal_id), edits)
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
    first = _approve_successor(actor, proposal, successor_edits) if "superseded_by" in changes else None
    _move(actor, memory, changes, widen, fingerprint)
    proposals.set_state(actor, proposal, State.APPROVED)
    reason = f"Proposed by {proposal.author}" + (f": {proposal.reason}" if proposal.reason else "")
    revision = store.apply(actor, memory, changes, action="approved", reason=reason, proposal=proposal)
    if first:
        return Written(memory, Result.REVISED, proposal, [*first.revisions, revision], done=first.done)
    done = f"{'Edited and approved' if edits else 'Approved'} the change to “{memory.name}”."
    return Written(memory, Result.REVISED, proposal, [revision], done=done)


def _approve_successor(actor: Actor, proposal: Proposal, edits: Mapping[str, Any] | None) -> Written | None:
    successor = _successor(actor, proposal)
    if successor is None or successor.private:
        raise Clash("The proposed successor is not shared with you, so it cannot replace this memory.")
    check_successor(proposal.memory, successor)
    if successor.is_shared:
        if edits:
            raise stale(f"'{successor.name}' was approved meanwhile. Edit it on its own page.")
        return None
    # Otherwise the old memory would stop answering while nothing answers for it.
    access.require_reviewer(actor, successor.project)
    return _approve(actor, successor, edits, proposal.memory, False, "")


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
    """Approve a proposed memory that is good, but replaces nothing."""
    memory = _reviewable(actor, memory_id, version)
    Seen.read(actor, fingerprint).require(memory)
    if transitions.rule(actor, Act.APPROVE, memory) == Rule.SAME:
        raise stale(f"'{memory.name}' no longer waits for approval.")
    rejected, revisions = _release_replaced(actor, memory, "Kept beside the newer memory")
    written = _approve(actor, memory, edits, None, widen, fingerprint)
    written.rejected, written.revisions = rejected, revisions + written.revisions
    written.done += " It replaces nothing."
    return written


def _release_replaced(actor: Actor, memory: Memory, reason: str) -> tuple[list[Proposal], list[Revision]]:
    """Let what a proposed memory would have replaced stand: approved ones as they are, others in the queue."""
    reviewed = access.reviewed_projects(actor)
    asked = list(waiting.supersessions_by(actor, memory.pk).filter(memory__project__in=reviewed))
    for proposal in asked:
        proposals.set_state(actor, proposal, State.REJECTED, reason)
    unreviewed = waiting.replaced(memory.supersedes.filter(project__in=reviewed))
    return asked, [
        store.apply(actor, old, {"status": Status.ACTIVE}, action="reopened") for old in unreviewed
    ]


# Merging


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
    memory = _reviewable(actor, memory_id, version)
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
    return _fold(actor, memory, target, body)


def combined(kept: Memory, other: Memory, body: str) -> dict[str, Any]:
    """What a memory takes on when another is merged into it."""
    lists = {name: getattr(kept, name) + getattr(other, name) for name in ("tags", "triggers", "citations")}
    return fields.clean({"body": body, **lists}).values


def _fold(actor: Actor, memory: Memory, target: Memory, body: str) -> Written:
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


# Rejecting


@store.writing()
def reject_proposal(actor: Actor, proposal_id: int, *, reason: str = "", fingerprint: str = "") -> Written:
    """A supersession takes its proposed successor with it, unless that would also replace another memory."""
    seen = Seen.read(actor, fingerprint)
    proposal, reason = _open_proposal(seen, proposal_id), fields.clean_text("reason", reason)
    memory, new = proposal.memory, _successor(actor, proposal)
    is_for_this_alone = new and list(waiting.supersessions_by(actor, new.pk)) == [proposal]
    is_undecided = new and new.is_live and new.review == Review.PROPOSED
    if new and is_for_this_alone and is_undecided and access.can_review(actor, new.project):
        seen.require(new)
        written = _reject(actor, new, reason)
        done = f"Rejected “{new.name}”; “{memory.name}” stands."
        return Written(memory, Result.REVISED, proposal, written.revisions, done=done, rejected=[proposal])
    proposals.set_state(actor, proposal, State.REJECTED, reason)
    done = f"Rejected the change to “{memory.name}”."
    return Written(memory, Result.REVISED, proposal, done=done, rejected=[proposal])


def _reject(actor: Actor, memory: Memory, reason: str) -> Written:
    rejected, revisions = ([], []) if memory.is_shared else _release_replaced(actor, memory, reason)
    changes = {"review": Review.REJECTED, "review_note": reason}
    fallen = next(iter(rejected), None)
    revisions.append(store.apply(actor, memory, changes, action="rejected", reason=reason, proposal=fallen))
    done = f"Rejected “{memory.name}”."
    return Written(memory, Result.REVISED, revisions=revisions, done=done, rejected=rejected)


@store.writing()
def reject_memory(
    actor: Actor, memory_id: int, *, reason: str = "", version: int | None = None, fingerprint: str = ""
) -> Written:
    """Reject the revision proposed for a memory if one waits, and otherwise the memory itself."""
    seen = Seen.read(actor, fingerprint)
    memory, reason = _reviewable(actor, memory_id, version), fields.clean_text("reason", reason)
    rule = transitions.rule(actor, Act.REJECT, memory)
    if meant := _meant_proposals(seen, memory, version):
        reject = partial(reject_proposal, actor, reason=reason, fingerprint=fingerprint)
        return _together([reject(proposal.pk) for proposal in meant])
    seen.require(memory)
    if rule == Rule.SAME or (not seen and _is_retry(actor, memory)):
        return Written(memory, Result.UNCHANGED, done="Nothing changed: this was already rejected.")
    if version is not None and not seen and memory.is_shared and _closed_at_this_version(memory):
        raise stale(f"The change proposed at version {version} no longer waits. {_NAME_ONE}")
    return _reject(actor, memory, reason)


def _is_retry(actor: Actor, memory: Memory) -> bool:
    """A retried rejection of a revision must not go on to reject the approved memory."""
    lately = timezone.now() - _RETRY_WINDOW
    return memory.proposals.filter(
        state=State.REJECTED, decided_by=actor.user, decided_at__gt=lately
    ).exists()


@store.writing()
def reopen_memory(actor: Actor, memory_id: int, *, fingerprint: str = "") -> Written:
    """Take a rejection back: the memory waits for review again, with a supersession that fell with it."""
    memory = access.reviewable_memory(actor, memory_id)
    if transitions.rule(actor, Act.REOPEN, memory) == Rule.SAME:
        return Written(memory, Result.UNCHANGED, done=f"Nothing changed: “{memory.name}” already waits.")
    Seen.read(actor, fingerprint).require(memory)
    rejection = memory.revisions.filter(action="rejected").order_by("version").last()
    if rejection and rejection.proposal and rejection.proposal.state == State.REJECTED:
        proposals.reopen(actor, rejection.proposal)
    revisions = [proposals.requeue(actor, memory)]
    return Written(memory, Result.REVISED, revisions=revisions, done=f"Reopened “{memory.name}”.")
