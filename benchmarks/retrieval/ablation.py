"""The same search with one part changed at a time. It runs in this process, on a stopped server's store."""

import functools
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.retrieval import sets
from benchmarks.retrieval.sets import Row
from hippocampus.cli.store import start_django

_CHANGES: dict[str, tuple[str, Any]] = {
    "no words": ("tuning.WORDS", 1e-6),
    "no meaning": ("meaning.begin", lambda text, wanted: lambda scope: None),
    "no neighbours": ("tuning.NEIGHBOURS", {}),
    "no dates from the query": ("dates.named_in", lambda text: []),
    "quoted values embedded too": ("meaning.subject", lambda text: text),
    "no lift for exact codes": ("fusion.Fusion.add_exact", lambda fusion: None),
    "no newer-first rule": ("tuning.SAME_FACT", 2),
    "exact vector search": ("meaning.NEAREST_SECTIONS", 10**6),
    "title terms counted once": ("tuning.TITLE_REPEATS", 1),
    "no lean towards the title": ("tuning.TITLE_SHARE", 0),
}


def ranker(data_folder: Path) -> sets.Ranker:
    """It embeds each text once, however often the ranking is changed."""
    os.environ["HIPPOCAMPUS_DATA"] = str(data_folder)
    start_django()
    from memories import embedding
    from memories.actor import Actor
    from memories.search import search

    embedding.wait_until_ready(600)
    actor = Actor.job("benchmark")
    if embedder := embedding.get_embedder():
        embed = embedder.embed_documents
        embed_one = functools.cache(lambda text: embed([text])[0])
        mock.patch.multiple(
            embedder,
            embed_query=functools.cache(embedder.embed_query),
            embed_documents=lambda texts: np.array([embed_one(text) for text in texts]),
        ).start()

    def rank(query: Row) -> list[str]:
        return [
            hit.memory.name for hit in search(actor, query["query"], limit=5, projects=[query["project"]])
        ]

    return rank


def print_table(data_folder: Path, asked: Mapping[str, list[Row]]) -> None:
    rank = ranker(data_folder)
    sets.print_header("Change", *asked)
    sets.print_row("none", *(sets.recall_at_five(rank, queries) for queries in asked.values()))
    for name, (target, value) in _CHANGES.items():
        with changed(target, value):
            sets.print_row(name, *(sets.recall_at_five(rank, queries) for queries in asked.values()))


@contextmanager
def changed(target: str, value: Any) -> Iterator[None]:
    from django.db import transaction

    from memories.models.index import Section
    from memories.search import index, indexer

    with transaction.atomic(), mock.patch(f"memories.search.{target}", value):
        if target == "tuning.TITLE_REPEATS":
            index.rebuild()
        if target == "tuning.TITLE_SHARE":
            Section.objects.update(model=Section.NOT_EMBEDDED)
            indexer.catch_up()
        yield
        transaction.set_rollback(True)
