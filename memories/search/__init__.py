"""Finding memories by their words and their meaning. `docs/search.md` describes the ranking."""

from memories.search.hits import Hit
from memories.search.searching import NO_GOOD_MATCH, only_nearest, search
from memories.search.similarity import Similar, StoredVectors, similar, stored_vectors

__all__ = [
    "NO_GOOD_MATCH",
    "Hit",
    "Similar",
    "StoredVectors",
    "only_nearest",
    "search",
    "similar",
    "stored_vectors",
]
