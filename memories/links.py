"""`[[name]]` and `[[project/name]]` links.

A link is stored as written and resolved for each reader, so it can dangle until its target exists,
and never shows a memory that the reader may not see. Where no memory has its name, it finds one that had it,
or whose imported file has it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import QuerySet

from memories import limits, names
from memories.access.compiled import served_to
from memories.actor import Actor
from memories.models import Link, Memory, OtherName, Project, ProjectAlias, Review
from memories.sql import fetch, marks

LINK = re.compile(r"\[\[([^\[\]\n|]{1,320})(?:\|([^\[\]\n]{0,320}))?\]\]")
# In code, `[[ -f x ]]` is a shell test.
_CODE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]{1,500}`", re.MULTILINE | re.DOTALL)
_PER_QUERY = 5_000
_NEAR_PROJECTS = 50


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
    has_it_now: bool  # Rather than as another name.


def written_in(body: str) -> list[str]:
    if "[[" not in body:
        return []
    texts = (match[1].strip() for match in LINK.finditer(_CODE.sub(" ", body)))
    return list(dict.fromkeys(text for text in texts if text))[: limits.LINKS]


def _parts(text: str) -> tuple[str, str]:
    """The project (maybe empty) and the name, with any #anchor dropped."""
    project, _, name = (text.partition("#")[0] or text).rpartition("/")
    return project, name


def _spellings(text: str) -> tuple[str, str, str]:
    """What may be a memory's name, which can hold `#` and `/`: all of it, its path, and its last part."""
    return text, text.partition("#")[0] or text, _parts(text)[1]


def rows_for(memory: Memory) -> list[Link]:
    return [
        Link(source=memory, text=text, slug=names.slug(text), name_slug=names.slug(_parts(text)[1]))
        for text in written_in(memory.body)
    ]


def names_left_by(memory: Memory) -> list[OtherName]:
    """Ask before saving a memory that exists: links to its stored name and project must follow it."""
    slug, project_id, was_private, was_restricted = Memory.objects.values_list(
        "slug", "project", "private", "project__restricted"
    ).get(pk=memory.pk)
    has_moved = project_id != memory.project_id
    # Its new readers must not learn what it was called, or where it was.
    was_hidden = (was_private and not memory.private) or (was_restricted and has_moved)
    if was_hidden or not (has_moved or slug != names.slug(memory.name)):
        return []
    return [OtherName(memory=memory, project_id=project_id, slug=slug)]


class Resolver:
    """Finds the targets of many links in a few queries.

    Given the projects that the links are written in as `near`, it reads no namesakes from other projects
    until a link finds nothing in its own.
    """

    def __init__(self, actor: Actor, texts: Iterable[str], *, near: Collection[int] = ()) -> None:
        texts = set(texts)
        self._served, self._near = served_to(actor), set(near)
        # A slug and a project, or None for any -> the memories there.
        self._holders: dict[tuple[str, int | None], set[_Candidate]] = defaultdict(set)
        self._best: dict[tuple[str, int | None, str], int | None] = {}
        self._named = _project_ids({_parts(text)[0] for text in texts} - {""})
        self._unread = {names.slug(part) for text in texts for part in _spellings(text)}
        if near and len(near) + len(self._named) <= _NEAR_PROJECTS:
            self._near |= set(self._named.values())
            self._read(self._unread, self._near)
        else:
            self._near = set()

    def target(self, text: str, from_project_id: int | None) -> int | None:
        project, (whole, path, short) = _parts(text)[0], map(names.slug, _spellings(text))
        places = [(slug, where) for slug in (whole, path) for where in (from_project_id, None)]
        if project and (named := self._named.get(names.fold(project))):
            places.insert(0, (short, named))
        return next(filter(None, (self._best_in(slug, where, text) for slug, where in places)), None)

    def _best_in(self, slug: str, project_id: int | None, text: str) -> int | None:
        if slug in self._unread and project_id not in self._near:
            missing = {slug} | {other for other in self._unread if not self._holders[other, None]}
            self._read(missing)
            self._unread -= missing
        if (slug, project_id, text) not in self._best:
            spellings, holders = _spellings(text), self._holders[slug, project_id]
            best = max(
                holders,
                key=lambda found: (
                    found.has_it_now,
                    found.name in spellings,
                    len(holders) > 1 and names.spelling(found.name) in map(names.spelling, spellings),
                    bool(found.private) or found.review == Review.PROPOSED,
                    found.project_key == names.TEAM_PROJECT,
                    -found.id,
                ),
                default=None,
            )
            self._best[slug, project_id, text] = best.id if best else None
        return self._best[slug, project_id, text]

    def _read(self, slugs: Collection[str], project_ids: Collection[int] = ()) -> None:
        slugs, project_ids = list(slugs), list(project_ids)
        # `+ 0`, or SQLite would walk these projects' memories rather than look the slugs up.
        within = f"AND {{0}}.project_id + 0 IN ({marks(project_ids)})" if project_ids else ""
        for start in range(0, len(slugs), _PER_QUERY):
            some = slugs[start : start + _PER_QUERY]
            rows = self._served.rows(
                f"""SELECT id, name, slug, project_id, (SELECT key FROM memories_project WHERE id = project_id),
                review, private, 1 FROM served WHERE slug IN ({marks(some)}) {within.format("served")}
                UNION ALL SELECT served.id, name, other.slug, other.project_id, '', review, private, 0
                FROM memories_othername AS other CROSS JOIN served
                WHERE served.id = other.memory_id AND other.slug IN ({marks(some)}) {within.format("other")}""",
                [*some, *project_ids] * 2,
            )
            for found in map(_Candidate._make, rows):
                self._holders[found.slug, found.project_id].add(found)
                self._holders[found.slug, None].add(found)


