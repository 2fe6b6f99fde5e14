"""What a search costs over HTTP on PostgreSQL, for a user who is no admin, in a store of 300,000 memories.

scripts/postgres .venv/bin/python -m benchmarks.postgres [--notes 300000] [--queries 200]

The notes and their vectors are generated, and loaded by COPY. Each vector mixes three that the real
model made, plus noise. The real model embeds the questions. One project in 20 is hidden from the user.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import click
import django
import psutil

from benchmarks.harness import Server, wait_for
from benchmarks.retrieval import filler, sets

_WARM_UP = 10
_CHECKED = 20


def _cpu_seconds(pids: Iterable[int]) -> float:
    total = 0.0
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            total += sum(psutil.Process(pid).cpu_times()[:2])
    return total


def _measure(server: Server, questions: Sequence[str], database_pids: Callable[[], list[int]]) -> None:
    reader, admin = server.client("reader"), server.client()

    def write() -> None:
        note = {"project": "scratch", "body": f"Run {time.time_ns()} has started."}
        admin.post("memories/", json=note).raise_for_status()

    def search(question: str, projects: Sequence[str] = ()) -> float:
        started = time.perf_counter()
        if not sets.result_names(reader, "search/", query=question, projects=projects):
            raise click.ClickException(f"Nothing was found for '{question}'.")
        return 1000 * (time.perf_counter() - started)

    def row(label: str, asked: Sequence[str], *, projects: Sequence[str] = (), writing: bool = False) -> None:
        pids = [*database_pids(), *(process.pid for process in server.processes())]
        times, before = [], _cpu_seconds(pids)
        for question in asked:
            if writing:
                write()
            times.append(search(question, projects))
        cpu = 1000 * (_cpu_seconds(pids) - before) / len(asked)
        figures = (statistics.median(times), statistics.quantiles(times, n=20)[-1], cpu)
        sets.print_row(label, *(f"{figure:.1f}" for figure in figures))

    write()
    first, *_ = map(search, questions[:_WARM_UP])
    click.echo(f"The first search took {first / 1000:.1f} s.")
    sets.print_header("Search", "p50 ms", "p95 ms", "CPU ms, server and database")
    row("all projects", questions[_WARM_UP:])
    row("one project of 20", questions[_WARM_UP:], projects=["office-1"])
    row("all projects, each after a write (CPU: both)", questions[_WARM_UP:], writing=True)


@click.command(help=__doc__)
@click.option("--notes", type=click.IntRange(min=100), default=300_000)
@click.option("--queries", type=click.IntRange(min=20), default=200)
def main(notes: int, queries: int) -> None:
    if not os.environ.get("HIPPOCAMPUS_TEST_POSTGRES"):
        raise click.UsageError("Run it under `scripts/postgres`.")
    model = os.environ.get("HIPPOCAMPUS_EMBEDDER")
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), embedder=model) as server:
        os.environ.update(server.env, DJANGO_SETTINGS_MODULE="hippocampus.settings")
        django.setup()
        from benchmarks.retrieval.generated import GeneratedStore

        wait_for(lambda: server.health()["vectors"] != "loading", 1800, "the model")
        server.wait_for_vectors()
        started, store = time.perf_counter(), GeneratedStore()
        store.fill(notes)
        click.echo(f"Loaded and indexed {notes:,} memories in {time.perf_counter() - started:.0f} s.")
        questions = filler.questions(_WARM_UP + queries)
        _measure(server, questions, store.database_processes)
        shares = zip(*map(store.shares_of_nearest_found, questions[:_CHECKED]), strict=True)
        graph, scan = map(statistics.mean, shares)
        click.echo(
            f"Of the 10 nearest vectors, the graph finds {graph:.1%}, and a scan of all bits {scan:.1%}."
        )
        click.echo(f"Database: {store.megabytes():,.0f} MB. Server: {server.pss_megabytes():.0f} MB PSS.")


if __name__ == "__main__":
    main()
