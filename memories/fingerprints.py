"""What a person or an agent was shown, so that a decision is about that and nothing newer.

`m12v3.p5` names the memory 12 at version 3, and the proposal 5. A proposal never changes, so its id is enough.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from memories import access, drafts, field_values, names
from memories.actor import Actor
from memories.errors import Clash, Invalid
from memories.models import Memory, Proposal

_PART = re.compile(r"m([0-9]{1,18})v([0-9]{1,9})|p([0-9]{1,18})")
_MOST_PARTS = 2_000
# These change by themselves, or follow from another field, and nobody decides by them.
_INCIDENTAL = {"strength", "shelved_at", "modified", "status_at", "trust_at"}


def of(*shown: Memory | Proposal | None) -> str:
    parts = []
    for thing in shown:
        if isinstance(thing, Memory):
            parts += [f"m{thing.pk}v{thing.version}", of(thing.draft)]
        elif thing:
            parts.append(f"p{thing.pk}")
    return joined(*parts)


def joined(*fingerprints: str) -> str:
    return ".".join(dict.fromkeys(part for one in fingerprints for part in one.split(".") if part))


def of_values(values: Mapping[str, Any]) -> str:
    """For what has no version, such as a project's settings."""
    return names.text_digest(json.dumps(values, sort_keys=True, default=str))


def require_values(fingerprint: str, values: Mapping[str, Any], what: str) -> None:
    if fingerprint and fingerprint != of_values(values):
        raise stale(f"{what} changed after you were shown them, so nothing was saved.")


def stale(message: str, **details: Any) -> Clash:
    return Clash(f"{message} Read it again.", code="stale_version", **details)


@dataclass(frozen=True)
class Seen:
    """A fingerprint as an actor sent it. An empty one is false, and objects to nothing."""

    actor: Actor
    versions: Mapping[int, int]
    proposals: frozenset[int]

    @classmethod
    def read(cls, actor: Actor, fingerprint: str) -> Self:
        parts = fingerprint.split(".", _MOST_PARTS) if fingerprint else []
        matches = [match for part in parts if (match := _PART.fullmatch(part))]
        if len(matches) != len(parts):
            raise Invalid("'fingerprint' must be sent back as it was given, such as m12v3.")
        return cls(
            actor,
            {int(match[1]): int(match[2]) for match in matches if match[1]},
            frozenset(int(match[3]) for match in matches if match[3]),
        )

    def __bool__(self) -> bool:
        return bool(self.versions or self.proposals)

    def values(self, memory: Memory) -> dict[str, Any] | None:
        """The memory as it was shown. None where that version is not in the history that the actor may read."""
        current, version = field_values.snapshot(memory), self.versions.get(memory.pk, 0)
        if version == memory.version:
            return current
        revision = access.history(self.actor, memory).filter(version=version).first()
        return current | revision.snapshot if revision else None

    def draft(self, memory: Memory) -> Proposal | None:
        """The actor's own proposed edit, if they were shown one. It may have been replaced or decided since."""
        own = memory.proposals.filter(author=self.actor.user, kind=Proposal.Kind.EDIT, pk__in=self.proposals)
        return own.first() if self.proposals else None

    def values_with_draft(self, memory: Memory) -> dict[str, Any] | None:
        """The memory as it was shown, under that draft."""
        values, draft = self.values(memory), self.draft(memory)
        return values | drafts.shown_changes(draft) if values and draft else values

    def require(self, memory: Memory) -> None:
        """Refuse unless the memory was shown, and is still as it was."""
        if not self:
            return
        if memory.pk not in self.versions:
            raise stale(f"This would also decide '{memory.name}', which you were not shown.")
        current, shown = field_values.snapshot(memory), self.values(memory)
        changed = sorted(field_values.differences(shown, current).keys() - _INCIDENTAL) if shown else []
        if changed or shown is None:
            what = f" ({', '.join(changed)})" if changed else ""
            raise stale(
                f"'{memory.name}' changed after it was shown{what}, so nothing was done.",
                memory=memory.pk,
                version=memory.version,
                changed=changed,
            )

    def require_if_shown(self, memory: Memory) -> None:
        if memory.pk in self.versions:
            self.require(memory)

    def require_proposal(self, proposal: Proposal) -> None:
        if self and proposal.pk not in self.proposals:
            raise Clash(
                f"A change to '{proposal.memory.name}' waits that you were not shown, so nothing was done. "
                "Read it in the review queue.",
                code="stale_version",
            )