def _project_ids(written: set[str]) -> dict[str, int]:
    """By key. An alias wins over an emptied project of the same name, unless that is restricted."""
    keys = [names.fold(project) for project in written]
    found: dict[str, int] = {}
    for start in range(0, len(keys), _PER_QUERY):
        some = keys[start : start + _PER_QUERY]
        found |= Project.objects.filter(key__in=some).order_by().values_list("key", "pk")
        found |= ProjectAlias.objects.filter(key__in=some).values_list("key", "project")
        found |= Project.objects.filter(key__in=some, restricted=True).order_by().values_list("key", "pk")
    return found


def _resolve(actor: Actor, rows: list[tuple[int, int, str]]) -> list[Edge]:
    """Each row is a link's source, the source's project, and the link's text."""
    if not rows:
        return []
    resolver = Resolver(actor, (text for _, _, text in rows), near={project for _, project, _ in rows})
    return [Edge(source, text, resolver.target(text, project)) for source, project, text in rows]


def edges_from(actor: Actor, memories: QuerySet[Memory] | Iterable[int]) -> list[Edge]:
    """The links written in memories that the caller already holds. A dangling one has no target."""
    links = Link.objects.filter(source__in=memories).order_by("pk")
    return _resolve(actor, list(links.values_list("source", "source__project", "text")))


def places_of(memories: Collection[Memory]) -> set[tuple[str, int]]:
    """Each slug by which a link can mean one of these memories, with the id of its project."""
    ids = [memory.pk for memory in memories]
    former = fetch(f"SELECT slug, project_id FROM memories_othername WHERE memory_id IN ({marks(ids)})", ids)
    return {*former, *((memory.slug, memory.project_id) for memory in memories)}


def edges_to(actor: Actor, memories: Iterable[Memory]) -> list[Edge]:
    """The links to these memories from those that the actor is served."""
    wanted = {memory.pk: memory for memory in memories}
    places = places_of(wanted.values())
    slugs, projects = list({slug for slug, _ in places}), list({project for _, project in places})
    # Another project's `[[setup]]` means that project's own, if it has one. Hundreds of projects may.
    rows = served_to(actor).rows(
        f"""SELECT source.id, source.project_id, link.text
        FROM memories_link AS link CROSS JOIN served AS source
        WHERE source.id = link.source_id
        AND (link.slug IN ({marks(slugs)}) OR link.name_slug IN ({marks(slugs)}))
        AND (source.project_id IN ({marks(projects)}) OR link.text LIKE %s OR NOT EXISTS (
            SELECT 1 FROM served AS own WHERE own.project_id = source.project_id
            AND own.slug = CASE WHEN link.slug IN ({marks(slugs)}) THEN link.slug ELSE link.name_slug END))
        ORDER BY link.id""",
        [*slugs, *slugs, *projects, "%/%", *slugs],
    )
    return [edge for edge in _resolve(actor, rows) if edge.target_id in wanted.keys() - {edge.source_id}]


def targets(actor: Actor, memory: Memory) -> dict[str, Memory | None]:
    """Each link in a memory's body, and where it leads."""
    texts = written_in(memory.body)
    resolver = Resolver(actor, texts, near=[memory.project_id])
    ids = {text: resolver.target(text, memory.project_id) for text in texts}
    found = Memory.objects.select_related("project").in_bulk([pk for pk in ids.values() if pk])
    return {text: found.get(pk) for text, pk in ids.items()}


def backlinks(actor: Actor, memory: Memory) -> list[Memory]:
    ids = {edge.source_id for edge in edges_to(actor, [memory])}
    return list(Memory.objects.filter(pk__in=ids).select_related("project").order_by("name"))
