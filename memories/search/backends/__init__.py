"""The few operations that differ between databases. Ranking and access happen above them."""

import functools
from collections.abc import Sequence
from importlib import import_module
from typing import Protocol

import numpy as np
from django.db import connection

_MODULES = {"sqlite": "sqlite", "postgresql": "postgres"}


class Backend(Protocol):
    """A module with these functions."""

    def create(self) -> None:
        """Make the tables and indexes that Django's models cannot describe."""

    def drop(self) -> None: ...

    def put_terms(self, document_id: int, terms: Sequence[str]) -> None:
        """Store a document's terms, each as often as it counts, in place of any that it had."""

    def drop_terms(self, document_id: int) -> None: ...

    def compact(self) -> None:
        """Leave nothing of dropped terms on disk."""

    def postings(self, term: str, *, prefix: bool = False, most: int = -1) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the documents that hold a term, ascending, and how often each does.

        With `most`, a term that occurs more often than that may be reported as absent.
        """

    def nearest(
        self, model: int, vector: np.ndarray, bits: bytes, allowed: np.ndarray, limit: int
    ) -> list[int]:
        """The documents of about the `limit` nearest sections, among those where `allowed[id]` is true."""

    def vectors_stored(self, document_ids: Sequence[int]) -> None:
        """Called in the transaction that gave sections of these documents their vectors."""

    def cosines(
        self, model: int, vector: np.ndarray, document_ids: Sequence[int]
    ) -> list[tuple[int, int, float]]:
        """The document, position and exact cosine of each embedded section of these documents."""


def backend() -> Backend:
    return _load(connection.vendor)


@functools.cache
def _load(vendor: str) -> Backend:
    return import_module(f"{__name__}.{_MODULES[vendor]}")
