"""Which proposed memories ask for a decision of their own. Replacing one by another is a single decision."""

from typing import Any

from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from memories import access
from memories.actor import Actor
from memories.models import Memory, Proposal, Review


def _supersessions(proposals: QuerySet[Proposal]) -> QuerySet[Proposal]:
    return proposals.filter(state=Proposal.State.OPEN, kind=Proposal.Kind.SUPERSEDE)


def supersessions_by(actor: Actor, successor_id: int) -> QuerySet[Proposal]:
    """The open proposals that the actor sees to put this memory in another's place."""
    return _supersessions(access.proposals(actor)).filter(changes__superseded_by=successor_id)


def queued_supersessions(actor: Actor) -> QuerySet[Any]:
    """Those in the actor's queue, each with the id of its `successor`."""
    named = _supersessions(access.proposals_awaiting_review(actor)).filter(changes__has_key="superseded_by")
    return named.annotate(successor=Cast(KT("changes__superseded_by"), BigIntegerField()))


def successor_ids(actor: Actor) -> QuerySet[Proposal, Any]:
    """A subquery: the memories that the supersessions in the actor's queue name."""
    return queued_supersessions(actor).values_list("successor")


def new_memories(actor: Actor) -> QuerySet[Memory]:
    """Leaves out a successor that its supersession shows, and a proposal that a later note has replaced."""
    # A later note that was merged is archived, and answered for by the memory that took its text.
    stands = Q(archived_at=None) | Q(superseded_by__isnull=False)
    later = Memory.objects.filter(stands, pk=OuterRef("superseded_by")).exclude(review=Review.REJECTED)
    return access.awaiting_review(actor).exclude(pk__in=successor_ids(actor)).exclude(Exists(later))


def replaced(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Those that were superseded before anyone reviewed them."""
    return memories.filter(review=Review.PROPOSED, archived_at=None, superseded_by__isnull=False)
