"""What the capture and continuity commands share: their options, and printing others' text safely."""

import json
import re
from typing import Any

import click

from hippocampus.client.config import Config
from hippocampus.client.repository import Repository, locate

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

project_option = click.option(
    "--project", default=lambda: Config.load().project_for(), help="Default: this repository's."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the server's answer as JSON.")


def repository_of(project: str) -> Repository | None:
    """This folder's repository, if it is the project's: its branch says nothing about another project."""
    return locate() if project.casefold() == Config.load().project_for().casefold() else None


def branch_of(project: str) -> str:
    repository = repository_of(project)
    return repository.feature_branch if repository else ""


def say(text: str) -> None:
    """Without the control characters that would let a text drive the terminal."""
    click.echo(_CONTROL.sub("", text))


def say_json(answer: Any) -> None:
    click.echo(json.dumps(answer, indent=2))


def say_memory(memory: dict[str, Any], lead: str = "") -> None:
    state = "private" if memory["private"] else memory["review"]
    say(f"{memory['id']:>6}  {state:<8}  {lead}{' '.join((memory['description'] or memory['name']).split())}")
