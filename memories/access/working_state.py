"""Who sees handoffs, snapshots, trails and scratchpads: their author, and a shared handoff its project."""

from typing import TypeVar

from django.db.models import Q, QuerySet

from memories.access.roles import find_project, projects, require
from memories.actor import READ, Actor
from memories.errors import or_not_found
from memories.models.continuity import Handoff, Note, Resumption, Snapshot, TrailEvent

Row = TypeVar("Row", bound=Note)


def within_reach(actor: Actor, rows: QuerySet[Row], project: str | None = None) -> QuerySet[Row]:
    """The rows in the actor's projects, or in the one that is named. An unknown name holds nothing."""
    if project:
        found = find_project(actor, project)
        rows = rows.filter(project=found) if found else rows.none()
    else:
        rows = rows.filter(project__in=projects(actor).values("pk"))
    return rows.select_related("project", "author")


def own_rows(actor: Actor, rows: QuerySet[Row], project: str | None) -> QuerySet[Row]:
    require(actor, READ)
    return within_reach(actor, rows.filter(author=actor.user), project)


def handoffs(actor: Actor, project: str | None = None) -> QuerySet[Handoff]:
    require(actor, READ)
    rows = Handoff.objects.filter(Q(author=actor.user) | Q(shared=True)).select_related("resumed_by")
    return within_reach(actor, rows, project)


def get_handoff(actor: Actor, handoff_id: int) -> Handoff:
    return or_not_found(handoffs(actor).filter(pk=handoff_id).first(), "handoff")


def resumptions(actor: Actor) -> QuerySet[Resumption]:
    return Resumption.objects.filter(handoff__in=handoffs(actor).values("pk"))


def snapshots(actor: Actor, project: str | None = None) -> QuerySet[Snapshot]:
    return own_rows(actor, Snapshot.objects.all(), project)


def trail_events(
    actor: Actor, project: str | None = None, session: str | None = None
) -> QuerySet[TrailEvent]:
    events = own_rows(actor, TrailEvent.objects.all(), project)
    return events.filter(session=session) if session else events
