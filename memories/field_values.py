"""A memory's changeable state as plain JSON values: what revisions, proposals and the mirror hold."""

from collections.abc import Mapping
from typing import Any

from memories import field_table
from memories.field_table import Kind, Use
from memories.field_table import plain as plain
from memories.models import Memory

TEXT = ("description", "body")
CONTENT = field_table.names(Use.RESTORE)
BESIDES_TEXT = tuple(name for name in CONTENT if name not in TEXT)
TIMES = field_table.names(Use.NONE, Kind.TIME)
FIELDS = field_table.names()
_AUTHORED = field_table.names(Use.AUTHORED)


def snapshot(memory: Memory) -> dict[str, Any]:
    """`project` is a name, and `superseded_by` an id."""
    related = {"project": memory.project.name, "superseded_by": memory.superseded_by_id}
    return {name: related[name] if name in related else plain(getattr(memory, name)) for name in FIELDS}


def differences(current: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    return {name: plain(value) for name, value in wanted.items() if current.get(name) != plain(value)}


def content_differs(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Whether they differ in anything that an author writes."""
    return any(one[name] != other[name] for name in _AUTHORED if name in one and name in other)


def assign(memory: Memory, values: Mapping[str, Any]) -> None:
    """Set snapshot values on a memory, all but `project`, which takes a lookup and a check."""
    for name, value in values.items():
        if name == "superseded_by":
            memory.superseded_by_id = value
        elif name != "project":
            setattr(memory, name, Memory.column(name).to_python(value))
