"""What a write answers: what happened, and what its author may want to do next."""

from typing import Any

from api.tools import blind
from api.tools.reading import SAME_SUBJECT, path_of
from memories import access, drafts, fingerprints, lookup, names, recall, search
from memories.actions import Result, Written
from memories.actor import READ, Actor
from memories.models import Memory, Status
from memories.search import sections

_NEAREST = 5
# In two teams' real notes, a note and the one that reversed it always had a similarity of 0.56 or more.
_NEAR = 0.45


def receipt(actor: Actor, written: Written, *remarks: str, called: str = "") -> dict[str, Any]:
    """`called` is the name that the caller gave, which is no secret from them."""
    memory = drafts.one_as_seen_by(actor, written.memory)
    facts = {
        "ok": True,
        "id": memory.pk,
        "name": memory.name,
        "project": memory.project.name,
        "path": path_of(memory),
        "chunks": len(sections.split(memory.body)),
        "status": memory.status,
        "review": memory.review,
        "result": written.result.value,
        "notice": " ".join(filter(None, [written.notice, *remarks])),
        "fingerprint": fingerprints.of(memory),
    }
    extras = {
        "branch": memory.branch,
        "masked": sorted(written.masked),
        "related_pending": _related_pending(actor, memory),
    }
    facts |= {name: value for name, value in extras.items() if value}
    if not blind.applies(actor, written):
        return facts
    known = ("name", "path") if called and names.slug(called) == names.slug(memory.name) else ()
    return blind.reply(facts, "ok", "id", "chunks", "result", "notice", "fingerprint", "masked", *known)


def _related_pending(actor: Actor, memory: Memory) -> list[dict[str, Any]]:
    if READ not in actor.scopes or not access.served(actor).filter(status=Status.PENDING).exists():
        return []
    return [
        {
            "name": found.memory.name,
            "project": found.memory.project.name,
            "description": found.memory.description,
            "similarity": round(found.similarity, 3),
        }
        for found in search.similar(actor, memory, limit=3, status=Status.PENDING)
        if found.similarity >= SAME_SUBJECT
    ]


def nearest(actor: Actor, memory: Memory, *, besides: int | None = None) -> list[str]:
    """A line for each note that this one may repeat or reverse."""
    if READ not in actor.scopes:
        return []
    seen = drafts.one_as_seen_by(actor, memory)
    # More than are shown, since a subject's superseded notes are its nearest of all.
    found = search.similar(
        actor, seen, limit=3 * _NEAREST, projects=[memory.project.name, names.TEAM_PROJECT]
    )
    return [
        f"[{one.memory.pk}] {recall.line_of(one.memory)}"
        for one in found
        if one.similarity >= _NEAR and one.memory.status != Status.SUPERSEDED and one.memory.pk != besides
    ][:_NEAREST]


def about_new_project(actor: Actor, memory: Memory) -> str:
    made = f"There was no project '{memory.project.name}', so it was made."
    if near := lookup.near_project(actor, memory.project.name):
        return f"{made} If you meant '{near}', save again with that project and replaces='[{memory.pk}]'."
    return made


def about_succession(superseded: Written, successor: Memory) -> str:
    old = superseded.memory
    if superseded.result == Result.REJECTED_BEFORE:
        return f"Memory {old.pk} stays: a reviewer has rejected this replacement."
    condition = "" if old.status == Status.SUPERSEDED else " once a reviewer agrees"
    return f"Memory {successor.pk} supersedes memory {old.pk}{condition}."


def about_branch(actor: Actor, written: Written, asked: str) -> str:
    memory = written.memory
    if memory.branch != asked and blind.applies(actor, written):
        return ""
    if memory.branch:
        return f"It serves the branch {memory.branch} until that merges."
    if asked:
        return f"It serves every branch, as the note before it did. What holds only on {asked} needs a note of its own."
    return ""
