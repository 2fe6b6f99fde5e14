"""The models of the model service, as other processes use them."""

from __future__ import annotations

import math
import os
import socket
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memories.embedding import config, wire
from memories.embedding.base import Embedder, EmbeddingError, Reranker
from memories.embedding.report import Report, status_of

if TYPE_CHECKING:
    import numpy as np

DESCRIBE_SECONDS = 0.25
DESCRIPTION_LIFE_SECONDS = 1.0
# The service keeps the real deadline. This much longer, and the service itself must be stuck.
GRACE_SECONDS = 0.25
DOCUMENTS_PER_CALL = 96
DOCUMENTS_SECONDS = 600.0
_MOST_IDLE = 4  # Each holds one of the service's threads.


class Overdue(EmbeddingError):
    """The service listens, and did not answer in time."""


class _Connection:
    def __init__(self) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.close = weakref.finalize(self, self.socket.close)
        self.owner, self.used_at = os.getpid(), time.monotonic()

    def is_fresh(self) -> bool:
        """Not inherited through a fork, and far from the time at which the service hangs up."""
        return self.owner == os.getpid() and time.monotonic() - self.used_at < wire.IDLE_SECONDS / 2


class Call:
    """A request that has been sent. It has a connection to itself, which joins `idle` once it is answered."""

    def __init__(
        self, path: Path, request: dict[str, Any], seconds: float, idle: list[_Connection] | None = None
    ) -> None:
        self._deadline = time.monotonic() + seconds
        self._idle = [] if idle is None else idle
        self._failure: OSError | None = None
        self._answer: tuple[dict[str, Any], bytearray] | None = None
        with suppress(IndexError, OSError):  # None is idle, or the service has restarted since.
            self._connection = self._idle.pop()
            if self._connection.is_fresh():
                self._send(request, seconds)
                return
        self._connection = _Connection()
        try:
            self._connection.socket.settimeout(seconds)
            with wire.address(path) as address:
                self._connection.socket.connect(address)
            self._send(request, seconds)
        except OSError as error:
            self._failure = error

    def _send(self, request: dict[str, Any], seconds: float) -> None:
        self._connection.used_at = time.monotonic()
        self._connection.socket.settimeout(seconds)
        wire.send(self._connection.socket, request)

    def reply(self) -> tuple[dict[str, Any], bytearray]:
        reply, vectors = self._answer = self._answer or self._receive()
        if "error" in reply:
            raise EmbeddingError(reply["error"])
        return reply, vectors

    def _receive(self) -> tuple[dict[str, Any], bytearray]:
        try:
            if self._failure:
                raise self._failure
            self._connection.socket.settimeout(max(self._deadline - time.monotonic(), 0.01))
            answer = wire.receive(self._connection.socket)
        except OSError as error:
            self._connection.close()
            if isinstance(error, TimeoutError | BlockingIOError):
                raise Overdue("the model service does not answer") from error
            raise EmbeddingError("the model service is not running") from error
        if len(self._idle) < _MOST_IDLE:
            self._idle.append(self._connection)
        return answer


class Service:
    """What was last heard from the service. While it cannot be reached, its models count as loading."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._description: dict[str, Any] = {}
        self._described_at = -math.inf
        self._stuck_until = 0.0
        self._listening = False
        # Connecting, and waking a thread for the connection, would add a tenth to a query's cost.
        self._idle: list[_Connection] = []

    def is_listening(self) -> bool:
        self._describe(DESCRIPTION_LIFE_SECONDS)
        return self._listening

    def embedder(self) -> Embedder | None:
        identity = self._describe(DESCRIPTION_LIFE_SECONDS).get("embedder")
        return RemoteEmbedder(self, *identity) if identity else None

    def reranker(self) -> Reranker | None:
        model = self._describe(DESCRIPTION_LIFE_SECONDS).get("reranker")
        return RemoteReranker(self, model) if model else None

    def status(self) -> dict[str, Any]:
        return self._describe(0).get("status") or status_of(
            Report.before_loading(config.embedder_name()), Report.before_loading(config.reranker_name())
        )

    def begin(
        self, request: dict[str, Any], seconds: float
    ) -> Callable[[], tuple[dict[str, Any], bytearray]]:
        call = Call(self.path, request, seconds + GRACE_SECONDS, self._idle)

        def reply() -> tuple[dict[str, Any], bytearray]:
            try:
                return call.reply()
            except EmbeddingError as error:
                self._described_at = -math.inf
                if isinstance(error, Overdue):
                    self._description = {}  # No more calls until it describes itself again.
                raise

        return reply

    def _describe(self, max_age: float) -> dict[str, Any]:
        now = time.monotonic()
        if now < self._stuck_until or now - self._described_at < max_age:
            return self._description
        try:
            self._description, _ = Call(self.path, {"do": "describe"}, DESCRIBE_SECONDS, self._idle).reply()
        except Overdue:
            self._listening, self._stuck_until = True, time.monotonic() + DESCRIPTION_LIFE_SECONDS
        except EmbeddingError:
            self._listening, self._description = False, {}
        else:
            self._listening = True
            # While a model loads, every call asks: none may miss it once /health has said "ready".
            status = self._description["status"]
            settled = "loading" not in (status["vectors"], status.get("reranker")) and "error" not in status
            self._described_at = now if settled else -math.inf
        return self._description


class RemoteEmbedder(Embedder):
    def __init__(self, service: Service, model: str, key: str, dimensions: int) -> None:
        self._service, self.model, self.key, self.dimensions = service, model, key, dimensions

    def begin_query(self, text: str) -> Callable[[], np.ndarray]:
        reply = self._service.begin({"do": "query", "key": self.key, "text": text}, config.query_seconds())
        return lambda: self._rows(reply()[1])[0]

    def embed_query(self, text: str) -> np.ndarray:
        return self.begin_query(text)()

    def embed_documents(self, texts: Sequence[str]) -> np.ndarray:
        vectors = bytearray()
        for start in range(0, len(texts), DOCUMENTS_PER_CALL):
            request = {"do": "documents", "key": self.key, "texts": texts[start : start + DOCUMENTS_PER_CALL]}
            vectors += self._service.begin(request, DOCUMENTS_SECONDS)()[1]
        return self._rows(vectors)

    def _rows(self, vectors: bytearray) -> np.ndarray:
        import numpy as np  # Only a process that searches pays for it.

        return np.frombuffer(vectors, np.float32).reshape(-1, self.dimensions)


class RemoteReranker(Reranker):
    def __init__(self, service: Service, model: str) -> None:
        self._service, self.model = service, model

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        request = {"do": "rerank", "query": query, "texts": texts}
        return self._service.begin(request, config.rerank_seconds())()[0]["scores"]
