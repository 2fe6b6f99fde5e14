"""One hop along `[[links]]`, in either direction."""

import itertools
from collections.abc import Sequence

from memories import links
from memories.actor import Actor
from memories.models import Memory, Status
from memories.search import tuning
from memories.search.hits import Hit
from memories.search.ranking import Ranking, best_first
from memories.search.scope import Filters, Scope
from memories.sql import fetch, marks

_SOURCES = 3
_MOST_ADDED = 5


def with_linked(ranking: Ranking, hits: list[Hit]) -> list[Hit]:
    found = {hit.document: hit for hit in hits}
    brought: dict[int, Hit] = {}
    sources = {hit.memory.pk: hit for hit in hits[:_SOURCES]}
    for source_id, memory_id in _linked(ranking.scope.actor, [hit.memory for hit in sources.values()]):
        if len(brought) < _MOST_ADDED and (document := ranking.scope.document_of(memory_id)):
            brought.setdefault(document, sources[source_id])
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


def linked_notes(actor: Actor, memories: Sequence[Memory], *, same_projects: bool = False) -> list[Memory]:
    """A few current notes that are linked with these memories, those of the first memory first."""
    own = {memory.pk for memory in memories}
    linked = dict.fromkeys(pk for _, pk in _linked(actor, memories) if pk not in own)
    if not linked:
        return []
    scope = Scope(actor, Filters(raw=False))
    if same_projects:
        scope.allowed &= scope.in_projects([memory.project_id for memory in memories])
    documents = filter(None, map(scope.document_of, linked))
    found: list[Memory] = []
    while some := list(itertools.islice(documents, _MOST_ADDED - len(found))):
        found += [memory for memory in scope.load(some).values() if memory.status != Status.SUPERSEDED]
    return found


def _linked(actor: Actor, memories: Sequence[Memory]) -> list[tuple[int, int]]:
    """The id of each memory, in order, with that of each memory that it links to or that links to it."""
    written = {memory.pk: links.written_in(memory.body) for memory in memories}
    texts = [text for texts in written.values() for text in texts]
    resolver = (
        links.Resolver(actor, texts, near={memory.project_id for memory in memories}) if texts else None
    )
    incoming = links.edges_to(actor, memories) if _may_have_backlinks(memories) else []
    found = []
    for memory in memories:
        targets = [resolver.target(text, memory.project_id) for text in written[memory.pk] if resolver]
        backlinks = [edge.source_id for edge in incoming if edge.target_id == memory.pk]
        found += [(memory.pk, other) for other in [*targets, *backlinks] if other]
    return found


def _may_have_backlinks(memories: Sequence[Memory]) -> bool:
    """Most hits have none, and this costs a fraction of resolving them."""
    slugs, ids = [memory.slug for memory in memories], [memory.pk for memory in memories]
    sql = f"""SELECT 1 FROM memories_link WHERE slug IN ({marks(slugs)}) OR name_slug IN ({marks(slugs)})
        UNION ALL SELECT 1 FROM memories_othername JOIN memories_link ON name_slug = memories_othername.slug
        WHERE memory_id IN ({marks(ids)})
        UNION ALL SELECT 1 FROM memories_othername JOIN memories_link USING (slug)
        WHERE memory_id IN ({marks(ids)}) LIMIT 1"""
    return bool(memories and fetch(sql, slugs * 2 + ids * 2))
