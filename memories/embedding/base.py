"""What every embedder and reranker offers, wherever it runs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


class EmbeddingError(Exception):
    """A model failed or missed its deadline. `/health` shows the message, so it holds no secret or path."""


class SetupError(EmbeddingError):
    """A setting or a model's files are wrong: trying again will not help."""


class Model:
    model: str

    def trouble(self) -> str | None:
        """The last error, until a call succeeds again."""
        return None

    def is_resting(self) -> bool:
        """Whether calls fail at once for now, because the last ones failed."""
        return False


class Embedder(Model, ABC):
    dimensions: int
    key: str  # Vectors can be compared only when their keys are equal.

    @abstractmethod
    def embed_query(self, text: str) -> np.ndarray:
        """One float32 vector of unit length, within a short deadline."""

    @abstractmethod
    def embed_documents(self, texts: Sequence[str]) -> np.ndarray:
        """One float32 row of unit length for each text."""

    def begin_query(self, text: str) -> Callable[[], np.ndarray]:
        """Start on a query, and return the function that gives its vector. Only that function raises."""
        return lambda: self.embed_query(text)


class Reranker(Model, ABC):
    @abstractmethod
    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query, from 0 to 1."""


def encodable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no tokenizer or provider accepts."""
    return text.encode(errors="replace").decode()
