import ctypes
import gc
import os
import socket
import sys
import tempfile
from contextlib import AbstractContextManager, ExitStack, suppress

import click

from hippocampus.cli.store import server_errors, shared_use, sole_use

_M_ARENA_MAX = -8


def _keep_memory_low() -> None:
    # Until the forks: a collection leaves holes in shared pages, which each fork then copies to fill.
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")
    os.environ.setdefault("SPT_NOENV", "1")
    if sys.platform == "linux":
        # glibc read its environment before this process could set it.
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def _share_metrics(stack: ExitStack) -> None:
    """Several web processes count into files, which prometheus_client must know of before it is imported."""
    if os.environ.get("HIPPOCAMPUS_WEB_WORKERS", "1") != "1":
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="hippocampus-metrics-"))
        os.environ.setdefault("PROMETHEUS_MULTIPROC_DIR", folder)


def _host_and_port(ctx: click.Context, param: click.Parameter, value: str) -> tuple[str, int]:
    host, _, port = value.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise click.BadParameter(f"'{value}' is not HOST:PORT, such as 127.0.0.1:8765.")
    return host.strip("[]") or "127.0.0.1", int(port)


def _bind(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if host == "localhost":
            family, address = socket.AF_INET, ("127.0.0.1", port)
        listener = socket.socket(family)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise click.ClickException(
            f"Cannot listen on {host}:{port}: {error}. Choose another with --bind."
        ) from None
    return listener


def _use_store() -> AbstractContextManager[None]:
    from django.db import connection

    if connection.vendor == "postgresql":
        return shared_use()
    return sole_use("Stop it, or give this one another HIPPOCAMPUS_DATA.")


def _serve(host: str, port: int) -> None:
    with server_errors(), _use_store(), _bind(host, port) as listener:
        from hippocampus.server.startup import serve

        serve(listener, host)


bind_option = click.option(
    "--bind",
    default="127.0.0.1:8765",
    show_default=True,
    metavar="HOST:PORT",
    callback=_host_and_port,
    help="Where to listen.",
)


@click.command("serve")
@bind_option
def serve_command(bind: tuple[str, int]) -> None:
    """Run the server: the web app, REST, MCP and the background worker.

    It keeps its data in HIPPOCAMPUS_DATA, by default the platform's data folder.

    Example: hippocampus serve --bind 0.0.0.0:8765
    """
    _keep_memory_low()
    with ExitStack() as stack:
        _share_metrics(stack)
        _serve(*bind)
