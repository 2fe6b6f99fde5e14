"""R@5 of search over HTTP, beside BM25 alone and the Hippocampus 0.4 recipe.

python -m benchmarks.quality DATA [--set NAME] [--no-baselines] [--ablate] [--url URL --token TOKEN]

DATA has a folder for each set, with corpus.jsonl and queries.jsonl. A server of its own runs the
model that HIPPOCAMPUS_EMBEDDER names.
"""

import os
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import click
import httpx

from benchmarks.harness import Server, wait_for
from benchmarks.retrieval import ablation, baselines, sets
from benchmarks.retrieval.sets import Row
from memories.embedding.local.launch import prepared_folder
from memories.embedding.local.models import LocalEmbedder


def store_sets(client: httpx.Client, data: Path, names: Sequence[str] = tuple(sets.CORPUS_OF)) -> None:
    for name in dict.fromkeys(sets.CORPUS_OF[name] for name in names):
        sets.store(client, sets.corpus(data, name))


def measure(
    client: httpx.Client, data: Path, names: Sequence[str] = tuple(sets.CORPUS_OF)
) -> dict[str, float]:
    """R@5 of each stored set, once the server has all its vectors."""

    def is_indexed() -> bool:
        health = client.get(client.base_url.join("../../health")).json()
        return health["vectors"] != "loading" and not health["unindexed"]

    def rank(query: Row) -> list[str]:
        return sets.result_names(
            client, "search/", query=query["query"], limit=5, projects=[query["project"]]
        )

    wait_for(is_indexed, 3600, "the vectors")
    return {name: sets.recall_at_five(rank, sets.queries(data, name)) for name in names}


def _baselines(data: Path, asked: Mapping[str, list[Row]]) -> dict[str, list[float]]:
    model = baselines.RECIPE_MODEL
    embedder = LocalEmbedder(model, prepared_folder(model, threading.Event()))
    rankers: dict[str, tuple[baselines.Bm25, baselines.Recipe]] = {}
    found = {}
    for name, queries in asked.items():
        corpus = sets.corpus(data, name)
        for project in {note["project"] for note in corpus} - rankers.keys():
            notes = [note for note in corpus if note["project"] == project]
            rankers[project] = (baselines.Bm25(notes), baselines.Recipe(notes, embedder))
        found[name] = [
            sets.recall_at_five(
                lambda query, at=at: rankers[query["project"]][at].rank(query["query"]), queries
            )
            for at in range(2)
        ]
    return found


@click.command(help=__doc__)
@click.argument("data", type=sets.DATA_FOLDER)
@click.option(
    "--set", "names", type=click.Choice(list(sets.CORPUS_OF)), multiple=True, default=list(sets.CORPUS_OF)
)
@click.option("--baselines/--no-baselines", "with_baselines", default=True)
@click.option("--ablate", is_flag=True, help="Then change one part of the ranking at a time.")
@click.option(
    "--folder", type=click.Path(path_type=Path), help="Keep the store here, to use its vectors again."
)
@click.option("--url", help="Use this running server. The sets are written to it.")
@click.option("--token", help="An admin's token for it, with every scope.")
def main(
    data: Path,
    names: list[str],
    with_baselines: bool,
    ablate: bool,
    folder: Path | None,
    url: str,
    token: str,
) -> None:
    if url and (ablate or not token):
        raise click.UsageError("--url needs --token, and cannot be used with --ablate.")
    asked = {name: sets.queries(data, name) for name in names}
    with tempfile.TemporaryDirectory() as scratch:
        models = {name: value for name, value in os.environ.items() if name == "HIPPOCAMPUS_RERANKER"}
        server = Server(
            (folder or Path(scratch)).resolve(), embedder=os.environ.get("HIPPOCAMPUS_EMBEDDER"), **models
        )
        with ExitStack() as running:
            if url:
                headers = {"Authorization": f"Bearer {token}"}
                client = httpx.Client(base_url=f"{url.rstrip('/')}/api/v1/", headers=headers, timeout=300)
            else:
                client = running.enter_context(server).client()
            store_sets(client, data, names)
            # While the server embeds.
            theirs = _baselines(data, asked) if with_baselines else {}
            ours = measure(client, data, names)
            click.echo(f"Server: {client.get(client.base_url.join('../../health')).json()}")
        sets.print_header("Set", "Queries", *(["BM25", "0.4 recipe"] if theirs else []), "Hippocampus")
        for name in names:
            sets.print_row(name, len(asked[name]), *theirs.get(name, []), ours[name])
        if ablate:
            ablation.print_table(server.data, asked)


if __name__ == "__main__":
    main()
