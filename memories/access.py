"""The one access rule. Every read starts from a queryset here, and every action asks here first.

What a caller may not see does not exist for them: hidden and missing raise the same NotFound.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import In

from memories import names
from memories.actor import READ, REVIEW, WRITE, Actor
from memories.errors import Forbidden, NotFound
from memories.models import (
    Batch,
    Conflict,
    Event,
    Membership,
    Memory,
    Project,
    Proposal,
    Review,
    Revision,
    Role,
)
from memories.models.memory import SHARED


@dataclass(frozen=True)
class Reach:
    """All that `served` depends on besides the memories themselves: a key to cache it under."""

    user_id: int
    is_job: bool
    # The ids of the projects it sees; None for all of them.
    projects: frozenset[int] | None


def reach(actor: Actor) -> Reach:
    require(actor, READ)
    if is_admin(actor) or actor.projects == frozenset():
        return Reach(actor.user.pk, actor.is_job, actor.projects)
    sql, params = _projects_sql(actor)
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return Reach(actor.user.pk, False, frozenset(pk for (pk,) in cursor.fetchall()))


@lru_cache(maxsize=256)
def _projects_sql(actor: Actor) -> tuple[str, Any]:
    # Every search asks, and building the query costs ten times more than running it.
    return projects(actor).order_by().values_list("pk").query.sql_with_params()


def require(actor: Actor, scope: str) -> None:
    if scope not in actor.scopes:
        raise Forbidden(f"This needs a token with the '{scope}' scope.", code="missing_scope")


def is_admin(actor: Actor) -> bool:
    return actor.is_job or actor.user.is_admin


def require_admin(actor: Actor) -> None:
    # An admin's agent holds `read,write`, and must not be able to manage the team with it.
    require(actor, REVIEW)
    if not is_admin(actor):
        raise Forbidden("Only an admin can do this.")


# Projects


def _member_of(actor: Actor, **conditions: str) -> Q:
    return Q(pk__in=Membership.objects.filter(user=actor.user.pk, **conditions).values("project"))


def projects(actor: Actor) -> QuerySet[Project]:
    found = Project.objects.all()
    if actor.projects is not None:
        found = found.filter(pk__in=actor.projects)
    if not is_admin(actor):
        found = found.filter(Q(restricted=False) | _member_of(actor))
    return found


def _projects_with_reviewer_role(actor: Actor) -> QuerySet[Project]:
    if is_admin(actor) or actor.user.reviews_all:
        return projects(actor)
    return projects(actor).filter(_member_of(actor, role=Role.REVIEWER))


def reviewed_projects(actor: Actor) -> QuerySet[Project]:
    """Where the actor may review right now: it takes both the role and the scope."""
    return _projects_with_reviewer_role(actor) if REVIEW in actor.scopes else Project.objects.none()


def project_named(name: str) -> Project | None:
    """The project with this name or alias, in any letter case, whoever may see it."""
    key = names.fold(name.strip()).encode(errors="replace").decode().replace("\x00", "?")
    # An alias wins over an emptied project of the same name.
    found = Project.objects.raw(
        """SELECT * FROM memories_project WHERE id = COALESCE(
            (SELECT project_id FROM memories_projectalias WHERE key = %s),
            (SELECT id FROM memories_project WHERE key = %s))""",
        [key, key],
    )
    return next(iter(found), None)


def find_project(actor: Actor, name: str) -> Project | None:
    project = project_named(name)
    return project if project and role(actor, project) else None


def get_project(actor: Actor, name: str) -> Project:
    if project := find_project(actor, name):
        return project
    raise NotFound(f"There is no project named '{name}'.")


def role(actor: Actor, project: Project) -> Role | None:
    if actor.projects is not None and project.pk not in actor.projects:
        return None
    if is_admin(actor):
        return Role.REVIEWER
    held = Membership.objects.filter(user=actor.user, project=project).values_list("role", flat=True).first()
    if held is None and project.restricted:
        return None
    return Role.REVIEWER if actor.user.reviews_all else Role(held or Role.WRITER)


def can_write(actor: Actor, project: Project) -> bool:
    return WRITE in actor.scopes and role(actor, project) in (Role.WRITER, Role.REVIEWER)


def can_review(actor: Actor, project: Project) -> bool:
    return REVIEW in actor.scopes and role(actor, project) == Role.REVIEWER


def skips_review(actor: Actor, project: Project) -> bool:
    # What a job proposes needs a person's judgement, even where people's own writes need none.
    return (project.auto_approve and not actor.is_job) or can_review(actor, project)


def require_writer(actor: Actor, project: Project) -> None:
    require(actor, WRITE)
    if not can_write(actor, project):
        raise Forbidden(f"You may not write to the project '{project.name}'. Ask an admin for access.")


def require_reviewer(actor: Actor, project: Project) -> None:
    require(actor, REVIEW)
    if not can_review(actor, project):
        raise Forbidden(f"Only a reviewer of the project '{project.name}' can do this.")


# Memories


def _among(found: QuerySet[Project], field: str = "project") -> In:
    """`project__in`, but never answered from the project's index.

    SQLite takes a subquery for a handful of rows, and would walk nearly the whole table through that index
    rather than use the query's other conditions: 75 ms instead of 2 at 30,000 memories.
    """
    return In(F(f"{field}__pk") + 0, found.values("pk").query)


def _points_into(memories: QuerySet[Memory], field: str = "memory") -> Exists:
    # Asked row by row: `memory__in` would first list every memory.
    return Exists(memories.filter(pk=OuterRef(field)))


def _memories(actor: Actor, reviewing: QuerySet[Project] | None = None) -> QuerySet[Memory]:
    if actor.is_job:
        return Memory.objects.all()
    allowed = SHARED | Q(author=actor.user.pk)
    if reviewing is not None:
        allowed |= Q(_among(reviewing), private=False)
    found = Memory.objects.filter(allowed)
    if is_admin(actor) and actor.projects is None:
        return found
    return found.filter(_among(projects(actor)))


def _live(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    return memories.filter(archived_at=None).exclude(review=Review.REJECTED)


def served(actor: Actor) -> QuerySet[Memory]:
    """What search and recall may give: the team's approved memories, and the actor's own."""
    require(actor, READ)
    return _live(_memories(actor))


def visible(actor: Actor) -> QuerySet[Memory]:
    """What may be opened: also archived and rejected memories, and for a reviewer, others' proposals."""
    require(actor, READ)
    return _memories(actor, reviewed_projects(actor))


