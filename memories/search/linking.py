"""One hop along `[[links]]`, in either direction."""

from memories import links
from memories.models import Status
from memories.search import tuning
from memories.search.hits import Hit
from memories.search.ranking import Ranking, best_first
from memories.search.sql import fetch, marks

_SOURCES = 3
_MOST_ADDED = 5


def with_linked(ranking: Ranking, hits: list[Hit]) -> list[Hit]:
    found = {hit.document: hit for hit in hits}
    brought: dict[int, Hit] = {}
    for source, memory_id in _linked(ranking, hits[:_SOURCES]):
        if len(brought) < _MOST_ADDED and (document := ranking.scope.document_of(memory_id)):
            brought.setdefault(document, source)
    for document, memory in ranking.scope.load(list(brought)).items():
        source = brought[document]
        document, memory = ranking.successor(memory) or (document, memory)
        hit = found.get(document) or ranking.hit(document, memory, ranking.fusion.measured(document))
        lift = tuning.LINKED * min(source.relevance, source.score) - hit.relevance
        if lift > 0 and hit is not source and memory.status != Status.SUPERSEDED:
            hit.channels = {**hit.channels, "link": hit.channels.get("link", 0) + lift}
            hit.linked_from = source
            found[document] = hit
    return best_first(found.values())


def _linked(ranking: Ranking, sources: list[Hit]) -> list[tuple[Hit, int]]:
    """Each source, best first, with the id of each memory that it links to or that links to it."""
    actor = ranking.scope.actor
    memories = [hit.memory for hit in sources]
    written = {memory.pk: links.written_in(memory.body) for memory in memories}
    resolver = (
        links.Resolver(actor, (text for texts in written.values() for text in texts))
        if any(written.values())
        else None
    )
    incoming = (
        links.edges_to(actor, memories) if _may_have_backlinks([memory.slug for memory in memories]) else []
    )
    found = []
    for hit in sources:
        targets = [
            resolver.target(text, hit.memory.project_id) for text in written[hit.memory.pk] if resolver
        ]
        backlinks = [edge.source_id for edge in incoming if edge.target_id == hit.memory.pk]
        found += [(hit, memory_id) for memory_id in [*targets, *backlinks] if memory_id]
    return found


def _may_have_backlinks(slugs: list[str]) -> bool:
    """Most hits have none, and this costs a fraction of resolving them."""
    sql = (
        f"SELECT 1 FROM memories_link WHERE slug IN ({marks(slugs)}) OR name_slug IN ({marks(slugs)}) LIMIT 1"
    )
    return bool(slugs and fetch(sql, slugs * 2))
