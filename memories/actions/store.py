"""The one place where a memory is stored, with everything that must change with it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils import timezone

from memories import access, field_values, links, names, succession
from memories.actions.written import Result as Result
from memories.actions.written import Written as Written
from memories.actor import Actor
from memories.errors import Clash
from memories.mirror import paths
from memories.models import Link, Memory, OtherName, Project, Proposal, Review, Revision, Status, Tag
from memories.search import index
from memories.signals import memories_written, write_committed


@dataclass
class _Touched:
    # Memory id -> the mirror paths it has left.
    memories: dict[int, set[str]] = field(default_factory=dict)
    projects: set[int] = field(default_factory=set)

    def publish(self) -> None:
        write_committed.send_robust(Memory, memories=self.memories, project_ids=self.projects)
        if self.memories:
            memories_written.send_robust(Memory, memory_ids=list(self.memories))


_touched: ContextVar[_Touched | None] = ContextVar("touched", default=None)


@contextmanager
def writing() -> Iterator[None]:
    """A write transaction, also as a decorator. Nested, it is a savepoint.

    What `memories/apps.py` lists follows once, after the outermost one has committed.
    """
    if _touched.get() is not None:
        with transaction.atomic():
            yield
        return
    touched = _Touched()
    with transaction.atomic():
        reset = _touched.set(touched)
        try:
            yield
        finally:
            _touched.reset(reset)
        # The database is the truth: a mirror that cannot be written is repaired later, and fails no write.
        transaction.on_commit(lambda: touched.publish(), robust=True)


def _current() -> _Touched:
    touched = _touched.get()
    assert touched is not None, "Writes happen inside writing()."
    return touched


def touch_project(project: Project) -> None:
    _current().projects.add(project.pk)


def touch_memory(memory: Memory, *, left_path: str = "") -> None:
    left = _current().memories.setdefault(memory.pk, set())
    if left_path and left_path != memory.mirror_path:
        left.add(left_path)


def name_holder(memory: Memory, *, any_own: bool = False) -> Memory | None:
    """Another memory whose hold on the name keeps this one from being stored as it is.

    With `any_own`, its author's private and proposed memories also keep their names from each other.
    """
    if not memory.is_live:
        return None
    same_name = Memory.objects.filter(slug=names.slug(memory.name), project=memory.project).exclude(
        pk=memory.pk
    )
    for other in same_name:
        is_own = not other.is_shared and other.author_id == memory.author_id
        is_own_alike = is_own and (any_own or other.private == memory.private)
        same_circle = other.is_shared if memory.is_shared else is_own_alike
        if other.name == memory.name and other.is_live and same_circle:
            return other
    return None


def name_taken(holder: Memory, advice: str = "Pick another name, or change that memory.") -> Clash:
    return Clash(
        f"The project '{holder.project.name}' already has a memory named '{holder.name}' (id {holder.pk}). {advice}",
        code="name_taken",
        existing=holder.pk,
    )


def apply(
    actor: Actor,
    memory: Memory,
    changes: Mapping[str, Any],
    *,
    action: str,
    reason: str = "",
    proposal: Proposal | None = None,
) -> Revision:
    """Change a memory at once, with the dates that follow. The caller has checked access and masked the text."""
    now = timezone.now()
    follows: dict[str, Any] = {}
    if changes.keys() & {"description", "body"}:
        follows["modified"] = now
    if "status" in changes:
        follows |= {"status_at": now, "status_note": ""}
        if changes["status"] != Status.SUPERSEDED:
            follows["superseded_by"] = None
    if "trust" in changes:
        follows["trust_at"] = now
    if changes.get("review") == Review.APPROVED:
        follows |= {"shelved_at": None, "review_note": ""}
    field_values.assign(memory, {**follows, **changes})
    if changes.get("superseded_by") and succession.leads_to(memory.superseded_by_id, memory.pk):
        raise Clash(f"'{memory.name}' would be superseded by a memory that it supersedes.", code="circle")
    takes_name = bool(changes.keys() & {"name", "project", "archived_at"})
    if holder := name_holder(memory, any_own=takes_name and memory.author_id == actor.user.pk):
        if holder.is_shared or access.owns(actor, holder) or access.can_review(actor, holder.project):
            raise name_taken(holder)
        raise Clash("The memory cannot have this name there. Pick another.", code="name_taken")
    return commit(actor, memory, action=action, reason=reason, proposal=proposal)


def commit(
    actor: Actor, memory: Memory, *, action: str, reason: str = "", proposal: Proposal | None = None
) -> Revision:
    """Store the memory as it stands, as its next version."""
    memory.version += 1
    memory.updated = timezone.now()
    save(memory)
    return record(actor, memory, action=action, reason=reason, proposal=proposal)


def record(
    actor: Actor, memory: Memory, *, action: str, reason: str = "", proposal: Proposal | None = None
) -> Revision:
    return Revision.objects.create(
        memory=memory,
        version=memory.version,
        action=action,
        actor=actor.user,
        source=actor.source,
        agent=actor.agent,
        batch=actor.batch,
        proposal=proposal,
        reason=reason,
        snapshot=field_values.snapshot(memory),
    )


def save(memory: Memory) -> None:
    """Store the row and all that derives from it: tags, links, the search index and the mirror's file."""
    assert memory.draft is None, "This copy shows a proposed revision."
    is_new, left_path = memory._state.adding, memory.mirror_path
    if not is_new:
        OtherName.objects.bulk_create(links.names_left_by(memory), ignore_conflicts=True)
    memory.slug = names.slug(memory.name)
    memory.digest = names.text_digest(memory.body)
    paths.place(memory)
    memory.save(force_insert=is_new)
    if not is_new:
        memory.tag_rows.all().delete()
        memory.links.all().delete()
    Tag.objects.bulk_create(Tag(memory=memory, name=tag) for tag in memory.tags)
    Link.objects.bulk_create(links.rows_for(memory))
    index.index_memory(memory)
    touch_memory(memory, left_path=left_path)
