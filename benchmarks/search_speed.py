"""What a search and a recall cost over HTTP as a store grows, and the server's memory.

python -m benchmarks.search_speed [--notes 1000 --notes 10000] [--queries 300]

The notes are generated, two sections each, and searched all at once. CPU is that of the whole
process group. The yardstick is the same questions embedded by the same model in this process.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from benchmarks.harness import Server
from benchmarks.retrieval import filler, sets
from memories import embedding


def _cost(
    call: Callable[[str], object], questions: Sequence[str], cpu: Callable[[], float]
) -> tuple[float, ...]:
    """The p50, the p95 and the mean CPU time, in ms."""
    for question in questions[:10]:
        call(question)
    times, before = [], cpu()
    for question in questions:
        started = time.perf_counter()
        call(question)
        times.append(time.perf_counter() - started)
    seconds = (
        statistics.median(times),
        statistics.quantiles(times, n=20)[-1],
        (cpu() - before) / len(questions),
    )
    return tuple(1000 * value for value in seconds)


def _print(label: str, cost: Sequence[float], memory: str = "") -> None:
    sets.print_row(label, *(f"{value:.1f}" for value in cost), memory)


def _measure(server: Server, size: int, questions: Sequence[str]) -> None:
    client, processes = server.client("reader"), server.processes()

    def cpu() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    searching = _cost(lambda text: sets.result_names(client, "search/", query=text), questions, cpu)
    recalling = _cost(lambda text: sets.result_names(client, "recall/", prompt=text), questions, cpu)
    _print(f"search, {size:,} memories", searching, f"{server.pss_megabytes():.0f}")
    _print(f"recall, {size:,} memories", recalling)


@click.command(help=__doc__)
@click.option("--notes", "sizes", type=click.IntRange(min=1), multiple=True, default=[1_000, 10_000])
@click.option("--queries", type=click.IntRange(min=20), default=300)
def main(sizes: list[int], queries: int) -> None:
    questions = filler.questions(queries)
    sets.print_header("Call", "p50 ms", "p95 ms", "CPU ms", "PSS MB")
    model = os.environ.get("HIPPOCAMPUS_EMBEDDER")
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), embedder=model) as server:
        stored = 0
        for size in sorted(sizes):
            sets.store(server.client(), filler.notes(stored, size, sections=2))
            stored = size
            server.wait_for_vectors()
            _measure(server, size, questions)
    # Only now: pages of the model shared with this process would lower the server's PSS.
    embedding.wait_until_ready(600)
    if embedder := embedding.get_embedder():
        _print("one query embedding", _cost(embedder.embed_query, questions, time.process_time))


if __name__ == "__main__":
    main()
