"""Who sees what upkeep found. Each record is as visible as every memory that it quotes."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.access.notes import current, points_into, visible
from memories.access.roles import reviewed_projects
from memories.actor import Actor
from memories.errors import NotFound
from memories.models import Conflict, Memory, Review, Status, Trust
from memories.models.upkeep import Change, Doubt, Run


def _decidable(actor: Actor) -> Q:
    unshared = Q(private=True) | Q(review=Review.PROPOSED)
    reviewed = Q(project__in=reviewed_projects(actor).values("pk")) | Q(project__auto_approve=True)
    return reviewed | (unshared & Q(author=actor.user))


def doubts(actor: Actor) -> QuerySet[Doubt]:
    seen = visible(actor)
    return Doubt.objects.filter(points_into(seen, "memory"), Q(source=None) | points_into(seen, "source"))


def open_doubts(actor: Actor) -> QuerySet[Doubt]:
    holds = (
        Q(kind__in=Doubt.STALE_KINDS, memory__trust=Trust.STALE)
        | Q(kind=Doubt.Kind.PROOF, memory__status=Status.PENDING)
        | Q(kind=Doubt.Kind.WRONG)
    )
    return doubts(actor).filter(holds, points_into(current(Memory.objects.all()), "memory"), settled_at=None)


def doubts_waiting_for(actor: Actor) -> QuerySet[Doubt]:
    """Those about the actor's own memories, and those that they can decide. Disuse asks for no decision."""
    theirs = Memory.objects.filter(_decidable(actor) | Q(author=actor.user))
    return open_doubts(actor).filter(points_into(theirs, "memory")).exclude(kind=Doubt.Kind.UNUSED)


def get_doubt(actor: Actor, doubt_id: int) -> Doubt:
    if doubt := doubts(actor).select_related("memory__project", "source").filter(pk=doubt_id).first():
        return doubt
    raise NotFound("There is no such doubt.")


def all_conflicts(actor: Actor) -> QuerySet[Conflict]:
    """Settled ones too."""
    seen = visible(actor)
    sides = [f"{side}__{related}" for side in ("first", "second") for related in ("project", "author")]
    return Conflict.objects.filter(points_into(seen, "first"), points_into(seen, "second")).select_related(
        *sides
    )


def conflicts(actor: Actor) -> QuerySet[Conflict]:
    """The open ones: unsettled, and with both sides still served as true."""
    live = current(Memory.objects.all())
    return all_conflicts(actor).filter(
        points_into(live, "first"), points_into(live, "second"), settled_at=None
    )


def conflicts_waiting_for(actor: Actor) -> QuerySet[Conflict]:
    theirs = Memory.objects.filter(_decidable(actor))
    return conflicts(actor).filter(points_into(theirs, "first"), points_into(theirs, "second"))


def get_conflict(actor: Actor, conflict_id: int) -> Conflict:
    if conflict := all_conflicts(actor).filter(pk=conflict_id).first():
        return conflict
    raise NotFound("There is no such conflict.")


def changes(actor: Actor) -> QuerySet[Change]:
    seen = visible(actor)
    return Change.objects.filter(points_into(seen, "memory"), Q(other=None) | points_into(seen, "other"))


def runs(actor: Actor) -> QuerySet[Run]:
    """The server's own runs, and any other that changed something the actor sees."""
    changed = Exists(changes(actor).filter(run=OuterRef("pk")))
    return Run.objects.filter(Q(kind__in=[Run.Kind.NIGHTLY, Run.Kind.SLEEP]) | changed)


def get_run(actor: Actor, run_id: int) -> Run:
    if run := runs(actor).select_related("started_by").filter(pk=run_id).first():
        return run
    raise NotFound("There is no such report.")
