"""A memory's changeable state as plain JSON values: what revisions, proposals and the mirror hold."""

import datetime as dt
from collections.abc import Mapping
from typing import Any

from memories.models import Memory

TEXT = ("description", "body")
# What its author writes.
CONTENT = ("name", *TEXT, "type", "tags", "triggers", "citations", "pinned", "delivery")
WRITTEN = (*CONTENT, "status_note", "evidence", "origin", "branch")
TIMES = ("modified", "status_at", "trust_at", "shelved_at", "archived_at")
FIELDS = (
    *CONTENT,
    *TIMES,
    *("project", "layer", "branch", "private", "raw", "status", "status_note", "superseded_by"),
    *("trust", "recheck_on", "review", "review_note", "strength", "wrong"),
    *("session", "origin", "origin_key", "evidence"),
)


def plain(value: Any) -> Any:
    if isinstance(value, dt.datetime):
        return value.astimezone(dt.UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, dt.date):
        return value.isoformat()
    return str(value) if isinstance(value, str) else value


def snapshot(memory: Memory) -> dict[str, Any]:
    """`project` is a name, and `superseded_by` an id."""
    related = {"project": memory.project.name, "superseded_by": memory.superseded_by_id}
    return {name: related[name] if name in related else plain(getattr(memory, name)) for name in FIELDS}


def differences(current: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    return {name: plain(value) for name, value in wanted.items() if current.get(name) != plain(value)}


def content_differs(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Whether they differ in anything that an author writes."""
    return any(one[name] != other[name] for name in WRITTEN if name in one and name in other)


def assign(memory: Memory, values: Mapping[str, Any]) -> None:
    """Set snapshot values on a memory, all but `project`, which takes a lookup and a check."""
    for name, value in values.items():
        if name == "superseded_by":
            memory.superseded_by_id = value
        elif name != "project":
            setattr(memory, name, Memory._meta.get_field(name).to_python(value))  # type: ignore[union-attr]
