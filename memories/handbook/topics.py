"""Sorting notes into named topics, without a language model.

A topic's name is a tag, a folder or a word that several notes share, and whose notes are also alike in
the rest of what they say. A note without any of the chosen names joins the topic that it is most like.
"""

import math
import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Left

from memories.handbook.entries import KIND_TAGS
from memories.models import Memory
from memories.search import stored_vectors
from memories.search.labels import tag_key
from memories.search.terms import EXACT, terms

# How far each source of a name is trusted: a person chose the tag.
_TAG, _FOLDER, _WORD = 3, 2, 1
_FEWEST = {_TAG: 2, _FOLDER: 2, _WORD: 3}
_LARGEST_SHARE = {_TAG: 0.7, _FOLDER: 0.4, _WORD: 0.25}
_MOST_TOPICS = 24
_MOST_CANDIDATES = 400
# Of all the bodies together. In a large project each note gives less.
_READ_CHARS = 400_000
_DIMENSIONS = 512
# The bar for joining a topic is set so that the average note is near to this many.
_NEAR = 1.7
_LEAST_COSINE = 0.12
# A word or a compound such as "auto-commit", and the word after it.
_PHRASE = re.compile(
    r"(?<![\w'’-])([^\W\d_]{2,24}(?:-[^\W\d_]{2,24})?)(?![\w-])(?= ([^\W\d_]{2,24})(?![\w-])|)"
)


class Name(NamedTuple):
    trust: int
    spelling: str


def find_topics(memories: QuerySet[Memory], count: int, project: str) -> dict[int, str]:
    """The topic of each of these `count` memories that has one."""
    opening = Left("body", min(max(_READ_CHARS // max(count, 1), 80), 800))
    columns = ("pk", "description", opening, "tags", "triggers", "citations")
    rows = list(memories.order_by("pk").values_list(*columns))
    names = [_names(description or body[:120], *rest) for _, description, body, *rest in rows]
    holders: dict[str, list[int]] = defaultdict(list)
    for at, held in enumerate(names):
        for key in held.keys() - {_key(project)}:
            holders[key].append(at)
    if not holders:
        return {}
    ids = [row[0] for row in rows]
    vectors = _vectors(memories, ids, [f"{row[1]} {row[1]} {row[2]}" for row in rows])
    chosen = _choose(holders, names, vectors)
    if not chosen:
        return {}
    nearness = vectors @ _unit(np.array([vectors[holders[key]].sum(axis=0) for key in chosen])).T
    bar = max(float(np.quantile(nearness, max(1 - _NEAR / len(chosen), 0))), _LEAST_COSINE)
    for column, key in enumerate(chosen):
        # Cosines differ by at most 2, so a more trusted name always wins.
        nearness[holders[key], column] += [2 * names[at][key].trust for at in holders[key]]
    titles = [_title([names[at][key] for at in holders[key]]) for key in chosen]
    return {pk: titles[near.argmax()] for pk, near in zip(ids, nearness, strict=True) if near.max() > bar}


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return " ".join(term for term in terms(name, stopwords=True) if not term.startswith(EXACT))


def _names(
    line: str, tags: list[str], triggers: list[dict[str, Any]], citations: list[dict[str, Any]]
) -> dict[str, Name]:
    """By stem, so that the tag `tests`, the folder `test` and the word "testing" are one topic."""
    found: dict[str, Name] = {}
    for word, following in _PHRASE.findall(line):
        if terms(word):
            phrases = [word, f"{word} {following}"] if terms(following) else [word]
            found |= {_key(phrase): Name(_WORD, phrase) for phrase in phrases}
    paths = [one["path"] for one in citations] + [one["pattern"] for one in triggers if one["kind"] == "file"]
    for path in paths:
        folders = [part for part in path.split("/")[:-1] if _key(part) and not set(part) & set("*?{[")]
        found |= {_key(folder): Name(_FOLDER, folder) for folder in folders[-1:]}
    return found | {_key(tag) or tag: Name(_TAG, tag) for tag in tags if tag_key(tag) not in KIND_TAGS}


def _title(names: list[Name]) -> str:
    trust = max(name.trust for name in names)
    spelling = Counter(name.spelling for name in names if name.trust == trust).most_common(1)[0][0]
    return spelling.capitalize() if spelling.islower() else spelling


def _unit(rows: np.ndarray) -> np.ndarray:
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-6)[:, None]
    return rows


def _vectors(memories: QuerySet[Memory], ids: list[int], texts: list[str]) -> np.ndarray:
    """A row for each note: its rarer words, hashed, beside its stored vector if it has one."""
    worded = [Counter(terms(text)) for text in texts]
    spread = Counter(term for counts in worded for term in counts)
    places = {
        term: (crc32(term.encode()) % _DIMENSIONS, math.log(len(ids) / holders))
        for term, holders in spread.items()
        if holders > 1
    }
    words = np.zeros((len(ids), _DIMENSIONS), np.float32)
    for at, counts in enumerate(worded):
        for term in counts.keys() & places.keys():
            column, rarity = places[term]
            words[at, column] += rarity * math.sqrt(counts[term])
    # What the whole project has in common says nothing about a topic.
    words -= _unit(words).mean(axis=0)
    stored = stored_vectors(memories)
    if stored is None or not len(stored.ids):
        return _unit(words)
    meanings = np.zeros((len(ids), stored.rows.shape[1]), np.float32)
    meanings[np.isin(ids, stored.ids)] = (stored.rows - stored.rows.mean(axis=0))[np.isin(stored.ids, ids)]
    return _unit(np.hstack([_unit(words), _unit(meanings)]))


def _choose(holders: dict[str, list[int]], names: list[dict[str, Name]], vectors: np.ndarray) -> list[str]:
    """One by one, the name that best gathers notes which have no topic yet."""
    trusts = {key: max(names[at][key].trust for at in held) for key, held in holders.items()}
    fitting = (
        key
        for key in sorted(holders, key=lambda key: (-trusts[key], -len(holders[key]), key))
        if _FEWEST[trusts[key]] <= len(holders[key]) <= max(_LARGEST_SHARE[trusts[key]] * len(names), 4)
    )
    candidates = {key: np.array(holders[key]) for key in islice(fitting, _MOST_CANDIDATES)}
    likeness = {key: _likeness(vectors[held]) for key, held in candidates.items()}
    is_free = np.ones(len(names), bool)

    def worth(key: str) -> float:
        free, trust = int(is_free[candidates[key]].sum()), trusts[key]
        if free < max(_FEWEST[trust], len(candidates[key]) / 3):
            return 0
        # Any two notes that share a word are alike for that word alone.
        return (free - 2 * (trust == _WORD)) * (max(likeness[key], 0) + 0.1 * (trust - _WORD))

    chosen: list[str] = []
    while candidates and len(chosen) < min(1.2 * math.sqrt(len(names)), _MOST_TOPICS):
        best = max(candidates, key=worth)
        if worth(best) <= 0:
            break
        chosen.append(best)
        is_free[candidates.pop(best)] = False
    return chosen


def _likeness(rows: np.ndarray) -> float:
    """The mean cosine of all pairs of these unit rows."""
    total = rows.sum(axis=0)
    return float(total @ total - len(rows)) / (len(rows) * (len(rows) - 1))
