"""Renaming, merging and deleting projects."""

from dataclasses import dataclass, field
from typing import Any

from django.db import IntegrityError, models, transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Concat
from django.dispatch import Signal
from django.template.defaultfilters import pluralize

from memories import access, fields, fingerprints, names, widening
from memories.actions import projects, store
from memories.actions.audit import log_event
from memories.actor import Actor
from memories.errors import Clash, Invalid
from memories.mirror import paths, writer
from memories.models import Membership, Memory, Project, ProjectAlias, Proposal, Revision, User
from memories.models.audience import Audience
from memories.models.continuity import Handoff, Note, Snapshot
from memories.models.users import Invitation

_NAMED = 10

# Sent inside the transaction, with `actor` and `merge`, before the rows of other apps move. A failure undoes it all.
projects_merging = Signal()


def _relations() -> list[Any]:
    """Every column, of any app, that points to a project."""
    return [
        one
        for one in Project._meta.get_fields(include_hidden=True)
        if isinstance(one, models.ForeignObjectRel)
    ]


def _rows(relation: Any, project: Project) -> QuerySet[Any]:
    return relation.related_model._default_manager.filter(**{relation.field.name: project})


def _drop_file(project: Project) -> None:
    # Left behind, it would bring the project back with the next write to that name.
    path = paths.project_file(project)
    transaction.on_commit(lambda: writer.drop_project_file(path), robust=True)


@store.writing()
def rename_project(actor: Actor, project: Project, name: str, *, fingerprint: str = "") -> Project:
    """The old name stays as an alias, so that repositories, scripts and links still lead here."""
    access.require_admin(actor)
    projects.require_unchanged(project, fingerprint)
    name, old = fields.clean_field("project", name), project.name
    if name == old:
        return project
    key = names.fold(name)
    holder = access.project_named(name)
    if (holder and holder != project) or Project.objects.filter(key=key).exclude(pk=project.pk).exists():
        raise Clash(f"'{name}' already names a project. To make them one, merge them.", code="name_taken")
    _drop_file(project)
    project.aliases.filter(key=key).delete()
    if key != project.key:
        ProjectAlias.objects.get_or_create(key=project.key, defaults={"name": old, "project": project})
    project.name, project.key = name, key
    project.save(update_fields=["name", "key"])
    _relabel_history(project, old)
    projects.move_files(project)
    projects.changed(actor, project, f"renamed the project from {old}")
    return project


def _relabel_history(project: Project, old: str) -> None:
    """History holds a project by name. Unchanged, each memory's next revision would read as a move."""
    for rows, column in (
        (Revision.objects.filter(project_then=project), "snapshot"),
        (Proposal.objects.filter(base__has_key="project"), "base"),
        (Proposal.objects.filter(changes__has_key="project"), "changes"),
    ):
        for pk in list(rows.values_list("pk", flat=True)):
            row = rows.model.objects.filter(pk=pk)
            if (values := row.values_list(column, flat=True).get()).get("project") == old:
                row.update(**{column: values | {"project": project.name}})


@dataclass
class Merge:
    """What merging `source` into `target` would do. `target` keeps its settings and its members."""

    source: Project
    target: Project
    memories: int
    # Who would newly read what is in the source; empty if nobody.
    gaining: str
    # Who reads it today, and would not.
    losing: str
    # The new names of the team's memories whose own were taken, once it is done.
    renamed: list[str] = field(default_factory=list)
    # How many snapshots became handoffs, once it is done.
    handed_off: int = 0
    # What the receivers of `projects_merging` have to tell.
    remarks: list[str] = field(default_factory=list)

    @property
    def fingerprint(self) -> str:
        settings = [projects.settings_of(one) for one in (self.source, self.target)]
        return fingerprints.of_values({"projects": settings, "people": [self.gaining, self.losing]})

    @property
    def notice(self) -> str:
        done = f"Merged '{self.source}' into '{self.target}'. Its name is now an alias."
        more = f" and {len(self.renamed) - _NAMED} more" if self.renamed[_NAMED:] else ""
        if self.renamed:
            done += f" Names that were taken became: {', '.join(self.renamed[:_NAMED])}{more}."
        if self.handed_off:
            done += (
                " Where a person had a snapshot for one branch in both, the older is now a handoff"
                f" of their own ({self.handed_off:,} in all)."
            )
        return " ".join([done, *self.remarks])

    @property
    def consequences(self) -> list[str]:
        source, target = f"'{self.source}'", f"'{self.target}'"
        count = f"{self.memories:,} memor{pluralize(self.memories, 'y,ies')}"
        return [
            f"The {count} of {source}, with its handoffs and sources, would move to {target}.",
            *([f"{self.gaining} would newly read them."] if self.gaining else []),
            *([f"{self.losing} would no longer reach them, not even their own."] if self.losing else []),
            f"{source} would become an alias. Its settings, members and invitations would end, "
            "and tokens that are limited to it would reach nothing.",
        ]


def _gaining(source: Project, target: Project) -> str:
    if source.restricted and not target.restricted:
        return "Everyone on the team"
    return _listed(access.newcomers(source, target))


def _listed(users: QuerySet[User]) -> str:
    found = list(users.values_list("username", flat=True))
    return ", ".join(found[:_NAMED]) + (f" and {len(found) - _NAMED} more" if found[_NAMED:] else "")


