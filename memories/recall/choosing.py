"""Which memories a prompt, or the start of a session, calls for."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from memories import access, names
from memories.actor import Actor
from memories.models import Memory, Status
from memories.recall import gate, prompts
from memories.recall.framing import Note
from memories.search import meaning, ordering, weights
from memories.search.hits import Hit
from memories.search.ranking import Ranking, best_first, preference_for, rerank
from memories.search.scope import Scope, project_ids
from memories.search.sql import fetch, marks
from memories.search.words import Words

MOST_NOTES = 4
# A note that scores this much below the best one is noise beside it.
BELOW_BEST = 0.5
_MOST_PINNED = 50
_MOST_RIVALS = 2
# Hippocampus 0.4 sends a pinned note only as far as this.
_END_OF_PINNED = re.compile("<!-- (?:END-PINNED|FIM-MAPA-CURTO) -->")


class Miss(NamedTuple):
    """A note that was held back, and why."""

    note: Note
    reason: str


def reason_to_withhold(memory: Memory) -> str:
    if memory.status == Status.SUPERSEDED:
        return "It is superseded."
    if weights.is_found_wrong(memory):
        return "It was found wrong."
    if weights.is_long_unused(memory):
        return "It has long gone unused."
    return ""


def injectable(actor: Actor, current_project: str) -> QuerySet[Memory]:
    """What may be injected in a project, on some branch. Check each with `reason_to_withhold`."""
    projects = project_ids([current_project, names.TEAM_PROJECT])
    return access.served(actor).filter(project__in=projects, raw=False).select_related("project", "author")


def for_prompt(scope: Scope, prompt: str, current_project: str) -> tuple[list[Note], list[Miss]]:
    """The notes that pass, best first, and those that did not, nearest first."""
    if not scope.size or not prompts.has_subject(prompt):
        return [], []
    queries = prompts.queries(scope, prompt)
    preference = preference_for(scope, current_project)
    passed: dict[int, Note] = {}
    misses = []
    for query, finish_meaning in [(query, meaning.begin(query)) for query in queries.texts]:
        ranking = Ranking(scope, Words(scope, query), finish_meaning(scope), preference, MOST_NOTES)
        hits = ranking.hits()
        hits = ordering.newer_first(rerank(query, hits) if len(queries.texts) == 1 else hits)
        for note, reason in _judged(scope, hits, queries.lines):
            known = passed.get(note.memory.pk)
            if reason:
                misses.append(Miss(note, reason))
            elif not known or _score(note) > _score(known):
                passed[note.memory.pk] = note
    misses.sort(key=lambda miss: miss.note.verdict.confidence if miss.note.verdict else 0, reverse=True)
    return sorted(passed.values(), key=_score, reverse=True)[:MOST_NOTES], misses


def _score(note: Note) -> float:
    return note.hit.score if note.hit else 0.0


def _judged(scope: Scope, hits: list[Hit], lines: int) -> Iterable[tuple[Note, str]]:
    best = 0.0
    for place, hit in enumerate(best_first(hits)):
        if hit.score < best - BELOW_BEST:
            return
        verdict = gate.judge(scope, hit, lines)
        reason = reason_to_withhold(hit.memory)
        if not verdict.passes:
            reason = f"The evidence is too weak: {verdict.confidence:.2f}, where {verdict.bar:.2f} is needed."
        elif best and verdict.exact < 0:
            continue
        elif not reason:
            best = max(best, hit.score)
        if not reason or place == 0 or verdict.passes:
            yield Note(hit.memory, hit.excerpt, hit.via, hit, verdict), reason


def pinned(scope: Scope, current_project: str) -> list[Note]:
    memories = _standing(scope, "pinned", current_project, [names.TEAM_PROJECT], _MOST_PINNED)
    return [Note(memory, _END_OF_PINNED.split(memory.body)[0].strip(), "pinned") for memory in memories]


def pending(scope: Scope, current_project: str, limit: int) -> list[Note]:
    memories = _standing(scope, f"status = '{Status.PENDING}'", current_project, [], limit)
    return [
        Note(memory, "" if memory.description else memory.body.strip()[:200], "pending")
        for memory in memories
    ]


def _standing(
    scope: Scope, condition: str, current_project: str, others: list[str], limit: int
) -> list[Memory]:
    """The newest memories that meet a condition, in the current project, or in all if there is none."""
    ids = [memory_id for (memory_id,) in fetch(f"SELECT id FROM memories_memory WHERE {condition}")]
    if not ids:
        return []
    wanted = scope.allowed & np.isin(scope.documents.memory, ids)
    if current_project:
        wanted &= scope.in_projects(project_ids([current_project, *others]))
    memories = scope.load(np.flatnonzero(wanted)[::-1][: 2 * limit].tolist()).values()
    return [memory for memory in memories if not reason_to_withhold(memory)][:limit]


def with_rivals(scope: Scope, notes: list[Note]) -> list[list[Note]]:
    """Each note with those that dispute it. A group is given whole or not at all."""
    rivals = _rivals(scope, [note.memory.pk for note in notes])
    waiting = {note.memory.pk: note for note in notes}
    groups, placed = [], set()
    for note in notes:
        if note.memory.pk in placed:
            continue
        others = rivals.get(note.memory.pk, [])[:_MOST_RIVALS]
        group = [replace(note, disputed_with=others)]
        for other in others:
            if other.pk not in placed:
                rival = waiting.get(other.pk) or Note(other, other.body.strip(), "disputed")
                group.append(replace(rival, disputed_with=[note.memory]))
        placed |= {member.memory.pk for member in group}
        groups.append(group)
    return groups


def _rivals(scope: Scope, ids: list[int]) -> dict[int, list[Memory]]:
    if not ids:
        return {}
    pairs = fetch(
        f"""SELECT first_id, second_id FROM memories_conflict
        WHERE settled_at IS NULL AND (first_id IN ({marks(ids)}) OR second_id IN ({marks(ids)})) ORDER BY id DESC""",
        ids * 2,
    )
    found: dict[int, list[Memory]] = {}
    for one, other in [pair for first, second in pairs for pair in ((first, second), (second, first))]:
        if one in ids and (document := scope.document_of(other)):
            loaded = scope.load([document]).values()
            found.setdefault(one, []).extend(memory for memory in loaded if not reason_to_withhold(memory))
    return found
