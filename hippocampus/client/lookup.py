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
        if found:
            # The caller's own memory wins a lookup.
            return min(found, key=lambda memory: memory["review"] == "approved" and not memory["private"])
    raise click.ClickException(f"The project {project} has no memory named {reference!r}. Try PROJECT/NAME or its id.")
