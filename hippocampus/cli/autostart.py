import sys

import click

from hippocampus.cli.serve import bind_option
from hippocampus.cli.store import server_errors


@click.command("autostart")
@bind_option
@click.option("--remove", is_flag=True, help="Stop it, and no longer start it at login.")
def autostart_command(bind: tuple[str, int], remove: bool) -> None:
    """Start the server now and at each login, with this shell's HIPPOCAMPUS_* variables (systemd or launchd)."""
    with server_errors():
        from django.conf import settings

        from hippocampus.operations import autostart

        service = autostart.service(sys.platform, f"{bind[0]}:{bind[1]}", settings.DATA_DIR)
        if remove:
            service.remove()
            click.echo(f"Removed {service.path}.")
            return
        problems = service.install()
    click.echo(f"Wrote {service.path}.")
    if problems:
        raise click.ClickException(f"It could not be started. {problems[0]}")
    click.echo("The server is starting, and will at each login.")
