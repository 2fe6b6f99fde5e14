"""Which memories a prompt, or the start of a session, calls for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from memories import access, instruction_marks, names
from memories.actor import Actor
from memories.models import DeliveryMode, Memory, Status
from memories.recall import gate, likelihood, policy, signals
from memories.recall.framing import Note
from memories.recall.lines import line_of
from memories.recall.signals import Match, Place
from memories.recall.waiting import own_replacements
from memories.search import ordering, weights
from memories.search.ranking import Ranking, best_first, preference_for, rerank
from memories.search.scope import Scope, project_ids
from memories.sql import fetch, marks

MOST_NOTES = 4
# Without a briefing, a note whose search score is this far below the best is not given whole.
BELOW_BEST = 0.5
_MOST_PINNED = 50
_MOST_RIVALS = 2
# A pinned note is given only as far as this mark, which notes from Hippocampus 0.4 may hold.
_END_OF_PINNED = re.compile(r"<!--\s*(?:END-PINNED|FIM-MAPA-CURTO)\s*-->")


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
    if memory.delivery == DeliveryMode.SEARCH:
        return "It is given only when searched for."
    return ""


def injectable(actor: Actor, current_project: str) -> QuerySet[Memory]:
    """What may be injected in a project, on some branch. Check each with `reason_to_withhold`."""
    projects = project_ids([current_project, names.TEAM_PROJECT])
    return access.served(actor).filter(project__in=projects, raw=False).select_related("project", "author")


class Sieve:
    """What one agent must not be given. `loaded` holds the checksums of its instruction files' lines."""

    def __init__(self, actor: Actor, loaded: str = "") -> None:
        self.replacements = own_replacements(actor)
        self._loaded = instruction_marks.unpack(loaded)

    def reason(self, memory: Memory) -> str:
        if memory.pk in self.replacements:
            return "You have proposed to supersede it."
        if instruction_marks.is_among(memory.body, self._loaded):
            return "The agent has it from an instruction file."
        return reason_to_withhold(memory)


@dataclass
class Choice:
    """Each list has the best first."""

    notes: list[Note] = field(default_factory=list)
    leads: list[Note] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)


def as_line(note: Note) -> Note:
    return replace(note, text=line_of(note.memory))


def chance(note: Note) -> float:
    return note.likelihood.chance if note.likelihood else 1.0


def are_worth_a_block(leads: Sequence[Note], allowed: policy.Policy) -> bool:
    is_likely = sum(map(chance, leads)) >= policy.LEADS_WORTH_A_BLOCK * allowed.lead
    return is_likely or any(_margin(note) >= 0 for note in leads)


def _in_order(scope: Scope, documents: np.ndarray, order: Sequence[int]) -> Iterator[tuple[int, Memory]]:
    """Each index in `order`, with the memory of the document there. They are loaded as they are asked for."""
    for start in range(0, len(order), policy.CONSIDERED):
        places = {int(documents[at]): at for at in order[start : start + policy.CONSIDERED]}
        yield from ((places[document], memory) for document, memory in scope.load(list(places)).items())


def for_briefing(place: Place, sieve: Sieve) -> Iterator[Note]:
    """The project's and the team's notes as lines, the likeliest first and documents and commits last."""
    if not len(place.current):
        return
    found = signals.for_briefing(place)
    is_unused = found.columns["used"] + found.columns["outcomes"] <= 0
    unasked = place.needs_a_prompt[found.documents] & is_unused
    order = np.lexsort((-likelihood.chances(found), unasked))
    if len(place.current) > policy.CONSIDERED:
        order = order[~unasked[order]]
    for at, memory in _in_order(place.scope, found.documents, order.tolist()):
        if not sieve.reason(memory):
            yield Note(memory, line_of(memory), "briefing", likelihood=likelihood.explain(found, at))


def choose(
    place: Place,
    prompt: str,
    sieve: Sieve,
    *,
    is_first: bool = True,
    is_briefed: bool = False,
    spent: int = 0,
) -> Choice:
    match = signals.for_prompt(place, prompt, is_first=is_first)
    if not match:
        return Choice()
    rated, misses = _rated(place, match, sieve)
    near = [note for note in rated if _margin(note) >= -policy.NEAR]
    passing = [
        note
        for note in near
        if note.verdict and note.verdict.passes and note.memory.delivery == DeliveryMode.AUTO
    ]
    if is_briefed:
        bar = place.policy.bar_for_note(spent)
        notes = [note for at, note in enumerate(passing) if chance(note) >= (policy.SURE if at else bar)]
    else:
        notes = _best_answers([note for note in passing if chance(note) >= policy.WHOLE_ALONE], match)
    notes = notes[:MOST_NOTES]

    leads = near[: len(notes) + policy.MOST_LEADS_ALONE]
    if not is_briefed and all(_margin(note) < 0 for note in near):
        leads = []
    if is_briefed and any(not note.is_foreign for note in near):
        leads = [note for note in rated if _margin(note) >= -policy.NEAR or _is_own_note(place, note)]
    whole = {note.memory.pk for note in notes}
    leads = [note for note in leads if note.memory.pk not in whole and chance(note) >= place.policy.lead]
    if not notes and not leads and rated:
        best = max(rated, key=_margin)
        misses.append(Miss(best, _shortfall(best)))
    misses.sort(key=lambda miss: _margin(miss.note), reverse=True)
    return Choice(
        [replace(note, text=note.hit.excerpt) for note in notes if note.hit],
        [as_line(note) for note in leads],
        [Miss(replace(note, text=note.hit.excerpt), reason) for note, reason in misses[:1] if note.hit],
    )


