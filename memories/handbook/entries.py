"""What the handbook knows of every note, without its text, and the section that the note belongs in."""

import datetime as dt
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from memories.models import Memory, Status, Type
from memories.search.labels import tag_key

SECTIONS = {
    "rules": "Rules",
    "decisions": "Decisions",
    "traps": "Traps",
    "work": "Open work",
    "facts": "Good to know",
    "documents": "Documents",
    "closed": "No longer current",
}
# The tags that say what kind of note it is, and not what it is about. The first that a note has counts.
KIND_TAGS = {
    "decision": "decisions",
    "document": "documents",
    "rule": "rules",
    "preference": "rules",
    "always-apply": "rules",
    "gotcha": "traps",
    "error": "traps",
    "fact": "facts",
}
_COLUMNS = (
    *("pk", "version", "project_id", "tags", "triggers", "type", "pinned", "status", "superseded_by"),
    *("status_at", "created", "modified", "strength"),
)


@dataclass
class Entry:
    pk: int
    version: int
    project_id: int
    tags: list[str]
    triggers: list[dict[str, Any]]
    type: str
    pinned: bool
    status: str
    superseded_by: int | None
    status_at: dt.datetime | None
    created: dt.datetime
    modified: dt.datetime
    strength: float
    topic: str = ""
    retold: int = 0
    is_new: bool = False
    is_disputed: bool = False
    successor: "Entry | None" = None
    # What it replaced, and what those had replaced, newest first.
    replaced: list["Entry"] = field(default_factory=list)
    # Loaded only for the notes that are shown.
    memory: Memory = field(init=False)

    @cached_property
    def section(self) -> str:
        if self.status != Status.ACTIVE:
            return "work" if self.status == Status.PENDING else "closed"
        tags = set(map(tag_key, self.tags))
        if tagged := next((section for tag, section in KIND_TAGS.items() if tag in tags), ""):
            return tagged
        if self.pinned or self.type in (Type.FEEDBACK, Type.USER):
            return "rules"
        if any(trigger["kind"] == "error" for trigger in self.triggers):
            return "traps"
        return "decisions" if self.replaced else "facts"

    @property
    def weight(self) -> tuple[Any, ...]:
        """Where there is no room for all, the greater are shown."""
        return self.pinned, self.retold, self.strength, self.modified, self.pk


def read_entries(memories: QuerySet[Memory]) -> dict[int, Entry]:
    """By id, newest first. A superseded note is also in `replaced` of the last of its successors among them."""
    rows = memories.order_by("-modified", "-pk").values_list(*_COLUMNS)
    entries = {row[0]: Entry(*row) for row in rows}
    for entry in entries.values():
        last, passed = entry, {entry.pk}
        while last.status == Status.SUPERSEDED and last.superseded_by in entries:
            last = entries[last.superseded_by]
            if last.pk in passed:  # A circle, which an earlier release could store.
                last = entry
                break
            passed.add(last.pk)
        if last is not entry:
            entry.successor = last
            last.replaced.append(entry)
    return entries
