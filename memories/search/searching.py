"""Search: the answer to a question that someone asked."""

from collections.abc import Sequence
from typing import Any

from memories import access, limits
from memories.actor import READ, Actor
from memories.errors import Invalid
from memories.search import linking, meaning, ordering, tuning
from memories.search.hits import Hit
from memories.search.ranking import Ranking, preference_for, rerank
from memories.search.scope import Filters, Scope
from memories.search.terms import readable
from memories.search.words import Words

NO_GOOD_MATCH = "Nothing matches well. These are only the nearest memories."


def search(
    actor: Actor,
    query: str,
    *,
    limit: int = 10,
    current_project: str = "",
    history: bool = False,
    expand: bool = True,
    prefix: bool = False,
    **filters: Any,
) -> list[Hit]:
    """The best memories for a query, among those that the actor is served and `Filters` lets through.

    `history` keeps superseded memories beside their successors, `expand` follows links, and `prefix`
    takes the last word as unfinished.
    """
    access.require(actor, READ)
    if len(query) > limits.QUERY_CHARS:
        raise Invalid(f"The query has {len(query):,} characters; the limit is {limits.QUERY_CHARS:,}.")
    query, limit = readable(query), max(1, min(limit, limits.RESULTS))
    if not query.strip():
        return []
    # The model works, in its own process, while the words are looked up.
    finish_meaning = meaning.begin(query, limit)
    scope = Scope(actor, Filters(**filters))
    words = Words(scope, query, prefix=prefix, everyday=tuning.EVERYDAY_WORD)
    preference = preference_for(scope, current_project)
    ranking = Ranking(scope, words, finish_meaning(scope), preference, limit)
    ranking.fusion.add_neighbours()
    ranking.fusion.add_exact()
    hits = ordering.newer_first(rerank(query, ranking.hits(history=history)))
    if expand:
        hits = linking.with_linked(ranking, hits)
    return ordering.with_room_for_raw(ordering.raw_last(hits), limit)


def only_nearest(hits: Sequence[Hit]) -> bool:
    """Whether there are hits, and none matches well. Whoever shows them then says `NO_GOOD_MATCH`."""
    return bool(hits) and not any(hit.matches_well for hit in hits)
