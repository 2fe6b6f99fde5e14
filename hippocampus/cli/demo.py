import os
import secrets
import tempfile

import click

from hippocampus.cli.serve import serve_command
from hippocampus.cli.store import on_server


@on_server
def _fill() -> None:
    from django.conf import settings

    from hippocampus.demo.story import PEOPLE, tell
    from memories.upkeep.nightly import nightly

    # Cookies ignore ports, and signing in here must not sign anyone out of a real server on this machine.
    settings.SESSION_COOKIE_NAME = "demo_sessionid"
    password = secrets.token_hex(5)
    token = tell(password)
    nightly()
    click.echo("This is a demo with invented data. Ctrl+C stops it and deletes everything.")
    click.echo(f"Sign in as {', '.join(PEOPLE[:-1])} or {PEOPLE[-1]}, with the password {password}")
    click.echo(f"An agent can act as the writer with the token {token}")


@click.command("demo")
@click.option(
    "--bind", default="127.0.0.1:8766", show_default=True, metavar="HOST:PORT", help="Where to listen."
)
@click.pass_context
def demo_command(ctx: click.Context, bind: str) -> None:
    """Run a throw-away server with a small invented team, to look around in.

    It leaves your own server and its data alone.

    Example: hippocampus demo
    """
    serving = serve_command.make_context("demo", ["--bind", bind], parent=ctx.parent)
    # Any other setting could point at a real database, mail server or workspace.
    for name in [name for name in os.environ if name.startswith("HIPPOCAMPUS_")]:
        if not name.startswith("HIPPOCAMPUS_EMBEDDER"):
            del os.environ[name]
    with (
        tempfile.TemporaryDirectory(prefix="hippocampus-demo-", ignore_cleanup_errors=True) as folder,
        serving,
    ):
        os.environ["HIPPOCAMPUS_DATA"] = folder
        _fill()
        serve_command.invoke(serving)