def name_holders(actor: Actor, project: Project) -> QuerySet[Memory]:
    """The memories of a project that a write by name can mean. The caller has checked the project."""
    return _live(Memory.objects.filter(SHARED | Q(author=actor.user.pk), project=project))


def slug_holders(actor: Actor, project: Project, slug: str) -> list[Memory]:
    """The `name_holders` with this slug. Every write asks, and building a queryset costs ten times the query."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT id FROM memories_memory WHERE slug = %s AND project_id = %s", [slug, project.pk]
        )
        ids = [row[0] for row in cursor.fetchall()]
    return list(name_holders(actor, project).filter(pk__in=ids)) if ids else []


def _one(memories: QuerySet[Memory], memory_id: int) -> Memory:
    if memory := memories.select_related("project", "author").filter(pk=memory_id).first():
        return memory
    raise NotFound("There is no such memory.")


def listed_projects(actor: Actor) -> QuerySet[Project]:
    """The projects to show. One that holds only others' private or proposed memories would give them away."""
    if is_admin(actor):
        return projects(actor)
    return projects(actor).filter(Exists(visible(actor).filter(project=OuterRef("pk"))) | _member_of(actor))


def get_memory(actor: Actor, memory_id: int) -> Memory:
    return _one(visible(actor), memory_id)


def referable_memory(actor: Actor, memory_id: int) -> Memory:
    """A memory that a write names. Unlike `get_memory`, it needs no `read` scope."""
    return _one(_memories(actor, reviewed_projects(actor)), memory_id)


def writable_memory(actor: Actor, memory_id: int) -> Memory:
    memory = referable_memory(actor, memory_id)
    require_writer(actor, memory.project)
    return memory


def reviewable_memory(actor: Actor, memory_id: int) -> Memory:
    # Found by role alone, so that a reviewer with the wrong token is told about the scope.
    memory = _one(_memories(actor, _projects_with_reviewer_role(actor)), memory_id)
    require_reviewer(actor, memory.project)
    return memory


def owns(actor: Actor, memory: Memory) -> bool:
    """It is not the team's yet, and the actor's to change at once."""
    return not memory.is_shared and (actor.is_job or memory.author_id == actor.user.pk)


def awaiting_review(actor: Actor) -> QuerySet[Memory]:
    """The new memories in the actor's review queue."""
    return Memory.objects.filter(
        _among(reviewed_projects(actor)), review=Review.PROPOSED, archived_at=None, shelved_at=None
    )


# What belongs to a memory


def proposals(actor: Actor) -> QuerySet[Proposal]:
    """Proposed revisions in any state: the actor's own, and all those of the projects they review."""
    return Proposal.objects.filter(
        Q(author=actor.user.pk) | Q(_among(reviewed_projects(actor), "memory__project")),
        _points_into(_memories(actor, reviewed_projects(actor))),
    )


def proposals_awaiting_review(actor: Actor) -> QuerySet[Proposal]:
    return Proposal.objects.filter(
        _points_into(Memory.objects.filter(SHARED, _among(reviewed_projects(actor)))),
        state=Proposal.State.OPEN,
        shelved_at=None,
    )


def revisions(actor: Actor) -> QuerySet[Revision]:
    return Revision.objects.filter(_points_into(visible(actor)))


def conflicts(actor: Actor) -> QuerySet[Conflict]:
    """Open conflicts whose two sides the actor can both see."""
    live = _live(visible(actor))
    return Conflict.objects.filter(_points_into(live, "first"), _points_into(live, "second"), settled_at=None)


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
