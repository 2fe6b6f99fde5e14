"""Stores the subjects of each memory's claims, and compares it with the memories that have the same ones.

The subjects are committed first, so of two memories that are written at once, the slower always finds the
other. Comparing holds no lock.
"""

from collections import defaultdict
from functools import lru_cache, partial

from django.db.models import Q

from memories import access, names
from memories.actions import pacing, store
from memories.actions.conflicts import KEPT_BOTH
from memories.actions.reports import LAPSED, UNDONE, Report, settle
from memories.models import Conflict, DeliveryMode, Memory, Status
from memories.models.upkeep import Change, Examined, Subject
from memories.sql import fetch, marks
from memories.upkeep.conflicts import comparing
from memories.upkeep.conflicts.claims import Note, read_note

# Raise it when the rules change: the next nightly run then reads every memory again.
RULES = 2
_FILED, _COMPARED = "subjects", "conflicts"
_MOST_ROWS = 200
_MOST_COMPARED = 10
_MOST_CONFLICTS = 5
_READ_CHARS = 10_000
_NOTHING = Note((), frozenset(), 0)

# Two memories, the earlier first, and how they disagree: empty if they have ceased to.
Pair = tuple[Memory, Memory, str]


def _makes_claims(memory: Memory) -> bool:
    # Pending work is about the future and resolved work about the past, so neither contradicts a fact.
    return memory.is_live and memory.status == Status.ACTIVE and not memory.raw


def _state(memory: Memory) -> str:
    """A digest of all that its conflicts depend on. `Examined` keeps the one that was last read."""
    circle = [memory.project_id, memory.project.restricted, memory.private, memory.branch, memory.delivery]
    text = [memory.name, memory.description, memory.digest, memory.tags]
    return names.text_digest(repr([RULES, _makes_claims(memory), *circle, *text]))


_read = lru_cache(maxsize=256)(read_note)


def _note(memory: Memory) -> Note:
    if not _makes_claims(memory):
        return _NOTHING
    return _read(memory.name, memory.description, memory.body[:_READ_CHARS], tuple(memory.tags))


def _are_documents(one: Memory, other: Memory) -> bool:
    """Pages repeat one another's sentences, each about its own subject, which the rules cannot tell apart."""
    return one.delivery == other.delivery == DeliveryMode.LEAD


def _as_read(memories: list[Memory]) -> list[Memory]:
    """Those whose `_state` in the database is still what it was when they were loaded."""
    now = Memory.objects.select_related("project").in_bulk([memory.pk for memory in memories])
    return [memory for memory in memories if memory.pk in now and _state(now[memory.pk]) == _state(memory)]


def _stamps(memories: list[Memory], step: str) -> dict[int, str]:
    return dict(Examined.objects.filter(memory__in=memories, step=step).values_list("memory", "digest"))


def _stamp(memories: list[Memory], step: str) -> None:
    Examined.objects.bulk_create(
        [Examined(memory=memory, step=step, digest=_state(memory)) for memory in memories],
        update_conflicts=True,
        unique_fields=["memory", "step"],
        update_fields=["digest"],
    )


def examine_written(memories: list[Memory]) -> None:
    """After a write. A new memory that claims nothing costs no further write."""
    filed = _stamps(memories, _FILED)
    changed = {memory: _note(memory) for memory in memories if filed.get(memory.pk) != _state(memory)}
    if notes := {memory: note for memory, note in changed.items() if note.claims or memory.pk in filed}:
        _file(notes)
        pacing.in_turns(_pairs(notes), _store)


def examine_overnight(memories: list[Memory], report: Report) -> None:
    """Each memory is compared once more after a change, in case `examine_written` was cut short."""
    compared = _stamps(memories, _COMPARED)
    if notes := {memory: _note(memory) for memory in memories if compared.get(memory.pk) != _state(memory)}:
        _file(notes)
        pacing.in_turns(_pairs(notes), partial(_store, report=report))
        with store.writing():
            _stamp(_as_read(list(notes)), _COMPARED)


