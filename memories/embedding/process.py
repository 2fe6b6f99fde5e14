"""Where this process gets its models: from the model service, or from a host of its own."""

import atexit
import os
import threading
from pathlib import Path

from memories.embedding import config
from memories.embedding.host import Host
from memories.embedding.remote import Service


class Process:
    def __init__(self) -> None:
        self._service: Service | None = None
        self._expect_service = False
        self._host: Host | None = None
        self._lock = threading.Lock()
        # A fork has none of the loader's threads, and may have copied a lock that was held.
        os.register_at_fork(after_in_child=self._forget_host)
        atexit.register(self.reset)

    def use_service(self, path: Path | None, expect: bool) -> None:
        self._service, self._expect_service = Service(path) if path else None, expect

    def models(self) -> Host | Service:
        if self._host:
            return self._host
        service = self._service
        wanted = config.embedder_name() or config.reranker_name()
        if wanted and service and (self._expect_service or service.is_listening()):
            return service
        return self.own_host()

    def own_host(self) -> Host:
        with self._lock:
            self._host = self._host or Host()
            return self._host

    def reset(self) -> None:
        with self._lock:
            host, self._host = self._host, None
        if host:
            host.close()
        if self._service:
            self._service = Service(self._service.path)

    def _forget_host(self) -> None:
        self._host, self._lock = None, threading.Lock()


process = Process()
