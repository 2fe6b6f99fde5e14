"""Putting back what the mirror's files hold. Only `sync --full` does this: it trusts the files."""

import contextlib
import uuid
from collections.abc import Mapping
from typing import Any

from django.core.management.color import no_style
from django.db import connection
from django.utils import timezone

from memories import access, field_values, fields, limits, names, succession, widening
from memories.actions import placeholders, projects, store
from memories.actions.store import Result, Written
from memories.actor import Actor
from memories.errors import Clash
from memories.mirror import paths, project_files
from memories.mirror.files import MirrorFile
from memories.models import Memory, Project, Review, Status

_REASON = "Rebuilt from the mirror"


def _project(name: str) -> Project:
    # Without its settings nobody knows who may see it, so it comes back restricted.
    return access.project_named(name) or placeholders.bring_back(project_files.Described(name))


@store.writing()
def restore_project(actor: Actor, described: Any) -> list[str]:
    """Returns what the file says and was left out, each with the reason."""
    access.require_admin(actor)
    wanted = project_files.checked(described)
    project = Project.objects.filter(key=names.fold(wanted.name)).first()
    if project is None and (successor := access.project_named(wanted.name)) and not wanted.restricted:
        return [f"'{wanted.name}' is now an alias of '{successor}'"]
    project = project or placeholders.bring_back(wanted)
    store.touch_project(project)
    left_out = []
    if project.restricted and not wanted.restricted:
        left_out.append(
            f"'{project}' stays restricted: open it in the app, or with `hippocampus project set`"
        )
    options: dict[str, Any] = {name: getattr(wanted, name) for name in projects.SETTINGS} | {
        "restricted": wanted.restricted or None
    }
    projects.configure_project(actor, project, **options)
    for alias in wanted.aliases:
        try:
            projects.add_alias(actor, project, alias)
        except Clash as clash:
            left_out.append(clash.message)
    held = dict(project.memberships.values_list("user__username", "role"))
    for username, role, guest in wanted.members:
        if held.get(username) != role:
            projects.set_member(actor, project, placeholders.user_named(username, guest=guest), role)
    return left_out


def _keep_restricted(actor: Actor, file: MirrorFile, memory: Memory) -> None:
    """A team's memory lies in an author's folder only if its project was restricted, whatever else says."""
    was_teams = memory.is_shared and memory.is_live and not memory.raw and not file.is_edited
    if was_teams and paths.relative(file.path).startswith(paths.AUTHORS) and not memory.project.restricted:
        projects.configure_project(actor, memory.project, restricted=True)


def _time(header: Mapping[str, Any], name: str) -> Any:
    return fields.clean_field("modified", header.get(name))


def _state(header: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every snapshot field but `superseded_by`. One that the file leaves out has its default."""
    blank = field_values.snapshot(Memory(project=Project()))
    del blank["superseded_by"], blank["modified"]
    state = blank | fields.clean(given, required=("name", "project", "body")).values
    state |= fields.clean_unwritable(header)
    if state["private"]:
        state["review"] = Review.APPROVED
    return state


def _new_memory(file: MirrorFile) -> Memory:
    header, now = file.header, timezone.now()
    wanted_id = file.number("id")
    return Memory(
        pk=wanted_id if wanted_id and not Memory.objects.filter(pk=wanted_id).exists() else None,
        uid=file.uid or uuid.uuid4(),
        author=placeholders.user_named(header.get("author")),
        source=fields.clean_text("source", header.get("source", "mirror"), limit=30, one_line=True),
        agent=fields.clean_text("agent", header.get("agent"), limit=limits.LABEL_CHARS, one_line=True),
        version=file.version or 1,
        created=_time(header, "created") or now,
        updated=_time(header, "updated") or now,
        # Its use is not in the files, and unknown use must not count as none.
        last_useful_at=now,
    )


def _step_aside(memory: Memory) -> None:
    """Two files can claim one name, as when a note was saved anew while the database was lost. Both stay."""
    if store.name_holder(memory):
        memory.name = names.with_suffix(memory.name, f" ({memory.uid.hex[:6]})")


def _continue_ids() -> None:
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Memory]):
            cursor.execute(statement)


def restore_memory(actor: Actor, file: MirrorFile, given: Mapping[str, Any]) -> Written:
    access.require_admin(actor)
    state = _state(file.header, given)
    identity = {"uid": file.uid} if file.uid else {"mirror_path": paths.relative(file.path)}
    memory = Memory.objects.select_related("project").filter(**identity).first()
    if memory is None:
        memory = _new_memory(file)
        memory.project = _project(state["project"])
        field_values.assign(memory, state)
        _keep_restricted(actor, file, memory)
        _step_aside(memory)
        store.save(memory)
        _continue_ids()
        store.record(actor, memory, action="rebuilt", reason=_REASON)
        return Written(memory, Result.CREATED)
    changes = field_values.differences(field_values.snapshot(memory), state)
    is_outdated = file.version < memory.version and not file.is_edited
    if is_outdated or not (changes or file.version > memory.version):
        return Written(memory, Result.UNCHANGED)
    project = _project(state["project"])
    widening.require_meant(memory, project, state["private"], meant=not file.is_edited)
    memory.project = project
    memory.version = max(memory.version, file.version - 1)
    field_values.assign(memory, changes)
    _step_aside(memory)
    store.commit(actor, memory, action="rebuilt", reason=_REASON)
    return Written(memory, Result.REVISED)


def _by_uid(uids: object) -> list[Memory]:
    found: list[Memory] = []
    for uid in uids if isinstance(uids, list) else [uids]:
        with contextlib.suppress(ValueError):
            found += Memory.objects.filter(uid=uuid.UUID(str(uid)))
    return found


@store.writing()
def restore_relations(actor: Actor, relations: Mapping[int, tuple[object, object]]) -> None:
    """`relations` maps a memory's id to the uids of its successor and of its sources."""
    access.require_admin(actor)
    for memory_id, (successor_uid, source_uids) in relations.items():
        memory = Memory.objects.get(pk=memory_id)
        successor = next(iter(_by_uid(successor_uid)), None)
        lacks_successor = memory.status == Status.SUPERSEDED and not memory.superseded_by
        if successor and lacks_successor and not succession.leads_to(successor.pk, memory.pk):
            memory.superseded_by = successor
            memory.revisions.filter(version=memory.version).update(snapshot=field_values.snapshot(memory))
        memory.derived_from.add(*_by_uid(source_uids))
        store.save(memory)
