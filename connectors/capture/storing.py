"""On the server: turns what a machine captured into memories. Sending the same thing again changes nothing."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from memories import access, actions, drafts, fields, limits
from memories.actions import Result
from memories.actions.projects import project_for_write
from memories.actions.retellings import record_retelling
from memories.actor import Actor
from memories.errors import Refusal
from memories.models import Batch, Layer, Memory, Project, Status, Trust, Type
from memories.models.continuity import SpentKey
from memories.progress.proof import Verdict, find_proof, read_pending

SOURCE = "capture"
LESSONS_IN_A_BATCH = 30
_PENDING_CHECKED = 500
_KEYS_A_QUERY = 500
_CHANGED_THEIR_MIND = "The person changed their mind later in the conversation."

Item = Mapping[str, Any]


@dataclass
class Stored:
    created: list[Memory] = field(default_factory=list)
    known: int = 0
    # What became of the items that were placed beside a stored note: the relation, and that note.
    placed: list[tuple[str, Memory]] = field(default_factory=list, kw_only=True)


@dataclass
class Captured(Stored):
    withdrawn: int = 0
    closed: list[Memory] = field(default_factory=list)
    batch: Batch | None = None


@dataclass
class Learnt(Stored):
    left_out: int = 0
    batch: Batch | None = None


def captured_by(actor: Actor) -> QuerySet[Memory]:
    return access.visible(actor).filter(author=actor.user, source=SOURCE)


def _memory_fields(item: Item, project: Project) -> dict[str, Any]:
    is_error = item["kind"] in ("error", "fix", "revert")
    return {
        "project": project.name,
        "description": item.get("description"),
        "body": item["body"],
        "evidence": item.get("quote"),
        "origin_key": item["key"],
        "origin": item.get("origin"),
        "modified": item.get("modified"),
        "branch": item.get("branch"),
        "triggers": item.get("triggers"),
        "citations": item.get("citations"),
        "tags": [item["kind"], "error"] if is_error else [item["kind"]],
        "type": Type.FEEDBACK if item["kind"] in ("rule", "preference") else Type.PROJECT,
        # A model's note stands alone, and is placed as it arrives. The nightly run gathers up the others.
        "layer": Layer.SEMANTIC if item.get("drafted") else Layer.EPISODIC,
        "trust": Trust.INFERRED if item.get("inferred") else Trust.OBSERVED,
    }


def _spent(project: Project, keys: Sequence[str], actor: Actor | None) -> set[str]:
    """The keys that have been dealt with, for one author or for the whole team. Withdrawn memories count."""
    spent: set[str] = set()
    author = actor.user if actor else None
    memories = Memory.objects.filter(project=project, **({"author": author} if author else {}))
    for start in range(0, len(keys), _KEYS_A_QUERY):
        some = keys[start : start + _KEYS_A_QUERY]
        spent.update(memories.filter(origin_key__in=some).values_list("origin_key", flat=True))
        spent.update(
            SpentKey.objects.filter(project=project, author=author, key__in=some).values_list(
                "key", flat=True
            )
        )
    return spent


def _spend(project: Project, keys: Iterable[str], actor: Actor | None) -> None:
    keys = [fields.clean_field("origin_key", key) for key in dict.fromkeys(keys)]
    fresh = set(keys) - _spent(project, keys, actor)
    SpentKey.objects.bulk_create(
        SpentKey(project=project, author=actor.user if actor else None, key=key) for key in fresh
    )


def unspent(actor: Actor, project_name: str, keys: Sequence[str], *, by_anyone: bool = False) -> list[str]:
    """The keys that have not been sent before, so that no model is asked about an item twice."""
    project = access.find_project(actor, project_name)
    if not project:
        return list(keys)
    access.require_writer(actor, project)
    spent = _spent(project, keys, None if by_anyone else actor)
    return [key for key in keys if key not in spent]


@actions.writing()
def store_captures(
    actor: Actor,
    project_name: str,
    items: Sequence[Item],
    *,
    session: str = "",
    private: bool = False,
    retracted: Sequence[str] = (),
    batch: str = "",
) -> Captured:
    """`batch` is a label: the actor's captures that give the same one are reviewed, and undone, together."""
    actor, outcome = actor.via(SOURCE), Captured()
    project = project_for_write(actor, project_name)
    spent = _spent(project, [item["key"] for item in items], actor)
    fresh = {item["key"]: item for item in items if item["key"] not in spent}
    outcome.known = len(items) - len(fresh)
    if batch and fresh:
        begun = access.batches(actor).filter(author=actor.user, source=SOURCE, label=batch, undone_at=None)
        outcome.batch = begun.first() or actions.start_batch(actor, batch)
        actor = actor.within(outcome.batch)
    for item in fresh.values():
        given = {"session": session, "private": private or bool(item.get("private"))}
        successor = _store(actor, item, _memory_fields(item, project) | given, outcome)
        outcome.withdrawn += _give_up(actor, project, item.get("replaces", ()), successor)
    _spend(project, fresh, actor)
    outcome.withdrawn += _give_up(actor, project, retracted, None)
    return outcome


