"""The one process that holds the model: it embeds for all the others, and fills in missing vectors."""

import signal
import threading
import time

from django.conf import settings

from memories.embedding import service
from memories.search import indexer


def run() -> None:
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    threads = [
        threading.Thread(target=service.run, args=(settings.MODEL_SOCKET, stop), daemon=True),
        threading.Thread(target=indexer.run, args=(stop,), daemon=True),
    ]
    for thread in threads:
        thread.start()
    # If either fails, the process ends, and the supervisor starts both again.
    while not stop.is_set() and all(thread.is_alive() for thread in threads):
        time.sleep(0.2)
    stop.set()
    threads[0].join(3)
