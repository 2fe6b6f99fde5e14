"""A large PostgreSQL store, written straight into the tables: no revisions, no mirror, generated vectors."""

import datetime as dt
import uuid
from collections import Counter
from types import SimpleNamespace
from typing import Any

import numpy as np
from django.db import connection, transaction

from benchmarks.retrieval import filler
from memories import actions, embedding, names
from memories.actor import Actor
from memories.models import Memory, Review
from memories.postgres import bulk
from memories.search import calibration, index, meaning, texts
from memories.search.backends import backend
from memories.sql import fetch

_TABLES = ("memories_memory", "memories_document", "memories_section", "memories_postings")
_CHUNK = 5_000
_REAL_VECTORS = 256
_NOISE = 0.15


def _copy(table: str, rows: list[dict[str, Any]]) -> None:
    bulk.copy_rows(table, rows[0], (list(row.values()) for row in rows))


class GeneratedStore:
    def __init__(self) -> None:
        embedding.wait_until_ready(600)
        embedder = embedding.get_embedder()
        assert embedder, embedding.status()
        self._embedder, self._scale = embedder, calibration.measure(embedder)
        self._real = embedder.embed_documents([note["body"] for note in filler.notes(0, _REAL_VECTORS)])
        self._chance = np.random.default_rng(0)
        job = Actor.job("benchmark")
        self._projects = {
            note["project"]: actions.ensure_project(job, note["project"]) for note in filler.notes(0, 20)
        }
        actions.configure_project(job, self._projects["office-0"], restricted=True)
        plain = Memory(author=job.user, review=Review.APPROVED, source="benchmark", version=1)
        self._plain = {
            field.column: field.get_db_prep_save(field.pre_save(plain, True), connection)
            for field in Memory._meta.concrete_fields
        }

    def fill(self, size: int) -> None:
        # Row 0 stands for no document, so that a row's number is its document's id.
        self._vectors = np.zeros((size + 1, self._real.shape[1]), np.float32)
        with transaction.atomic():
            with bulk.unindexed(_TABLES):
                for start in range(1, size + 1, _CHUNK):
                    self._add(start, min(start + _CHUNK, size + 1))
            for table in _TABLES:
                bulk.continue_ids(table)
        bulk.settle(bulk.our_tables())

    def _generate_vectors(self, count: int) -> np.ndarray:
        parts = self._real[self._chance.integers(len(self._real), size=(count, 3))]
        mixed = (parts * self._chance.dirichlet([1, 1, 1], count)[..., None]).sum(axis=1)
        mixed += self._chance.normal(0, _NOISE / mixed.shape[1] ** 0.5, mixed.shape)
        return mixed / np.linalg.norm(mixed, axis=1, keepdims=True)

    def _add(self, start: int, stop: int) -> None:
        self._vectors[start:stop] = self._generate_vectors(stop - start)
        memories, documents, sections, postings = [], [], [], []
        for pk, note in enumerate(filler.notes(start, stop), start):
            path, digest = f"memories/{note['project']}/{pk}.md", names.text_digest(note["body"])
            own = {"id": pk, "uid": uuid.uuid4(), "project_id": self._projects[note["project"]].pk}
            own |= {"name": note["name"], "slug": note["name"], "body": note["body"], "digest": digest}
            own |= {"mirror_path": path, "mirror_key": path}
            own["modified"] = dt.datetime.fromisoformat(note["date"]).replace(tzinfo=dt.UTC)
            memories.append(self._plain | own)
            # A model instance would cost more than all the rest.
            memory: Any = SimpleNamespace(**{**memories[-1], "tags": []})
            terms, vector = texts.weighted_terms(memory), self._vectors[pk]
            sitting = texts.sitting(memory)
            documents.append(
                {
                    "id": pk,
                    "memory_id": pk,
                    "digest": index.FORMAT_MARK,
                    "length": len(terms),
                    "sitting": sitting,
                }
            )
            section = {"document_id": pk, "position": 0, "digest": index.digest(note["body"])}
            section |= {
                "model": self._scale.model,
                "bits": self._scale.bits(vector),
                "vector": vector.tobytes(),
            }
            sections.append(section)
            postings += [(term, pk, count) for term, count in Counter(terms).items()]
        for table, rows in zip(_TABLES, (memories, documents, sections), strict=False):
            _copy(table, rows)
        bulk.copy_rows("memories_postings", ("term", "document_id", "count"), postings)

    def shares_of_nearest_found(self, question: str) -> list[float]:
        """Of the 10 nearest by exact cosine: through the graph, and by comparing all bits as SQLite does."""
        vector, allowed = self._embedder.embed_query(question), np.ones(len(self._vectors), bool)
        wanted, bits = np.argsort(self._vectors @ vector)[-10:], self._scale.bits(vector)
        found = backend().nearest(self._scale.model, vector, bits, allowed, meaning.NEAREST_SECTIONS)
        differing = np.count_nonzero(
            (self._vectors > self._scale.centre) != (vector > self._scale.centre), axis=1
        )
        compared = np.argsort(differing)[: meaning.NEAREST_SECTIONS]
        return [float(np.isin(wanted, ids).mean()) for ids in (np.array(found), compared)]

    def database_processes(self) -> list[int]:
        return [
            pid for (pid,) in fetch("SELECT pid FROM pg_stat_activity WHERE datname = current_database()")
        ]

    def megabytes(self) -> float:
        return fetch("SELECT pg_database_size(current_database())")[0][0] / 1e6
