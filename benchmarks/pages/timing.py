"""Each page through Django's whole stack, in this process, so that its queries can be counted."""

import logging
import statistics
import time
from typing import NamedTuple

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.pages.store import WORDS, Store
from hippocampus.operations.schema import migrate
from hippocampus.web.review import queue
from memories import embedding
from memories.actor import Actor
from memories.models import Memory
from memories.search import indexer

TARGET_MS = 150
# A page may ask a few queries more or fewer as its rows differ in kind. One for each row would be dozens.
_SPARE_QUERIES = 3
ADMIN_LISTS = ("memory", "revision", "proposal", "delivery", "project")


class Measured(NamedTuple):
    first_ms: float
    median_ms: float
    cpu_ms: float
    queries: int


def _pages(store: Store) -> dict[str, tuple[Actor, str]]:
    served = Memory.objects.filter(review="approved", deliveries__isnull=False, links__isnull=False)
    memory = served.earliest("pk").get_absolute_url()
    waiting = Memory.objects.filter(review="proposed").earliest("pk")
    paths = {
        "/": "/",
        "/ filtered": "/?project=project-3&status=active",
        "/ searching": f"/?q={WORDS[3]}+{WORDS[200]}+{WORDS[40][:4]}",
        "/review/": "/review/",
        "/review/ filtered": f"/review/?author={waiting.author}&order=oldest",
        "a card's similar memories": f"/review/m{waiting.pk}v{waiting.version}/similar/",
        "a memory": memory,
        "the editor": f"{memory}edit/",
        "link completion": "/memories/names/?project=project-3&q=note-299",
        "/mine/": "/mine/?show=approved",
        "/graph/": "/graph/",
        "the graph's data": "/graph/data/",
        "the graph's data, one project": "/graph/data/?project=project-3",
        "the graph's data, searching": f"/graph/data/?q={WORDS[3]}",
        "/activity/": "/activity/",
        "/activity/ of a project": "/activity/?project=project-3",
        "/activity/ of a person": "/activity/?person=writer1",
        "the recall plots": "/activity/recalls/",
        "/upkeep/": "/upkeep/",
        "/projects/": "/projects/",
        "/tokens/": "/tokens/",
    }
    admin = {f"admin: {model}": (store.admin, f"/admin/memories/{model}/") for model in ADMIN_LISTS}
    admin |= {
        f"{path} as an admin": (store.admin, path)
        for path in ("/", "/review/", "/activity/", "/activity/recalls/", "/people/")
    }
    return {label: (store.reviewer, path) for label, path in paths.items()} | admin


def _measure(actor: Actor, path: str, repeats: int) -> Measured:
    client = Client(SERVER_NAME="localhost")
    client.force_login(actor.user)
    wall, cpu = [], []
    for _ in range(repeats + 1):
        started, cpu_started = time.perf_counter(), time.process_time()
        status = client.get(path).status_code
        wall.append((time.perf_counter() - started) * 1000)
        cpu.append((time.process_time() - cpu_started) * 1000)
        if status != 200:
            raise RuntimeError(f"{path} answered {status}.")
    with CaptureQueriesContext(connection) as queries:
        client.get(path)
    return Measured(wall[0], statistics.median(wall[1:]), statistics.median(cpu[1:]), len(queries))


def _at_size(store: Store, size: int, repeats: int, with_model: bool) -> dict[str, Measured]:
    store.grow_to(size)
    if with_model:
        indexer.catch_up()
    print(f"{Memory.objects.count():,} memories, {queue.count(store.reviewer):,} to review", flush=True)
    return {label: _measure(actor, path, repeats) for label, (actor, path) in _pages(store).items()}


def run(size: int, repeats: int, *, with_model: bool) -> bool:
    """Print the table, and say whether every page met the target."""
    # The log names each slow request, which the table does too.
    logging.disable(logging.INFO)
    migrate()
    if with_model and not embedding.wait_until_ready(600):
        raise RuntimeError(f"The model did not load: {embedding.status()}")
    store = Store()
    # A store kept from an earlier run is past the small size, and has no count to compare with.
    small = _at_size(store, size // 10, 1, with_model) if Memory.objects.count() <= size // 10 else {}
    large = _at_size(store, size, repeats, with_model)
    print("\n| Page | Median ms | CPU ms | First request ms | Queries | Queries at a tenth of the rows |")
    print("|---|---|---|---|---|---|")
    missed = []
    for label, page in large.items():
        before = small[label].queries if small else None
        times = f"{page.median_ms:.0f} | {page.cpu_ms:.0f} | {page.first_ms:.0f}"
        print(f"| {label} | {times} | {page.queries} | {before or 'not measured'} |")
        if page.median_ms >= TARGET_MS or (before and page.queries > before + _SPARE_QUERIES):
            missed.append(label)
    print(
        f"\nAt or over {TARGET_MS} ms, or with more queries as the rows grow: {', '.join(missed) or 'none'}."
    )
    return not missed