def for_prompt(scope: Scope, prompt: str, current_project: str) -> tuple[list[Note], list[Miss]]:
    """The whole notes for a prompt that belongs to no session, and the nearest miss."""
    choice = choose(Place(scope, current_project, ""), prompt, Sieve(scope.actor))
    return choice.notes, choice.misses


def _margin(note: Note) -> float:
    """By how much its evidence is above the gate's bar."""
    return note.verdict.confidence - note.verdict.bar if note.verdict else 0.0


def _is_own_note(place: Place, note: Note) -> bool:
    return not note.is_foreign and not (note.hit and place.is_document[note.hit.document])


def _shortfall(note: Note) -> str:
    if note.verdict and note.verdict.unknown_names:
        return f"The prompt is about {note.verdict.unknown_names[0]}, which no note mentions."
    if note.verdict and not note.verdict.passes:
        return f"The evidence is too weak: {note.verdict.confidence:.2f}, where {note.verdict.needed:.2f} is needed."
    return f"It is unlikely to be needed: {chance(note):.2%}."


def _rated(place: Place, match: Match, sieve: Sieve) -> tuple[list[Note], list[Miss]]:
    """The likeliest notes that may be given, and those among them that may not."""
    scope, documents = place.scope, match.signals.documents
    chances, nearest = likelihood.chances(match.signals), int(match.margins.argmax())
    order = [nearest]
    if match.margins[nearest] >= -policy.NEAR:
        by_chance = np.argsort(-chances, kind="stable").tolist()
        order = [at for at in by_chance if chances[at] >= place.policy.lead or at == nearest]
    preference = preference_for(scope, place.project)
    rankings: dict[int, Ranking] = {}
    rated: dict[int, Note] = {}
    misses = []
    for at, memory in _in_order(scope, documents, order):
        query = match.best_query(at)
        evidence, document = match.evidence[query], int(documents[at])
        if query not in rankings:
            rankings[query] = Ranking(scope, evidence.words, evidence.meaning, preference, MOST_NOTES)
        ranking = rankings[query]
        hit = ranking.hit(document, memory, ranking.fusion.measured(document))
        if at == nearest and not hit.relevance:
            break  # Nothing has anything in common with the prompt.
        verdict = evidence.verdict(at, hit if match.margins[at] >= -policy.NEAR else None)
        if successor := ranking.successor(memory) or _own_successor(scope, sieve, memory):
            replaced, hit = hit, ranking.hit(*successor, ranking.fusion.measured(successor[0]))
            if hit.relevance < replaced.relevance:
                hit.channels = {**hit.channels, "successor": replaced.relevance - hit.relevance}
                hit.replaces = replaced
        odds, is_foreign = likelihood.explain(match.signals, at), not place.at_home[hit.document]
        reason = sieve.reason(hit.memory)
        if is_foreign and not match.names(hit.memory.project.name):
            verdict = replace(verdict, is_of_other_project=True)
            if verdict.exact < gate.CODE and match.is_routine(at):
                reason = reason or "It is about the routine work of another project."
        note = Note(hit.memory, "", hit.via, hit, verdict, likelihood=odds, is_foreign=is_foreign)
        if reason:
            misses += [Miss(note, reason)] if verdict.passes else []
        else:
            rated.setdefault(note.memory.pk, note)
        if len(rated) == policy.CONSIDERED:
            break
    return list(rated.values()), misses


def _own_successor(scope: Scope, sieve: Sieve, memory: Memory) -> tuple[int, Memory] | None:
    document = scope.document_of(sieve.replacements[memory.pk]) if memory.pk in sieve.replacements else None
    return next(iter(scope.load([document]).items()), None) if document else None


def _best_answers(notes: list[Note], match: Match) -> list[Note]:
    """In the order of a search, without those that are far behind the first."""
    by_memory = {note.memory.pk: note for note in notes}
    hits = best_first(note.hit for note in notes if note.hit)
    hits = ordering.newer_first(rerank(match.queries[0], hits) if len(match.queries) == 1 else hits)
    kept = [by_memory[hit.memory.pk] for hit in hits if hit.score >= hits[0].score - BELOW_BEST]
    return kept[:1] + [note for note in kept[1:] if note.verdict and note.verdict.exact >= 0]


def pinned_part(body: str) -> str:
    return _END_OF_PINNED.split(body)[0]


def pinned(scope: Scope, current_project: str) -> list[Note]:
    memories = _newest_where(scope, "pinned", current_project, [names.TEAM_PROJECT], _MOST_PINNED)
    return [Note(memory, pinned_part(memory.body).strip(), "pinned") for memory in memories]


def pending(scope: Scope, current_project: str, limit: int) -> list[Note]:
    memories = _newest_where(scope, f"status = '{Status.PENDING}'", current_project, [], limit)
    return [
        Note(memory, "" if memory.description else memory.body.strip()[:200], "pending")
        for memory in memories
    ]


def _newest_where(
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


def with_disputes(scope: Scope, lines: list[Note]) -> list[Note]:
    rivals = _rivals(scope, [note.memory.pk for note in lines])
    return [replace(note, disputed_with=rivals.get(note.memory.pk, [])[:_MOST_RIVALS]) for note in lines]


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
