"""The handbook of one large project: its queries, CPU time and size, through Django's whole stack."""

import argparse
import logging
import os
import random
import statistics
import tempfile
import time
from typing import Any

from hippocampus.cli.store import start_django

_KINDS = ("rule", "decision", "decision", "gotcha", "gotcha", "fact", "document")
_PAGES = {
    "The page": "/handbook/?project=shop",
    "A page of one section": "/handbook/?project=shop&section=traps",
    "The export": "/handbook/export/?project=shop",
}
_REPEATS = 5


def _run(size: int) -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from benchmarks.pages.store import Store
    from hippocampus.operations.schema import migrate
    from memories import actions
    from memories.models import Memory

    class OneProject(Store):
        def _note(self, number: int) -> dict[str, Any]:
            note = super()._note(number)
            return note | {"project": "shop", "tags": [random.Random(number).choice(_KINDS), *note["tags"]]}

    def measure(path: str) -> tuple[float, int, int]:
        started = time.process_time()
        with CaptureQueriesContext(connection) as queries:
            reply = client.get(path)
        if reply.status_code != 200:
            raise RuntimeError(f"{path} answered {reply.status_code}.")
        return (time.process_time() - started) * 1000, len(queries), len(reply.content) // 1000

    logging.disable(logging.INFO)
    migrate()
    store, client = OneProject(), Client(SERVER_NAME="localhost")
    client.force_login(store.reviewer.user)
    print("| Notes | Request | CPU ms | Queries | kB |\n|---|---|---|---|---|")
    for notes in (size // 10, size):
        # A store kept from an earlier run is past the small size.
        if notes < size and Memory.objects.count() > notes:
            continue
        store.grow_to(notes)
        measure(_PAGES["The page"])
        actions.create_memory(store.reviewer, {"project": "shop", "body": f"One more than {notes}."})
        runs = {"The page, first after a change": [measure(_PAGES["The page"])]}
        runs |= {label: [measure(path) for _ in range(_REPEATS)] for label, path in _PAGES.items()}
        for label, measured in runs.items():
            cpu, queries, size_kb = (statistics.median(column) for column in zip(*measured, strict=True))
            print(f"| {notes:,} | {label} | {cpu:,.0f} | {queries} | {size_kb:,} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.handbook", description=__doc__)
    parser.add_argument("--notes", type=int, default=5_000, help="A tenth as many are measured first.")
    parser.add_argument("--data", help="Keep the store in this folder, and use it again on the next run.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="hippocampus-handbook-") as scratch:
        for name in [name for name in os.environ if name.startswith("HIPPOCAMPUS_")]:
            del os.environ[name]
        os.environ |= {"HIPPOCAMPUS_DATA": options.data or scratch, "HIPPOCAMPUS_EMBEDDER": "none"}
        start_django()
        _run(options.notes)


if __name__ == "__main__":
    main()
