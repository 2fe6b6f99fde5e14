"""Projects, their settings, aliases and members."""

from django.conf import settings
from django.db.models import F

from memories import access, fields, limits, names
from memories.actions import store
from memories.actions.audit import log_event
from memories.actor import WRITE, Actor
from memories.errors import Clash, Forbidden, Invalid
from memories.mirror import paths
from memories.models import Membership, Project, ProjectAlias, Proposal, Revision, Role, User


def project_for_write(actor: Actor, name: str) -> Project:
    """The project that a write names, made on first use. Call it inside `writing()`."""
    access.require(actor, WRITE)
    name = fields.clean_field("project", name)
    project = access.project_named(name)
    if project is None and access.may_make_projects(actor):
        project = Project.objects.create(name=name, key=names.fold(name), auto_approve=settings.AUTO_APPROVE)
        store.touch_project(project)
    if project is None or not access.can_write(actor, project):
        # It repeats the name as given: an alias must not reveal the project behind it.
        raise Forbidden(f"You may not write to the project '{name}'. Ask an admin for access.")
    return project


@store.writing()
def ensure_project(actor: Actor, name: str) -> Project:
    return project_for_write(actor, name)


def _changed(actor: Actor, project: Project, text: str) -> None:
    log_event(actor, text, project)
    store.touch_project(project)


@store.writing()
def configure_project(
    actor: Actor,
    project: Project,
    *,
    restricted: bool | None = None,
    auto_approve: bool | None = None,
    half_life_days: int | None = None,
) -> Project:
    access.require_admin(actor)
    if half_life_days is not None and not 1 <= half_life_days <= limits.HALF_LIFE_DAYS:
        raise Invalid(f"'half_life_days' must be from 1 to {limits.HALF_LIFE_DAYS:,}.")
    project.refresh_from_db()
    wanted = {"restricted": restricted, "auto_approve": auto_approve, "half_life_days": half_life_days}
    changes = {name: value for name, value in wanted.items() if value not in (None, getattr(project, name))}
    for name, value in changes.items():
        setattr(project, name, value)
        _changed(actor, project, f"set {name} to {str(value).lower()}")
    project.save(update_fields=list(changes))
    if "restricted" in changes:
        _follow_restriction(project)
        move_files(project)
    return project


def _follow_restriction(project: Project) -> None:
    if project.restricted:
        project.memberships.update(joined_while_open=False)
        return
    # What stands today is now open to all. What it replaced stays with the members.
    here = {"project_then": project, "restricted_then": True}
    Revision.objects.filter(**here, version=F("memory__version")).update(restricted_then=False)
    Proposal.objects.filter(**here, memory__project=project, state=Proposal.State.OPEN).update(
        restricted_then=False
    )


def move_files(project: Project) -> None:
    for memory in project.memories.select_related("author").defer("body"):
        left_path = memory.mirror_path
        paths.place(memory)
        if memory.mirror_path != left_path:
            memory.save(update_fields=["mirror_path", "mirror_key"])
            store.touch_memory(memory, left_path=left_path)


@store.writing()
def set_member(actor: Actor, project: Project, user: User, role: str | None) -> None:
    """Give a user a role in a project, or with None, take it away."""
    access.require_admin(actor)
    if role is None:
        if Membership.objects.filter(project=project, user=user).delete()[0]:
            _changed(actor, project, f"removed {user}")
        return
    if role not in Role.values:
        raise Invalid(f"'role' must be one of: {', '.join(Role.values)}.")
    is_open = Project.objects.filter(pk=project.pk, restricted=False).exists()
    Membership.objects.update_or_create(
        project=project,
        user=user,
        defaults={"role": role},
        create_defaults={"role": role, "joined_while_open": is_open},
    )
    _changed(actor, project, f"made {user} a {role}")


@store.writing()
def add_alias(actor: Actor, project: Project, name: str) -> ProjectAlias:
    access.require_admin(actor)
    name = fields.clean_field("project", name)
    holder = Project.objects.filter(key=names.fold(name)).first()
    if holder and (holder == project or holder.memories.exists()):
        raise Clash(f"'{name}' is already a project. Move its memories to another project first.")
    alias, created = ProjectAlias.objects.get_or_create(
        key=names.fold(name), defaults={"name": name, "project": project}
    )
    if alias.project != project:
        raise Clash(f"'{name}' is already an alias of the project '{alias.project}'.")
    if created:
        _changed(actor, project, f"added the alias {name}")
    return alias


@store.writing()
def remove_alias(actor: Actor, project: Project, name: str) -> None:
    access.require_admin(actor)
    if project.aliases.filter(key=names.fold(name)).delete()[0]:
        _changed(actor, project, f"removed the alias {name}")
