"""The one process that holds the models, and embeds and reranks for all the others."""

import contextlib
import logging
import socket
import sys
import threading
import weakref
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from memories.embedding import wire
from memories.embedding.base import EmbeddingError
from memories.embedding.host import Host
from memories.embedding.process import process

logger = logging.getLogger(__name__)

STOP_CHECK_SECONDS = 0.2
MOST_CLIENTS = 256
# A query takes the interpreter's lock a dozen times. With the default of 5 ms, a busy indexer thread
# would make it wait longer than the model works.
SWITCH_SECONDS = 0.0005


def run(socket_path: Path, stop: threading.Event) -> None:
    """Answer on the socket until `stop` is set. Other threads of this process get the models directly."""
    sys.setswitchinterval(SWITCH_SECONDS)
    host = process.own_host()
    # Threads are used again: the model runs a sixth slower on a new one.
    clients = ThreadPoolExecutor(MOST_CLIENTS, "model")
    try:
        while not stop.is_set():
            _listen(socket_path, host, clients, stop)
    finally:
        clients.shutdown(wait=False, cancel_futures=True)
        process.reset()


def _listen(path: Path, host: Host, clients: Executor, stop: threading.Event) -> None:
    """Returns early if the socket's file is removed, so that it is made again."""
    connections: weakref.WeakSet[socket.socket] = weakref.WeakSet()
    with socket.socket(socket.AF_UNIX) as listener:
        path.unlink(missing_ok=True)
        with wire.address(path) as address:
            listener.bind(address)
        try:
            path.chmod(0o600)
            listener.listen(MOST_CLIENTS)
            listener.settimeout(STOP_CHECK_SECONDS)
            while not stop.is_set():
                try:
                    connection, _ = listener.accept()
                except TimeoutError:
                    if not path.exists():
                        return
                else:
                    connections.add(connection)
                    clients.submit(_serve, connection, host)
        finally:
            path.unlink(missing_ok=True)
            for connection in connections:
                with contextlib.suppress(OSError):  # Its thread sends the reply in hand, and ends.
                    connection.shutdown(socket.SHUT_RD)


def _serve(connection: socket.socket, host: Host) -> None:
    # A client that has passed its deadline hangs up, and needs no reply.
    with connection, contextlib.suppress(OSError, ValueError):
        connection.settimeout(wire.IDLE_SECONDS)
        while True:
            request, _ = wire.receive(connection)
            try:
                reply, vectors = _answer(request, host)
            except EmbeddingError as error:
                reply, vectors = {"error": str(error)}, b""
            except Exception:
                logger.exception("The model service failed on a request")
                reply, vectors = {"error": "the model service failed; its log has the cause"}, b""
            wire.send(connection, reply, vectors)


def _answer(request: dict[str, Any], host: Host) -> tuple[dict[str, Any], bytes]:
    embedder, reranker = host.embedder(), host.reranker()
    match request:
        case {"do": "describe"}:
            identity = embedder and [embedder.model, embedder.key, embedder.dimensions]
            return {
                "status": host.status(),
                "embedder": identity,
                "reranker": reranker and reranker.model,
            }, b""
        # The key is checked because the service may have restarted with another model since it was asked.
        case {"do": "query", "key": key, "text": text} if embedder and key == embedder.key:
            return {}, embedder.embed_query(text).tobytes()
        case {"do": "documents", "key": key, "texts": texts} if embedder and key == embedder.key:
            return {}, embedder.embed_documents(texts).tobytes()
        case {"do": "rerank", "query": query, "texts": texts} if reranker:
            return {"scores": reranker.scores(query, texts)}, b""
    raise EmbeddingError("the model service does not have that model loaded")
