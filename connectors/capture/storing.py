"""On the server: turns what a machine captured into memories. Sending the same thing again changes nothing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from memories import access, actions, fields
from memories.actions import Result
from memories.actions.projects import project_for_write
from memories.actor import Actor
from memories.models import Batch, Layer, Memory, Project, Status, Trust, Type
from memories.models.continuity import SpentKey
from memories.upkeep.proof import Verdict, find_proof, read_pending

SOURCE = "capture"
LESSONS_IN_A_BATCH = 30
_PENDING_CHECKED = 500
_KEYS_A_QUERY = 500
_CHANGED_THEIR_MIND = "The person changed their mind later in the conversation."

Item = Mapping[str, Any]


@dataclass
class Captured:
    created: list[Memory] = field(default_factory=list)
    known: int = 0
    withdrawn: int = 0
    closed: list[Memory] = field(default_factory=list)


@dataclass
class Learnt:
    created: list[Memory] = field(default_factory=list)
    known: int = 0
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
        "tags": [item["kind"], "error"] if is_error else [item["kind"]],
        "type": Type.FEEDBACK if item["kind"] in ("rule", "preference") else Type.PROJECT,
        "layer": Layer.EPISODIC,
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


@actions.writing()
def store_captures(
    actor: Actor,
    project_name: str,
    items: Sequence[Item],
    *,
    session: str = "",
    private: bool = False,
    retracted: Sequence[str] = (),
) -> Captured:
    actor, outcome = actor.via(SOURCE), Captured()
    project = project_for_write(actor, project_name)
    spent = _spent(project, [item["key"] for item in items], actor)
    for item in items:
        if item["key"] in spent:
            outcome.known += 1
            continue
        written = actions.create_memory(
            actor, _memory_fields(item, project) | {"session": session, "private": private}
        )
        if written.result == Result.CREATED:
            outcome.created.append(written.memory)
        else:
            outcome.known += 1
        successor = written.memory if written.memory.is_live else None
        outcome.withdrawn += _give_up(actor, project, item.get("replaces", ()), successor)
    outcome.withdrawn += _give_up(actor, project, retracted, None)
    return outcome


def _give_up(actor: Actor, project: Project, keys: Sequence[str], successor: Memory | None) -> int:
    if not keys:
        return 0
    # The earlier words may still wait in a spool, and arrive after the later ones.
    _spend(project, keys, actor)
    standing = access.name_holders(actor, project).filter(author=actor.user, origin_key__in=keys)
    earlier = [memory for memory in standing.exclude(status=Status.SUPERSEDED) if memory != successor]
    for memory in earlier:
        if successor:
            actions.supersede_memory(actor, memory.pk, successor.pk, reason=_CHANGED_THEIR_MIND)
        if not (successor and memory.is_shared):  # No reviewer should have to read it.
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
            written = actions.create_memory(actor.within(outcome.batch), _memory_fields(item, project))
            if written.result == Result.CREATED:
                outcome.created.append(written.memory)
    _spend(project, [*(item["key"] for item in fresh), *passed_over], None)
    return outcome
