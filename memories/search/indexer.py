"""Gives each section its vector, in the background. The table is the queue, so a restart loses nothing."""

import logging
import threading
from collections import deque
from collections.abc import Sequence

import numpy as np
from django.db import close_old_connections, connection, transaction

from memories import drafts, embedding
from memories.embedding import Embedder, EmbeddingError
from memories.models import Memory
from memories.models.index import Document, Section
from memories.search import calibration, index, texts, tuning
from memories.search.backends import backend
from memories.search.calibration import Scale
from memories.search.terms import terms
from memories.sql import execute, fetch

logger = logging.getLogger(__name__)

BATCH = 32
IDLE_SECONDS = 0.2
LONGEST_PAUSE_SECONDS = 30.0
_MOST_SUSPECTS = 8 * BATCH


def run(stop: threading.Event) -> None:
    indexer, pause = _Indexer(), IDLE_SECONDS
    while not stop.is_set():
        try:
            busy = indexer.step()
        except Exception as error:  # Whatever a provider or the database does, the loop must outlive it.
            pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
            unexpected = not isinstance(error, EmbeddingError)
            logger.warning("Vectors are delayed: %s. Next try in %g s", error, pause, exc_info=unexpected)
            close_old_connections()
            stop.wait(pause)
        else:
            pause = IDLE_SECONDS
            stop.wait(0 if busy else pause)
    connection.close()


def catch_up() -> None:
    """Embed all that waits, now. Raises EmbeddingError if the model fails."""
    indexer = _Indexer()
    while indexer.step():
        pass


def _embed(embedder: Embedder, titled_texts: Sequence[tuple[str, str]]) -> np.ndarray:
    """One vector for each section, given with its note's title."""
    distinct = list(dict.fromkeys(text for pair in titled_texts for text in pair if text))
    found = dict(zip(distinct, embedder.embed_documents(distinct), strict=True))
    share = tuning.TITLE_SHARE
    mixed = np.array(
        [(1 - share) * found[text] + share * found[title or text] for title, text in titled_texts]
    )
    return (mixed / np.linalg.norm(mixed, axis=1, keepdims=True)).astype(np.float32)


class _Indexer:
    def __init__(self) -> None:
        # The sections of failed batches. They are tried last and alone, so that one bad text holds up no other.
        self._suspects: deque[int] = deque(maxlen=_MOST_SUSPECTS)

    def step(self) -> bool:
        """Embed one batch, and say whether there was any."""
        embedder = embedding.get_embedder()
        if not embedder:
            return False
        scale = calibration.stored(embedder) or calibration.measure(embedder)
        sections = self._next(scale)
        if not sections:
            return False
        try:
            _store(scale, sections, _embed(embedder, _texts_of(sections)))
        except Exception:
            self._suspects.extend(section.pk for section in sections)
            raise
        return True

    def _next(self, scale: Scale) -> list[Section]:
        # An idle server asks this five times a second, and building a queryset costs more than the answer.
        if not fetch(
            "SELECT 1 FROM memories_section WHERE model < %s OR model > %s LIMIT 1", [scale.model] * 2
        ):
            return []
        waiting = index.waiting_sections(scale.model).only("document", "position")
        # New text goes before what only needs the new model, and the newest first.
        fresh = (
            Section.objects.filter(model=Section.NOT_EMBEDDED)
            .only("document", "position")
            .order_by("-document")
        )
        found = list(
            fresh.exclude(pk__in=self._suspects)[:BATCH] or waiting.exclude(pk__in=self._suspects)[:BATCH]
        )
        while not found and self._suspects:
            found = list(waiting.filter(pk=self._suspects.popleft()))
        return found


def _texts_of(sections: list[Section]) -> list[tuple[str, str]]:
    documents = Document.objects.select_related("memory", "proposal")
    found = {}
    for document in documents.filter(pk__in={section.document_id for section in sections}):
        memory: Memory = document.memory
        if document.proposal:
            memory = drafts.with_proposal(memory, document.proposal)
        title = texts.title(memory)
        # Mixed into the vector, a title of a word or two would attract every prompt that has one of them.
        title = title if len(terms(title)) >= tuning.TELLING_TITLE_TERMS else ""
        for position, text in enumerate(texts.section_texts(memory)):
            found[document.pk, position] = (title, text or memory.name)
    # A section that an edit has just removed has no row left to take its vector.
    return [found.get((section.document_id, section.position), ("", "removed")) for section in sections]


@transaction.atomic
def _store(scale: Scale, sections: list[Section], vectors: np.ndarray) -> None:
    # An edit replaces the rows, under new ids, so a vector of older text finds no row to land in.
    for section, vector in zip(sections, vectors, strict=True):
        execute(
            "UPDATE memories_section SET model = %s, bits = %s, vector = %s WHERE id = %s",
            [scale.model, scale.bits(vector), vector.tobytes(), section.pk],
        )
    backend().vectors_stored([section.document_id for section in sections])
