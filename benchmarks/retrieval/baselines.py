"""The two rankings that ours is compared with. Neither uses our search code."""

import re
import sqlite3
from collections import Counter
from collections.abc import Sequence

import numpy as np

from benchmarks.retrieval.sets import Row
from memories.embedding import Embedder

RECIPE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_STOP_WORDS = """
a about an and are as at be by can did do does for from had has have her his how i in is it its of on or that the
their this to was were what when where which who why will with you
com como das dos essa esse esta isso mais nao para pela pelo por qual que sem uma
"""
_STOP = frozenset(_STOP_WORDS.split())


def _words(query: str) -> list[str]:
    return [word for word in dict.fromkeys(re.findall(r"\w+", query.lower())) if word not in _STOP]


class _FullText:
    def __init__(self, notes: Sequence[Row], tokenizer: str) -> None:
        self._database = sqlite3.connect(":memory:")
        self._database.execute(
            f"CREATE VIRTUAL TABLE notes USING fts5(name, description, body, tokenize='{tokenizer}')"
        )
        self._database.executemany("INSERT INTO notes VALUES (:name, :description, :body)", notes)

    def best(self, phrases: Sequence[str], limit: int) -> list[str]:
        sql = "SELECT name FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ?"
        return (
            [name for (name,) in self._database.execute(sql, [" OR ".join(phrases), limit])]
            if phrases
            else []
        )


class Bm25:
    """FTS5's own BM25, with stemming and without stop words."""

    def __init__(self, notes: Sequence[Row]) -> None:
        self._text = _FullText(notes, "porter unicode61")

    def rank(self, query: str) -> list[str]:
        return self._text.best([f'"{word}"' for word in _words(query)], 5)


class Recipe:
    """Hippocampus 0.4: prefix keywords and chunk vectors, fused by rank, and a bonus for names."""

    def __init__(self, notes: Sequence[Row], embedder: Embedder) -> None:
        self._embedder = embedder
        self._text = _FullText(notes, "unicode61 remove_diacritics 2")
        self._newest = sorted(notes, key=lambda note: note["date"], reverse=True)
        chunks = [(note, chunk) for note in notes for chunk in _chunks(note["body"])]
        self._names = [note["name"] for note, _ in chunks]
        texts = [f"{note['name']} | {note['description']}\n{chunk}"[:2000] for note, chunk in chunks]
        self._vectors = embedder.embed_documents(texts)

    def rank(self, query: str) -> list[str]:
        words = _words(query)
        by_words = self._text.best([f'"{word}"*' for word in words if len(word) >= 3][:24], 40)
        nearest = np.argsort(-(self._vectors @ self._embedder.embed_query(query[:1200])))[:400]
        by_meaning = list(dict.fromkeys(self._names[at] for at in nearest))[:40]
        scores: Counter[str] = Counter()
        for ranked in (by_words, by_meaning):
            scores.update({name: 1 / (60 + rank) for rank, name in enumerate(ranked)})
        long_words = [word for word in words[:12] if len(word) >= 4]
        named = [
            note
            for note in self._newest
            if any(word in f"{note['name']} {note['project']}" for word in long_words)
        ]
        scores.update({note["name"]: 0.006 for note in named[:12]})
        return [name for name, _ in scores.most_common(5)]


def _chunks(body: str) -> list[str]:
    chunks = []
    for section in re.split(r"(?m)^(?=## )", body):
        chunks.append("")
        for paragraph in section.split("\n\n"):
            if chunks[-1] and len(chunks[-1]) + len(paragraph) > 1400:
                chunks.append("")
            chunks[-1] += f"{paragraph}\n\n"
    return [chunk.strip() for chunk in chunks if chunk.strip()]