def _store(actor: Actor, item: Item, note: dict[str, Any], outcome: Stored) -> Memory | None:
    """Returns the memory that holds the item as it came, unless it was placed beside another."""
    if item.get("placement"):
        try:
            with actions.writing():
                if _place(actor, item["placement"], note, outcome):
                    return None
        except Refusal:
            pass  # The neighbour has changed or gone since, or is not theirs to change. The item is still kept.
    written = actions.create_memory(actor, note)
    if written.result == Result.CREATED:
        outcome.created.append(written.memory)
    else:
        outcome.known += 1
    return written.memory if written.memory.is_live else None


def _place(actor: Actor, placement: Item, note: dict[str, Any], outcome: Stored) -> bool:
    """False if the item is to be stored as a new note after all."""
    stored, relation = access.get_memory(actor, placement["memory"]), placement["relation"]
    is_same_circle = _is_same_circle(stored, note)
    if not (_is_current(stored) and (is_same_circle or relation == "told_again")):
        return False
    # A rule is seldom repeated without a new detail. An agent that repeats what it was handed has told nobody.
    is_repeated = relation == "told_again" or (relation == "refines" and note["type"] == Type.FEEDBACK)
    if is_repeated and is_same_circle and note["trust"] != Trust.INFERRED:
        record_retelling(actor, stored.pk, note.get("session", ""), note["modified"])
    if relation == "refines":
        _refine(actor, stored, placement, note)
    elif relation == "reverses" and _is_later_word(stored, note):
        relation = "outdated"
    elif relation == "reverses":
        written = actions.create_memory(actor, note)
        if written.result != Result.CREATED:
            return False
        actions.supersede_memory(actor, stored.pk, written.memory.pk, reason=placement.get("reason", ""))
        outcome.created.append(written.memory)
        outcome.placed += [(relation, one) for one in _reverse_others(actor, placement, note, written.memory)]
    outcome.placed.append((relation, stored))
    return True


def _reverse_others(actor: Actor, placement: Item, note: dict[str, Any], successor: Memory) -> list[Memory]:
    """One decision can end several notes. One that cannot be superseded stays, and stops none of the others."""
    reversed_ones = []
    for pk in sorted(set(placement.get("also", ())) - {placement["memory"]}):
        with suppress(Refusal), actions.writing():
            other = access.get_memory(actor, pk)
            if _is_current(other) and _is_same_circle(other, note) and not _is_later_word(other, note):
                actions.supersede_memory(actor, pk, successor.pk, reason=placement.get("reason", ""))
                reversed_ones.append(other)
    return reversed_ones


def _is_current(stored: Memory) -> bool:
    return stored.is_live and stored.status == Status.ACTIVE


