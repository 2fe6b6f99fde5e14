"""The mirror's file format: Claude Code's, with every other field under `metadata`."""

import contextlib
import hashlib
import json
import re
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db.models import Prefetch, QuerySet

from memories import field_table, field_values, frontmatter, limits
from memories.field_table import Kind, Use
from memories.models import Memory, Project

FORMAT = 1
_MAX_BYTES = 16 * limits.BODY_CHARS
_ALWAYS_WRITTEN = ("tags", *field_table.names(Use.INPUT, Kind.FLAG))
# A file's checksum covers the rest of it, so the file alone tells whether a person has edited it.
_UNSIGNED = "0" * 16
_CHECKSUM_LINE = re.compile(r'^(  checksum: ")([0-9a-f]{16})"$', re.MULTILINE)


def _checksum(text: str) -> str:
    # Git may change the line endings on checkout, and that is no edit.
    unsigned = _CHECKSUM_LINE.sub(rf'\g<1>{_UNSIGNED}"', text.replace("\r", ""), count=1)
    return hashlib.sha256(unsigned.encode()).hexdigest()[:16]


def for_rendering(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    sources = Prefetch("derived_from", Memory.objects.only("uid"))
    return memories.select_related("project", "author").prefetch_related("superseded_by", sources)


def render(memory: Memory) -> str:
    state = field_values.snapshot(memory)
    top = {"name": state.pop("name"), "description": state.pop("description")}
    body = state.pop("body")
    state |= {
        "superseded_by": str(memory.superseded_by.uid) if memory.superseded_by else None,
        "derived_from": sorted(str(source.uid) for source in memory.derived_from.all()),
        "author": memory.author.username,
        "source": memory.source,
        "agent": memory.agent,
        "created": field_values.plain(memory.created),
        "updated": field_values.plain(memory.updated),
        "version": memory.version,
        "id": memory.pk,
        "uid": str(memory.uid),
        "format": FORMAT,
        "checksum": _UNSIGNED,
    }
    metadata = {name: value for name, value in state.items() if value or name in _ALWAYS_WRITTEN}
    text = frontmatter.render(top, {"node_type": "memory", **metadata}, body)
    return _CHECKSUM_LINE.sub(rf'\g<1>{_checksum(text)}"', text, count=1)


def render_project(project: Project) -> str:
    members = project.memberships.order_by("user__username").values_list(
        "user__username", "role", "user__is_guest"
    )
    described = {
        "format": FORMAT,
        "name": project.name,
        "restricted": project.restricted,
        "auto_approve": project.auto_approve,
        "half_life_days": project.half_life_days,
        "verbosity": project.verbosity,
        "aliases": sorted(project.aliases.values_list("name", flat=True)),
        "members": {name: role for name, role, _ in members},
        "guests": [name for name, _, is_guest in members if is_guest],
    }
    return json.dumps(described, ensure_ascii=False, indent=2) + "\n"


@dataclass(frozen=True)
class MirrorFile:
    path: Path
    header: dict[str, Any]
    body: str
    is_edited: bool

    @property
    def uid(self) -> uuid.UUID | None:
        with contextlib.suppress(ValueError):
            return uuid.UUID(str(self.header.get("uid")))
        return None

    def number(self, key: str) -> int:
        value = str(self.header.get(key, ""))
        return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else 0

    @property
    def version(self) -> int:
        return self.number("version")


def read_text(path: Path) -> str:
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {_MAX_BYTES:,} bytes")
    return frontmatter.decode(path.read_bytes())


def read(path: Path) -> MirrorFile:
    """Raises OSError or ValueError, naming the cause."""
    text = read_text(path)
    header, body = frontmatter.split(text)
    file = MirrorFile(path, header, body, header.get("checksum") != _checksum(text))
    if file.number("format") > FORMAT:
        raise ValueError("it was written by a newer release of Hippocampus")
    return file
