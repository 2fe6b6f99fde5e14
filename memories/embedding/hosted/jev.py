"""TypeSafe's Jev as a reranker: it is asked, for each note, how likely the note is to help."""

from collections.abc import Sequence

from memories.embedding import config
from memories.embedding.base import EmbeddingError
from memories.embedding.breaker import Breaker, GuardedReranker
from memories.embedding.hosted.endpoint import Endpoint, batches, outgoing

URL = "https://api.typesafe.ai/v1/systemone"
DEFAULT_MODEL = "jev-1.13.0"  # Pinned: "jev-latest" would change rankings unannounced.
TEXT_CHARACTERS = 1_200
BATCH_TEXTS = 40
BATCH_BYTES = 60_000  # The state may hold 32,000 tokens, and text runs to well over two bytes a token.


class Jev(GuardedReranker):
    def __init__(self, model: str) -> None:
        self._model = model or DEFAULT_MODEL
        self._endpoint = Endpoint("jev", URL, "HIPPOCAMPUS_RERANKER_URL", ["TYPESAFE_API_KEY"])
        self._seconds = config.rerank_seconds()
        self._breaker = Breaker()
        self.model = f"jev:{self._model}"

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        groups = batches([_one_line(text) for text in texts], BATCH_TEXTS, BATCH_BYTES)

        def score(deadline: float) -> list[float]:
            return [value for batch in groups for value in self._ask(_one_line(query), batch, deadline)]

        with self._breaker.guard():
            return self._endpoint.within(self._seconds, score)()

    def _ask(self, query: str, texts: list[str], deadline: float) -> list[float]:
        notes = dict(enumerate(texts, start=1))
        state = "\n".join([f"Query: {query}", *(f"Note {number}: {text}" for number, text in notes.items())])
        questions = {
            f"c{number}": {"type": "noul", "instructions": f"Does note {number} help to answer the query?"}
            for number in notes
        }
        reply = self._endpoint.post({"model": self._model, "state": state, "questions": questions}, deadline)
        try:
            scores = [reply["answers"][name]["noul"] for name in questions]
        except (LookupError, TypeError):
            raise EmbeddingError("jev's reply lacks a score") from None
        if not all(type(score) in (int, float) and 0 <= score <= 1 for score in scores):
            raise EmbeddingError("jev gave a score that is not from 0 to 1")
        return [float(score) for score in scores]


def _one_line(text: str) -> str:
    """On one line, a note cannot pose as the next one."""
    return " ".join(outgoing(text).split())[:TEXT_CHARACTERS]
