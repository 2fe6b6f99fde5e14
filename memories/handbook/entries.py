"""What the handbook knows of every note, without its text, and the section that the note belongs in."""

import datetime as dt
import json
from dataclasses import dataclass, field
from functools import lru_cache

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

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
# No times, and JSON as text: converting them for every note would cost more than all the rest of the reading.
_COLUMNS = (
    *("pk", "version", "project_id", Cast("tags", TextField()), Cast("triggers", TextField())),
    *("type", "pinned", "status", "superseded_by", "strength"),
)
_parsed = lru_cache(maxsize=8192)(json.loads)


@dataclass(slots=True)
class Entry:
    pk: int
    version: int
    project_id: int
    tags_json: str
    triggers_json: str
    type: str
    pinned: bool
    status: str
    superseded_by: int | None
    strength: float
    section: str = ""
    topic: str = ""
    retold: int = 0
    is_new: bool = False
    is_disputed: bool = False
    successor: "Entry | None" = None
    # What it replaced, and what those had replaced, newest first.
    replaced: tuple["Entry", ...] = ()
    # Loaded only for the notes that are shown.
    memory: Memory = field(init=False)

    @property
    def tags(self) -> list[str]:
        return list(_parsed(self.tags_json))

    @property
    def modified(self) -> dt.datetime:
        return self.memory.modified


def _section(entry: Entry) -> str:
    if entry.status != Status.ACTIVE:
        return "work" if entry.status == Status.PENDING else "closed"
    if tagged := _tagged_section(entry.tags_json):
        return tagged
    if entry.pinned or entry.type in (Type.FEEDBACK, Type.USER):
        return "rules"
    if any(trigger["kind"] == "error" for trigger in _parsed(entry.triggers_json)):
        return "traps"
    return "decisions" if entry.replaced else "facts"


@lru_cache(maxsize=8192)
def _tagged_section(tags_json: str) -> str:
    tags = set(map(tag_key, _parsed(tags_json)))
    return next((section for tag, section in KIND_TAGS.items() if tag in tags), "")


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
            last.replaced += (entry,)
    for entry in entries.values():
        entry.section = _section(entry)
    return entries
