"""Reading, saving and marking one memory by its name."""

import re
from collections.abc import Mapping
from typing import Any

from api.legacy.base import Declined
from memories import access, actions, drafts, fields, limits, links, lookup, search
from memories.actions import Written
from memories.actor import READ, Actor
from memories.errors import Invalid
from memories.models import Memory, Status, Type
from memories.search import sections

_SAME_SUBJECT = 0.5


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


def _name(name: str) -> str:
    if len(name) > limits.NAME_CHARS + limits.PROJECT_CHARS + 1:
        raise Invalid(f"'name' is longer than the limit of {limits.NAME_CHARS} characters.")
    return name.strip()


def read(actor: Actor, name: str = "", project: str = "") -> dict[str, Any]:
    memory = drafts.one_as_seen_by(actor, lookup.by_name(actor, _name(name), project))
    successor = access.served(actor).filter(pk=memory.superseded_by_id or 0).first()
    alike = search.similar(actor, memory, embed=False)
    return {
        "id": memory.pk,
        **summary(memory),
        "body": memory.body,
        "links_to": [
            target.name if target else text for text, target in links.targets(actor, memory).items()
        ],
        "linked_from": [source.name for source in links.backlinks(actor, memory)],
        "similar": [found.memory.name for found in alike if found.similarity >= _SAME_SUBJECT],
        **{field: getattr(memory, field) for field in ("tags", "trust", "review", "private", "status_note")},
        "author": memory.author.username,
        "superseded_by": successor.name if successor else None,
    }


def _status(word: str) -> str:
    try:
        return fields.clean_field("status", word)
    except Invalid:
        raise Declined(f"invalid status, use one of: {', '.join(Status.values)}") from None


def _project(name: str) -> str:
    """0.4 turns odd characters into dashes. A project that exists is taken as it is named."""
    name = name.strip()
    if not name or access.project_named(name):
        return name or "general"
    tidy = re.sub(r"(?:[^\w.-]|\.{2,})+", "-", fields.clean_field("project", name))
    return name if tidy == name else tidy.strip("-.") or name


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
        if found.similarity >= _SAME_SUBJECT
    ]


def _receipt(actor: Actor, written: Written) -> dict[str, Any]:
    memory = drafts.one_as_seen_by(actor, written.memory)
    receipt = {
        "ok": True,
        "id": memory.pk,
        "name": memory.name,
        "project": memory.project.name,
        "path": path_of(memory),
        "chunks": len(sections.split(memory.body)),
        "status": memory.status,
        "review": memory.review,
        "result": written.result.value,
        "notice": written.notice,
    }
    extras = {"masked": sorted(written.masked), "related_pending": _related_pending(actor, memory)}
    return receipt | {name: value for name, value in extras.items() if value}


def save_fields(actor: Actor, given: Mapping[str, Any]) -> dict[str, Any]:
    """Upsert on name and project. A field that is left empty keeps what the memory has."""
    given = {name: value for name, value in given.items() if value}
    if not given.get("name", "").strip() or not given.get("body", "").strip():
        raise Declined("name and body are required")
    given["project"] = _project(given.get("project", ""))
    if "status" in given:
        given["status"] = _status(given["status"])
    if given.get("type", Type.PROJECT).strip().lower() not in Type.values:
        given["type"] = Type.PROJECT.value
    return _receipt(actor, actions.save_memory(actor, given, slug_name=True))


def save(
    actor: Actor,
    name: str = "",
    body: str = "",
    description: str = "",
    type: str = "",
    project: str = "",
    status: str = "",
    tags: list[str] | None = None,
) -> dict[str, Any]:
    given = {"name": name, "body": body, "description": description, "type": type}
    return save_fields(actor, given | {"project": project, "status": status, "tags": tags})


def mark(
    actor: Actor, name: str = "", status: str = "", note: str = "", project: str = "", by: str = ""
) -> dict[str, Any]:
    status = _status(status)
    if by and status != Status.SUPERSEDED:
        raise Invalid("'by' names a successor, so 'status' must be 'superseded'.")
    memory = lookup.by_name(actor, _name(name), project, exact=True)
    if not by:
        return _receipt(actor, actions.mark_memory(actor, memory.pk, status, note, append_note=True))
    successor = lookup.in_project(actor, memory.project, by) or lookup.by_name(actor, _name(by), exact=True)
    return _receipt(actor, actions.supersede_memory(actor, memory.pk, successor.pk, reason=note))
