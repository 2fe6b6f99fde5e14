"""gunicorn, on a socket that the supervisor holds open across restarts."""

import logging
import socket
from typing import Any

from django.conf import settings
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from hippocampus.wsgi import application


class _Logger(Logger):
    def setup(self, cfg: Any) -> None:
        """Log through our own handler: gunicorn's messages can quote a path that holds a token."""
        self.loglevel = logging.WARNING
        self.error_log.propagate = True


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
            "logger_class": _Logger,
            "control_socket_disable": True,
        }
        for name in options.keys() & self.cfg.settings.keys():
            self.cfg.set(name, options[name])

    def load(self) -> Any:
        return application
