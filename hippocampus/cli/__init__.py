"""The `hippocampus` command. Each subcommand is imported when it is used."""

from importlib import import_module

import click

from hippocampus import __version__

_SERVER = "hippocampus.cli"
_CLIENT = "hippocampus.client.commands"

# Command name -> the module that defines it, under the name `<command>_command`.
COMMANDS = {
    "serve": f"{_SERVER}.serve",
    "user": f"{_SERVER}.users",
    "token": f"{_SERVER}.tokens",
    "project": f"{_SERVER}.projects",
    "sync": f"{_SERVER}.sync",
    "demo": f"{_SERVER}.demo",
    "nightly": f"{_SERVER}.upkeep",
    "sleep": f"{_SERVER}.upkeep",
    "backup": f"{_SERVER}.backups",
    "restore": f"{_SERVER}.backups",
    "purge": f"{_SERVER}.purge",
    "autostart": f"{_SERVER}.autostart",
    "move-to-postgres": f"{_SERVER}.postgres",
    "remember": f"{_CLIENT}.memories",
    "recall": f"{_CLIENT}.memories",
    "read": f"{_CLIENT}.memories",
    "supersede": f"{_CLIENT}.memories",
    "outcome": f"{_CLIENT}.outcome",
    "check": f"{_CLIENT}.check",
    "invalidate": f"{_CLIENT}.invalidate",
    "import": f"{_CLIENT}.importing",
    "export": f"{_CLIENT}.exporting",
    "capture": f"{_CLIENT}.capture",
    "learn": f"{_CLIENT}.learn",
    "saved": f"{_CLIENT}.saved",
    "watch": f"{_CLIENT}.watch",
    "handoff": f"{_CLIENT}.continuity",
    "snapshot": f"{_CLIENT}.continuity",
    "trail": f"{_CLIENT}.continuity",
    "scratchpad": f"{_CLIENT}.continuity",
    "login": f"{_CLIENT}.login",
    "init": f"{_CLIENT}.setup",
    "uninstall": f"{_CLIENT}.setup",
    "enrol": f"{_CLIENT}.control",
    "pause": f"{_CLIENT}.control",
    "resume": f"{_CLIENT}.control",
    "config": f"{_CLIENT}.control",
    "daily": f"{_CLIENT}.daily",
    "doctor": f"{_CLIENT}.doctor",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(COMMANDS[cmd_name]), f"{cmd_name.replace('-', '_')}_command")


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="hippocampus")
def cli() -> None:
    """A memory that a team and its coding agents share."""
