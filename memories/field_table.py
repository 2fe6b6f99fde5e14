"""Each field of a memory that has a history, declared once. The client reads it too, so there is no Django here.

Input checks, revisions, the mirror, REST and its schema, export and import all follow this table. A field's default
and choices are those of its column in `models.Memory`.
"""

import datetime as dt
from enum import Enum, Flag, auto
from typing import Any, NamedTuple

from memories import limits

TRIGGER_KINDS = ("file", "command", "error")
# Hippocampus 0.4 takes Portuguese statuses in files and in calls.
STATUS_ALIASES = {
    "ativa": "active",
    "pendente": "pending",
    "resolvida": "resolved",
    "substituida": "superseded",
}


class Kind(Enum):
    LINE = auto()
    TEXT = auto()
    CHOICE = auto()
    FLAG = auto()
    DAY = auto()
    TIME = auto()
    TAGS = auto()
    TRIGGERS = auto()
    CITATIONS = auto()
    SCORE = auto()  # From -1 to 1.
    MEMORY = auto()  # Another memory's id.


class Use(Flag):
    """Where a field goes besides revisions and the mirror, which hold every one."""

    NONE = 0
    INPUT = auto()  # A caller may set it. Without this, only actions do.
    REPLY = auto()  # REST shows it.
    EXPORT = auto()  # `export` writes it, and `import` reads it.
    AUTHORED = auto()  # Changing it changes what the memory says, and not just its state.
    RESTORE = auto()  # Restoring a whole version brings it back, and a proposed edit shows it to its author.
    BLIND = auto()  # A token that cannot read sees it, even of a memory that someone else wrote.


# The usual combinations.
PORTABLE = Use.INPUT | Use.REPLY | Use.EXPORT
CONTENT = PORTABLE | Use.AUTHORED | Use.RESTORE


class Field(NamedTuple):
    name: str
    kind: Kind
    uses: Use
    limit: int = 0  # The characters of a text, or the items of a list.
    required: bool = False  # It may not be empty.
    help: str = ""  # For the REST schema, where the column's `help_text` will not do.


# The mirror's files list the fields in this order, so add one at the end.
_TABLE = (
    Field(
        "name", Kind.LINE, CONTENT, limits.NAME_CHARS, required=True, help="By default, its opening words."
    ),
    Field("description", Kind.TEXT, CONTENT, limits.DESCRIPTION_CHARS),
    Field("body", Kind.TEXT, CONTENT, limits.BODY_CHARS, required=True, help="Markdown, with [[links]]."),
    Field("type", Kind.CHOICE, CONTENT | Use.BLIND),
    Field("tags", Kind.TAGS, CONTENT, limits.TAGS),
    Field("triggers", Kind.TRIGGERS, CONTENT, limits.TRIGGERS),
    Field("citations", Kind.CITATIONS, CONTENT, limits.CITATIONS),
    Field("pinned", Kind.FLAG, CONTENT | Use.BLIND),
    Field(
        "delivery",
        Kind.CHOICE,
        CONTENT | Use.BLIND,
        help="`lead`: never whole unasked. `search`: never unasked.",
    ),
    Field("modified", Kind.TIME, PORTABLE | Use.BLIND, help="The note's own date, as a day or a time."),
    Field("status_at", Kind.TIME, PORTABLE | Use.BLIND),
    Field("trust_at", Kind.TIME, Use.REPLY | Use.BLIND),
    Field("shelved_at", Kind.TIME, Use.NONE),
    Field("archived_at", Kind.TIME, Use.NONE),
    Field("project", Kind.LINE, PORTABLE | Use.BLIND, limits.PROJECT_CHARS, required=True),
    Field("layer", Kind.CHOICE, PORTABLE | Use.BLIND),
    Field(
        "branch",
        Kind.LINE,
        PORTABLE | Use.AUTHORED,
        limits.LABEL_CHARS,
        help="Recalled only on this branch, until it merges.",
    ),
    Field("private", Kind.FLAG, PORTABLE | Use.BLIND),
    Field("raw", Kind.FLAG, Use.REPLY | Use.BLIND),
    Field("status", Kind.CHOICE, PORTABLE | Use.BLIND),
    Field("status_note", Kind.TEXT, PORTABLE | Use.AUTHORED, limits.NOTE_CHARS),
    Field("superseded_by", Kind.MEMORY, Use.REPLY),
    Field("trust", Kind.CHOICE, PORTABLE | Use.BLIND, help="Only a reviewer sets `verified`."),
    Field("recheck_on", Kind.DAY, PORTABLE | Use.BLIND),
    Field(
        "review", Kind.CHOICE, PORTABLE | Use.BLIND, help="Only a reviewer sets it, and only on a new memory."
    ),
    Field("review_note", Kind.TEXT, Use.REPLY, limits.NOTE_CHARS),
    Field("strength", Kind.SCORE, Use.NONE),
    Field("wrong", Kind.FLAG, Use.REPLY | Use.BLIND),
    Field(
        "session",
        Kind.LINE,
        Use.INPUT | Use.REPLY,
        limits.LABEL_CHARS,
        help="The agent session it came from.",
    ),
    Field("origin", Kind.LINE, PORTABLE | Use.AUTHORED, limits.ORIGIN_CHARS),
    Field("origin_key", Kind.LINE, PORTABLE, limits.LABEL_CHARS),
    Field("evidence", Kind.TEXT, PORTABLE | Use.AUTHORED, limits.NOTE_CHARS),
)
FIELDS = {field.name: field for field in _TABLE}

# The columns that are not in the table, since no revision holds them. A test fails for one that is in neither.
INTERNAL = (
    *("id", "uid", "version", "created", "updated"),
    *("author", "source", "agent", "batch", "derived_from"),  # Where it came from, which never changes.
    *("last_useful_at", "served_count", "last_served_at"),  # Counted without a revision.
    *("slug", "digest", "mirror_path", "mirror_key"),  # Worked out from other fields.
)


def names(uses: Use = Use.NONE, *kinds: Kind) -> tuple[str, ...]:
    """The fields that have all these uses and, if any kinds are given, one of those."""
    return tuple(field.name for field in _TABLE if uses in field.uses and (not kinds or field.kind in kinds))


def plain(value: Any) -> Any:
    """A field's value as JSON holds it."""
    if isinstance(value, dt.datetime):
        return value.astimezone(dt.UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, dt.date):
        return value.isoformat()
    return str(value) if isinstance(value, str) else value
