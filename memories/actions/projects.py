"""Projects, their settings, aliases and members."""

from typing import Any

from django.conf import settings
from django.template.defaultfilters import pluralize

from memories import access, fields, fingerprints, limits, names, widening
from memories.actions import audience, placeholders, store
from memories.actions.audit import log_event
from memories.actor import WRITE, Actor
from memories.errors import Clash, Forbidden, Invalid
from memories.mirror import paths, project_files
from memories.models import Membership, Project, ProjectAlias, Role, User
from memories.models.memory import SHARED
from memories.models.projects import Verbosity

SETTINGS = ("restricted", "auto_approve", "half_life_days", "verbosity")


def _make(name: str) -> Project:
    # A name that only the mirror knows means that the database was lost. The project must not come back open.
    described = project_files.find(name)
    if described and not access.project_named(described.name):
        project = placeholders.bring_back(described)
    else:
        project = Project.objects.create(name=name, key=names.fold(name), auto_approve=settings.AUTO_APPROVE)
    store.touch_project(project)
    return project


def project_for_write(actor: Actor, name: str) -> Project:
    """The project that a write names, made on first use. Call it inside `writing()`."""
    access.require(actor, WRITE)
    name = fields.clean_field("project", name)
    project = access.project_named(name)
    if project is None and access.may_make_projects(actor):
        project = _make(name)
    if project is None or not access.can_write(actor, project):
        # It repeats the name as given: an alias must not reveal the project behind it.
        raise Forbidden(f"You may not write to the project '{name}'. Ask an admin for access.")
    return project


@store.writing()
def ensure_project(actor: Actor, name: str) -> Project:
    return project_for_write(actor, name)


def changed(actor: Actor, project: Project, text: str) -> None:
    log_event(actor, text, project)
    store.touch_project(project)


@store.writing()
def create_project(actor: Actor, name: str, *, restricted: bool = False, **options: Any) -> Project:
    """Set a project up ahead of its first memory. It never changes one that the admin can already see."""
    access.require_admin(actor)
    existing = access.project_named(fields.clean_field("project", name))
    if existing and access.listed_projects(actor).filter(pk=existing.pk).exists():
        raise Clash(f"'{name}' already names the project '{existing}'.", code="name_taken")
    project = project_for_write(actor, name)
    changed(actor, project, "added the project")
    return configure_project(actor, project, restricted=restricted or None, **options)


def settings_of(project: Project) -> dict[str, Any]:
    return {name: getattr(project, name) for name in ("name", *SETTINGS)}


def fingerprint_of(project: Project) -> str:
    return fingerprints.of_values(settings_of(project))


def require_unchanged(project: Project, fingerprint: str) -> None:
    project.refresh_from_db()
    fingerprints.require_values(fingerprint, settings_of(project), "The project's settings")


@store.writing()
def configure_project(
    actor: Actor,
    project: Project,
    *,
    restricted: bool | None = None,
    auto_approve: bool | None = None,
    half_life_days: int | None = None,
    verbosity: str | None = None,
    fingerprint: str = "",
    widen: bool | None = None,
) -> Project:
    """Opening a restricted project takes `widen`, unless the caller knows neither that nor fingerprints."""
    access.require_admin(actor)
    if half_life_days is not None and not 1 <= half_life_days <= limits.HALF_LIFE_DAYS:
        raise Invalid(f"'half_life_days' must be from 1 to {limits.HALF_LIFE_DAYS:,}.")
    if verbosity not in (None, *Verbosity.values):
        raise Invalid(f"'verbosity' must be one of: {', '.join(Verbosity.values)}.")
    require_unchanged(project, fingerprint)
    wanted = dict(zip(SETTINGS, (restricted, auto_approve, half_life_days, verbosity), strict=True))
    changes = {name: value for name, value in wanted.items() if value not in (None, getattr(project, name))}
    if "restricted" in changes:
        _check_restriction(project, is_meant=not fingerprint if widen is None else widen)
    for name, value in changes.items():
        setattr(project, name, value)
        changed(actor, project, f"set {name} to {str(value).lower()}")
    project.save(update_fields=list(changes))
    if "restricted" in changes:
        if project.restricted:
            project.memberships.update(joined_while_open=False)
        else:
            audience.follow_opening(project)
        move_files(project)
    return project


def _check_restriction(project: Project, *, is_meant: bool) -> None:
    if project.restricted and not is_meant:
        count = project.memories.filter(SHARED).count()
        raise widening.unconfirmed(
            f"Everyone on the team would read the restricted project '{project}', "
            f"with its {count:,} memor{pluralize(count, 'y,ies')}."
        )
    if not project.restricted and (other := access.project_named(project.name)) != project:
        raise Clash(
            f"'{project}' is also an alias of '{other}', where its writes land. Remove that alias first."
        )


def move_files(project: Project) -> None:
    """Write each memory's file anew, in the place that the project's name and restriction now give it."""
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
            changed(actor, project, f"removed {user}")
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
    changed(actor, project, f"made {user} a {role}")


@store.writing()
def add_alias(actor: Actor, project: Project, name: str) -> ProjectAlias:
    access.require_admin(actor)
    name = fields.clean_field("project", name)
    holder = Project.objects.filter(key=names.fold(name)).first()
    # An alias takes the name's writes, so it may hide only a project that is empty and open.
    is_alias = ProjectAlias.objects.filter(key=names.fold(name)).exists()
    if holder and not is_alias and (holder == project or holder.restricted or holder.memories.exists()):
        raise Clash(f"'{name}' is already a project. To make it an alias, merge it into this one.")
    alias, created = ProjectAlias.objects.get_or_create(
        key=names.fold(name), defaults={"name": name, "project": project}
    )
    if alias.project != project:
        raise Clash(f"'{name}' is already an alias of the project '{alias.project}'.")
    if created:
        changed(actor, project, f"added the alias {name}")
    return alias


@store.writing()
def remove_alias(actor: Actor, project: Project, name: str) -> None:
    access.require_admin(actor)
    if project.aliases.filter(key=names.fold(name)).delete()[0]:
        changed(actor, project, f"removed the alias {name}")
