"""What the commands that run on the server's machine share: Django, and an up-to-date database."""

import functools
import importlib.util
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from memories.actor import Actor
    from memories.models import User


def start_django() -> None:
    if importlib.util.find_spec("django") is None:
        raise click.ClickException(
            "This command runs on the server. Install `hippocampus-team[server]` there."
        )
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.umask(0o077)
    # Not setdefault: a developer's shell may name the settings of some other Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "hippocampus.settings"
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from None


@contextmanager
def server_errors() -> Iterator[None]:
    """Start Django, and report what goes wrong in one line."""
    start_django()
    from django.db import DatabaseError

    from memories.errors import Refusal

    try:
        yield
    except Refusal as refusal:
        flag = refusal.details.get("confirm_with")
        has_flag = (context := click.get_current_context(silent=True)) and flag in context.params
        raise click.ClickException(refusal.message + (f" Add --{flag}." if has_flag else "")) from None
    except DatabaseError as error:
        raise click.ClickException(f"The database cannot be used: {error}") from None
    except OSError as error:
        raise click.ClickException(str(error)) from None


def on_server(command: Callable[..., None]) -> Callable[..., None]:
    """Run a command against the migrated store."""

    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        with server_errors():
            from hippocampus.operations.schema import migrate

            migrate()
            command(*args, **kwargs)

    return run


def _hold(stack: ExitStack, name: str, *, shared: bool = False, tries: int = 30) -> bool:
    """Lock a file of the data folder until the stack closes. Forks share the hold."""
    import fcntl

    from django.conf import settings

    lock = stack.enter_context((settings.DATA_DIR / name).open("a+"))
    # The processes of a server that was just killed take a moment to let go.
    for _ in range(tries):
        with suppress(BlockingIOError):
            fcntl.flock(lock, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            return True
        time.sleep(0.1)
    return False


@contextmanager
def sole_use(advice: str) -> Iterator[None]:
    """Hold the store against every `serve`, `restore` and move."""
    from django.conf import settings

    from hippocampus.server import peers

    with ExitStack() as stack:
        if not _hold(stack, "serve.lock"):
            raise click.ClickException(f"A server is running on {settings.DATA_DIR}. {advice}")
        if peers.running():
            raise click.ClickException(f"A server is running on this database. {advice}")
        yield


@contextmanager
def shared_use() -> Iterator[None]:
    """Hold a PostgreSQL store beside other servers, under file names that none of them has."""
    from django.conf import settings

    with ExitStack() as stack:
        if not _hold(stack, "serve.lock", shared=True):
            raise click.ClickException(
                f"A SQLite server, a restore or a move is running on {settings.DATA_DIR}."
            )
        machine, number = settings.MACHINE_SUFFIX, 1
        while not _hold(stack, f"serve{settings.MACHINE_SUFFIX}.lock", tries=30 if number == 1 else 1):
            number += 1
            settings.MACHINE_SUFFIX = f"{machine}+{number}"
        settings.MODEL_SOCKET = settings.DATA_DIR / f"model{settings.MACHINE_SUFFIX}.sock"
        yield


def operator() -> "Actor":
    """Whoever can run commands on the server's machine can read its files, and so may do anything."""
    from memories.actor import Actor

    return Actor.job("cli")


def user_named(name: str) -> "User":
    from memories.models import User

    if user := User.objects.filter(username__iexact=name).exclude(username=User.SERVER).first():
        return user
    raise click.ClickException(f"There is no user named '{name}'. Add one with `hippocampus user add`.")
