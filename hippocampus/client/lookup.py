"""Finding the memory that a command names."""

from typing import Any

import click

from hippocampus.client.http import Client


def find_memory(client: Client, reference: str, project: str) -> dict[str, Any]:
    """By id, by name in `project`, or by `project/name`. Only an exact name counts, since a write follows."""
    if reference.isascii() and reference.isdecimal():
        return client.get(f"memories/{reference}/")
    prefix, _, rest = reference.partition("/")
    for place, name in [(project, reference), (prefix, rest)]:
        found = client.get("memories/", project=place, name=name)["results"] if place and name else []
        if memory := _holder(client, found):
            return memory
    raise click.ClickException(
        f"The project {project} has no memory named {reference!r}. Try PROJECT/NAME or its id."
    )


def _holder(client: Client, namesakes: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The caller's own memory wins, then the team's. A reviewer also sees others' proposals, which don't count."""
    shared = [memory for memory in namesakes if memory["review"] == "approved" and not memory["private"]]
    unshared = [memory for memory in namesakes if memory not in shared]
    user = client.post("machines/check/")["user"] if unshared else None
    return next(iter([memory for memory in unshared if memory["author"] == user] + shared), None)
