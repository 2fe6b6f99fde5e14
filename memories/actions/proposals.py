"""Proposed revisions: making them, and taking them back."""

import json
from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from memories import access, merging, names, snapshots
from memories.actions import store
from memories.actions.store import Result, Written
from memories.actor import WRITE, Actor
from memories.errors import Clash, Forbidden, NotFound
from memories.models import Memory, Proposal
from memories.search import index

_DATES = ("modified", "status_at")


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
    current = snapshots.snapshot(memory)
    earlier = memory.proposals.filter(author=actor.user, kind=kind, state=Proposal.State.OPEN).first()
    base = dict(current)
    if earlier:
        # The author edited their own draft, so its base stays theirs, and approval merges from there.
        base |= earlier.base
        changes = {**earlier.changes, **changes}
    changes = snapshots.differences(current, changes)
    digest = _digest(changes)
    if earlier and earlier.digest == digest:
        return Written(memory, Result.UNCHANGED, earlier)
    rejected = memory.proposals.filter(digest=digest, state=Proposal.State.REJECTED)
    if own_rejected := rejected.filter(author=actor.user).first():
        return Written(memory, Result.REJECTED_BEFORE, own_rejected)
    if earlier:
        set_state(actor, earlier, Proposal.State.REPLACED)
    if not changes.keys() - set(_DATES):
        return Written(memory, Result.REVISED if earlier else Result.UNCHANGED)
    proposal = Proposal.objects.create(
        memory=memory,
        kind=kind,
        author=actor.user,
        source=actor.source,
        agent=actor.agent,
        batch=actor.batch,
        reason=reason or (earlier.reason if earlier else ""),
        changes=changes,
        base={name: base[name] for name in changes},
        digest=digest,
        shelved_at=timezone.now() if rejected.exists() else None,
    )
    index.index_proposal(proposal)
    return Written(memory, Result.PROPOSED, proposal)


def pending_changes(proposal: Proposal, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """What approving it would change now. Raises Clash where the memory has since moved against it."""
    overrides = overrides or {}
    current = snapshots.snapshot(proposal.memory)
    asked = {name: value for name, value in proposal.changes.items() if name not in overrides}
    if proposal.kind == Proposal.Kind.EDIT:
        asked = merging.rebase(asked, proposal.base, current)
    return snapshots.differences(current, {**asked, **overrides})


def get_proposal(actor: Actor, proposal_id: int) -> Proposal:
    found = access.proposals(actor).select_related("memory__project", "memory__author").filter(pk=proposal_id)
    if proposal := found.first():
        return proposal
    raise NotFound("There is no such proposal.")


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
    return Written(proposal.memory, Result.REVISED, proposal)


@store.writing()
def reopen_proposal(actor: Actor, proposal_id: int) -> Written:
    """Undo a rejection: the proposal waits again."""
    proposal = get_proposal(actor, proposal_id)
    access.require_reviewer(actor, proposal.memory.project)
    if proposal.state != Proposal.State.REJECTED:
        raise Clash(f"Only a rejected proposal can be reopened; this one is {proposal.state}.")
    if not reopen(actor, proposal):
        raise Clash("Its author has proposed something newer.")
    return Written(proposal.memory, Result.PROPOSED, proposal)


def reopen(actor: Actor, proposal: Proposal) -> bool:
    newer = proposal.memory.proposals.filter(
        author=proposal.author_id, kind=proposal.kind, state=Proposal.State.OPEN
    )
    if newer.exists():
        return False
    set_state(actor, proposal, Proposal.State.OPEN)
    return True
