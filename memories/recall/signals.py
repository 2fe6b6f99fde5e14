"""The numbers from which a note's likelihood is worked out. `docs/recall.md` explains each."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from memories import embedding, limits, names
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
from memories.search.terms import terms
from memories.search.weights import is_on
from memories.search.words import COMMON, Words, specificity
from memories.sql import fetch

# What nearly every session goes on to do, whatever it is asked first. The notes near it are needed the most.
ROUTINE = (
    "Make the change, write tests for it, run the tests and the linter, "
    "then commit and open a pull request for review."
)
# A note this near in meaning to `ROUTINE` is about it. No runbook of the benchmark comes so near.
_ABOUT_ROUTINE = 0.4
_MOST_USES = 10
# The weights were fitted on projects of up to this many notes. In a larger one, the chance of an older note
# is divided further: by 2 for the 400th newest, by 10 at most, and not at all for a clear match with the prompt.
_FITTED_NOTES = 200
_MOST_BURIED = 10
_PLAIN_MARGIN = 0.5

# How many notes have all their signals worked out.
_FOR_BRIEFING = 600
_LIKELY_ANYWAY = 30
_FOR_PROMPT = 40
_FOR_EACH_LINE = 10
_WHOLE_PROMPT_CHARS = 6_000
_WHOLE_PROMPT_TERMS = 200
# Of the routine, and of the branches in use.
_KEPT_VECTORS = 256


class Place:
    """An agent's project and branch, and the signals that need no prompt. A document is a memory as indexed."""

    def __init__(self, scope: Scope, current_project: str, branch: str) -> None:
        self.scope, self.project, self._branch = scope, current_project, texts.label(branch)
        # `ada/fix-tax_rounding` is about "fix tax rounding".
        self.branch_words = re.sub(r"[-_]+", " ", branch.rpartition("/")[2][: limits.LABEL_CHARS]).strip()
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
    def needs_a_prompt(self) -> np.ndarray:
        """A few sections of a manual or titles of commits, picked with no prompt to go by, tell an agent nothing."""
        return self.is_document | self._has(self._traits.commit)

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
        # Imported notes count as older than the team's own, whatever their dates.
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
    by_words = _topics_by_words(place)
    # The words find an old note on one of these topics, which age alone would leave out of a large project.
    on_topic = [place.current[best(shares[place.current], _FOR_PROMPT)] for shares in by_words.values()]
    documents = np.unique(np.concatenate([place.likeliest(_FOR_BRIEFING), *on_topic])).astype(int)
    if by_meaning := _topics_by_meaning(place, documents):
        return Signals("briefing", documents, place.columns(documents) | by_meaning)
    topics = {name: shares[documents] for name, shares in by_words.items()}
    return Signals("briefing_by_words", documents, place.columns(documents) | topics)


def _topics_by_words(place: Place) -> dict[str, np.ndarray]:
    """For every document, its match with the two things known before any prompt: the routine and the branch."""
    return {
        "routine": Words(place.scope, ROUTINE).shares,
        "branch_name": Words(place.scope, place.branch_words).shares,
    }


def _topics_by_meaning(place: Place, documents: np.ndarray) -> dict[str, np.ndarray] | None:
    routine = _meanings(ROUTINE, documents)
    if routine is None:
        return None
    named = _meanings(place.branch_words, documents) if place.branch_words else None
    # Centred, so that being on a branch at all raises no note.
    centred = np.zeros(len(documents)) if named is None else named - named.mean()
    return {"routine": routine, "branch_name": centred}


@lru_cache(_KEPT_VECTORS)
def _vector(model_key: str, text: str) -> np.ndarray:
    embedder = embedding.get_embedder()
    if not embedder or embedder.key != model_key:
        raise EmbeddingError("The model has changed.")
    return embedder.embed_query(text)


def _meanings(text: str, documents: np.ndarray) -> np.ndarray | None:
    """None if there is no model, or none of these documents has a vector yet."""
    embedder = embedding.get_embedder()
    scale = calibration.stored(embedder) if embedder else None
    if not embedder or not scale or not len(documents):
        return None
    try:
        vector = _vector(embedder.key, text)
    except EmbeddingError:  # The embedder keeps it for /health.
        return None
    nearest: dict[int, float] = {}
    for document, _, cosine in backend().cosines(scale.model, vector, documents.tolist()):
        nearest[document] = max(nearest.get(document, -1.0), cosine)
    if not nearest:
        return None
    usual = float(np.median(list(nearest.values())))
    return np.array([scale.meaning(nearest.get(document, usual)) for document in documents.tolist()])


class Match(NamedTuple):
    """A prompt, compared with the documents that it might call for."""

    signals: Signals
    queries: list[str]
    # One for each query.
    evidence: list[gate.Evidence]

    @property
    def margins(self) -> np.ndarray:
        return self.signals.columns["evidence"]

    def best_query(self, at: int) -> int:
        return int(np.argmax([one.margins[at] for one in self.evidence]))

    def names(self, project: str) -> bool:
        """Whether the prompt names this project."""
        wanted = set(terms(project)) - COMMON
        return bool(wanted) and any(one.words.postings.keys() >= wanted for one in self.evidence)

    def is_routine(self, at: int) -> bool:
        """Whether a note is about work that every project has, and does in its own way, such as testing."""
        if self.signals.kind == "prompt":
            return bool(self.signals.columns["routine"][at] >= _ABOUT_ROUTINE)
        # Without a model: the words that it shares with the prompt are the routine's, but for one at most.
        shared = self.evidence[self.best_query(at)].words.counts(int(self.signals.documents[at]))
        besides = shared.keys() - terms(ROUTINE)
        return len(besides) < len(shared) and sum(specificity(term) == 1 for term in besides) <= 1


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

    # A thousand sections of a manual would otherwise always hold the best match.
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
    near = gate.meanings(meanings[whole_text], documents)
    if np.isnan(near).all():
        topics = None
    elif margins.max() < -NEAR:
        # A prompt that is far from every note gets nothing, so the rest is not worth working out.
        topics = {"routine": np.zeros(len(documents))}
    else:
        topics = _topics_by_meaning(place, documents)
    if not topics:
        columns |= {name: shares[documents] for name, shares in _topics_by_words(place).items()}
        return Match(Signals("prompt_by_words", documents, columns), queries.texts, evidence)
    # Until a note has its vectors, its words speak for its meaning too.
    columns |= topics | {"meaning": np.where(np.isnan(near), np.minimum(margins + 1, 1.5), near)}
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
