"""Which memories resemble a text or another memory."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from memories import embedding
from memories.actor import Actor
from memories.embedding import EmbeddingError
from memories.models import Memory
from memories.models.index import Section
from memories.search import calibration, texts
from memories.search.fusion import best
from memories.search.meaning import EMBEDDED_CHARS, Meaning
from memories.search.scope import Filters, Scope
from memories.search.terms import readable, terms
from memories.search.words import Words, specificity
from memories.sql import fetch

_COMPARED_CHARS = 4_000
_LOOKED_UP_TERMS = 20


@dataclass(frozen=True)
class Similar:
    """Both measures run from 0 to 1: about 0.5 for the same subject, above 0.8 for the same statement."""

    memory: Memory
    words: float
    # None without a model, and while either side waits for its vector.
    meaning: float | None

    @property
    def similarity(self) -> float:
        return max(self.words, self.meaning or 0)


class StoredVectors(NamedTuple):
    """One unit row for each memory in `ids`."""

    ids: np.ndarray
    rows: np.ndarray
    unrelated: float

    def meaning(self, cosines: np.ndarray) -> np.ndarray:
        """Products of rows, on the scale of `Similar.meaning`."""
        return _closeness(cosines, self.unrelated)


def similar(
    actor: Actor, like: Memory | str, *, limit: int = 5, embed: bool = True, **filters: Any
) -> list[Similar]:
    """The served memories most like this one, never itself. Raw ones are left out unless `raw` is given.

    Inside a write transaction pass `embed=False`: only stored vectors are used then.
    """
    scope = Scope(actor, Filters(**{"raw": False, **filters}))
    if isinstance(like, Memory) and like.pk:
        scope.allowed &= scope.documents.memory != like.pk
    if not scope.allowed.any():
        return []
    text = _text_of(like)
    candidates = best(Words(scope, text, most_terms=_LOOKED_UP_TERMS).shares, limit + 2)
    cosines = {}
    if meaning := _meaning_of(scope, like, embed):
        meaning.measure(candidates)
        cosines = {at: max(sections.values()) for at, sections in meaning.cosines.items() if sections}
        candidates += sorted(cosines, key=cosines.__getitem__, reverse=True)[:limit]
    found = [
        Similar(
            memory,
            shared_wording(text, _text_of(memory)),
            float(_closeness(cosines[at], meaning.scale.unrelated)) if meaning and at in cosines else None,
        )
        for at, memory in scope.load(sorted(set(candidates))).items()
    ]
    return sorted(found, key=lambda one: one.similarity, reverse=True)[:limit]


def shared_wording(first: str, second: str) -> float:
    """From 0 to 1, with everyday words counting little."""
    one, other = set(terms(first)), set(terms(second))
    shared, whole_one, whole_other = (sum(map(specificity, part)) for part in (one & other, one, other))
    return min(shared / math.sqrt(whole_one * whole_other), 1.0) if shared else 0.0


def stored_vectors(memories: QuerySet[Memory]) -> StoredVectors | None:
    """The mean of each memory's sections, for those that have vectors. None without a model."""
    embedder = embedding.get_embedder()
    scale = calibration.stored(embedder) if embedder else None
    if not scale:
        return None
    ids = np.array(sorted(memories.values_list("pk", flat=True)), np.int64)
    rows = np.zeros((len(ids), len(scale.centre)), np.float32)
    places = {memory_id: at for at, memory_id in enumerate(ids.tolist())}
    sections = Section.objects.filter(
        model=scale.model, document__proposal=None, document__memory__in=memories
    )
    for memory_id, vector in sections.values_list("document__memory", "vector").iterator(chunk_size=500):
        if memory_id in places:
            rows[places[memory_id]] += np.frombuffer(vector, np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    if not lengths.all():
        ids, rows, lengths = ids[lengths > 0], rows[lengths > 0], lengths[lengths > 0]
    rows /= lengths[:, None]
    return StoredVectors(ids, rows, scale.unrelated)


def _closeness(cosine: Any, unrelated: float) -> Any:
    return np.clip((cosine - unrelated) / max(1 - unrelated, 0.01), 0, 1)


def _text_of(like: Memory | str) -> str:
    text = like if isinstance(like, str) else f"{like.description}\n{like.body}"
    return readable(text[:_COMPARED_CHARS])


def _meaning_of(scope: Scope, like: Memory | str, embed: bool) -> Meaning | None:
    embedder = embedding.get_embedder()
    scale = calibration.stored(embedder) if embedder else None
    if not embedder or not scale:
        return None
    if isinstance(like, Memory) and (vectors := _vectors_of(like, scale.model)):
        return Meaning(scope, scale, np.array(vectors).mean(axis=0))
    text = like if isinstance(like, str) else texts.section_texts(like)[0]
    if not embed or not text.strip():
        return None
    try:
        # As a query, for its short deadline: a write may be waiting.
        return Meaning(scope, scale, embedder.embed_query(readable(text[:EMBEDDED_CHARS])))
    except EmbeddingError:
        return None


def _vectors_of(memory: Memory, model: int) -> list[np.ndarray]:
    rows = fetch(
        """SELECT vector FROM memories_section WHERE model = %s AND document_id IN (
            SELECT id FROM memories_document WHERE memory_id = %s AND coalesce(proposal_id, 0) = %s)""",
        [model, memory.pk, memory.draft.pk if memory.draft else 0],
    )
    return [np.frombuffer(vector, np.float32) for (vector,) in rows]
