"""What the model service costs: time for queries and documents, and memory.

python -m benchmarks.embedding [--queries N] [--documents N]

It measures the model that HIPPOCAMPUS_EMBEDDER names, through the service's socket.
"""

import multiprocessing
import statistics
import tempfile
import threading
import time
from pathlib import Path

import click
import psutil

from memories import embedding
from memories.embedding import service

QUERY = "how do I restart the staging database on node-{} after a deploy"
SENTENCE = "When the queue on node-{} backs up, drain it before restarting the workers, or jobs run twice. "


def _serve(path: Path) -> None:
    service.run(path, threading.Event())


def _query_times(embedder: embedding.Embedder, count: int) -> str:
    times = []
    for number in range(count):
        started = time.perf_counter()
        embedder.embed_query(QUERY.format(number))
        times.append((time.perf_counter() - started) * 1000)
    return f"p50 {statistics.median(times):.1f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.1f} ms"


def _measure(embedder: embedding.Embedder, process: psutil.Process, queries: int, documents: int) -> None:
    click.echo(f"model: {embedder.key}")
    click.echo(f"query: {_query_times(embedder, queries)}")
    for sentences in (1, 5, 20):
        texts = [SENTENCE.format(number) * sentences for number in range(documents)]
        before = sum(process.cpu_times()[:2])
        embedder.embed_documents(texts)
        rate = documents / (sum(process.cpu_times()[:2]) - before)
        click.echo(f"documents of {len(texts[0].split())} words: {rate:.0f} in a second of CPU")
    indexing = threading.Thread(target=embedder.embed_documents, args=[texts])
    indexing.start()
    click.echo(f"query while indexing: {_query_times(embedder, queries)}")
    indexing.join()
    click.echo(f"service's memory (RSS): {process.memory_info().rss / 2**20:.0f} MB")


@click.command(help=__doc__)
@click.option("--queries", type=click.IntRange(min=2), default=200)
@click.option("--documents", type=click.IntRange(min=10), default=100)
def main(queries: int, documents: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.sock")
        child = multiprocessing.Process(target=_serve, args=[path])
        child.start()
        try:
            embedding.use_service(path, expect=True)
            embedding.wait_until_ready(600)
            if not (embedder := embedding.get_embedder()):
                raise click.ClickException(f"There is no model to measure: {embedding.status()}")
            _measure(embedder, psutil.Process(child.pid), queries, documents)
        finally:
            child.terminate()
            child.join()


if __name__ == "__main__":
    main()
