"""The one process that holds the model: it embeds for all the others, and fills in missing vectors."""

import signal
import threading
import time

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

from memories import embedding
from memories.embedding import service
from memories.search import indexer
from memories.sql import fetch

_POSTGRES_INDEXER_LOCK = 0x68697072
_TURN_SECONDS = 1


def _has_turn() -> bool:
    """The first server whose model is ready keeps the turn for as long as its connection lasts."""
    try:
        sql = "SELECT pg_try_advisory_lock(%s)"
        return embedding.get_embedder() is not None and fetch(sql, [_POSTGRES_INDEXER_LOCK])[0][0]
    except (DatabaseError, InterfaceError):
        connection.close()
        return False


def _index_in_turn(stop: threading.Event) -> None:
    """Several indexers would each embed the same sections."""
    while not stop.wait(_TURN_SECONDS):
        if _has_turn():
            lost = threading.Event()
            indexing = threading.Thread(target=indexer.run, args=(lost,), daemon=True)
            indexing.start()
            while not stop.wait(_TURN_SECONDS) and indexing.is_alive() and _has_turn():
                pass
            lost.set()
            connection.close()
            indexing.join()


def run() -> None:
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    index = _index_in_turn if connection.vendor == "postgresql" else indexer.run
    threads = [
        threading.Thread(target=service.run, args=(settings.MODEL_SOCKET, stop), daemon=True),
        threading.Thread(target=index, args=(stop,), daemon=True),
    ]
    for thread in threads:
        thread.start()
    # If either fails, the process ends, and the supervisor starts both again.
    while not stop.is_set() and all(thread.is_alive() for thread in threads):
        time.sleep(0.2)
    stop.set()
    threads[0].join(3)