def plan_merge(actor: Actor, source: Project, target: Project) -> Merge:
    access.require_admin(actor)
    if source == target:
        raise Invalid("A project cannot be merged into itself.")
    is_closing = target.restricted and not source.restricted
    losing = (
        f"Whoever is no member of '{target}'" if is_closing else _listed(access.newcomers(target, source))
    )
    count = access.visible(actor).filter(project=source, private=False).count()
    return Merge(source, target, count, _gaining(source, target), losing)


@store.writing()
def merge_projects(
    actor: Actor, source: Project, target: Project, *, fingerprint: str = "", widen: bool = False
) -> Merge:
    source.refresh_from_db()
    target.refresh_from_db()
    merge = plan_merge(actor, source, target)
    if fingerprint and fingerprint != merge.fingerprint:
        raise fingerprints.stale(
            "One of the projects changed after you were shown it, so nothing was merged."
        )
    if merge.gaining and not widen:
        raise widening.unconfirmed(f"{merge.gaining} would newly read what is in '{source}'.")
    _hand_over_history(source, target, widens=source.restricted and bool(merge.gaining))
    for pk in list(source.memories.values_list("pk", flat=True)):
        _move(actor, Memory.objects.get(pk=pk), merge)
    merge.handed_off = _hand_off_older_snapshots(source, target)
    projects_merging.send(Project, actor=actor, merge=merge)
    for relation in _relations():
        if not issubclass(relation.related_model, Audience | Membership | Invitation):
            _repoint(relation, source, target)
    ProjectAlias.objects.get_or_create(key=source.key, defaults={"name": source.name, "project": target})
    projects.changed(actor, target, f"merged the project {source} into this one")
    _drop_file(source)
    Project.objects.filter(pk=source.pk).delete()
    return merge


def _hand_over_history(source: Project, target: Project, *, widens: bool) -> None:
    waiting = Proposal.objects.filter(project_then=source, memory__project=source, state=Proposal.State.OPEN)
    waiting.update(project_then=target, restricted_then=target.restricted)
    for model in (Revision, Proposal):
        past = model.objects.filter(project_then=source)
        if widens:
            # Left with the project that is about to be deleted, it shows only to admins and whoever wrote it.
            past.update(restricted_then=True)
        elif not source.restricted:
            past.filter(restricted_then=False).update(project_then=target)
        else:
            past.update(project_then=target)


def _move(actor: Actor, memory: Memory, merge: Merge) -> None:
    memory.project = merge.target
    name = memory.name
    for suffix in (f" ({merge.source.name[:50]})", f" ({memory.uid.hex[:6]})"):
        if store.name_holder(memory):
            memory.name = names.with_suffix(name, suffix)
    if memory.name != name and memory.is_shared:
        merge.renamed.append(memory.name)
    store.commit(actor, memory, action="moved", reason="Its project was merged into this one")


def _hand_off_older_snapshots(source: Project, target: Project) -> int:
    """A person has one snapshot for a project and branch. Of two, the newer stays and the older keeps its text."""
    there = {(one.author_id, one.branch): one for one in Snapshot.objects.filter(project=target)}
    displaced = [
        min(one, there[one.author_id, one.branch], key=lambda snapshot: snapshot.created)
        for one in Snapshot.objects.filter(project=source)
        if (one.author_id, one.branch) in there
    ]
    for old in displaced:
        kept = {
            name: getattr(old, name)
            for name in ("author_id", "created", "next_step", "branch", "session", "agent")
        }
        Handoff.objects.create(project=target, summary=f"{old.task}\n\n{old.summary}".strip(), **kept)
        old.delete()
    return len(displaced)


def _repoint(relation: Any, source: Project, target: Project) -> None:
    rows = _rows(relation, source)
    for pk in list(rows.values_list("pk", flat=True)):
        try:
            with transaction.atomic():
                rows.filter(pk=pk).update(**{relation.field.name: target})
        except IntegrityError:
            # The target has such a row already: the same commit, other name or handbook visit.
            rows.filter(pk=pk).delete()


def contents(project: Project) -> list[str]:
    """The kinds of thing that keep a project from being deleted."""
    return [
        str(relation.related_model._meta.verbose_name_plural)
        for relation in _relations()
        if (relation.on_delete is models.PROTECT or issubclass(relation.related_model, Note))
        and _rows(relation, project).exists()
    ]


@store.writing()
def delete_project(actor: Actor, project: Project) -> None:
    """Delete an empty project, with its aliases, members and invitations."""
    access.require_admin(actor)
    project.refresh_from_db()
    if held := contents(project):
        raise Clash(
            f"'{project}' is not empty: it has {', '.join(held)}, which may be private or archived. "
            "Merge it into another project instead.",
            code="not_empty",
        )
    if project.restricted:
        for model in (Revision, Proposal):
            model.objects.filter(project_then=project).update(restricted_then=True)
    project.events.update(
        project=None, text=Concat(F("text"), Value(f", in {project}"), output_field=models.TextField())
    )
    log_event(actor, f"deleted the project {project}")
    _drop_file(project)
    Project.objects.filter(pk=project.pk).delete()
