"""Saving and marking one memory."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from api.tools import receipts
from api.tools.refusals import Declined
from memories import access, actions, fields, lookup
from memories.actions import Result, Written, create, passages
from memories.actor import Actor
from memories.errors import Invalid
from memories.models import Memory, Status, Type

# No git branch can have this name.
EVERY_BRANCH = "*"
_DEFAULT_PROJECT = "general"


@dataclass(frozen=True)
class How:
    """Whether a save replaces another note or edits part of one, and the version that it was made from."""

    replaces: str = ""
    append: bool = False
    passage: str = ""
    fingerprint: str = ""


def _status(word: str) -> str:
    try:
        return fields.clean_field("status", word)
    except Invalid:
        raise Declined(f"invalid status, use one of: {', '.join(Status.values)}") from None


def _project(name: str) -> str:
    """0.4 turns odd characters into dashes. A project that exists is taken as it is named."""
    name = name.strip()
    if not name or access.project_named(name):
        return name
    tidy = re.sub(r"(?:[^\w.-]|\.{2,})+", "-", fields.clean_field("project", name))
    return name if tidy == name else tidy.strip("-.") or name


def _filled(given: Mapping[str, Any], *, needs_body: bool = True) -> dict[str, Any]:
    """A field that is left empty keeps what the memory has."""
    filled = {name: value for name, value in given.items() if value}
    if not filled.get("name", "").strip() or (needs_body and not filled.get("body", "").strip()):
        raise Declined("name and body are required")
    filled["project"] = _project(filled.get("project", ""))
    if "status" in filled:
        filled["status"] = _status(filled["status"])
    if filled.get("type", Type.PROJECT).strip().lower() not in Type.values:
        filled["type"] = Type.PROJECT.value
    return filled


def save_fields(actor: Actor, given: Mapping[str, Any]) -> dict[str, Any]:
    """Upsert on name and project."""
    given = _filled(given)
    given["project"] = given["project"] or _DEFAULT_PROJECT
    is_new_project = not access.project_named(given["project"])
    written = actions.save_memory(actor, given, slug_name=True)
    remark = receipts.about_new_project(actor, written.memory) if is_new_project else ""
    return receipts.receipt(actor, written, remark, called=given["name"])


def save(actor: Actor, given: Mapping[str, Any], how: How) -> dict[str, Any]:
    """As `save_fields`, for an agent: it can change part of a note or replace one, and is shown the nearest."""
    if sum(map(bool, (how.replaces.strip(), how.append, how.passage))) > 1:
        raise Invalid("Give only one of 'replaces', 'append' and 'passage'.")
    given = _filled(given, needs_body=not how.passage)
    called, branch = given["name"], given.pop("branch", "").strip()
    if branch == EVERY_BRANCH:
        branch = given["branch"] = ""
    if how.append or how.passage:
        memory = lookup.to_change(actor, given.pop("name"), given.pop("project"))
        written = passages.amend_memory(
            actor, memory.pk, given, passage=how.passage, fingerprint=how.fingerprint
        )
        return receipts.receipt(actor, written, called=called)
    old = lookup.to_change(actor, how.replaces, given["project"]) if how.replaces.strip() else None
    # With a fingerprint the caller edits what they read, and must not make a new note by mistake.
    if lookup.is_bracketed_id(given["name"]) or (how.fingerprint and not old):
        meant = lookup.to_change(actor, given["name"], given["project"])
        given |= {"name": meant.name, "project": meant.project.name}
    given["project"] = given["project"] or (old.project.name if old else _DEFAULT_PROJECT)
    is_new_project = not access.project_named(given["project"])
    written, about_text = _store(actor, given, old, branch, how.fingerprint)
    memory = written.memory
    if written.result == Result.REJECTED_BEFORE:
        return receipts.receipt(actor, written, called=called)
    about_project = receipts.about_new_project(actor, memory) if is_new_project else ""
    about_branch = receipts.about_branch(actor, written, branch)
    receipt = receipts.receipt(actor, written, about_text, about_project, about_branch, called=called)
    near = receipts.nearest(actor, memory, besides=old.pk if old else None)
    return receipt | ({"nearest": near} if near else {})


def _store(
    actor: Actor, given: dict[str, Any], old: Memory | None, branch: str, fingerprint: str
) -> tuple[Written, str]:
    """The write, and a sentence on what became of any earlier text."""
    if not old:
        written = actions.save_memory(
            actor, given, slug_name=True, fingerprint=fingerprint, on_branch=branch, may_shorten=False
        )
        is_revision = written.result in (Result.REVISED, Result.PROPOSED)
        return written, "The body that you sent is now its whole text." if is_revision else ""
    written, superseded = create.replace_memory(
        actor, old.pk, given, fingerprint=fingerprint, on_branch=branch
    )
    return written, receipts.about_succession(superseded, written.memory) if superseded else ""


def mark(
    actor: Actor,
    name: str = "",
    status: str = "",
    note: str = "",
    project: str = "",
    by: str = "",
    fingerprint: str = "",
) -> dict[str, Any]:
    status = _status(status)
    if by and status != Status.SUPERSEDED:
        raise Invalid("'by' names a successor, so 'status' must be 'superseded'.")
    memory = lookup.named(actor, name, project, exact=True)
    if not by:
        written = actions.mark_memory(
            actor, memory.pk, status, note, append_note=True, fingerprint=fingerprint
        )
        return receipts.receipt(actor, written)
    successor = lookup.in_project(actor, memory.project, by) or lookup.named(actor, by, exact=True)
    written = actions.supersede_memory(actor, memory.pk, successor.pk, reason=note, fingerprint=fingerprint)
    waits = written.result == Result.PROPOSED
    return receipts.receipt(actor, written, receipts.about_succession(written, successor) if waits else "")
