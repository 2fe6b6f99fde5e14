"""The labelled sets, and how they get into a server."""

import json
import statistics
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click
import httpx

from memories.limits import BATCH

Row = dict[str, Any]
# Gives the names of the best notes for a query, best first.
Ranker = Callable[[Row], list[str]]

CORPUS_OF = {"runbooks": "runbooks", "howto": "howto", "crosslang": "howto", "locomo": "locomo"}
DATA_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _rows(path: Path) -> list[Row]:
    try:
        return [json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    except (OSError, ValueError) as error:
        raise click.ClickException(f"{path} cannot be read: {error}") from None


def corpus(data: Path, name: str) -> list[Row]:
    return _rows(data / CORPUS_OF[name] / "corpus.jsonl")


def queries(data: Path, name: str) -> list[Row]:
    """Each with the names of its `relevant` notes."""
    names = {note["id"]: note["name"] for note in corpus(data, name)} if name in CORPUS_OF else {}
    return [
        {**query, "relevant": [names[note_id] for note_id in query["relevant"]]}
        for query in _rows(data / name / "queries.jsonl")
    ]


def store(client: httpx.Client, notes: Sequence[Row]) -> None:
    """Storing the same notes again changes nothing, so a store can be used for several runs."""
    for start in range(0, len(notes), BATCH):
        batch = [
            {key: note.get(key) for key in ("project", "name", "description", "body")}
            | {"modified": note.get("date")}
            for note in notes[start : start + BATCH]
        ]
        client.post("memories/bulk/", json={"memories": batch}).raise_for_status()


def result_names(client: httpx.Client, route: str, **asked: Any) -> list[str]:
    return [result["name"] for result in client.post(route, json=asked).raise_for_status().json()["results"]]


def recall_at_five(rank: Ranker, asked: Iterable[Row]) -> float:
    return statistics.mean(
        len(set(rank(query)[:5]) & set(query["relevant"])) / len(set(query["relevant"])) for query in asked
    )


def print_row(*cells: object) -> None:
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    click.echo(f"| {' | '.join(shown)} |")


def print_header(*cells: str) -> None:
    click.echo()
    print_row(*cells)
    click.echo("|---" * len(cells) + "|")
