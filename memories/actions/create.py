"""New memories."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from django.utils import timezone

from memories import access, drafts, fields, limits, lookup, names, snapshots
from memories.actions import store
from memories.actions.change import update_memory
from memories.actions.projects import project_for_write
from memories.actions.store import Result, Written
from memories.actor import Actor
from memories.errors import Forbidden, Invalid, Refusal
from memories.models import Layer, Memory, Project, Review, Status, Trust


def _clean(given: Mapping[str, Any]) -> fields.Cleaned:
    # On a new memory, a null or a blank name means that none was given.
    present = {name: value for name, value in given.items() if value is not None}
    if isinstance(present.get("name"), str) and not present["name"].strip():
        del present["name"]
    cleaned = fields.clean(present, required=("project", "body"))
    cleaned.values = {name: value for name, value in cleaned.values.items() if value is not None}
    return cleaned


def _review_state(actor: Actor, project: Project, values: Mapping[str, Any], raw: bool) -> str:
    asked = values.get("review")
    needs_reviewer = values.get("trust") == Trust.VERIFIED or asked not in (None, Review.PROPOSED)
    if needs_reviewer and not access.can_review(actor, project):
        raise Forbidden("Only a reviewer with the 'review' scope can set 'review' or 'trust: verified'.")
    if values.get("private") or raw:
        return Review.APPROVED
    return asked or (Review.APPROVED if access.skips_review(actor, project) else Review.PROPOSED)


def _existing_twin(actor: Actor, memory: Memory) -> Memory | None:
    """The memory that already says this. Raises when the name belongs to one that says something else."""
    if not memory.name:
        holders = access.name_holders(actor, memory.project)
        twins = holders.filter(digest=names.text_digest(memory.body), raw=memory.raw).exclude(
            status=Status.SUPERSEDED
        )
        return lookup.own_first(
            twin for twin in twins if twin.private == memory.private and twin.branch in ("", memory.branch)
        )
    holder = lookup.in_project(actor, memory.project, memory.name)
    if holder is None or (memory.private and holder.is_shared):
        return None
    for seen in (holder, drafts.one_as_seen_by(actor, holder)):
        same_text = seen.body.strip() == memory.body.strip() and memory.description in ("", seen.description)
        if same_text and holder.private == memory.private:
            return holder
    raise store.name_taken(holder)


def _free_name(memory: Memory, actor: Actor) -> str:
    stem = names.name_from_text(memory.description or memory.body)
    digest = names.text_digest(memory.body)[:6]
    for attempt in count():
        name = (stem, f"{stem}-{digest}", f"{stem}-{digest}-{attempt}")[min(attempt, 2)]
        if not lookup.in_project(actor, memory.project, name):
            return name
    raise AssertionError


def _rejected_twin(memory: Memory) -> Memory | None:
    twins = Memory.objects.filter(
        digest=names.text_digest(memory.body), project=memory.project, review=Review.REJECTED
    )
    return min(twins, key=lambda twin: twin.author_id != memory.author_id, default=None)


def _create(
    actor: Actor, project: Project, cleaned: fields.Cleaned, reason: str, raw: bool = False
) -> Written:
    memory = Memory(
        project=project, author=actor.user, source=actor.source, agent=actor.agent, batch=actor.batch, raw=raw
    )
    snapshots.assign(memory, cleaned.values)
    memory.review = _review_state(actor, project, cleaned.values, raw)
    if twin := _existing_twin(actor, memory):
        return Written(twin, Result.UNCHANGED, masked=cleaned.masked)
    if memory.review == Review.PROPOSED and (rejected := _rejected_twin(memory)):
        if rejected.author_id == memory.author_id:
            return Written(rejected, Result.REJECTED_BEFORE, masked=cleaned.masked)
        # Another author's rejected text is hidden from this one, who keeps a copy that stays out of the queue.
        memory.shelved_at = timezone.now()
    memory.name = memory.name or _free_name(memory, actor)
    if memory.status != Status.ACTIVE:
        memory.status_at = memory.status_at or memory.modified
    if raw:
        memory.layer = Layer.EPISODIC
    if memory.trust == Trust.VERIFIED:
        memory.trust_at = memory.created
    revision = store.commit(actor, memory, action="created", reason=reason)
    return Written(memory, Result.CREATED, revisions=[revision], masked=cleaned.masked)


@store.writing()
def create_memory(
    actor: Actor,
    given: Mapping[str, Any],
    *,
    reason: str = "",
    raw: bool = False,
    derived_from: Iterable[Memory] = (),
) -> Written:
    """`given` holds `project`, `body` and any other of `fields.WRITABLE`. A name that is taken is refused."""
    cleaned = _clean(given)
    if raw and not actor.is_job:
        raise Forbidden("Only a connector stores raw memories.")
    project = project_for_write(actor, cleaned.values["project"])
    written = _create(actor, project, cleaned, fields.clean_text("reason", reason), raw)
    if written.result == Result.CREATED and (sources := list(derived_from)):
        written.memory.derived_from.add(*sources)
    return written


@store.writing()
def save_memory(
    actor: Actor, given: Mapping[str, Any], *, reason: str = "", slug_name: bool = False
) -> Written:
    """Create a memory, or revise the one with this name. With `slug_name`, a new one is named as 0.4 would."""
    cleaned = _clean(given)
    project = project_for_write(actor, cleaned.values["project"])
    name = cleaned.values.get("name")
    existing = lookup.in_project(actor, project, name, or_slug=True) if name else None
    # A private note never revises a shared one: that would show it to a reviewer.
    if existing and not (cleaned.values.get("private") and not existing.private):
        changes = {
            field: value for field, value in cleaned.values.items() if field not in ("name", "project")
        }
        written = update_memory(actor, existing.pk, changes, reason=reason)
        written.masked |= cleaned.masked
        return written
    if name and slug_name:
        cleaned.values["name"] = names.slug(name)[: limits.NAME_CHARS] or name
    return _create(actor, project, cleaned, fields.clean_text("reason", reason))


def create_memories(actor: Actor, items: Sequence[Any]) -> list[Written]:
    """All or nothing. A refusal names each bad item by its index."""
    if len(items) > limits.BATCH:
        raise Invalid(f"'memories' has {len(items):,} items; the limit is {limits.BATCH}.")
    written: list[Written] = []
    refusals: dict[int, Refusal] = {}
    projects: dict[str, Project] = {}
    with store.writing():
        for position, item in enumerate(items):
            try:
                if not isinstance(item, Mapping):
                    raise Invalid("A memory must be a JSON object.")
                cleaned = _clean(item)
                name = cleaned.values["project"]
                projects[name] = projects.get(name) or project_for_write(actor, name)
                written.append(_create(actor, projects[name], cleaned, ""))
            except Refusal as refusal:
                refusals[position] = refusal
        if refusals:
            raise _batch_refusal(refusals)
    return written


def _batch_refusal(refusals: dict[int, Refusal]) -> Refusal:
    kind = Forbidden if all(isinstance(refusal, Forbidden) for refusal in refusals.values()) else Invalid
    first, why = next(iter(refusals.items()))
    return kind(
        f"Nothing was stored: {len(refusals)} of the memories cannot be. At index {first}: {why.message}",
        errors=[
            {"index": at, "code": no.code, "detail": no.message, **no.details} for at, no in refusals.items()
        ],
    )
