"""Proposed revisions: making them, and taking them back."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memories import access, field_values, merging, names
from memories.actions import store
from memories.actions.store import Result, Written
from memories.actor import WRITE, Actor
from memories.errors import Clash, Forbidden, or_not_found
from memories.models import Memory, Proposal, Review, Revision, Status
from memories.search import index

_DATES = ("modified", "status_at")
_WITHDRAWN = "Your proposed change is withdrawn."


def _digest(changes: Mapping[str, Any]) -> str:
    substance = {name: bool(value) if name == "archived_at" else value for name, value in changes.items()}
    return names.text_digest(
        json.dumps({k: v for k, v in substance.items() if k not in _DATES}, sort_keys=True)
    )


def set_state(actor: Actor, proposal: Proposal, state: str, note: str = "") -> None:
    is_open = state == Proposal.State.OPEN
    proposal.state, proposal.review_note = state, note
    proposal.decided_by = None if is_open else actor.user
    proposal.decided_at = None if is_open else timezone.now()
    proposal.save()
    index.index_proposal(proposal)


def propose(actor: Actor, memory: Memory, kind: str, changes: Mapping[str, Any], reason: str) -> Written:
    """Ask for `changes`, on top of what the actor already asks of this memory. The caller has checked access."""
    current = field_values.snapshot(memory)
    earlier = memory.proposals.filter(author=actor.user, kind=kind, state=Proposal.State.OPEN).first()
    base = dict(current)
    if earlier:
        # The author edited their own draft, so its base stays theirs, and approval merges from there.
        base |= earlier.base
        changes = {**earlier.changes, **changes}
    changes = field_values.differences(current, changes)
    digest = _digest(changes)
    if earlier and earlier.digest == digest:
        return Written(memory, Result.UNCHANGED, earlier, done="You have proposed this already.")
    rejected = memory.proposals.filter(digest=digest, state=Proposal.State.REJECTED)
    if kind == Proposal.Kind.ARCHIVE and not (actor.is_job or actor.batch):
        # What was worth keeping then may be out of date now. A job or an import would ask on every run.
        rejected = rejected.none()
    if own_rejected := rejected.filter(author=actor.user).first():
        return Written(memory, Result.REJECTED_BEFORE, own_rejected)
    if not changes.keys() - set(_DATES):
        return take_back(actor, memory, kind)
    if earlier:
        set_state(actor, earlier, Proposal.State.REPLACED)
    proposal = Proposal.objects.create(
        memory=memory,
        kind=kind,
        author=actor.user,
        source=actor.source,
        agent=actor.agent,
        batch=actor.batch,
        reason=reason or (earlier.reason if earlier else ""),
        changes=changes,
        # With the status, to tell later whether the memory was retired while this waited.
        base={"status": memory.status} | {name: base[name] for name in changes},
        digest=digest,
        shelved_at=timezone.now() if rejected.exists() else None,
    )
    index.index_proposal(proposal)
    return Written(memory, Result.PROPOSED, proposal)


def take_back(actor: Actor, memory: Memory, kind: str) -> Written:
    """The actor asks for the memory as it is, so any proposal of theirs to change that is void."""
    earlier = memory.proposals.filter(author=actor.user, kind=kind, state=Proposal.State.OPEN).first()
    if earlier is None:
        return Written(memory, Result.UNCHANGED)
    set_state(actor, earlier, Proposal.State.REPLACED)
    return Written(memory, Result.REVISED, done=_WITHDRAWN)


def obstacle(proposal: Proposal) -> str:
    """Why approving it would reach nobody, now that its memory is retired. Empty if it would."""
    memory = proposal.memory
    if not memory.is_shared:
        return "The memory is no longer an approved one of the team."
    if proposal.kind == Proposal.Kind.ARCHIVE:
        return ""
    if memory.archived:
        return "The memory was archived while this change waited."
    is_retired = memory.status == Status.SUPERSEDED and proposal.base.get("status") != Status.SUPERSEDED
    if is_retired and proposal.kind == Proposal.Kind.EDIT:
        return "The memory was superseded while this change waited."
    return ""


def pending_changes(proposal: Proposal, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """What approving it would change now. Raises Clash where the memory has since moved against it."""
    overrides = overrides or {}
    current = field_values.snapshot(proposal.memory)
    asked = {name: value for name, value in proposal.changes.items() if name not in overrides}
    if proposal.kind == Proposal.Kind.EDIT:
        asked = merging.rebase(asked, proposal.base, current)
    return field_values.differences(current, {**asked, **overrides})


def get_proposal(actor: Actor, proposal_id: int) -> Proposal:
    found = access.proposals(actor).select_related("memory__project", "memory__author").filter(pk=proposal_id)
    return or_not_found(found.first(), "proposal")


def require_open(proposal: Proposal) -> None:
    if proposal.state == Proposal.State.REPLACED:
        raise Clash("The proposal changed after it was shown. Read it again.", code="stale_version")
    if proposal.state != Proposal.State.OPEN:
        raise Clash(f"The proposal was already {proposal.state}.", code="already_decided")


@store.writing()
def withdraw_proposal(actor: Actor, proposal_id: int) -> Written:
    proposal = get_proposal(actor, proposal_id)
    access.require(actor, WRITE)
    if proposal.author_id != actor.user.pk and not actor.is_job:
        raise Forbidden("Only its author can withdraw a proposal. A reviewer rejects it.")
    require_open(proposal)
    set_state(actor, proposal, Proposal.State.WITHDRAWN)
    return Written(proposal.memory, Result.REVISED, proposal, done=_WITHDRAWN)


@store.writing()
def reopen_proposal(actor: Actor, proposal_id: int) -> Written:
    """Undo a rejection: the proposal waits again, with a successor that was rejected along with it."""
    proposal = get_proposal(actor, proposal_id)
    access.require_reviewer(actor, proposal.memory.project)
    if proposal.state != Proposal.State.REJECTED:
        raise Clash(f"Only a rejected proposal can be reopened; this one is {proposal.state}.")
    rejected = Memory.objects.filter(review=Review.REJECTED, archived_at=None)
    successor = rejected.filter(pk=proposal.changes.get("superseded_by")).first()
    fallen = fallen_with(actor, successor) if successor else []
    revisions = [requeue(actor, successor)] if successor and proposal in fallen else []
    proposal.refresh_from_db()
    if proposal.state != Proposal.State.OPEN and not reopen(actor, proposal):
        raise Clash("Its author has proposed something newer.")
    done = f"The change to “{proposal.memory.name}” is back in the review queue."
    return Written(proposal.memory, Result.PROPOSED, proposal, revisions, done=done)


def fallen_with(actor: Actor, memory: Memory) -> list[Proposal]:
    """The supersessions that were rejected when the memory last was. That revision names the first of them."""
    rejection = memory.revisions.filter(action="rejected").order_by("version").last()
    if not (rejection and rejection.proposal and rejection.proposal.state == Proposal.State.REJECTED):
        return []
    return list(
        Proposal.objects.filter(
            state=Proposal.State.REJECTED,
            memory__project__in=access.reviewed_projects(actor),
            changes__superseded_by=memory.pk,
            decided_at__range=(rejection.proposal.decided_at, rejection.created),
        )
    )


def _reinstated_from(actor: Actor, memory: Memory) -> QuerySet[Memory]:
    """The notes that this one had replaced, which came back when it was last rejected, and still stand."""
    before = memory.revisions.filter(~Q(snapshot__review=Review.REJECTED)).order_by("version").last()
    since = before.created if before else memory.created
    replaced = Revision.objects.filter(
        memory=OuterRef("memory"), version=OuterRef("version") - 1, snapshot__superseded_by=memory.pk
    )
    back = Revision.objects.filter(Exists(replaced), action="reinstated", created__gte=since)
    standing = access.current(access.of_the_team(actor)).filter(project__in=access.reviewed_projects(actor))
    return standing.filter(pk__in=back.values("memory"))


def requeue(actor: Actor, memory: Memory) -> Revision:
    """A rejected memory waits again, with the supersessions that were rejected or undone with it."""
    access.require_reviewer(actor, memory.project)
    for proposal in fallen_with(actor, memory):
        reopen(actor, proposal)
    # In its author's name: whoever asks for a supersession is served the successor only, and others lack it yet.
    author, reason = replace(actor, user=memory.author), f"It had replaced this, and {actor.user} reopened it"
    retired = {"status": Status.SUPERSEDED, "superseded_by": memory.pk}
    for old in _reinstated_from(actor, memory):
        propose(author, old, Proposal.Kind.SUPERSEDE, retired, reason)
    changes = {"review": Review.PROPOSED, "review_note": "", "shelved_at": None}
    return store.apply(actor, memory, changes, action="reopened")


def reopen(actor: Actor, proposal: Proposal) -> bool:
    newer = proposal.memory.proposals.filter(
        author=proposal.author_id, kind=proposal.kind, state=Proposal.State.OPEN
    )
    if newer.exists():
        return False
    proposal.shelved_at = None
    set_state(actor, proposal, Proposal.State.OPEN)
    return True
