"""Files each memory under its subjects, and compares it with the others filed there."""

from collections.abc import Iterable
from functools import lru_cache

from django.db.models import Q

from memories import names
from memories.actions.conflicts import KEPT_BOTH
from memories.actions.reports import LAPSED, UNDONE, Report, settle
from memories.models import Conflict, Memory, Status
from memories.models.upkeep import Change, Examined, Subject
from memories.search.sql import fetch, marks
from memories.upkeep import pacing
from memories.upkeep.conflicts.claims import Note, read_note
from memories.upkeep.conflicts.comparing import disagreement, rival_keys, subject_keys

# Raise it when the rules change: the next nightly run then reads every memory again.
RULES = 1
_STEP = "conflicts"
_MOST_COMPARED = 30
_MOST_CONFLICTS = 5
_READ_CHARS = 10_000
_NOTHING = Note((), frozenset(), 0)


def _makes_claims(memory: Memory) -> bool:
    # Pending work tells what is to be, and resolved work what was.
    return memory.is_live and memory.status == Status.ACTIVE and not memory.raw


def _state(memory: Memory) -> str:
    circle = [memory.project_id, memory.project.restricted, memory.private, memory.branch]
    text = [memory.name, memory.description, memory.digest, memory.tags]
    return names.text_digest(repr([RULES, _makes_claims(memory), *circle, *text]))


_read = lru_cache(maxsize=256)(read_note)


def _note(memory: Memory) -> Note:
    if not _makes_claims(memory):
        return _NOTHING
    return _read(memory.name, memory.description, memory.body[:_READ_CHARS], tuple(memory.tags))


def _share_readers(one: Memory, other: Memory) -> bool:
    """Whether both are served to the same people, so that a dispute shows nobody anything new."""
    if one.branch != other.branch or one.private != other.private:
        return False
    if one.private and one.author_id != other.author_id:
        return False
    projects = (one.project, other.project)
    with_team = any(project.key == names.TEAM_PROJECT for project in projects)
    return one.project_id == other.project_id or (with_team and not any(p.restricted for p in projects))


def examine(memories: Iterable[Memory], report: Report | None = None, *, lazily: bool = False) -> None:
    """Bring the conflicts of these memories up to date. `lazily` spares a write for one that claims nothing."""
    memories = list(memories)
    known = dict(Examined.objects.filter(memory__in=memories, step=_STEP).values_list("memory", "digest"))
    changed = [(memory, _note(memory)) for memory in memories if known.get(memory.pk) != _state(memory)]
    due = [(memory, note) for memory, note in changed if note.claims or memory.pk in known or not lazily]
    pacing.in_turns(due, lambda item: _examine(*item, is_new=item[0].pk not in known, report=report))


def _examine(memory: Memory, note: Note, *, is_new: bool, report: Report | None) -> None:
    # A later write has its own examination, which this one must not overwrite.
    if not fetch("SELECT 1 FROM memories_memory WHERE id = %s AND version = %s", [memory.pk, memory.version]):
        return
    Examined.objects.bulk_create(
        [Examined(memory=memory, step=_STEP, digest=_state(memory))],
        update_conflicts=True,
        unique_fields=["memory", "step"],
        update_fields=["digest"],
    )
    if is_new and not note.claims:
        return
    memory.subjects.all().delete()
    Subject.objects.bulk_create(Subject(memory=memory, key=key) for key in subject_keys(note))
    existing = {
        conflict.first_id + conflict.second_id - memory.pk: conflict
        for conflict in Conflict.objects.filter(Q(first=memory) | Q(second=memory))
    }
    raised = 0
    candidates = {*existing, *_filed_with(memory, note)}
    for rival in Memory.objects.filter(pk__in=candidates).select_related("project").order_by("-pk"):
        first, second = sorted((memory, rival), key=lambda side: side.pk)
        found = _share_readers(first, second) and disagreement(_note(first), _note(second))
        if conflict := existing.get(rival.pk):
            _update(conflict, str(found) if found else "")
        elif found and raised < _MOST_CONFLICTS:
            raised += 1
            conflict = Conflict.objects.create(first=first, second=second, reason=str(found))
            if report:
                report.add(Change.Kind.CONFLICT, second, conflict.reason, other=first, conflict=conflict)


def _filed_with(memory: Memory, note: Note) -> list[int]:
    keys = list(rival_keys(note))
    if not keys:
        return []
    rows = fetch(
        f"""SELECT DISTINCT s.memory_id FROM memories_subject s
        JOIN memories_memory m ON m.id = s.memory_id JOIN memories_project p ON p.id = m.project_id
        WHERE s.key IN ({marks(keys)}) AND s.memory_id <> %s AND (p.id = %s OR %s IN (p.key, %s))
        AND m.private = %s AND (NOT m.private OR m.author_id = %s)
        ORDER BY s.memory_id DESC LIMIT {_MOST_COMPARED}""",
        [
            *keys,
            memory.pk,
            memory.project_id,
            names.TEAM_PROJECT,
            memory.project.key,
            memory.private,
            memory.author_id,
        ],
    )
    return [memory_id for (memory_id,) in rows]


def _update(conflict: Conflict, reason: str) -> None:
    if not reason:
        if not conflict.settled_at:
            settle(conflict, LAPSED)
    elif reason != conflict.reason or conflict.settlement not in ("", KEPT_BOTH, UNDONE):
        # Whoever kept both had read other sentences than these, or the side that lost is back.
        conflict.reason = reason
        settle(conflict, "")
