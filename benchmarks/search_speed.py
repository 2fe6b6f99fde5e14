"""What a search and a recall cost over HTTP as a store grows, and the server's memory.

python -m benchmarks.search_speed [--notes 1000 --notes 10000] [--data DATA] [--queries 300] [--executable PATH]

The notes are generated, two sections each, and searched all at once. With --data they are those of the set
`howto`, and so are the questions. CPU is that of all the server's processes, idle polling included. The
yardstick is the same questions embedded by the same model in this process.
"""

import itertools
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import httpx

from benchmarks.harness import EXECUTABLE, Server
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


def _search_over_mcp(client: httpx.Client, query: str) -> None:
    call = {"name": "search_memory", "arguments": {"query": query}}
    reply = client.post(
        client.base_url.join("/mcp"),
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers={"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"},
    )
    if reply.raise_for_status().json()["result"].get("isError"):
        raise click.ClickException(f"The search failed: {reply.text}")


def _measure(server: Server, size: int, questions: Sequence[str]) -> None:
    server.wait_for_vectors()
    client, processes = server.client("reader"), server.processes()

    def cpu() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    calls: dict[str, Callable[[str], object]] = {
        "search over MCP": lambda text: _search_over_mcp(client, text),
        "search over REST": lambda text: sets.result_names(client, "search/", query=text),
        "recall": lambda text: sets.result_names(client, "recall/", prompt=text),
    }
    for label, call in calls.items():
        _print(f"{label}, {size:,} memories", _cost(call, questions, cpu), f"{server.pss_megabytes():.0f}")


@click.command(help=__doc__)
@click.option("--notes", "sizes", type=click.IntRange(min=1), multiple=True, default=[1_000, 10_000])
@click.option("--data", type=sets.DATA_FOLDER, help="Real notes and questions, in place of generated ones.")
@click.option("--queries", type=click.IntRange(min=20), default=300)
@click.option("--executable", default=EXECUTABLE, help="Another install's `hippocampus`, to compare with.")
def main(sizes: list[int], data: Path | None, queries: int, executable: str) -> None:
    real = [row["query"] for row in sets.queries(data, "howto")] if data else []
    questions = real[:queries] or filler.questions(queries)
    sets.print_header("Call", "p50 ms", "p95 ms", "CPU ms", "PSS MB")
    model = os.environ.get("HIPPOCAMPUS_EMBEDDER")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), embedder=model, executable=executable) as server,
    ):
        if data:
            sets.store(server.client(), notes := sets.corpus(data, "howto"))
            _measure(server, len(notes), questions)
        else:
            for stored, size in itertools.pairwise([0, *sorted(sizes)]):
                sets.store(server.client(), filler.notes(stored, size, sections=2))
                _measure(server, size, questions)
    # Only now: pages of the model shared with this process would lower the server's PSS.
    embedding.wait_until_ready(600)
    if embedder := embedding.get_embedder():
        _print("one query embedding", _cost(embedder.embed_query, questions, time.process_time))


if __name__ == "__main__":
    main()
