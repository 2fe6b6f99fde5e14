"""Arithmetic that local and hosted embedders share."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from memories.embedding.base import EmbeddingError

Divisible = TypeVar("Divisible", str, list[int])


def windows(whole: Divisible, limit: int) -> list[Divisible]:
    """Equal parts of at most `limit`, so that the last one is never a few tokens without context."""
    if len(whole) <= limit:
        return [whole]
    size = math.ceil(len(whole) / math.ceil(len(whole) / limit))
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def average(vectors: Sequence[np.ndarray]) -> np.ndarray:
    """One unit vector for a text, from those of its windows."""
    return _unit(sum((_unit(vector) for vector in vectors[1:]), _unit(vectors[0])))


def _unit(vector: np.ndarray) -> np.ndarray:
    length = math.sqrt(vector @ vector)
    if not 0 < length < math.inf:
        raise EmbeddingError("the model gave a vector that is zero or not a number")
    return (vector / length).astype(np.float32, copy=False)
