"""Reading memories: one with all that is known of it, or several in few words."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from memories import access, drafts, fingerprints, links, lookup, recall, search
from memories.actor import Actor
from memories.errors import Invalid
from memories.models import Memory, Status, Trust

SAME_SUBJECT = 0.5
MOST_AT_ONCE = 20
# About 7,000 tokens: what one call may take of an agent's context.
_CHARS_AT_ONCE = 24_000


def timestamp(moment: Any) -> str | None:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}" if moment else None


def path_of(memory: Memory) -> str:
    return "/".join(memory.mirror_path.split("/")[-2:])


def summary(memory: Memory) -> dict[str, Any]:
    return {
        "name": memory.name,
        "project": memory.project.name,
        "type": memory.type,
        "description": memory.description,
        "modified": timestamp(memory.modified),
        "status": memory.status,
        "status_at": timestamp(memory.status_at),
        "path": path_of(memory),
    }


def _successor(actor: Actor, memory: Memory) -> Memory | None:
    return (
        access.served(actor).filter(pk=memory.superseded_by_id).first() if memory.superseded_by_id else None
    )


def _rivals(actor: Actor, memory: Memory) -> list[int]:
    pairs = access.conflicts(actor).filter(Q(first=memory.pk) | Q(second=memory.pk))
    sides = {side for pair in pairs.values_list("first", "second") for side in pair} - {memory.pk}
    return sorted(access.served(actor).filter(pk__in=sides).values_list("pk", flat=True)) if sides else []


def warnings(actor: Actor, memory: Memory) -> list[str]:
    """Why not to rely on it. They quote nobody: what a teammate gave as their reason is not reviewed."""
    found = []
    if memory.wrong:
        found.append("It was reported wrong. Check it before you rely on it.")
    if memory.status == Status.SUPERSEDED:
        successor = _successor(actor, memory)
        found.append(f"It is superseded by memory {successor.pk}." if successor else "It is superseded.")
    if memory.trust == Trust.STALE:
        found.append(
            f"It is stale since {memory.trust_at or memory.updated:%Y-%m-%d}, and may no longer hold."
        )
    if memory.draft:
        found.append("This is your own revision, which waits for review. The team has the earlier text.")
    found += [f"Memory {rival} disputes it." for rival in _rivals(actor, memory)]
    waiting = recall.waiting_changes(actor, [memory.pk]).values()
    return found + [f"{remark[0].upper()}{remark[1:]}." for remark in waiting]


def read(actor: Actor, name: str = "", project: str = "") -> dict[str, Any]:
    memory = drafts.one_as_seen_by(actor, lookup.named(actor, name, project))
    successor = _successor(actor, memory)
    alike = search.similar(actor, memory, embed=False)
    against = warnings(actor, memory)
    return {
        # First, so that it is read before a long body, and survives a client that cuts the reply.
        **({"warning": " ".join(against)} if against else {}),
        "id": memory.pk,
        "fingerprint": fingerprints.of(memory),
        **summary(memory),
        "body": memory.body,
        "links_to": [
            target.name if target else text for text, target in links.targets(actor, memory).items()
        ],
        "linked_from": [source.name for source in links.backlinks(actor, memory)],
        "similar": [found.memory.name for found in alike if found.similarity >= SAME_SUBJECT],
        **{field: getattr(memory, field) for field in ("tags", "trust", "review", "private", "status_note")},
        **({"branch": memory.branch} if memory.branch else {}),
        "author": memory.author.username,
        "superseded_by": successor.name if successor else None,
    }


def several(actor: Actor, ids: Sequence[int]) -> tuple[str, list[int]]:
    """One block with these memories, as a hook gives them, and the ids of those that were found."""
    ids = list(dict.fromkeys(ids))
    if len(ids) > MOST_AT_ONCE:
        raise Invalid(f"That is {len(ids):,} ids; the limit is {MOST_AT_ONCE} at once.")
    found = access.served(actor).select_related("project", "author").in_bulk(ids)
    memories = drafts.as_seen_by(actor, (found[one] for one in ids if one in found))
    room = _room_for_each([len(memory.body) for memory in memories]) if len(memories) > 1 else None
    block = recall.frame(recall.Note(memory, _text(actor, memory, room)) for memory in memories)
    missing = ", ".join(str(one) for one in ids if one not in found)
    return "\n".join(filter(None, [block, missing and f"Not found: {missing}."])), list(found)


def _room_for_each(lengths: list[int]) -> int | None:
    """The length to which the longest are cut so that all fit, or None if they do as they are."""
    left = _CHARS_AT_ONCE
    for done, length in enumerate(sorted(lengths)):
        if length > (share := left // (len(lengths) - done)):
            return share
        left -= length
    return None


def _text(actor: Actor, memory: Memory, room: int | None) -> str:
    body = memory.body.strip()
    is_cut = room is not None and len(body) > room
    # No fingerprint for a text that was not shown whole.
    ending = (
        f"… (cut: read it alone for all {len(body):,} characters)"
        if is_cut
        else f"(fingerprint {fingerprints.of(memory)})"
    )
    return "\n".join([*(f"WARNING: {one}" for one in warnings(actor, memory)), body[:room], ending])
