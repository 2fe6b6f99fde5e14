"""The local embedder and cross-encoder."""

import math
import os
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from memories.embedding import config
from memories.embedding.base import Embedder, EmbeddingError, SetupError
from memories.embedding.breaker import Breaker, GuardedReranker
from memories.embedding.local.encoder import Encoder
from memories.embedding.local.manifest import Manifest
from memories.embedding.local.tokenizer import Tokenizer
from memories.embedding.vectors import average, windows


class _Model:
    def __init__(self, name: str, folder: Path) -> None:
        self.model = config.public_name(name)
        self._manifest = Manifest.read(folder)
        self._tokenizer = Tokenizer(folder, self._manifest.lower_case)
        self._encoder = Encoder(folder, self._manifest)
        self._searches = threading.Semaphore(min(os.cpu_count() or 1, 4))

    def _run_for_search(self, inputs: Iterable[Sequence[list[int]]], seconds: float) -> list[np.ndarray]:
        """Searches never wait for documents, and take turns by window so that a long one blocks nobody."""
        deadline = time.monotonic() + seconds
        outputs = []
        for tokens in inputs:
            left = deadline - time.monotonic()
            if left <= 0 or not self._searches.acquire(timeout=left):
                raise EmbeddingError(f"the model took more than {seconds:g} s")
            try:
                outputs.append(self._encoder(*tokens))
            finally:
                self._searches.release()
        return outputs


class LocalEmbedder(_Model, Embedder):
    def __init__(self, name: str, folder: Path) -> None:
        super().__init__(name, folder)
        if self._manifest.is_cross_encoder:
            raise SetupError("this is a cross-encoder: name it in HIPPOCAMPUS_RERANKER")
        self._seconds = config.query_seconds()
        self._documents = threading.Lock()
        self.dimensions = self.embed_document("A first text shows that the model runs.").size
        self.key = f"local:{self.model}@{self._manifest.digest}:{self.dimensions}"

    def embed_query(self, text: str) -> np.ndarray:
        parts = self._windows(self._manifest.query_prefix, text)
        return average(self._run_for_search(([part] for part in parts), self._seconds))

    def embed_document(self, text: str) -> np.ndarray:
        with self._documents:
            return average(
                [self._encoder(part) for part in self._windows(self._manifest.document_prefix, text)]
            )

    def embed_documents(self, texts: Sequence[str]) -> np.ndarray:
        vectors = [self.embed_document(text) for text in texts]
        return np.array(vectors, np.float32).reshape(len(texts), self.dimensions)

    def _windows(self, prefix: str, text: str) -> list[list[int]]:
        tokenizer = self._tokenizer
        start = tokenizer.start + (tokenizer.ids(prefix) if prefix else [])
        room = self._manifest.window - len(start) - len(tokenizer.end)
        return [start + part + tokenizer.end for part in windows(tokenizer.ids(text), room)]


class LocalReranker(_Model, GuardedReranker):
    def __init__(self, name: str, folder: Path) -> None:
        super().__init__(name, folder)
        self._seconds = config.rerank_seconds()
        self._breaker = Breaker()
        tokenizer = self._tokenizer
        if not self._manifest.is_cross_encoder or self._encoder(tokenizer.start, tokenizer.end).size > 2:
            raise SetupError("this is not a cross-encoder that scores relevance")

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """A text longer than the window scores as its best part."""
        tokenizer, window = self._tokenizer, self._manifest.window
        first = tokenizer.start + tokenizer.ids(query)[: window // 2] + tokenizer.between
        parts = [windows(tokenizer.ids(text), window - len(first) - len(tokenizer.end)) for text in texts]
        pairs = ([first, part + tokenizer.end] for text in parts for part in text)
        with self._breaker.guard():
            logits = iter(self._run_for_search(pairs, self._seconds))
        return [max(_probability(next(logits)) for _ in text) for text in parts]


def _probability(logits: np.ndarray) -> float:
    logit = float(logits[1] - logits[0] if logits.size == 2 else logits[0])
    if math.isnan(logit):
        raise EmbeddingError("the model gave a score that is not a number")
    return (1 + math.tanh(logit / 2)) / 2
