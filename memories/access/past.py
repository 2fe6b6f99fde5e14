"""Who sees what was changed or proposed: revisions, proposals, batches and the audit log."""

from django.db.models import Q, QuerySet

from memories.access.notes import among, points_into, reachable, visible
from memories.access.roles import is_admin, reviewed_projects
from memories.actor import Actor
from memories.errors import NotFound
from memories.models import Batch, Event, Memory, Proposal, Revision
from memories.models.memory import SHARED


def proposals(actor: Actor) -> QuerySet[Proposal]:
    """Proposed revisions in any state: the actor's own, and all those of the projects they review."""
    return Proposal.objects.filter(
        Q(author=actor.user.pk) | Q(among(reviewed_projects(actor), "memory__project")),
        points_into(reachable(actor, reviewed_projects(actor))),
    )


def proposals_awaiting_review(actor: Actor) -> QuerySet[Proposal]:
    return Proposal.objects.filter(
        points_into(Memory.objects.filter(SHARED, among(reviewed_projects(actor)))),
        state=Proposal.State.OPEN,
        shelved_at=None,
    )


def revisions(actor: Actor) -> QuerySet[Revision]:
    return Revision.objects.filter(points_into(visible(actor)))


def history(actor: Actor, memory: Memory) -> QuerySet[Revision]:
    """The `revisions` of one memory that the caller has already looked up."""
    return memory.revisions.all()


def get_revision(actor: Actor, memory: Memory, version: int) -> Revision:
    if revision := history(actor, memory).filter(version=version).first():
        return revision
    raise NotFound(f"The memory has no version {version}.")


def batches(actor: Actor) -> QuerySet[Batch]:
    reviewed = Revision.objects.filter(
        memory__private=False, memory__project__in=reviewed_projects(actor), batch__isnull=False
    )
    return Batch.objects.filter(
        Q(author=actor.user.pk)
        | Q(pk__in=reviewed.values("batch"))
        | Q(pk__in=proposals(actor).values("batch"))
    )


def events(actor: Actor) -> QuerySet[Event]:
    if is_admin(actor):
        return Event.objects.all()
    return Event.objects.filter(Q(actor=actor.user.pk) | Q(project__in=reviewed_projects(actor)))
