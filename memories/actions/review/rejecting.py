"""Rejecting a memory or a proposed revision, and taking that back."""

import datetime as dt
from collections.abc import Collection, Sequence
from functools import partial

from django.utils import timezone
from django.utils.text import get_text_list

from memories import access, fields, transitions, waiting
from memories.actions import proposals, store, successors
from memories.actions.review.subjects import (
    NAME_ONE,
    closed_at_this_version,
    meant_proposals,
    open_proposal,
    reviewable,
    successor_of,
    together,
)
from memories.actions.written import Result, Written
from memories.actor import Actor
from memories.fingerprints import Seen, stale
from memories.models import Memory, Proposal, Review, Revision, Status
from memories.transitions import Act, Rule

_RETRY_WINDOW = dt.timedelta(minutes=1)


@store.writing()
def reject_proposal(actor: Actor, proposal_id: int, *, reason: str = "", fingerprint: str = "") -> Written:
    """A supersession's new note is rejected with it, unless that was not shown and would replace others too."""
    seen = Seen.read(actor, fingerprint)
    proposal, reason = open_proposal(seen, proposal_id), fields.clean_text("reason", reason)
    memory, new = proposal.memory, successor_of(actor, proposal)
    asked = list(waiting.supersessions_by(actor, new.pk)) if new else []
    is_meant = new and proposal in asked and (len(asked) == 1 or new.pk in seen.versions)
    is_undecided = new and new.is_live and new.review == Review.PROPOSED
    if new and is_meant and is_undecided and access.can_review(actor, new.project):
        seen.require(new)
        written = _reject(actor, new, reason)
        done = f"Rejected “{new.name}”; {left_standing(written.rejected)}."
        return Written(
            memory, Result.REVISED, proposal, written.revisions, done=done, rejected=written.rejected
        )
    proposals.set_state(actor, proposal, Proposal.State.REJECTED, reason)
    done = f"Rejected the change to “{memory.name}”."
    return Written(memory, Result.REVISED, proposal, done=done, rejected=[proposal])


def _reject(actor: Actor, memory: Memory, reason: str) -> Written:
    rejected, revisions = ([], []) if memory.is_shared else release_replaced(actor, memory, reason)
    back = _bring_back_replaced(actor, memory)
    revisions += back
    changes = {"review": Review.REJECTED, "review_note": reason}
    fallen = next(iter(rejected), None)
    revisions.append(store.apply(actor, memory, changes, action="rejected", reason=reason, proposal=fallen))
    done = f"Rejected “{memory.name}”."
    warning = f"{left_standing(back)} again." if back else successors.gap_left(actor, memory, changes)
    return Written(memory, Result.REVISED, revisions=revisions, done=done, rejected=rejected, warning=warning)


def _bring_back_replaced(actor: Actor, memory: Memory) -> list[Revision]:
    """What a rejected note had replaced stands again, unless a later note answers for both."""
    if memory.status == Status.SUPERSEDED:
        return []
    replaced = successors.resting_on(actor, memory.pk).filter(project__in=access.reviewed_projects(actor))
    active, why = {"status": Status.ACTIVE}, "Its successor was rejected"
    return [store.apply(actor, old, active, action="reinstated", reason=why) for old in replaced]


def left_standing(rejected: Sequence[Proposal | Revision]) -> str:
    named = get_text_list([f"“{one.memory.name}”" for one in rejected], "and")
    return f"{named} {'stand' if rejected[1:] else 'stands'}"


def release_replaced(
    actor: Actor, memory: Memory, reason: str, only: Collection[int] = ()
) -> tuple[list[Proposal], list[Revision]]:
    """Let what a proposed memory would have replaced stand: approved ones as they are, others in the queue.

    With `only`, the supersessions that it does not name go on waiting.
    """
    reviewed = access.reviewed_projects(actor)
    found = waiting.supersessions_by(actor, memory.pk).filter(memory__project__in=reviewed).order_by("pk")
    asked = list(found.filter(pk__in=only) if only else found)
    for proposal in asked:
        proposals.set_state(actor, proposal, Proposal.State.REJECTED, reason)
    unreviewed = waiting.replaced(memory.supersedes.filter(project__in=reviewed))
    return asked, [
        store.apply(actor, old, {"status": Status.ACTIVE}, action="reopened") for old in unreviewed
    ]


@store.writing()
def reject_memory(
    actor: Actor, memory_id: int, *, reason: str = "", version: int | None = None, fingerprint: str = ""
) -> Written:
    """Reject the revision proposed for a memory if one waits, and otherwise the memory itself."""
    seen = Seen.read(actor, fingerprint)
    memory, reason = reviewable(actor, memory_id, version), fields.clean_text("reason", reason)
    rule = transitions.rule(actor, Act.REJECT, memory)
    if meant := meant_proposals(seen, memory, version):
        reject = partial(reject_proposal, actor, reason=reason, fingerprint=fingerprint)
        return together([reject(proposal.pk) for proposal in meant])
    seen.require(memory)
    if rule == Rule.SAME or (not seen and _is_retry(actor, memory)):
        return Written(memory, Result.UNCHANGED, done="Nothing changed: this was already rejected.")
    if version is not None and not seen and memory.is_shared and closed_at_this_version(memory):
        raise stale(f"The change proposed at version {version} no longer waits. {NAME_ONE}")
    return _reject(actor, memory, reason)


def _is_retry(actor: Actor, memory: Memory) -> bool:
    """A retried rejection of a revision must not go on to reject the approved memory."""
    lately = timezone.now() - _RETRY_WINDOW
    return memory.proposals.filter(
        state=Proposal.State.REJECTED, decided_by=actor.user, decided_at__gt=lately
    ).exists()


@store.writing()
def reopen_memory(actor: Actor, memory_id: int, *, fingerprint: str = "") -> Written:
    """Take a rejection back: the memory waits again, with what it would replace."""
    memory = access.reviewable_memory(actor, memory_id)
    if transitions.rule(actor, Act.REOPEN, memory) == Rule.SAME:
        return Written(memory, Result.UNCHANGED, done=f"Nothing changed: “{memory.name}” already waits.")
    Seen.read(actor, fingerprint).require(memory)
    revisions = [proposals.requeue(actor, memory)]
    return Written(memory, Result.REVISED, revisions=revisions, done=f"Reopened “{memory.name}”.")
