"""Who sees, changes and reviews which memory."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import In

from memories.access.roles import (
    can_write,
    get_project,
    is_admin,
    member_of,
    no_such_project,
    projects,
    projects_with_reviewer_role,
    require,
    require_reviewer,
    require_writer,
    reviewed_projects,
    skips_review,
)
from memories.actor import READ, Actor
from memories.errors import or_not_found
from memories.models import Event, Memory, Project, Review, Status
from memories.models.memory import SHARED
from memories.sql import fetch


def among(found: QuerySet[Project], field: str = "project") -> In:
    """`project__in`, but never answered from the project's index.

    SQLite takes a subquery for a handful of rows, and would walk nearly the whole table through that index
    rather than use the query's other conditions: 75 ms instead of 2 at 30,000 memories.
    """
    return In(F(f"{field}__pk") + 0, found.values("pk").query)


def points_into(memories: QuerySet[Memory], field: str = "memory") -> Exists:
    # Asked row by row: `memory__in` would first list every memory.
    return Exists(memories.filter(pk=OuterRef(field)))


def reachable(actor: Actor, reviewing: QuerySet[Project] | None = None) -> QuerySet[Memory]:
    if actor.is_job:
        return Memory.objects.all()
    allowed = SHARED | Q(author=actor.user.pk)
    if reviewing is not None:
        allowed |= Q(among(reviewing), private=False)
    found = Memory.objects.filter(allowed)
    if is_admin(actor) and actor.projects is None:
        return found
    return found.filter(among(projects(actor)))


def _live(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    return memories.filter(archived_at=None).exclude(review=Review.REJECTED)


def served(actor: Actor) -> QuerySet[Memory]:
    """What search and recall may give: the team's approved memories, and the actor's own."""
    require(actor, READ)
    return _live(reachable(actor))


def of_the_team(actor: Actor) -> QuerySet[Memory]:
    """Those of `served` that are approved and shared. For a write's own checks, so it needs no `read` scope."""
    return _live(reachable(actor)).filter(SHARED)


def visible(actor: Actor) -> QuerySet[Memory]:
    """What may be opened: also archived and rejected memories, and for a reviewer, others' proposals."""
    require(actor, READ)
    return reachable(actor, reviewed_projects(actor))


def name_holders(actor: Actor, project: Project) -> QuerySet[Memory]:
    """The memories of a project that a write by name can mean. The caller has checked the project."""
    return _live(Memory.objects.filter(SHARED | Q(author=actor.user.pk), project=project))


def slug_holders(actor: Actor, project: Project, slug: str) -> list[Memory]:
    """The `name_holders` with this slug. Every write asks, and building a queryset costs ten times the query."""
    rows = fetch("SELECT id FROM memories_memory WHERE slug = %s AND project_id = %s", [slug, project.pk])
    ids = [pk for (pk,) in rows]
    return list(name_holders(actor, project).filter(pk__in=ids)) if ids else []


def _one(memories: QuerySet[Memory], memory_id: int) -> Memory:
    return or_not_found(memories.select_related("project", "author").filter(pk=memory_id).first(), "memory")


def listed_projects(actor: Actor) -> QuerySet[Project]:
    """The projects to name in any list. One that holds only others' private or proposed memories would give
    them away, until an admin has set it up."""
    if actor.is_job:
        return projects(actor)
    here = {"project": OuterRef("pk")}
    shown = Exists(reachable(actor, reviewed_projects(actor)).filter(**here)) | member_of(actor)
    shown |= Q(Exists(Event.objects.filter(**here)))
    if is_admin(actor):
        shown |= ~Q(Exists(Memory.objects.filter(**here)))
    return projects(actor).filter(shown)


def get_listed_project(actor: Actor, name: str) -> Project:
    """For reading by name. An empty project gives nothing away."""
    project = get_project(actor, name)
    if listed_projects(actor).filter(pk=project.pk).exists() or not project.memories.exists():
        return project
    raise no_such_project(name)


def get_memory(actor: Actor, memory_id: int) -> Memory:
    return _one(visible(actor), memory_id)


def referable_memory(actor: Actor, memory_id: int) -> Memory:
    """A memory that a write names. Unlike `get_memory`, it needs no `read` scope."""
    return _one(reachable(actor, reviewed_projects(actor)), memory_id)


def writable_memory(actor: Actor, memory_id: int) -> Memory:
    memory = referable_memory(actor, memory_id)
    require_writer(actor, memory.project)
    return memory


def reviewable_memory(actor: Actor, memory_id: int) -> Memory:
    # Found by role alone, so that a reviewer with the wrong token is told about the scope.
    memory = _one(reachable(actor, projects_with_reviewer_role(actor)), memory_id)
    require_reviewer(actor, memory.project)
    return memory


def owns(actor: Actor, memory: Memory) -> bool:
    """It is not the team's yet, and the actor's to change at once."""
    return not memory.is_shared and (actor.is_job or memory.author_id == actor.user.pk)


def awaiting_review(actor: Actor) -> QuerySet[Memory]:
    """The new memories in the actor's review queue."""
    return Memory.objects.filter(
        among(reviewed_projects(actor)), review=Review.PROPOSED, archived_at=None, shelved_at=None
    )


def current(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Those that are served to someone as true today."""
    return _live(memories).exclude(status=Status.SUPERSEDED)


def may_decide(actor: Actor, memory: Memory) -> bool:
    """Whether the actor's changes to it need nobody's approval."""
    return can_write(actor, memory.project) and (owns(actor, memory) or skips_review(actor, memory.project))
