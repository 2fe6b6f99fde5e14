"""`[[name]]` and `[[project/name]]` links.

A link is stored as written and resolved for each reader, so it can dangle until its target exists,
and never shows a memory that the reader may not see.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Q, QuerySet

from memories import access, limits, names
from memories.actor import Actor
from memories.models import Link, Memory, ProjectAlias, Review

LINK = re.compile(r"\[\[([^\[\]\n|]{1,320})(?:\|([^\[\]\n]{0,320}))?\]\]")
# In code, `[[ -f x ]]` is a shell test.
_CODE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]{1,500}`", re.MULTILINE | re.DOTALL)
_SLUGS_PER_QUERY = 5_000


class Edge(NamedTuple):
    source_id: int
    text: str
    target_id: int | None


class _Candidate(NamedTuple):
    id: int
    name: str
    slug: str
    project_id: int
    project_key: str
    review: str
    private: bool


def written_in(body: str) -> list[str]:
    if "[[" not in body:
        return []
    texts = (match[1].strip() for match in LINK.finditer(_CODE.sub(" ", body)))
    return list(dict.fromkeys(text for text in texts if text))[: limits.LINKS]


def _parts(text: str) -> tuple[str, str]:
    """The project (maybe empty) and the name, with any #anchor dropped."""
    project, _, name = (text.partition("#")[0] or text).rpartition("/")
    return project, name


def rows_for(memory: Memory) -> list[Link]:
    return [
        Link(source=memory, text=text, slug=names.slug(text), name_slug=names.slug(_parts(text)[1]))
        for text in written_in(memory.body)
    ]


class Resolver:
    """Finds the targets of many links in a few queries."""

    def __init__(self, actor: Actor, texts: Iterable[str]) -> None:
        texts = set(texts)
        slugs = list({names.slug(part) for text in texts for part in (text, _parts(text)[1])})
        self._by_slug: dict[str, list[_Candidate]] = defaultdict(list)
        for start in range(0, len(slugs), _SLUGS_PER_QUERY):
            found = access.served(actor).filter(slug__in=slugs[start : start + _SLUGS_PER_QUERY])
            for row in found.values_list(
                "id", "name", "slug", "project", "project__key", "review", "private"
            ):
                self._by_slug[row[2]].append(_Candidate(*row))
        qualified = any("/" in text for text in texts)
        self._aliases = dict(ProjectAlias.objects.values_list("key", "project__key")) if qualified else {}

    def target(self, text: str, from_project_id: int | None) -> int | None:
        project, name = _parts(text)
        whole, by_name = (self._by_slug.get(names.slug(part), []) for part in (text, name))
        if project:
            key = self._aliases.get(names.fold(project), names.fold(project))
            candidates = [found for found in by_name if found.project_key == key] or whole
        else:
            candidates = whole or by_name
        best = max(
            candidates,
            key=lambda found: (
                found.project_id == from_project_id,
                found.name in (text, name),
                found.private or found.review == Review.PROPOSED,
                found.project_key == names.TEAM_PROJECT,
                -found.id,
            ),
            default=None,
        )
        return best.id if best else None


def _resolve(actor: Actor, links: QuerySet[Link]) -> list[Edge]:
    rows = list(links.order_by("pk").values_list("source", "source__project", "text"))
    resolver = Resolver(actor, (text for _, _, text in rows))
    return [Edge(source, text, resolver.target(text, project)) for source, project, text in rows]


def edges_from(actor: Actor, memories: QuerySet[Memory] | Iterable[int]) -> list[Edge]:
    """The links written in memories that the caller already holds. A dangling one has no target."""
    return _resolve(actor, Link.objects.filter(source__in=memories))


def edges_to(actor: Actor, memories: Iterable[Memory]) -> list[Edge]:
    """The links to these memories from those that the actor is served."""
    slugs = {memory.pk: memory.slug for memory in memories}
    links = Link.objects.filter(Q(slug__in=slugs.values()) | Q(name_slug__in=slugs.values()))
    edges = [edge for edge in _resolve(actor, links) if edge.target_id in slugs]
    if not edges:
        return []
    served = set(
        access.served(actor).filter(pk__in=[e.source_id for e in edges]).values_list("pk", flat=True)
    )
    return [edge for edge in edges if edge.source_id in served and edge.source_id != edge.target_id]


def targets(actor: Actor, memory: Memory) -> dict[str, Memory | None]:
    """Each link in a memory's body, and where it leads."""
    texts = written_in(memory.body)
    resolver = Resolver(actor, texts)
    ids = {text: resolver.target(text, memory.project_id) for text in texts}
    found = Memory.objects.select_related("project").in_bulk([pk for pk in ids.values() if pk])
    return {text: found.get(pk) for text, pk in ids.items()}


def backlinks(actor: Actor, memory: Memory) -> list[Memory]:
    ids = {edge.source_id for edge in edges_to(actor, [memory])}
    return list(Memory.objects.filter(pk__in=ids).select_related("project").order_by("name"))