def _is_same_circle(stored: Memory, note: dict[str, Any]) -> bool:
    """What is private changes nothing that others see, and what is the team's is not hidden in a private note."""
    return stored.private == bool(note.get("private"))


def _is_later_word(stored: Memory, note: dict[str, Any]) -> bool:
    """As when an old session is read late. Unlike `modified`, a reviewer's edit does not move this date."""
    first = stored.revisions.order_by("version").first()
    said = fields.clean_field("modified", first.snapshot["modified"]) if first else stored.modified
    return bool(note["modified"]) and note["modified"] < said


def _refine(actor: Actor, stored: Memory, placement: Item, note: dict[str, Any]) -> None:
    seen = drafts.one_as_seen_by(actor, stored)
    changes = {
        "description": placement["description"],
        "body": placement["body"],
        "evidence": f"{seen.evidence}\n{note['evidence'] or ''}".strip()[-limits.NOTE_CHARS :],
        "triggers": [*seen.triggers, *(note["triggers"] or [])][: limits.TRIGGERS],
        "modified": max(note["modified"], seen.modified) if note["modified"] else None,
    }
    reason = placement.get("reason", "")
    actions.update_memory(
        actor, stored.pk, changes, version=placement.get("version"), merge=True, reason=reason
    )


def _give_up(actor: Actor, project: Project, keys: Sequence[str], successor: Memory | None) -> int:
    if not keys:
        return 0
    # The earlier words may still wait in a spool, and arrive after the later ones.
    _spend(project, keys, actor)
    captured = access.name_holders(actor, project).filter(author=actor.user, origin_key__in=keys)
    earlier = [memory for memory in captured.exclude(status=Status.SUPERSEDED) if memory != successor]
    for memory in earlier:
        if successor:
            actions.supersede_memory(actor, memory.pk, successor.pk, reason=_CHANGED_THEIR_MIND)
        else:
            actions.archive_memory(actor, memory.pk, reason=_CHANGED_THEIR_MIND)
    return len(earlier)


def close_pending(
    actor: Actor, project_name: str, reports: Sequence[str], *, private: bool = False
) -> list[Memory]:
    """Resolves the pending items that the reports prove done. Only the sentence that proves it is kept."""
    project = access.find_project(actor, project_name)
    if not (project and reports):
        return []
    access.require_writer(actor, project)
    pending = access.name_holders(actor, project).filter(status=Status.PENDING)
    if private:
        pending = pending.filter(private=True)  # The quote would reach a reviewer.
    text, closed = "\n\n".join(reports), []
    for memory in pending.order_by("-pk")[:_PENDING_CHECKED]:
        proof = find_proof(read_pending(memory.name, memory.description, memory.body), text)
        if proof.verdict == Verdict.DONE:
            note = f"Done, as a conversation shows: “{proof.quote[:1500]}”"
            closed.append(actions.mark_memory(actor.via(SOURCE), memory.pk, Status.RESOLVED, note).memory)
    return closed


@actions.writing()
def store_lessons(
    actor: Actor, project_name: str, ranked: Sequence[Item], passed_over: Sequence[str] = ()
) -> Learnt:
    """Stores the best of the commits that nobody has sent before. The rest never return, so they cannot drip in."""
    actor = actor.via("git")
    project = project_for_write(actor, project_name)
    spent = _spent(project, [item["key"] for item in ranked], None)
    fresh = list({item["key"]: item for item in ranked if item["key"] not in spent}.values())
    outcome = Learnt(known=len(ranked) - len(fresh), left_out=len(fresh[LESSONS_IN_A_BATCH:]))
    if fresh:
        outcome.batch = actions.start_batch(actor, f"Lessons from the history of {project.name}")
        for item in fresh[:LESSONS_IN_A_BATCH]:
            _store(actor.within(outcome.batch), item, _memory_fields(item, project), outcome)
    _spend(project, [*(item["key"] for item in fresh), *passed_over], None)
    return outcome
