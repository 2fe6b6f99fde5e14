"""Finding memories by their words and their meaning. `docs/search.md` describes the ranking."""

from memories.search.hits import Hit
from memories.search.searching import search
from memories.search.similarity import Similar, StoredVectors, similar, stored_vectors

__all__ = ["Hit", "Similar", "StoredVectors", "search", "similar", "stored_vectors"]
