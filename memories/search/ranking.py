"""From one query's candidates to weighed hits, best first."""

from collections.abc import Iterable, Sequence

import numpy as np

from memories import embedding, limits, names
from memories.embedding import EmbeddingError
from memories.models import Memory, Review, Status
from memories.search import texts, tuning, weights
from memories.search.fusion import Channels, Fusion
from memories.search.hits import Hit
from memories.search.meaning import EMBEDDED_CHARS, Meaning
from memories.search.scope import Scope, project_ids
from memories.search.words import Words

# Candidates loaded beyond the limit, since weights for trust, age and the like can lift one a few places.
_SPARE = 6
_LONGEST_SUCCESSION = 50
_RERANKED = 12


def preference_for(scope: Scope, current_project: str) -> np.ndarray:
    """Each document's weight for where the caller is working."""
    if not current_project:
        return np.ones(len(scope.allowed))
    near = scope.in_projects(project_ids([current_project, names.TEAM_PROJECT]))
    return np.where(near, 1.0, tuning.OTHER_PROJECT)


def best_first(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (hit.score, hit.memory.modified, -hit.document), reverse=True)


def succeeds(successor: Memory, replaced: Memory) -> bool:
    """Whether it is approved, and served to everyone whom the other was."""
    if successor.review != Review.APPROVED:
        return False
    if not replaced.is_shared:
        return True
    return successor.is_shared and (
        successor.project_id == replaced.project_id or not successor.project.restricted
    )


class Ranking:
    def __init__(
        self, scope: Scope, words: Words, meaning: Meaning | None, preference: np.ndarray, limit: int
    ) -> None:
        self.scope, self._words, self._meaning = scope, words, meaning
        self._preference, self._limit = preference, limit
        self._slug = names.slug(words.text[: limits.NAME_CHARS + 1])
        self.fusion = Fusion(scope, words, meaning, preference, limit + _SPARE)

    def hit(self, document: int, memory: Memory, channels: Channels) -> Hit:
        if "text" in channels and memory.slug == self._slug:
            channels = {**channels, "name": tuning.NAMED}
        standing = {**weights.standing(memory), "project": float(self._preference[document])}
        return Hit(memory, document, self._words, self._meaning, channels, standing)

    def hits(self, *, history: bool = False) -> list[Hit]:
        """At least `limit` notes and as many raw memories, where there are so many."""
        candidates, raw = self.fusion.candidates, self.scope.documents.raw
        preference = dict(zip(candidates, self._preference[list(candidates)].tolist(), strict=True))
        ordered = sorted(candidates, key=lambda at: (-sum(candidates[at].values()) * preference[at], at))
        found: dict[int, Hit] = {}
        for waiting in ([at for at in ordered if not raw[at]], [at for at in ordered if raw[at]]):
            enough, step = len(found) + self._limit, self._limit + _SPARE
            # Many superseded notes may lead to one successor, so a batch can give too few hits.
            while waiting and len(found) < enough:
                for document, memory in self.scope.load(waiting[:step]).items():
                    for hit in self._answering(self.hit(document, memory, candidates[document]), history):
                        if hit.document not in found or hit.score > found[hit.document].score:
                            found[hit.document] = hit
                waiting = waiting[step:]
        return best_first(found.values())

    def _answering(self, hit: Hit, history: bool) -> list[Hit]:
        successor = self.successor(hit.memory)
        if not successor:
            return [hit]
        document, memory = successor
        answer = self.hit(
            document, memory, self.fusion.candidates.get(document) or self.fusion.measured(document)
        )
        if answer.relevance < hit.relevance:
            answer.channels = {**answer.channels, "successor": hit.relevance - answer.relevance}
            answer.replaces = hit
        return [answer, hit] if history else [answer]

    def successor(self, replaced: Memory) -> tuple[int, Memory] | None:
        """The latest memory in the scope that supersedes this one, directly or not, with its document."""
        found, memory = None, replaced
        for _ in range(_LONGEST_SUCCESSION):
            if memory.status != Status.SUPERSEDED or not memory.superseded_by_id:
                break
            document = self.scope.document_of(memory.superseded_by_id)
            following = self.scope.load([document]).get(document) if document else None
            if not document or not following or not succeeds(following, replaced):
                break
            found, memory = (document, following), following
        return found


def rerank(query: str, hits: Sequence[Hit]) -> list[Hit]:
    """Let the reranker, if there is one and it answers, weigh the best hits."""
    reranker = embedding.get_reranker()
    if not reranker or len(hits) < 2:
        return list(hits)
    passages = [f"{texts.title(hit.memory)}\n{hit.excerpt}"[:EMBEDDED_CHARS] for hit in hits[:_RERANKED]]
    try:
        scores = reranker.scores(query[:EMBEDDED_CHARS], passages)
    except EmbeddingError:  # The reranker keeps it for /health.
        return list(hits)
    for hit, score in zip(hits, scores, strict=False):
        hit.channels = {**hit.channels, "reranker": tuning.RERANKED * score}
    return best_first(hits)
