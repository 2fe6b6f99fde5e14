"""How near a text is to the sections of a scope, by the current model's vectors and no other's."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from memories import embedding
from memories.embedding import EmbeddingError
from memories.search import calibration
from memories.search.backends import backend
from memories.search.calibration import Scale
from memories.search.scope import Scope

EMBEDDED_CHARS = 1_000
NEAREST_SECTIONS = 120
_SECTIONS_PER_RESULT = 8
# The first pass, by bits, is rough. So it keeps one section for this many notes: more come near by chance.
_NOTES_PER_SECTION = 50
# A quoted file name or value is an argument, not the subject. The words still match it.
_QUOTED_VALUE = re.compile(r"""(?<!\w)(["'])\S{1,80}?\1(?!\w)""")


class Meaning:
    def __init__(self, scope: Scope, scale: Scale, vector: np.ndarray, wanted: int | None = None) -> None:
        """`wanted` is the number of results that the caller needs. The fewer, the fewer sections are compared."""
        self.scale, self._vector = scale, vector
        # Document → position → cosine. A document that waits for its vectors has no positions.
        self.cosines: dict[int, dict[int, float]] = {}
        self._meanings: dict[int, float] = {}
        if scope.size <= NEAREST_SECTIONS // 2:
            self.measure(np.flatnonzero(scope.allowed).tolist())
        else:
            bits, sections = scale.bits(vector), NEAREST_SECTIONS
            if wanted:
                sections = min(
                    sections, max(_SECTIONS_PER_RESULT * max(wanted, 6), scope.size // _NOTES_PER_SECTION)
                )
            self.measure(backend().nearest(scale.model, vector, bits, scope.allowed, sections))

    def measure(self, document_ids: Iterable[int]) -> None:
        if missing := sorted(set(document_ids) - self.cosines.keys()):
            self.cosines.update({document_id: {} for document_id in missing})
            for document_id, position, cosine in backend().cosines(self.scale.model, self._vector, missing):
                self.cosines[document_id][position] = cosine
            for document_id in missing:
                if sections := self.cosines[document_id]:
                    self._meanings[document_id] = self.scale.meaning(max(sections.values()))

    def at_place(self, place: int) -> float:
        """The meaning of the document at this place from the top, or 0 if there are fewer."""
        return sorted(self._meanings.values())[-place] if len(self._meanings) >= place else 0.0

    def of(self, document_id: int) -> float | None:
        return self._meanings.get(document_id)


def begin(text: str, wanted: int | None = None) -> Callable[[Scope], Meaning | None]:
    """Start embedding a query. The function returned gives None if there is no model, or it fails."""
    embedder = embedding.get_embedder()
    scale = calibration.stored(embedder) if embedder else None
    if not embedder or not scale:
        return lambda scope: None
    vector = embedder.begin_query(subject(text[:EMBEDDED_CHARS]))

    def finish(scope: Scope) -> Meaning | None:
        try:
            return Meaning(scope, scale, vector(), wanted)
        except EmbeddingError:  # The embedder keeps it for /health.
            return None

    return finish


def subject(text: str) -> str:
    """The text without its quoted values, unless too little would be left."""
    rest = _QUOTED_VALUE.sub("", text)
    return rest if len(rest.split()) >= 3 else text
