"""Two states of a memory, as the differences that a person would want to read."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from memories import field_values

# Dates follow from the other fields, and a successor may be hidden from the reader.
_UNSHOWN = (*field_values.TIMES, "superseded_by", "review_note")
_LABELS = {"body": "text", "recheck_on": "check again on"}


class Change(NamedTuple):
    label: str
    old: str
    new: str


def as_text(field: str, value: Any) -> str:
    if field == "tags":
        return ", ".join(value or [])
    if field == "triggers":
        return "\n".join(f"{trigger['kind']}: {trigger['pattern']}" for trigger in value or [])
    if field == "citations":
        return "\n".join(f"{cited['path']}:{cited['line']}\n{cited['text']}" for cited in value or [])
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2f}"
    return "" if value is None else str(value)


def between(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Change]:
    """`new` may hold only some of the fields."""
    found = (
        Change(
            _LABELS.get(name, name.replace("_", " ")), as_text(name, old.get(name)), as_text(name, new[name])
        )
        for name in field_values.FIELDS
        if name in new and name not in _UNSHOWN and old.get(name) != new[name]
    )
    return [change for change in found if change.old != change.new]
