"""Finding a memory by its name or its id, and a project by a name that is nearly right."""

import difflib
import re
from collections.abc import Iterable

from memories import access, drafts, limits, names
from memories.actor import READ, Actor
from memories.errors import Clash, Invalid, NotFound
from memories.models import Memory, Project

# An id as hooks and people write it: 12, #12, [12], [memory 12], id 12.
_ID = r"(?:(?:memory|id) ?)?#?[0-9]{1,18}"
_IDS = re.compile(rf"[\[\s]*{_ID}(?:[\[\]\s,]+{_ID})*[\]\s,]*", re.IGNORECASE)
_BRACKETED_ID = re.compile(rf"\[{_ID}\]", re.IGNORECASE)
_LONGEST_REFERENCE = limits.NAME_CHARS + limits.PROJECT_CHARS + 1


def own_first(memories: Iterable[Memory]) -> Memory | None:
    return min(memories, key=lambda memory: memory.is_shared, default=None)


def _called(memories: list[Memory], name: str) -> list[Memory]:
    # Hippocampus 0.4 stores a name as its slug, so there the slug is the exact name.
    exact, spelling = [m for m in memories if m.name == name], names.spelling(name)
    tidy = (m for m in memories if spelling and m.name == names.tidy(m.name))
    return exact or [m for m in tidy if names.spelling(m.name) == spelling]


def _lost_its_signs(memory: Memory, name: str, body: str) -> bool:
    """Whether `c-style` was saved as "C++ style", when names were slugged whole. Only its text can tell."""
    if memory.name != names.slug(name):
        return False
    signed = set(names.spelling(name).split("-")) - set(memory.name.split("-"))
    said = {names.spelling(word) for word in f"{memory.description} {memory.body[:2_000]}".split()}
    is_about_it = signed <= said and not said & set(map(names.slug, signed))
    old, new = ({line.strip() for line in text.splitlines()} - {""} for text in (memory.body, body))
    return is_about_it or old == new or len(old & new) > max(len(old) / 2, 1)


def in_project(
    actor: Actor, project: Project, name: str, *, or_slug: bool = False, body: str = ""
) -> Memory | None:
    """The memory that a write of `body` to this name means. The caller has checked the project."""
    spelled_alike = access.slug_holders(actor, project, names.slug(name))
    if not or_slug:
        return own_first(m for m in spelled_alike if m.name == name)
    return own_first(
        _called(spelled_alike, name) or [m for m in spelled_alike if _lost_its_signs(m, name, body)]
    )


def is_bracketed_id(reference: str) -> bool:
    return bool(_BRACKETED_ID.fullmatch(reference.strip()))


def ids_in(reference: str) -> list[int]:
    """The ids, if it holds nothing else."""
    if len(reference) > _LONGEST_REFERENCE or not _IDS.fullmatch(reference):
        return []
    return [int(digits) for digits in re.findall("[0-9]+", reference)]


def ids_meant(actor: Actor, reference: str, project: str = "") -> list[int]:
    """Its ids, unless a memory has it as its name, such as `404`. In brackets it is an id whatever there is."""
    ids = ids_in(reference)
    if not ids or "[" in reference:
        return ids
    namesakes = access.served(actor).filter(slug=names.slug(reference))
    if project:
        namesakes = namesakes.filter(project=access.find_project(actor, project))
    return [] if _called(list(namesakes), reference.strip()) else ids


def named(actor: Actor, reference: str, project: str = "", *, exact: bool = False) -> Memory:
    """The one memory that an id, a name or `project/name` means."""
    if len(reference) > _LONGEST_REFERENCE:
        raise Invalid(f"'name' is longer than the limit of {limits.NAME_CHARS} characters.")
    ids = ids_meant(actor, reference, project)
    if len(ids) == 1 and (
        found := access.served(actor).select_related("project", "author").filter(pk=ids[0]).first()
    ):
        return found
    return by_name(actor, reference.strip(), project, exact=exact)


def to_change(actor: Actor, reference: str, project: str = "") -> Memory:
    """As `named`, for a write: it looks beyond the project when that has none, and needs no `read` scope."""
    if READ in actor.scopes:
        try:
            return named(actor, reference, project, exact=True)
        except NotFound:
            if not project:
                raise
            return named(actor, reference, exact=True)
    place = access.find_project(actor, project)
    if place and (found := in_project(actor, place, reference.strip(), or_slug=True)):
        return found
    if len(ids := ids_in(reference)) == 1:
        return access.writable_memory(actor, ids[0])
    raise NotFound(f"not found: {names.slug(reference)}")


def by_name(actor: Actor, name: str, project: str = "", *, exact: bool = False) -> Memory:
    """The one memory called `name` or `project/name`. A write passes `exact`; a read may differ in spelling."""
    served = access.served(actor).select_related("project", "author")
    if project:
        served = served.filter(project=access.find_project(actor, project))
    spelled_alike = list(served.filter(slug=names.slug(name)))
    slugged = [memory for memory in spelled_alike if memory.name == names.slug(name)]
    found = _called(spelled_alike, name) or slugged or ([] if exact else spelled_alike)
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


def near_project(actor: Actor, name: str) -> str:
    """The name or alias, of a project that the actor is shown, that `name` may be a slip for."""
    if READ not in actor.scopes:
        return ""
    wanted = names.slug(name[: limits.PROJECT_CHARS])
    others = access.listed_projects(actor).exclude(key=names.fold(name)).values_list("name", "aliases__name")
    known = {names.slug(one): one for pair in others for one in pair if one}
    near = difflib.get_close_matches(wanted, known, 1, cutoff=0.75)
    # Such as `acme/shop` or `shop.git` for `shop`.
    near = near or sorted((one for one in known if f"-{one}-" in f"-{wanted}-"), key=len, reverse=True)
    return known[near[0]] if near else ""
