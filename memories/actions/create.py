"""New memories."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from django.utils import timezone

from memories import access, drafts, field_values, fields, limits, lookup, names
from memories.actions import store
from memories.actions.change import supersede_memory, update_memory
from memories.actions.projects import project_for_write
from memories.actions.store import Result, Written
from memories.actor import Actor
from memories.errors import Clash, Forbidden, Invalid, Refusal
from memories.models import Layer, Memory, Project, Review, Status, Trust

# A text less than a quarter as long as a long note is more often meant as an addition than as the whole.
_LONG_CHARS = 2_000
_SHORTENING = 4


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
    field_values.assign(memory, cleaned.values)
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


def create_in(actor: Actor, project: Project, given: Mapping[str, Any], *, reason: str) -> Written:
    """`create_memory` for an import, which has the project at hand and calls it inside its own `writing()`."""
    access.require_writer(actor, project)
    cleaned = _clean({**given, "project": project.name})
    return _create(actor, project, cleaned, fields.clean_text("reason", reason))


def _revised_by(actor: Actor, project: Project, values: Mapping[str, Any]) -> Memory | None:
    """The memory that a save of these values is a revision of."""
    if "name" not in values:
        return None
    existing = lookup.in_project(actor, project, values["name"], or_slug=True, body=values["body"])
    # A private note never revises a shared one: that would show it to a reviewer.
    return None if existing and values.get("private") and not existing.private else existing


def _refuse_shortening(memory: Memory, body: str) -> None:
    if len(memory.body) > max(_LONG_CHARS, _SHORTENING * len(body)):
        raise Clash(
            f"Nothing was saved: '{memory.name}' (id {memory.pk}) is a long note, and this short text would "
            "replace all of it. To add to it, send append=true. To change a part, send the old words as "
            f"'passage'. To really replace it all, send replaces='[{memory.pk}]'.",
            code="would_shorten",
            existing=memory.pk,
        )


@store.writing()
def save_memory(
    actor: Actor,
    given: Mapping[str, Any],
    *,
    reason: str = "",
    slug_name: bool = False,
    fingerprint: str = "",
    on_branch: str = "",
    may_shorten: bool = True,
) -> Written:
    """Create a memory, or revise the one with this name. With `slug_name`, a new one is named as 0.4 would.

    `on_branch` is where the caller works: a new memory is tied to it, and one that exists keeps its own.
    """
    cleaned = _clean(given)
    project = project_for_write(actor, cleaned.values["project"])
    on_branch = fields.clean_field("branch", on_branch)
    if existing := _revised_by(actor, project, cleaned.values):
        if on_branch and existing.branch not in ("", on_branch):
            raise store.name_taken(existing, "It belongs to another branch, so pick another name.")
        if not may_shorten:
            _refuse_shortening(drafts.one_as_seen_by(actor, existing), cleaned.values["body"])
        changes = {
            field: value for field, value in cleaned.values.items() if field not in ("name", "project")
        }
        written = update_memory(actor, existing.pk, changes, reason=reason, fingerprint=fingerprint)
        written.masked |= cleaned.masked
        return written
    if slug_name and "name" in cleaned.values:
        cleaned.values["name"] = names.tidy(cleaned.values["name"])[: limits.NAME_CHARS]
    cleaned.values.setdefault("branch", on_branch)
    return _create(actor, project, cleaned, fields.clean_text("reason", reason))


@store.writing()
def replace_memory(
    actor: Actor, memory_id: int, given: Mapping[str, Any], *, fingerprint: str = "", on_branch: str = ""
) -> tuple[Written, Written | None]:
    """Save a memory and supersede this one by it, both or neither. Returns the two writes.

    The second is None when `given` has the old one's own name, which revises it, or a text rejected before.
    """
    old = access.writable_memory(actor, memory_id)
    values = _clean(given).values
    project = project_for_write(actor, values["project"])
    _require_same_project(old, project)
    existing = _revised_by(actor, project, {"private": old.private, **values})
    if existing == old:
        return save_memory(actor, given, fingerprint=fingerprint), None
    given = _inheritance(drafts.one_as_seen_by(actor, old), project, existing) | dict(given)
    written = save_memory(actor, given, slug_name=True, on_branch=on_branch, may_shorten=False)
    if written.result == Result.REJECTED_BEFORE:
        return written, None
    if written.memory.private and old.is_shared:
        raise Invalid("A private note cannot replace one that the team is served.")
    if old.superseded_by_id not in (None, written.memory.pk):
        raise Clash(
            f"Nothing was saved: memory {old.pk} is superseded already. Read it, and replace its successor."
        )
    return written, supersede_memory(actor, old.pk, written.memory.pk, fingerprint=fingerprint)


def _inheritance(old: Memory, project: Project, existing: Memory | None) -> dict[str, Any]:
    """A successor is served wherever the old one was, or some sessions would be left with neither."""
    inherited = ["private"] if old.private else []
    if not existing or existing.branch:
        inherited.append("branch")
    if not existing and project == old.project:
        inherited += ["type", "tags", "triggers", "pinned"]
    return {field: getattr(old, field) for field in inherited}


def _require_same_project(old: Memory, project: Project) -> None:
    # A project that holds nothing else was most likely a slip in its name.
    if old.is_shared and project != old.project and old.project.memories.exclude(pk=old.pk).exists():
        raise Clash(
            f"Nothing was saved: memory {old.pk} is in the project '{old.project.name}', and so must be the "
            "note that replaces it. Name that project.",
            code="other_project",
        )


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