def _file(notes: dict[Memory, Note]) -> None:
    filings = {memory: comparing.filings(note) for memory, note in notes.items()}
    with store.writing():
        # A later write stores its own subjects, which these must not overwrite.
        memories = _as_read(list(notes))
        Subject.objects.filter(memory__in=memories).delete()
        Subject.objects.bulk_create(
            Subject(memory_id=memory.pk, key=key, stance=stance)
            for memory in memories
            for key, stance in filings[memory]
        )
        _stamp(memories, _FILED)


def _disagreement(first: Memory, second: Memory, known: Conflict | None) -> str:
    if not access.share_readers(first, second):
        return ""
    if known and known.replace_same:
        return known.reason if _makes_claims(first) and _makes_claims(second) else ""
    if _are_documents(first, second):
        return ""
    return str(comparing.disagreement(_note(first), _note(second)) or "")


def _pairs(notes: dict[Memory, Note]) -> list[Pair]:
    known: dict[int, dict[int, Conflict]] = defaultdict(dict)
    for conflict in Conflict.objects.filter(Q(first__in=notes) | Q(second__in=notes)):
        known[conflict.first_id][conflict.second_id] = known[conflict.second_id][conflict.first_id] = conflict
    candidates = {
        memory: {*known[memory.pk], *_filed_against(memory, note)} for memory, note in notes.items()
    }
    rivals = Memory.objects.select_related("project").in_bulk(set().union(*candidates.values()))
    pairs: dict[tuple[int, int], Pair] = {}
    for memory, ids in candidates.items():
        room = _MOST_CONFLICTS
        for rival in filter(None, map(rivals.get, sorted(ids, reverse=True))):
            first, second = sorted((memory, rival), key=lambda side: side.pk)
            found = _disagreement(first, second, known[memory.pk].get(rival.pk))
            is_new = rival.pk not in known[memory.pk]
            room -= bool(found and is_new)
            if not is_new or (found and room >= 0):
                pairs[first.pk, second.pk] = (first, second, found)
    return list(pairs.values())


def _filed_against(memory: Memory, note: Note) -> list[int]:
    """The latest memories that say something else about one of its subjects."""
    wanted = comparing.lookups(note)
    if not wanted:
        return []
    circle = [memory.project_id, names.TEAM_PROJECT, memory.project.key, memory.private, memory.author_id]
    rows = fetch(
        f"""SELECT s.memory_id, s.key, s.stance FROM memories_subject s
        CROSS JOIN memories_memory m CROSS JOIN memories_project p
        WHERE m.id = s.memory_id AND p.id = m.project_id AND s.key IN ({marks(list(wanted))}) AND s.memory_id <> %s
        AND (p.id = %s OR %s IN (p.key, %s)) AND m.private = %s AND (NOT m.private OR m.author_id = %s)
        ORDER BY s.memory_id DESC LIMIT {_MOST_ROWS}""",
        [*wanted, memory.pk, *circle],
    )
    opposed = (pk for pk, key, stance in rows if any(comparing.may_clash(stance, own) for own in wanted[key]))
    return list(dict.fromkeys(opposed))[:_MOST_COMPARED]


def _store(pair: Pair, report: Report | None = None) -> None:
    first, second, reason = pair
    if len(_as_read([first, second])) < 2:
        return
    conflict, is_new = Conflict.objects.get_or_create(first=first, second=second, defaults={"reason": reason})
    if is_new and report:
        report.add(Change.Kind.CONFLICT, second, reason, other=first, conflict=conflict)
    elif not reason:
        if not conflict.settled_at:
            settle(conflict, LAPSED)
    elif reason != conflict.reason or conflict.settlement not in ("", KEPT_BOTH, UNDONE):
        # Open it again: it was settled over other sentences than these, or the memory that lost is back.
        conflict.reason = reason
        settle(conflict, "")
