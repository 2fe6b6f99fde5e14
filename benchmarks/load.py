"""Many writers and readers at once against a real server. It fails on any error."""

import itertools
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import httpx

from benchmarks.harness import Server
from benchmarks.retrieval import filler

Call = Callable[[httpx.Client, int, int], httpx.Response]
_QUESTIONS = filler.questions(500)


def write(client: httpx.Client, agent: int, turn: int) -> httpx.Response:
    number = agent * 1_000_000 + turn
    (note,) = filler.notes(number, number + 1)
    saved = client.post("memories/", json=note)
    if turn % 4 or saved.is_error:
        return saved
    change = {"body": f"{note['body']} Checked again.", "version": saved.json()["version"]}
    return client.patch(f"memories/{saved.json()['id']}/", json=change)


def read(client: httpx.Client, agent: int, turn: int) -> httpx.Response:
    question = _QUESTIONS[(agent * 31 + turn) % len(_QUESTIONS)]
    if turn % 3 == 0:
        return client.post("recall/", json={"prompt": question, "session": f"reader-{agent}"})
    return (
        client.post("search/", json={"query": question})
        if turn % 3 == 1
        else client.get("memories/?limit=20")
    )


def keep_calling(client: httpx.Client, call: Call, agent: int, until: float) -> list[tuple[object, float]]:
    outcomes: list[tuple[object, float]] = []
    for turn in itertools.takewhile(lambda _: time.monotonic() < until, itertools.count()):
        started = time.perf_counter()
        try:
            outcome: object = call(client, agent, turn).status_code
        except httpx.TransportError as error:
            outcome = type(error).__name__
        outcomes.append((outcome, time.perf_counter() - started))
    return outcomes


@click.command(help=__doc__)
@click.option("--agents", default=32, help="Of each kind.")
@click.option("--seconds", default=60)
def main(agents: int, seconds: int) -> None:
    errors = 0
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch), embedder=None) as server:
        clients = {
            write: [server.client() for _ in range(agents)],
            read: [server.client("reader") for _ in range(agents)],
        }
        server.wait_for_vectors()
        until = time.monotonic() + seconds
        with ThreadPoolExecutor(2 * agents) as pool:
            running = {
                call: [
                    pool.submit(keep_calling, client, call, agent, until) for agent, client in enumerate(own)
                ]
                for call, own in clients.items()
            }
        for call, futures in running.items():
            outcomes = [outcome for future in futures for outcome in future.result()]
            failed = Counter(status for status, _ in outcomes if status not in (200, 201))
            marks = statistics.quantiles((taken * 1000 for _, taken in outcomes), n=100)
            errors += failed.total()
            print(
                f"{agents} agents that {call.__name__}: {len(outcomes):,} calls, errors {dict(failed) or 0}, "
                f"p50 {marks[49]:.0f} ms, p99 {marks[98]:.0f} ms"
            )
        logged = [line for line in server.log.read_text().splitlines() if '"level": "error"' in line]
        print(f"errors in the server's log: {len(logged)}", *logged[:3], sep="\n")
    raise SystemExit(bool(errors or logged))


if __name__ == "__main__":
    main()
