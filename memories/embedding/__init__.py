"""Embedders and rerankers, chosen by environment variables. Importing this loads no model library."""

import time
from pathlib import Path
from typing import Any

from memories.embedding.base import Embedder, EmbeddingError, Reranker
from memories.embedding.process import process as _process

__all__ = [
    "Embedder",
    "EmbeddingError",
    "Reranker",
    "get_embedder",
    "get_reranker",
    "reset",
    "status",
    "use_service",
    "wait_until_ready",
]


def get_embedder() -> Embedder | None:
    """None while the embedder is off or loading."""
    return _process.models().embedder()


def get_reranker() -> Reranker | None:
    """None while the reranker is off or loading."""
    return _process.models().reranker()


def status() -> dict[str, Any]:
    """`vectors` ("ready", "loading" or "off") and `model`, then `error` if there is one. Safe to publish.

    A configured reranker adds `reranker`, `reranker_model` and `reranker_error` likewise.
    """
    return _process.models().status()


def use_service(socket_path: Path | None, *, expect: bool = False) -> None:
    """Get the models from the service at this socket.

    While nothing listens there, they count as loading if the service is expected, and otherwise
    load in this process.
    """
    _process.use_service(socket_path, expect)


def wait_until_ready(timeout: float) -> bool:
    """Wait until no model is loading, and say whether there is an embedder."""
    deadline = time.monotonic() + timeout
    while "loading" in status().values() and time.monotonic() < deadline:
        time.sleep(0.02)
    return get_embedder() is not None


def reset() -> None:
    """Drop this process's models. The next call reads the environment again."""
    _process.reset()
