"""Embedders and rerankers, chosen by environment variables. Importing this loads no model library."""

import functools
import time
from pathlib import Path
from typing import Any

from memories.embedding.base import Embedder, EmbeddingError, Reranker
from memories.embedding.host import Host

__all__ = ["Embedder", "EmbeddingError", "Reranker"]

_host = functools.cache(Host)


def get_embedder() -> Embedder | None:
    return _host().embedder()


def get_reranker() -> Reranker | None:
    return _host().reranker()


def status() -> dict[str, Any]:
    return _host().status()


def use_service(socket_path: Path, *, expect: bool = False) -> None:
    """Name the model service's socket."""


def wait_until_ready(timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    while status()["vectors"] == "loading" and time.monotonic() < deadline:
        time.sleep(0.02)
    return status()["vectors"] == "ready"


def reset() -> None:
    _host().close()
    _host.cache_clear()
