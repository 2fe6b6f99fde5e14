"""Memories as a graph: which to show, the links written among them, and the links that their meaning suggests."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import islice

import numpy as np
from django.db.models import Q, QuerySet

from memories import access, links
from memories.actor import Actor
from memories.models import Link, Memory, OtherName
from memories.search import stored_vectors

Pair = tuple[int, int]

# Comparing all with all grows with the square, so only so many memories get suggestions.
MOST_COMPARED = 2_000
_NEAREST = 4
_SAME_SUBJECT = 0.6
# Hippocampus 0.4 asks less of a memory that would otherwise stand alone.
_FOR_AN_ORPHAN = 0.25


def drawn(actor: Actor) -> QuerySet[Memory]:
    """Raw chat and issue text would swamp the notes that people wrote."""
    return access.served(actor).filter(raw=False)


def written_links(actor: Actor, written: QuerySet[Link]) -> list[Pair]:
    """Source and target of each of these links that leads to another memory."""
    slugs = Q(slug__in=written.values("slug")) | Q(slug__in=written.values("name_slug"))
    holders: dict[str, list[int]] = defaultdict(list)
    for slug, pk in access.served(actor).filter(slugs).values_list("slug", "pk"):
        holders[slug].append(pk)
    other_names = set(OtherName.objects.filter(slugs).values_list("slug", flat=True))
    pairs: list[tuple[int, int | None]] = []
    unsure = []
    for pk, source, slug, name_slug in written.values_list("pk", "source", "slug", "name_slug"):
        # Nearly every link can mean one memory only, and the full rule costs ten times as much.
        if other_names & {slug, name_slug}:
            unsure.append(pk)
        elif slug == name_slug and len(holders[slug]) == 1:
            pairs.append((source, holders[slug][0]))
        elif holders[slug] or holders[name_slug]:
            unsure.append(pk)
    pairs += _resolved(actor, unsure)
    return sorted({(source, target) for source, target in pairs if target and target != source})


def _resolved(actor: Actor, link_ids: list[int], step: int = 5_000) -> Iterable[tuple[int, int | None]]:
    for start in range(0, len(link_ids), step):
        chosen = Link.objects.filter(pk__in=link_ids[start : start + step])
        rows = list(chosen.values_list("source", "source__project", "text"))
        resolver = links.Resolver(actor, (text for _, _, text in rows))
        yield from ((source, resolver.target(text, project)) for source, project, text in rows)


def _links_from(actor: Actor, ids: Collection[int]) -> list[Pair]:
    return written_links(actor, Link.objects.filter(source__in=ids)) if ids else []


def newest(actor: Actor, memories: QuerySet[Memory], limit: int) -> tuple[list[int], list[Pair], bool]:
    """Up to `limit` of them, the links from those, and whether that is all of them.

    Past the limit, a share of the room goes to what the newest link to: else most links would lead nowhere.
    """
    recent = list(memories.order_by("-updated").values_list("pk", flat=True)[: limit + 1])
    if len(recent) <= limit:
        return recent, _links_from(actor, recent), True
    seeds = recent[: limit * 3 // 5]
    pairs = _links_from(actor, seeds)
    targets = memories.filter(pk__in=list({target for _, target in pairs})[: 5 * limit]).values_list(
        "pk", flat=True
    )
    ids = list(islice(dict.fromkeys([*seeds, *targets, *recent]), limit))
    return ids, pairs + _links_from(actor, ids[len(seeds) :]), False


def around(actor: Actor, seeds: list[int], limit: int, hops: int = 2) -> tuple[list[int], list[Pair]]:
    """These memories and those within a few links of them, in either direction."""
    found, edge = dict.fromkeys(seeds), seeds
    for _ in range(hops):
        reached = list(Memory.objects.filter(pk__in=edge).only("slug", "project"))
        slugs = {slug for slug, _ in links.places_of(reached)}
        touching = Link.objects.filter(Q(source__in=edge) | Q(slug__in=slugs) | Q(name_slug__in=slugs))
        near = {end for pair in written_links(actor, touching) if found.keys() & pair for end in pair}
        further = drawn(actor).filter(pk__in=sorted(near - found.keys())[: 5 * limit])
        edge = list(further.values_list("pk", flat=True)[: max(limit - len(found), 0)])
        found |= dict.fromkeys(edge)
    return list(found), _links_from(actor, list(found))


def suggested_links(ids: list[int], written: Collection[Pair]) -> list[tuple[int, int, float]]:
    """Unlinked pairs on one subject, among memories that the caller already holds. None without a model."""
    vectors = stored_vectors(Memory.objects.filter(pk__in=ids[:MOST_COMPARED]))
    if vectors is None or len(vectors.ids) < 2:
        return []
    cosines = vectors.rows @ vectors.rows.T
    np.fill_diagonal(cosines, -1)
    joined = {(min(pair), max(pair)) for pair in written}
    has_link = {end for pair in written for end in pair}
    found: dict[Pair, float] = {}
    everyone = np.arange(len(cosines))
    for rank in range(_NEAREST):
        nearest = cosines.argmax(axis=1)
        closeness = vectors.meaning(cosines[everyone, nearest])
        cosines[everyone, nearest] = -1
        for one, other, close in zip(
            vectors.ids.tolist(), vectors.ids[nearest].tolist(), closeness.tolist(), strict=True
        ):
            pair = (min(one, other), max(one, other))
            if pair not in joined and close >= (_SAME_SUBJECT if rank or one in has_link else _FOR_AN_ORPHAN):
                found[pair] = round(close, 2)
    return [(one, other, close) for (one, other), close in found.items()]
