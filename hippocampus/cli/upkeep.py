from collections import Counter
from typing import TYPE_CHECKING

import click

from hippocampus.cli.store import on_server

if TYPE_CHECKING:
    from memories.models.upkeep import Run


def _tell(run: "Run") -> None:
    from memories.models.upkeep import Change

    counts = Counter(run.changes.values_list("kind", flat=True))
    said = ", ".join(f"{count} {Change.Kind(kind).label}" for kind, count in counts.items())
    click.echo(f"Memories: {said}." if said else "Nothing needed a change.")
    click.echo(f"The report is at {run.get_absolute_url()} in the web app.")
    if run.problems:
        raise click.ClickException(" ".join(run.problems))


@click.command("nightly")
@on_server
def nightly_command() -> None:
    """Run upkeep now, and wait for it: staleness, pending work, conflicts and sleep.

    The server also runs it every night. Exits with 1 if a step failed.
    """
    from hippocampus.server.upkeep import with_llm
    from memories.upkeep.nightly import nightly

    _tell(with_llm(nightly))


@click.command("sleep")
@on_server
def sleep_command() -> None:
    """Propose merges of duplicates, and lasting facts from repeated episodes. A reviewer decides."""
    from hippocampus.server.upkeep import with_llm
    from memories.upkeep.nightly import sleep

    _tell(with_llm(sleep))
