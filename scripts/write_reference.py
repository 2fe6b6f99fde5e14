"""Writes docs/reference.md from the commands' help and the tools' schemas. A test fails when it is stale."""

import os
from collections.abc import Iterator
from pathlib import Path

import click
import django

from hippocampus.cli import cli

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"


def _synopsis(command: click.Command, context: click.Context) -> str:
    arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    return " ".join([context.command_path.removeprefix("hippocampus "), *arguments])


def _options(command: click.Command) -> Iterator[str]:
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden:
            yield f"`{'/'.join([*option.opts, *option.secondary_opts])}`"


def _commands(group: click.Group, parent: click.Context) -> Iterator[str]:
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        assert command
        context = click.Context(command, parent, name, help_option_names=[])
        if isinstance(command, click.Group) and not command.invoke_without_command:
            yield from _commands(command, context)
        elif not command.hidden:
            purpose = " ".join((command.help or "").split("\n\n")[0].split())
            cells = (f"`{_synopsis(command, context)}`", purpose, " ".join(_options(command)))
            yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _tools() -> Iterator[str]:
    from api.mcp.server import registry

    for tool in sorted(registry.TOOLS.values(), key=lambda tool: tool.usage):
        definition = tool.definition
        described = definition.input_schema["properties"].items()
        notes = "".join(
            f"\n- `{name}`: {schema['description']}" for name, schema in described if "description" in schema
        )
        yield f"### {definition.name}\n\n`{tool.usage}`\n\n{definition.description}\n{notes}".rstrip()


def render() -> str:
    commands = _commands(cli, click.Context(cli, info_name="hippocampus"))
    parts = [
        "# Commands and tools",
        "Written by `python scripts/write_reference.py`; edit the help texts, not this page.",
        "## Commands",
        "`hippocampus COMMAND --help` explains each option, and gives examples.",
        "\n".join(["| Command | Does | Options |", "|---|---|---|", *commands]),
        "## MCP tools",
        *_tools(),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "hippocampus.settings"
    django.setup()
    PAGE.write_text(render())
