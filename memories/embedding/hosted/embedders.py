"""OpenAI (and the servers that copy its API), Voyage and Cohere."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from memories.embedding import config
from memories.embedding.base import Embedder, EmbeddingError
from memories.embedding.breaker import Breaker, RefusedInput
from memories.embedding.hosted.endpoint import Endpoint, batches, outgoing
from memories.embedding.vectors import average, windows

# The tightest limits of the three: Cohere's 96 texts, Voyage's 120,000 tokens, OpenAI's 8,192 in a text.
BATCH_TEXTS = 96
BATCH_BYTES = 100_000
WINDOW_BYTES = 8_000
COHERE_V3_WINDOW_BYTES = 1_500  # Those models read 512 tokens.
SHORTEST_SPLIT = 200
BATCH_SECONDS = 60.0
PROBE_SECONDS = 20.0


def _indexed_vectors(reply: Any) -> list[Any]:
    by_index = {item.get("index", place): item["embedding"] for place, item in enumerate(reply["data"])}
    return [by_index[index] for index in range(len(reply["data"]))]


@dataclass(frozen=True)
class Provider:
    url: str
    key_variables: tuple[str, ...]
    default_model: str
    body: Callable[[list[str], str], dict[str, Any]]  # From the texts, and "query" or "document".
    vectors: Callable[[Any], list[Any]] = _indexed_vectors


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1/embeddings",
        ("OPENAI_API_KEY",),
        "text-embedding-3-small",
        lambda texts, kind: {"input": texts},
    ),
    "voyage": Provider(
        "https://api.voyageai.com/v1/embeddings",
        ("VOYAGE_API_KEY",),
        "voyage-4-lite",
        lambda texts, kind: {"input": texts, "input_type": kind},
    ),
    "cohere": Provider(
        "https://api.cohere.com/v2/embed",
        ("COHERE_API_KEY", "CO_API_KEY"),
        "embed-v4.0",
        lambda texts, kind: {
            "texts": texts,
            "input_type": f"search_{kind}",
            "embedding_types": ["float"],
            "truncate": "END",
        },
        lambda reply: reply["embeddings"]["float"],
    ),
}


class HostedEmbedder(Embedder):
    def __init__(self, provider: str, model: str) -> None:
        self._provider = api = PROVIDERS[provider]
        self._model = model or api.default_model
        self._endpoint = Endpoint(provider, api.url, "HIPPOCAMPUS_EMBEDDER_URL", api.key_variables)
        self._window = COHERE_V3_WINDOW_BYTES if provider == "cohere" and "v3" in model else WINDOW_BYTES
        self._seconds = config.query_seconds()
        # Separate breakers, because a provider too slow for a search can still be fast enough to index.
        self._queries, self._documents = Breaker(), Breaker()
        self.model = f"{provider}:{self._model}"
        self.dimensions = 0
        self.dimensions = self._begin(["size"], "query", PROBE_SECONDS)()[0].size
        self.key = f"{self.model}:{self.dimensions}"

    def trouble(self) -> str | None:
        return self._queries.error or self._documents.error

    def is_resting(self) -> bool:
        return self._queries.is_open()

    def embed_query(self, text: str) -> np.ndarray:
        with self._queries.guard():
            return average(self._begin(self._windows(text), "query", self._seconds)())

    def embed_documents(self, texts: Sequence[str]) -> np.ndarray:
        parts = [self._windows(text) for text in texts]
        vectors: list[np.ndarray] = []
        for batch in batches([part for text in parts for part in text], BATCH_TEXTS, BATCH_BYTES):
            with self._documents.guard():
                vectors += self._begin(batch, "document", BATCH_SECONDS)()
        remaining = iter(vectors)
        rows = [average([next(remaining) for _ in text]) for text in parts]
        return np.array(rows, np.float32).reshape(len(texts), self.dimensions)

    def _windows(self, text: str) -> list[str]:
        text = outgoing(text)
        parts = windows(text, self._window if text.isascii() else self._window // 4)
        return [part for part in parts if part.strip()] or ["empty"]  # Providers refuse a blank text.

    def _begin(self, texts: list[str], kind: str, seconds: float) -> Callable[[], list[np.ndarray]]:
        def embed(deadline: float) -> list[np.ndarray]:
            groups = batches(texts, BATCH_TEXTS, BATCH_BYTES)
            return [vector for batch in groups for vector in self._embed(batch, kind, deadline)]

        return self._endpoint.within(seconds, embed)

    def _embed(self, texts: list[str], kind: str, deadline: float) -> list[np.ndarray]:
        """A compatible server has limits of its own, so what it refuses is tried again in halves."""
        try:
            reply = self._endpoint.post({"model": self._model, **self._provider.body(texts, kind)}, deadline)
        except RefusedInput:
            if half := len(texts) // 2:
                return self._embed(texts[:half], kind, deadline) + self._embed(texts[half:], kind, deadline)
            if (half := len(texts[0]) // 2) < SHORTEST_SPLIT:
                raise
            return [average(self._embed([texts[0][:half], texts[0][half:]], kind, deadline))]
        return self._checked(reply, len(texts))

    def _checked(self, reply: Any, count: int) -> list[np.ndarray]:
        provider = self._endpoint.provider
        try:
            vectors = np.array(self._provider.vectors(reply), np.float64)
            rows, size = vectors.shape
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise EmbeddingError(f"{provider}'s reply does not hold a list of vectors") from None
        if rows != count:
            raise EmbeddingError(f"{provider} gave {rows} vectors for {count} texts")
        if self.dimensions and size != self.dimensions:
            raise EmbeddingError(f"{provider} gave vectors of size {size}, not {self.dimensions}")
        return [average([vector]) for vector in vectors]
