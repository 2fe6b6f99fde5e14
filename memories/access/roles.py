"""Who reaches which project, and in what role."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from memories import names
from memories.actor import READ, REVIEW, WRITE, Actor, once_per_actor
from memories.errors import Forbidden, NotFound
from memories.models import Membership, Project, Role, User
from memories.sql import fetch, sql_of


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
    return Reach(actor.user.pk, False, frozenset(pk for (pk,) in fetch(*_projects_sql(actor))))


@once_per_actor
def _projects_sql(actor: Actor) -> tuple[str, Sequence[Any]]:
    # Every search asks, and building the query costs ten times more than running it.
    return sql_of(projects(actor).order_by().values_list("pk"))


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


def member_of(actor: Actor, **conditions: str) -> Q:
    return Q(pk__in=Membership.objects.filter(user=actor.user.pk, **conditions).values("project"))


def projects(actor: Actor) -> QuerySet[Project]:
    found = Project.objects.all()
    if actor.projects is not None:
        found = found.filter(pk__in=actor.projects)
    if is_admin(actor):
        return found
    return found.filter(member_of(actor) if actor.user.is_guest else Q(restricted=False) | member_of(actor))


def projects_with_reviewer_role(actor: Actor) -> QuerySet[Project]:
    if is_admin(actor):
        return projects(actor)
    if actor.user.reviews_all:
        return projects(actor).exclude(member_of(actor, role=Role.READER))
    return projects(actor).filter(member_of(actor, role=Role.REVIEWER))


def reviewed_projects(actor: Actor) -> QuerySet[Project]:
    """Where the actor may review right now: it takes both the role and the scope."""
    return projects_with_reviewer_role(actor) if REVIEW in actor.scopes else Project.objects.none()


def project_named(name: str) -> Project | None:
    """The project with this name or alias, in any letter case, whoever may see it."""
    key = names.fold(name.strip()).encode(errors="replace").decode().replace("\x00", "?")
    # An alias wins over an emptied project of the same name, unless that is restricted: its writes would get out.
    found = Project.objects.raw(
        """SELECT * FROM memories_project WHERE id = COALESCE(
            (SELECT id FROM memories_project WHERE key = %s AND restricted),
            (SELECT project_id FROM memories_projectalias WHERE key = %s),
            (SELECT id FROM memories_project WHERE key = %s))""",
        [key, key, key],
    )
    return next(iter(found), None)


def find_project(actor: Actor, name: str) -> Project | None:
    project = project_named(name)
    return project if project and role(actor, project) else None


def get_project(actor: Actor, name: str) -> Project:
    if project := find_project(actor, name):
        return project
    raise no_such_project(name)


def no_such_project(name: str) -> NotFound:
    return NotFound(f"There is no project named '{name}'.")


def role(actor: Actor, project: Project) -> Role | None:
    if actor.projects is not None and project.pk not in actor.projects:
        return None
    if is_admin(actor):
        return Role.REVIEWER
    held = Membership.objects.filter(user=actor.user, project=project).values_list("role", flat=True).first()
    if held is None and (project.restricted or actor.user.is_guest):
        return None
    # Being made a reader is always meant: `writer` is also how a team's reviewer joins a restricted project.
    if actor.user.reviews_all and held != Role.READER:
        return Role.REVIEWER
    return Role(held or Role.WRITER)


def may_make_projects(actor: Actor) -> bool:
    return actor.projects is None and not actor.user.is_guest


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


def own_unless_admin(actor: Actor, rows: QuerySet[Any]) -> QuerySet[Any]:
    """For what belongs to a `user` and holds no memory's text, such as tokens and machines."""
    return rows if is_admin(actor) else rows.filter(user=actor.user)


def widens(source: Project, target: Project) -> bool:
    """Whether what moves from one project to the other reaches anyone who could not see it."""
    if source.restricted and not target.restricted:
        return True
    return source.pk != target.pk and newcomers(source, target).exists()


def newcomers(source: Project, target: Project) -> QuerySet[User]:
    """The members of `target` who do not see `source`."""
    strangers = User.objects.filter(memberships__project=target, is_superuser=False).exclude(
        memberships__project=source
    )
    return (strangers if source.restricted else strangers.filter(is_guest=True)).order_by("username")
