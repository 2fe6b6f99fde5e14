"""A circuit breaker, so that a dead or slow model does not make every search wait out its deadline."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memories.embedding.base import EmbeddingError, Reranker

logger = logging.getLogger(__name__)

FAILURES_TO_OPEN = 2
FIRST_REST_SECONDS = 5.0
LONGEST_REST_SECONDS = 60.0


class RefusedInput(EmbeddingError):
    """The fault lies in one call's text, so it says nothing about the next call."""


class Breaker:
    def __init__(self) -> None:
        self.error: str | None = None
        self._failures = 0
        self._rest = FIRST_REST_SECONDS
        self._resting_until = 0.0
        self._lock = threading.Lock()

    def is_open(self) -> bool:
        return time.monotonic() < self._resting_until

    @contextmanager
    def guard(self) -> Iterator[None]:
        self._admit()
        try:
            yield
        except EmbeddingError as error:
            self._record(error)
            raise
        self._record(None)

    def _admit(self) -> None:
        with self._lock:
            if self.is_open():
                raise EmbeddingError(self.error)
            if self._failures >= FAILURES_TO_OPEN:
                # This call tests whether the model is back. Other calls fail at once meanwhile.
                self._rest = min(self._rest * 2, LONGEST_REST_SECONDS)
                self._resting_until = time.monotonic() + self._rest

    def _record(self, error: EmbeddingError | None) -> None:
        with self._lock:
            if error and str(error) != self.error:
                logger.warning("%s", error)
            self.error = str(error) if error else None
            if error is None or isinstance(error, RefusedInput):
                self._failures, self._rest, self._resting_until = 0, FIRST_REST_SECONDS, 0.0
                return
            self._failures += 1
            if self._failures >= FAILURES_TO_OPEN:
                self._resting_until = time.monotonic() + self._rest


class GuardedReranker(Reranker):
    """A reranker whose health is that of its breaker."""

    _breaker: Breaker

    def trouble(self) -> str | None:
        return self._breaker.error

    def is_resting(self) -> bool:
        return self._breaker.is_open()
