"""Finding a memory by its name."""

import difflib
from collections.abc import Iterable

from memories import access, drafts, names
from memories.actor import Actor
from memories.errors import Clash, NotFound
from memories.models import Memory, Project


def own_first(memories: Iterable[Memory]) -> Memory | None:
    return min(memories, key=lambda memory: memory.is_shared, default=None)


def _called(memories: list[Memory], name: str) -> list[Memory]:
    # Hippocampus 0.4 stores a name as its slug, so there the slug is the exact name.
    return [m for m in memories if m.name == name] or [m for m in memories if m.name == names.slug(name)]


def in_project(actor: Actor, project: Project, name: str, *, or_slug: bool = False) -> Memory | None:
    """The memory that a write to this name means. The caller has checked the project."""
    spelled_alike = access.slug_holders(actor, project, names.slug(name))
    return own_first(
        _called(spelled_alike, name) if or_slug else [m for m in spelled_alike if m.name == name]
    )


def by_name(actor: Actor, name: str, project: str = "", *, exact: bool = False) -> Memory:
    """The one memory called `name` or `project/name`. A write passes `exact`; a read may differ in spelling."""
    served = access.served(actor).select_related("project", "author")
    if project:
        served = served.filter(project=access.find_project(actor, project))
    spelled_alike = list(served.filter(slug=names.slug(name)))
    found = _called(spelled_alike, name) or ([] if exact else spelled_alike)
    found = found or list(
        served.filter(pk__in=drafts.open_edits(actor).filter(changes__name=name).values("memory"))
    )
    prefix, _, rest = name.rpartition("/")
    if not found and not project and prefix and access.find_project(actor, prefix):
        return by_name(actor, rest, prefix, exact=exact)
    if len(projects := sorted({memory.project.name for memory in found})) > 1:
        raise Clash(
            f"'{name}' is in several projects: {', '.join(projects)}. Name one, as in '{projects[0]}/{name}'.",
            code="ambiguous_name",
            projects=projects,
        )
    if memory := own_first(found):
        return memory
    raise NotFound(f"not found: {names.slug(name)}", similar_names=similar_names(actor, name))


def similar_names(actor: Actor, name: str, limit: int = 8) -> list[str]:
    wanted = names.slug(name)
    served = access.served(actor).filter(raw=False)
    words = sorted(wanted.split("-"), key=len, reverse=True)[:3]
    candidates: dict[str, str] = {}
    for word in filter(None, words):
        candidates.update(served.filter(slug__contains=word[:4]).values_list("slug", "name")[:300])
    return [candidates[slug] for slug in difflib.get_close_matches(wanted, candidates, limit, cutoff=0.3)]
