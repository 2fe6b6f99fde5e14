"""Who sees what upkeep found. Each record is as visible as every memory that it quotes."""

import datetime as dt

from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Coalesce

from memories import names
from memories.access.notes import current, points_into, visible
from memories.access.past import revisions
from memories.access.roles import reviewed_projects
from memories.actor import Actor, once_per_actor
from memories.errors import or_not_found
from memories.models import Conflict, Memory, Review, Status, Trust
from memories.models.upkeep import Change, Doubt, Run

_STILL_RUNNING = dt.datetime(9999, 1, 1, tzinfo=dt.UTC)


def _decidable(actor: Actor) -> Q:
    unshared = Q(private=True) | Q(review=Review.PROPOSED)
    reviewed = Q(project__in=reviewed_projects(actor).values("pk")) | Q(project__auto_approve=True)
    return reviewed | (unshared & Q(author=actor.user))


def _seen_by(actor: Actor, field: str, time: str) -> Exists:
    """The actor could see that memory by that time. What a record quotes may since have been deleted from it."""
    return Exists(revisions(actor).filter(memory=OuterRef(field), created__lte=OuterRef(time)))


def _quote_is_seen(actor: Actor) -> Q:
    """A quote from no memory is a person's report or a commit's message, meant for the readers of that time."""
    still_says_it = visible(actor).filter(pk=OuterRef("source"), body__contains=OuterRef("quote"))
    said_to_actor = Q(source=None) & (Q(quote="") | Q(_seen_by(actor, "memory", "created")))
    return said_to_actor | Exists(still_says_it) | _seen_by(actor, "source", "created")


def doubts(actor: Actor) -> QuerySet[Doubt]:
    seen = visible(actor)
    return Doubt.objects.filter(
        (Q(settled_at=None) & points_into(seen, "memory")) | _seen_by(actor, "memory", "settled_at"),
        _quote_is_seen(actor),
    )


def open_doubts(actor: Actor) -> QuerySet[Doubt]:
    holds = (
        Q(kind__in=Doubt.STALE_KINDS, memory__trust=Trust.STALE)
        | Q(kind=Doubt.Kind.PROOF, memory__status=Status.PENDING)
        | Q(kind=Doubt.Kind.WRONG)
    )
    return Doubt.objects.filter(
        holds, points_into(current(visible(actor)), "memory"), _quote_is_seen(actor), settled_at=None
    )


def doubts_waiting_for(actor: Actor) -> QuerySet[Doubt]:
    """Those about the actor's own memories, and those that they can decide. A note that is only unused asks nothing."""
    theirs = Memory.objects.filter(_decidable(actor) | Q(author=actor.user))
    return open_doubts(actor).filter(points_into(theirs, "memory")).exclude(kind=Doubt.Kind.UNUSED)


def get_doubt(actor: Actor, doubt_id: int) -> Doubt:
    return or_not_found(
        doubts(actor).select_related("memory__project", "source").filter(pk=doubt_id).first(), "doubt"
    )


def share_readers(one: Memory, other: Memory) -> bool:
    """Whether both are served to the same people, so that a dispute shows nobody anything new."""
    if one.branch != other.branch or one.private != other.private:
        return False
    if one.private and one.author_id != other.author_id:
        return False
    projects = (one.project, other.project)
    with_team = any(project.key == names.TEAM_PROJECT for project in projects)
    return one.project_id == other.project_id or (with_team and not any(p.restricted for p in projects))


def with_sides(found: QuerySet[Conflict]) -> QuerySet[Conflict]:
    sides = [f"{side}__{related}" for side in ("first", "second") for related in ("project", "author")]
    return found.select_related(*sides)


def all_conflicts(actor: Actor) -> QuerySet[Conflict]:
    """Settled ones too."""
    seen = visible(actor)
    unsettled = Q(points_into(seen, "first"), points_into(seen, "second"), settled_at=None)
    settled = _seen_by(actor, "first", "settled_at") & _seen_by(actor, "second", "settled_at")
    return with_sides(Conflict.objects.filter(unsettled | settled))


def conflicts(actor: Actor) -> QuerySet[Conflict]:
    """The open ones: unsettled, and with both sides still served as true."""
    live = current(visible(actor))
    return with_sides(
        Conflict.objects.filter(points_into(live, "first"), points_into(live, "second"), settled_at=None)
    )


def conflicts_waiting_for(actor: Actor) -> QuerySet[Conflict]:
    theirs = Memory.objects.filter(_decidable(actor))
    return conflicts(actor).filter(points_into(theirs, "first"), points_into(theirs, "second"))


def get_conflict(actor: Actor, conflict_id: int) -> Conflict:
    return or_not_found(all_conflicts(actor).filter(pk=conflict_id).first(), "conflict")


@once_per_actor
def _reports(actor: Actor) -> tuple[QuerySet[Change], QuerySet[Run]]:
    """Kept, as building them takes many times as long as running them."""
    found = Change.objects.alias(by=Coalesce("run__finished", Value(_STILL_RUNNING)))
    seen = found.filter(_seen_by(actor, "memory", "by"), Q(other=None) | _seen_by(actor, "other", "by"))
    changed = Exists(seen.filter(run=OuterRef("pk")))
    return seen, Run.objects.filter(Q(kind__in=[Run.Kind.NIGHTLY, Run.Kind.SLEEP]) | changed)


def changes(actor: Actor) -> QuerySet[Change]:
    return _reports(actor)[0].all()


def runs(actor: Actor) -> QuerySet[Run]:
    """The server's own runs, and any other that changed something the actor sees."""
    return _reports(actor)[1].all()


def get_run(actor: Actor, run_id: int) -> Run:
    return or_not_found(runs(actor).select_related("started_by").filter(pk=run_id).first(), "report")
