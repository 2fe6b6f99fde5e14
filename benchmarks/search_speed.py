"""What a search and a recall cost over HTTP as a store grows, and the server's memory.

python -m benchmarks.search_speed [--notes 1000 --notes 10000] [--data DATA] [--queries 300] [--against PATH]

The notes are generated, two sections each, and searched all at once. With --data they are those of the set
`howto`, and so are the questions. CPU is that of all the server's processes, idle polling included. The
yardstick is the same questions embedded by the same model in this process.
"""

import itertools
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click
import httpx
import psutil

from benchmarks.harness import EXECUTABLE, Server
from benchmarks.retrieval import filler, sets
from memories import embedding

# Asks one question, and reads the CPU clock of whatever answers.
Timed = tuple[Callable[[str], object], Callable[[], float]]

_TURN = 30


def _costs(timed: Sequence[Timed], questions: Sequence[str]) -> list[tuple[float, ...]]:
    """The p50, the p95 and the mean CPU time of each, in ms. They take turns, to meet the same load."""
    for (call, _), question in itertools.product(timed, questions[:10]):
        call(question)
    times: list[list[float]] = [[] for _ in timed]
    spent = [0.0] * len(timed)
    for start, (at, (call, cpu)) in itertools.product(range(0, len(questions), _TURN), enumerate(timed)):
        before = cpu()
        for question in questions[start : start + _TURN]:
            started = time.perf_counter()
            call(question)
            times[at].append(1000 * (time.perf_counter() - started))
        spent[at] += 1000 * (cpu() - before)
    return [
        (statistics.median(some), statistics.quantiles(some, n=20)[-1], total / len(questions))
        for some, total in zip(times, spent, strict=True)
    ]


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


_CALLS: dict[str, Callable[[httpx.Client, str], object]] = {
    "search over MCP": _search_over_mcp,
    "search over REST": lambda client, text: sets.result_names(client, "search/", query=text),
    "recall": lambda client, text: sets.result_names(client, "recall/", prompt=text),
}


def _cpu_seconds(processes: Sequence[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _measure(servers: Mapping[str, Server], size: int, questions: Sequence[str]) -> None:
    for server in servers.values():
        server.wait_for_vectors()
    for label, call in _CALLS.items():
        timed = [
            (partial(call, server.client("reader")), partial(_cpu_seconds, server.processes()))
            for server in servers.values()
        ]
        for (whose, server), cost in zip(servers.items(), _costs(timed, questions), strict=True):
            # Two servers share pages, which would lower the PSS of each.
            memory = f"{server.pss_megabytes():.0f}" if len(servers) == 1 else ""
            _print(f"{label}, {size:,} memories{whose}", cost, memory)


@click.command(help=__doc__)
@click.option("--notes", "sizes", type=click.IntRange(min=1), multiple=True, default=[1_000, 10_000])
@click.option("--data", type=sets.DATA_FOLDER, help="Real notes and questions, in place of generated ones.")
@click.option("--queries", type=click.IntRange(min=20), default=300)
@click.option("--against", type=click.Path(exists=True), help="Another install's `hippocampus`, to time too.")
def main(sizes: list[int], data: Path | None, queries: int, against: str | None) -> None:
    if data:
        questions = [row["query"] for row in sets.queries(data, "howto")][:queries]
        batches = [sets.corpus(data, "howto")]
    else:
        questions = filler.questions(queries)
        batches = [filler.notes(*span, sections=2) for span in itertools.pairwise([0, *sorted(sizes)])]
    executables = {"": EXECUTABLE} | ({" (the other)": str(Path(against).resolve())} if against else {})
    sets.print_header("Call", "p50 ms", "p95 ms", "CPU ms", "PSS MB")
    model = os.environ.get("HIPPOCAMPUS_EMBEDDER")
    with ExitStack() as running:
        servers = {}
        for whose, executable in executables.items():
            folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
            servers[whose] = running.enter_context(Server(folder, embedder=model, executable=executable))
        for notes, size in zip(batches, itertools.accumulate(map(len, batches)), strict=True):
            for server in servers.values():
                sets.store(server.client(), notes)
            _measure(servers, size, questions)
    # Only now: pages of the model shared with this process would lower the server's PSS.
    embedding.wait_until_ready(600)
    if embedder := embedding.get_embedder():
        _print("one query embedding", *_costs([(embedder.embed_query, time.process_time)], questions))


if __name__ == "__main__":
    main()
