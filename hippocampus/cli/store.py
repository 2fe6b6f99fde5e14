"""What the commands that run on the server's machine share: Django, and an up-to-date database."""

import functools
import importlib.util
import os
from collections.abc import Callable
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


def on_server(command: Callable[..., None]) -> Callable[..., None]:
    """Run a command against the migrated store, and report a refusal in one line."""

    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        start_django()
        from django.db import DatabaseError

        from hippocampus.server.schema import migrate
        from memories.errors import Refusal

        try:
            migrate()
            command(*args, **kwargs)
        except Refusal as refusal:
            raise click.ClickException(refusal.message) from None
        except DatabaseError as error:
            raise click.ClickException(f"The database cannot be used: {error}") from None

    return run


def operator() -> "Actor":
    """Whoever can run commands on the server's machine can read its files, and so may do anything."""
    from memories.actor import Actor

    return Actor.job("cli")


def user_named(name: str) -> "User":
    from memories.models import User

    if user := User.objects.filter(username__iexact=name).exclude(username=User.SERVER).first():
        return user
    raise click.ClickException(f"There is no user named '{name}'. Add one with `hippocampus user add`.")
