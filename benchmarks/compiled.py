"""What keeping compiled queries (`memories/sql.py`) saves, against Django's public querysets, in CPU time."""

import logging
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import Any
from unittest.mock import patch

from hippocampus.cli.store import start_django

_NOTES = 1_000
_ROUNDS = 15


def _run() -> None:
    from api import tokens
    from benchmarks.pages.store import WORDS, Store
    from hippocampus.operations.schema import migrate
    from hippocampus.web.review import queue
    from memories import access
    from memories.actor import Actor
    from memories.search import catalogue, search

    migrate()
    store = Store()
    store.grow_to(_NOTES)
    actor = store.agents[0]
    _, secret = tokens.create_token(Actor(actor.user), actor.user, scopes=["read"])
    related = [f"project__{name}" for name in catalogue._PROJECT_FIELDS] + ["author__username"]
    # Built once, which is as far as the public API goes.
    served = (
        access.served(actor).select_related("project", "author").only(*catalogue._MEMORY_FIELDS, *related)
    )
    waiting = [*queue._waiting(store.reviewer, queue.Filters()), *queue.upkeep.in_queue(store.reviewer, None)]
    queries = [" ".join(WORDS[at : at + 300 : 100]) for at in range(20)]

    def load(_: Any, ids: Sequence[int]) -> dict[int, Any]:
        return served.in_bulk(ids)

    def searches() -> None:
        for query in queries:
            search(actor, query)

    def public_searches() -> None:
        with patch.object(catalogue.Reader, "load", load):
            searches()

    def repeated(call: Callable[[], object]) -> Callable[[], object]:
        return lambda: [call() for _ in queries]

    cases = {
        "A search by words, whose hits are loaded either way": (searches, public_searches),
        "Finding a request's token": (
            repeated(lambda: tokens.find_token(secret)),
            repeated(lambda: tokens.with_secret(secret).select_related("user").get()),
        ),
        "Counting the review queue, for each page": (
            repeated(lambda: queue.counts(store.reviewer)),
            repeated(lambda: [rows.count() for rows in waiting]),
        ),
    }
    print(f"| With {_NOTES:,} notes | Compiled, CPU ms | Querysets, CPU ms |\n|---|---|---|")
    for label, ways in cases.items():
        rounds = [[_milliseconds(way) / len(queries) for way in ways] for _ in range(_ROUNDS)]
        compiled, public = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {label} | {compiled:.2f} | {public:.2f} |", flush=True)


def _milliseconds(call: Callable[[], object]) -> float:
    started = time.process_time()
    call()
    return (time.process_time() - started) * 1000


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="hippocampus-compiled-") as scratch:
        for name in [name for name in os.environ if name.startswith("HIPPOCAMPUS_")]:
            del os.environ[name]
        os.environ |= {"HIPPOCAMPUS_DATA": scratch, "HIPPOCAMPUS_EMBEDDER": "none"}
        start_django()
        logging.disable(logging.INFO)
        _run()
