"""The report of a round of upkeep, and taking its changes back."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from django.utils import timezone

from memories import access
from memories.actions import proposals, store
from memories.actions.batches import start_batch
from memories.actions.reverse import undo
from memories.actor import SCOPES, Actor
from memories.errors import Clash, Forbidden, or_not_found
from memories.models import Conflict, Memory, Proposal, Review
from memories.models.upkeep import Change, Doubt, Run

# Closes a doubt or a conflict whose cause went away by itself. Unlike one that a person settled, it may return.
LAPSED = "lapsed"
UNDONE = "undone"


class Report:
    """It is stored with its first change, so that a check which finds nothing leaves nothing."""

    def __init__(self, actor: Actor, kind: str) -> None:
        self.actor, self._kind = actor, kind

    @cached_property
    def run(self) -> Run:
        is_scheduled = self._kind in (Run.Kind.NIGHTLY, Run.Kind.SLEEP)
        finished = None if is_scheduled else timezone.now()
        return Run.objects.create(kind=self._kind, started_by=self.actor.user, finished=finished)

    @cached_property
    def proposer(self) -> Actor:
        """Its proposals form one batch, which a reviewer can approve whole."""
        return self.actor.proposing().within(start_batch(self.actor, str(self.run)))

    def add(self, kind: str, memory: Memory, text: str, **links: Any) -> Change:
        return Change.objects.create(run=self.run, kind=kind, memory=memory, text=text, **links)


def settle(finding: Doubt | Conflict, settlement: str, actor: Actor | None = None) -> None:
    """An empty `settlement` opens it again."""
    finding.settlement = settlement
    finding.settled_at = timezone.now() if settlement else None
    finding.settled_by = actor.user if actor else None
    finding.save()


def require_decider(actor: Actor, memory: Memory) -> None:
    if not access.may_decide(actor, memory):
        raise Forbidden(f"Only a reviewer of the project '{memory.project.name}' can undo this.")


def undo_as_decider(actor: Actor, memory: Memory, revision_id: int) -> None:
    """Reverse one of upkeep's revisions, which whoever decides on the memory may do."""
    require_decider(actor, memory)
    # A plain undo asks for a reviewer, whom a private memory does not have.
    undo(replace(actor, is_job=True, scopes=frozenset(SCOPES)), [revision_id])


@store.writing()
def undo_change(actor: Actor, change_id: int) -> Change:
    """Take one change back. No later run makes it again for the same reason."""
    change = or_not_found(
        access.changes(actor).select_related("memory__project").filter(pk=change_id).first(), "change"
    )
    memory = access.writable_memory(actor, change.memory_id)
    require_decider(actor, memory)
    if change.undone_at:
        return change
    if change.proposal:
        _undo_proposal(actor, change.proposal)
    elif change.kind == Change.Kind.PROMOTION and memory.review == Review.PROPOSED:
        store.apply(actor, memory, {"review": Review.REJECTED}, action="rejected", reason="Undone")
    elif change.revision_id:
        undo_as_decider(actor, memory, change.revision_id)
    if finding := change.doubt or change.conflict:
        settle(finding, UNDONE, actor)
    if change.doubt and change.doubt.kind == Doubt.Kind.UNUSED:
        Memory.objects.filter(pk=memory.pk).update(last_useful_at=timezone.now())
    change.undone_at = timezone.now()
    change.save()
    return change


def _undo_proposal(actor: Actor, proposal: Proposal) -> None:
    if proposal.state == Proposal.State.APPROVED:
        applied = proposal.revisions.order_by("pk").last()
        if applied is None:
            raise Clash("The change is no longer in the history.")
        undo_as_decider(actor, proposal.memory, applied.pk)
        proposal.refresh_from_db()
    if proposal.state == Proposal.State.OPEN:
        proposals.set_state(actor, proposal, Proposal.State.REJECTED, "Undone")
