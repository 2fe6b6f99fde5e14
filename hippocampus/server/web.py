"""gunicorn, on a socket that the supervisor holds open across restarts."""

import socket
from typing import Any

from django.conf import settings
from gunicorn.app.base import BaseApplication

from hippocampus.wsgi import application


class WebServer(BaseApplication):
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._listener.fileno()}",
            "proc_name": "hippocampus",
            "worker_class": "gthread",
            "workers": settings.WEB_WORKERS,
            "threads": settings.WEB_THREADS,
            "timeout": 120,
            "graceful_timeout": 5,
            "keepalive": 30,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name in options.keys() & self.cfg.settings.keys():
            self.cfg.set(name, options[name])

    def load(self) -> Any:
        return application
