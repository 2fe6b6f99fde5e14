"""The numbers from which a note's likelihood is worked out. `docs/recall.md` explains each."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from memories import embedding, names
from memories.embedding import EmbeddingError
from memories.models import Verbosity
from memories.recall import gate, likelihood, prompts
from memories.recall.likelihood import Signals
from memories.recall.policy import NEAR, POLICIES, Policy
from memories.recall.traits import traits
from memories.search import calibration, meaning, texts
from memories.search.backends import backend
from memories.search.fusion import best
from memories.search.scope import Scope, project_ids
from memories.search.weights import is_on
from memories.search.words import Words
from memories.sql import fetch

# What nearly every session goes on to do, whatever it is asked first. The notes near it are needed the most.
ROUTINE = (
    "Make the change, write tests for it, run the tests and the linter, "
    "then commit and open a pull request for review."
)
# The place from the top at which notes are near a prompt only because they share its codebase.
CROWD = 10
_MOST_USES = 10
# No recorded project has more notes than this. A session needs no more for there being more, so past it
# a note's chance falls in step with its place, to a tenth. A prompt that is plainly about it lifts that.
_FITTED_NOTES = 200
_MOST_BURIED = 10
_PLAIN_MARGIN = 0.5

# How many notes get a closer look.
_FOR_BRIEFING = 600
_LIKELY_ANYWAY = 30
_FOR_PROMPT = 40
_FOR_EACH_LINE = 10
_WHOLE_PROMPT_CHARS = 6_000
_WHOLE_PROMPT_TERMS = 200

_routine_vectors: dict[str, np.ndarray] = {}


class Place:
    """Where an agent works, and what that alone says of each document."""

    def __init__(self, scope: Scope, current_project: str, branch: str) -> None:
        self.scope, self.project, self._branch = scope, current_project, texts.label(branch)
        self.project_id = next(iter(project_ids([current_project])), None) if current_project else None
        self.at_home = scope.allowed.copy()
        if current_project:
            self.at_home &= scope.in_projects(project_ids([current_project, names.TEAM_PROJECT]))
        self._traits = traits(int(scope.documents.memory.max()) + 1)

    @cached_property
    def policy(self) -> Policy:
        found = fetch("SELECT verbosity FROM memories_project WHERE id = %s", [self.project_id or 0])
        return POLICIES[found[0][0] if found else Verbosity.NORMAL.value]

    def _has(self, trait: np.ndarray) -> np.ndarray:
        return trait[self.scope.documents.memory] > 0

    @cached_property
    def may_come(self) -> np.ndarray:
        return self.scope.allowed & ~self._has(self._traits.search_only)

    @cached_property
    def is_document(self) -> np.ndarray:
        return self._has(self._traits.imported) & self._has(self._traits.lead_only)

    @cached_property
    def is_superseded(self) -> np.ndarray:
        return self._has(self._traits.superseded)

    @cached_property
    def current(self) -> np.ndarray:
        """The documents that a briefing is made from."""
        return np.flatnonzero(self.at_home & self.may_come & ~self.is_superseded)

    @cached_property
    def _newer(self) -> np.ndarray:
        """How many notes are newer than each. A count, where days would make a project age during a pause."""
        memories = self.scope.documents.memory[self.current]
        # An import is no news, whatever its dates.
        order = np.lexsort((-memories, -self._traits.modified[memories], self._traits.imported[memories]))
        newer = np.full(len(self.at_home), len(order))
        newer[self.current[order]] = np.arange(len(order))
        return newer

    @cached_property
    def _uses(self) -> np.ndarray:
        """For each memory id, the sessions that opened its line or had to be told it again."""
        uses = np.zeros(len(self._traits.modified))
        counted = """SELECT memory_id, count(*) FROM memories_delivery WHERE opened_at IS NOT NULL GROUP BY 1
            UNION ALL SELECT memory_id, count(*) FROM memories_retelling GROUP BY 1"""
        for memory_id, count in fetch(counted) if is_on("outcomes") else ():
            if memory_id < len(uses):
                uses[memory_id] += count
        return uses

    def columns(self, documents: np.ndarray) -> dict[str, np.ndarray]:
        memories, known = self.scope.documents.memory[documents], self._traits
        found = {
            "older": np.log1p(self._newer[documents]),
            "buried": np.log(np.clip(self._newer[documents] / _FITTED_NOTES, 1, _MOST_BURIED)),
            "branch": (known.branch[memories] == self._branch) & bool(self._branch),
            "own": (known.author[memories] == self.scope.actor.user.pk) & (known.imported[memories] == 0),
            "rule": known.rule[memories],
            "used": np.log1p(np.minimum(self._uses[memories], _MOST_USES)),
            "outcomes": known.strength[memories] * is_on("outcomes"),
            "document": self.is_document[documents],
            "other_project": ~self.at_home[documents],
            "outdated": np.maximum(known.resolved[memories], known.stale[memories] * is_on("trust")),
        }
        return {name: column.astype(float) for name, column in found.items()}

    def likeliest(self, count: int) -> list[int]:
        """The best of `current` before any text is compared."""
        chances = likelihood.chances(Signals("briefing", self.current, self.columns(self.current)))
        return list(self.current[best(chances, count)].tolist())


def for_briefing(place: Place) -> Signals:
    # The words find an old note on tests or commits, which age alone would leave out of a large project.
    by_words = Words(place.scope, ROUTINE).shares
    on_routine = place.current[best(by_words[place.current], _FOR_PROMPT)].tolist()
    documents = np.array(sorted({*place.likeliest(_FOR_BRIEFING), *on_routine}), int)
    routine = _routine_meaning(documents)
    kind = "briefing_by_words" if routine is None else "briefing"
    columns = place.columns(documents) | {"routine": by_words[documents] if routine is None else routine}
    return Signals(kind, documents, columns)


def _routine_meaning(documents: np.ndarray) -> np.ndarray | None:
    """None if there is no model, or none of these documents has a vector yet."""
    embedder = embedding.get_embedder()
    scale = calibration.stored(embedder) if embedder else None
    if not embedder or not scale or not len(documents):
        return None
    if embedder.key not in _routine_vectors:
        try:
            _routine_vectors[embedder.key] = embedder.embed_query(ROUTINE)
        except EmbeddingError:  # The embedder keeps it for /health.
            return None
    nearest: dict[int, float] = {}
    for document, _, cosine in backend().cosines(
        scale.model, _routine_vectors[embedder.key], documents.tolist()
    ):
        nearest[document] = max(nearest.get(document, -1.0), cosine)
    if not nearest:
        return None
    usual = float(np.median(list(nearest.values())))
    return np.array([scale.meaning(nearest.get(document, usual)) for document in documents.tolist()])


class Match(NamedTuple):
    """How a prompt stands to the documents that are worth a look."""

    signals: Signals
    queries: list[str]
    # One for each query.
    evidence: list[gate.Evidence]

    @property
    def margins(self) -> np.ndarray:
        return self.signals.columns["evidence"]

    def best_query(self, at: int) -> int:
        return int(np.argmax([one.margins[at] for one in self.evidence]))


def for_prompt(place: Place, prompt: str, *, is_first: bool) -> Match | None:
    """None if the prompt names no subject, or there is no note to compare it with."""
    scope = place.scope
    if not place.may_come.any() or not prompts.has_subject(prompt):
        return None
    queries = prompts.queries(scope, prompt)
    whole_text = prompt[:_WHOLE_PROMPT_CHARS]
    # The model works, in its own process, while the words are looked up.
    started = {text: meaning.begin(text) for text in dict.fromkeys([whole_text, *queries.texts])}
    words = {text: Words(scope, text) for text in queries.texts}
    words[whole_text] = words.get(whole_text) or Words(scope, whole_text, most_terms=_WHOLE_PROMPT_TERMS)
    meanings = {text: finish(scope) for text, finish in started.items()}

    candidates = set(place.likeliest(_LIKELY_ANYWAY))
    for text in started:
        count = _FOR_PROMPT if text == whole_text else _FOR_EACH_LINE
        candidates |= _nearest(place, words[text], meanings[text], count)
    documents = np.array(sorted(candidates), int)
    if not len(documents):
        return None
    evidence = [
        gate.Evidence(scope, words[text], meanings[text], documents, queries.lines) for text in queries.texts
    ]

    # A thousand sections of a manual would otherwise be the crowd, and the best match too.
    are_notes = ~place.is_document[documents] & place.at_home[documents]
    are_notes |= not are_notes.any()
    margins = np.max([one.margins for one in evidence], axis=0)
    shared = words[whole_text].shares[documents] * sum(one.idf for one in words[whole_text].postings.values())
    columns = place.columns(documents) | {
        "evidence": margins,
        "behind_best": np.minimum(margins - margins[are_notes].max(), 0),
        "words": shared / (np.maximum(shared, shared[are_notes].max()) + 1),
        "first_prompt": np.full(len(documents), float(is_first)),
    }
    columns["buried"] *= np.clip(1 - margins / _PLAIN_MARGIN, 0, 1)
    near = (
        np.max([one.meanings for one in evidence], axis=0) + gate.meanings(meanings[whole_text], documents)
    ) / 2
    # A prompt that is far from every note gets nothing, whatever the other signals say.
    is_far = margins.max() < -NEAR
    routine = None if np.isnan(near).all() else np.zeros(len(near)) if is_far else _routine_meaning(documents)
    if routine is None:
        columns["routine"] = Words(scope, ROUTINE).shares[documents]
        return Match(Signals("prompt_by_words", documents, columns), queries.texts, evidence)
    # Until a note has its vectors, its words speak for its meaning too.
    near = np.where(np.isnan(near), np.minimum(margins + 1, 1.5), near)
    columns |= {"routine": routine, "above_crowd": near - _crowd(near[are_notes])}
    return Match(Signals("prompt", documents, columns), queries.texts, evidence)


def _nearest(place: Place, words: Words, near: meaning.Meaning | None, count: int) -> set[int]:
    """The best by words and by meaning. The project's own notes apart, so that nothing crowds them out."""
    closeness = np.zeros(len(place.may_come))
    for document in near.cosines if near else ():
        closeness[document] = max((near and near.of(document)) or 0, 0)
    own = place.may_come & place.at_home & ~place.is_document
    groups = ((own, count), (place.may_come & ~own, _FOR_EACH_LINE))
    return {
        document
        for scores in (words.shares, closeness)
        for group, most in groups
        for document in best(scores * group, most)
    }


def _crowd(near: np.ndarray) -> float:
    """The fewer the notes, the less of a crowd there is."""
    ordered = np.sort(near)[::-1]
    return float(ordered[CROWD - 1] if len(ordered) >= CROWD else ordered[-1] * (len(ordered) - 1) / CROWD)
