"""Who sees what was changed or proposed: revisions, proposals, batches and the audit log.

History keeps its audience: it is shown to those who see the memory now, and could have seen it as it was then.
"""

from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.access.notes import among, points_into, reachable, visible
from memories.access.roles import is_admin, projects, reviewed_projects
from memories.access.working_state import resumptions
from memories.actor import READ, REVIEW, Actor
from memories.errors import NotFound
from memories.models import Batch, Event, Membership, Memory, Proposal, Revision
from memories.models.audience import Readers
from memories.models.memory import SHARED


def _reached_then(actor: Actor, maker: str) -> Q:
    """It was made in a project that was open to the actor. `maker` is the field that says who made it."""
    in_reach = Q(project_then__in=projects(actor).order_by().values("pk"))
    if is_admin(actor):
        return Q() if actor.projects is None else in_reach
    own = Q(**{maker: actor.user.pk})
    trusted = Membership.objects.filter(
        Q(project__restricted=True) | Q(joined_while_open=False), user=actor.user.pk
    )
    reached = in_reach & (Q(restricted_then=False) | own | Q(project_then__in=trusted.values("project")))
    if actor.projects is None:
        reached |= Q(project_then=None) & (own if actor.user.is_guest else own | Q(restricted_then=False))
    return reached


def _readable_then(actor: Actor) -> Q:
    if actor.is_job:
        return Q()
    readers = Q(readers_then=Readers.TEAM) | Q(memory__author=actor.user.pk)
    if REVIEW in actor.scopes:
        reviewed = Q(project_then__in=reviewed_projects(actor).order_by().values("pk"))
        if is_admin(actor) or actor.user.reviews_all:
            reviewed |= Q(project_then=None)
        readers |= Q(readers_then=Readers.REVIEWERS) & reviewed
    return readers & _reached_then(actor, "actor")


def proposals(actor: Actor) -> QuerySet[Proposal]:
    """Proposed revisions in any state: the actor's own, and all those of the projects they review."""
    return Proposal.objects.filter(
        Q(author=actor.user.pk) | Q(among(reviewed_projects(actor), "memory__project")),
        points_into(reachable(actor, reviewed_projects(actor))),
        _reached_then(actor, "author"),
    )


def proposals_awaiting_review(actor: Actor) -> QuerySet[Proposal]:
    return Proposal.objects.filter(
        points_into(Memory.objects.filter(SHARED, among(reviewed_projects(actor)))),
        _reached_then(actor, "author"),
        state=Proposal.State.OPEN,
        shelved_at=None,
    )


def revisions(actor: Actor) -> QuerySet[Revision]:
    return Revision.objects.filter(points_into(visible(actor)), _readable_then(actor))


def history(actor: Actor, memory: Memory) -> QuerySet[Revision]:
    """The `revisions` of one memory that the caller has already looked up. It needs no `read` scope."""
    return memory.revisions.filter(_readable_then(actor))


def get_revision(actor: Actor, memory: Memory, version: int) -> Revision:
    if revision := history(actor, memory).filter(version=version).first():
        return revision
    raise NotFound(f"The memory has no version {version}.")


def batches(actor: Actor) -> QuerySet[Batch]:
    """A batch's label names a file or a folder, so it shows only to those who reach something that it wrote."""
    here = {"batch": OuterRef("pk")}
    written = Revision.objects.filter(**here)
    # An empty one is shown only to a caller with no limit, as nothing tells which project it was meant for.
    is_empty = ~Exists(written) & ~Exists(Proposal.objects.filter(**here))
    own = Q(Exists(written.filter(_reached_then(actor, "actor"))))
    if actor.projects is None:
        own |= is_empty
    reviewed = written.filter(
        _readable_then(actor), memory__private=False, memory__project__in=reviewed_projects(actor)
    )
    return Batch.objects.filter(
        (Q(author=actor.user.pk) & own) | Exists(reviewed) | Exists(proposals(actor).filter(**here))
    )


def events(actor: Actor) -> QuerySet[Event]:
    found = Event.objects.filter(Q(project=None) | Q(project__in=projects(actor)))
    if is_admin(actor):
        return found
    shown = Q(actor=actor.user.pk) | Q(project__in=reviewed_projects(actor))
    if READ in actor.scopes:
        shown |= Q(pk__in=resumptions(actor).values("event"))
    return found.filter(shown)
