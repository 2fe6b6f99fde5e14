"""The figures of search and recall before and after sleep, with all that it proposes approved.

python -m benchmarks.sleep DATA [--set NAME] [--model/--no-model]

The conversations of `locomo` are stored as episodes. Then a tenth of all notes are stored a second
time under another name, and sleep runs again. A copy counts as its original.
"""

import os
import tempfile
from functools import partial
from pathlib import Path

import click
import httpx

from benchmarks.harness import Server
from benchmarks.retrieval import sets
from benchmarks.retrieval.sets import Row
from memories.limits import BATCH

_COPY = " (copy)"


def _store(client: httpx.Client, notes: list[Row], layer: str) -> None:
    for start in range(0, len(notes), BATCH):
        batch = [
            {**note, "modified": note.get("date"), "layer": layer} for note in notes[start : start + BATCH]
        ]
        client.post("memories/bulk/", json={"memories": batch}).raise_for_status()


def _names(client: httpx.Client, route: str, **asked: object) -> list[str]:
    return [name.removesuffix(_COPY) for name in sets.result_names(client, route, **asked)]


def _figures(server: Server, data: Path, names: list[str]) -> list[float]:
    if server.health()["vectors"] != "off":
        server.wait_for_vectors()
    client = server.client()
    recalled = partial(_names, client, "recall/", record=False)

    def rank(query: Row) -> list[str]:
        return _names(client, "search/", query=query["query"], limit=5, projects=[query["project"]])

    silent = [not recalled(prompt=one["query"]) for one in sets.queries(data, "silence")]
    right = [
        bool(set(recalled(prompt=one["query"])[:3]) & set(one["relevant"]))
        for one in sets.queries(data, "runbooks")
    ]
    found = [sets.recall_at_five(rank, sets.queries(data, name)) for name in names]
    return [*found, sum(silent) / len(silent), sum(right) / len(right)]


def _sleep(server: Server) -> int:
    """Returns how many proposals were approved."""
    client = server.client()
    server.run("sleep")
    waiting = [one["memory"] for one in client.get("proposals/", params={"limit": BATCH}).json()["results"]]
    waiting += [
        one["id"]
        for one in client.get("memories/", params={"review": "proposed", "limit": BATCH}).json()["results"]
    ]
    for memory_id in waiting:
        client.post(f"memories/{memory_id}/approve/").raise_for_status()
    return len(waiting)


@click.command(help=__doc__)
@click.argument("data", type=sets.DATA_FOLDER)
@click.option(
    "--set", "names", type=click.Choice(list(sets.CORPUS_OF)), multiple=True, default=list(sets.CORPUS_OF)
)
@click.option("--model/--no-model", default=True)
def main(data: Path, names: list[str], model: bool) -> None:
    corpora = {name: sets.corpus(data, name) for name in {"runbooks", *map(sets.CORPUS_OF.get, names)}}
    copies = {
        name: [{**note, "name": note["name"] + _COPY} for note in notes[::10]]
        for name, notes in corpora.items()
    }
    embedder = os.environ.get("HIPPOCAMPUS_EMBEDDER") if model else "none"
    sets.print_header("Store", "Approved", *names, "Silent", "Right in three")
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), embedder=embedder) as server:
        for label, added in (("as published", corpora), ("with copies", copies)):
            for name, notes in sorted(added.items()):
                _store(server.client(), notes, "episodic" if name == "locomo" else "semantic")
            before = _figures(server, data, names)
            sets.print_row(label, "", *before)
            approved = _sleep(server)
            sets.print_row("after sleep", approved, *_figures(server, data, names))


if __name__ == "__main__":
    main()
