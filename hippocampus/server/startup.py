"""From a bare data folder to a running server."""

import gc
import logging
import os
import socket
from collections.abc import Callable

import click
from django.conf import settings
from django.db import OperationalError, connections
from django.urls import get_resolver

from hippocampus import addresses
from hippocampus.operations import schema
from hippocampus.server import model, peers, worker
from hippocampus.server.supervisor import Supervisor
from hippocampus.server.web import WebServer
from memories import embedding
from memories.mirror import paths, writer

logger = logging.getLogger(__name__)

_EVERY_ADDRESS = ("0.0.0.0", "::")


def _repair_mirror() -> None:
    try:
        unaccounted = writer.repair()
    except OSError as error:
        logger.error("The mirror could not be repaired: %s", error)
        return
    if unaccounted:
        logger.warning(
            "%d mirror files hold what the database does not, such as %s. `hippocampus sync` takes in edits, "
            "and `hippocampus sync --full` rebuilds from the files.",
            len(unaccounted),
            paths.relative(unaccounted[0]),
        )


def _install_schedule() -> None:
    try:
        worker.install_schedule()
    except OperationalError as error:  # On a full disk, a server that only reads is better than none.
        logger.error("The schedule could not be installed: %s", error)


def _prepare() -> None:
    gc.enable()
    schema.migrate()
    _repair_mirror()
    _install_schedule()


def _prepare_in_a_fork() -> None:
    """Migrating and repairing leave tens of megabytes of heap behind, which the server would keep for good."""
    connections.close_all()
    child = os.fork()
    if child == 0:
        status = 1
        try:
            _prepare()
            connections.close_all()
            status = 0
        finally:
            os._exit(status)
    if os.waitpid(child, 0)[1]:
        _prepare()  # It fails the same way here, where the error is reported.


def _announce(listener: socket.socket, host: str) -> None:
    if host in _EVERY_ADDRESS:
        # Nobody has said by which name it is reached, and every route but /health asks who is calling.
        allowed, host = ([] if settings.PUBLIC_URL else ["*"]), "127.0.0.1"
    else:
        host = f"[{host}]" if ":" in host else host
        allowed = [host]
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, *allowed]
    addresses.remember_address(f"http://{host}:{listener.getsockname()[1]}")
    click.echo(f"Hippocampus is at {addresses.base_url()} and keeps its data in {settings.DATA_DIR}")
    if addresses.needs_setup():
        click.echo(f"Open this link to make the first admin: {addresses.setup_link()}")


def serve(listener: socket.socket, host: str) -> None:
    peers.join()
    _prepare_in_a_fork()
    # Whoever opens the link at once waits for the web process, and is not refused.
    listener.listen()
    _announce(listener, host)
    embedding.use_service(settings.MODEL_SOCKET, expect=True)
    # Import every view now and freeze it all, so that the forks share these pages instead of copying them.
    get_resolver().check()
    connections.close_all()
    gc.freeze()
    gc.enable()
    services: dict[str, Callable[[], None]] = {
        "web": lambda: WebServer(listener).run(),
        "model": model.run,
        "worker": worker.run,
    }
    Supervisor(services).run()
