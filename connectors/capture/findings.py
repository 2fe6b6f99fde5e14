"""Something worth remembering, found in a conversation or a commit."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from .words import clip

Kind = Literal["decision", "rule", "preference", "error", "gotcha", "fact"]
KINDS: tuple[Kind, ...] = ("decision", "rule", "preference", "error", "gotcha", "fact")
SUMMARY_CHARS = 200
_REPLACED = 100


@dataclass(frozen=True)
class Finding:
    kind: Kind
    statement: str
    quote: str  # Verbatim, but for masked secrets.
    context: tuple[str, ...] = ()  # Paragraphs that let the statement stand alone.
    at: datetime | None = None
    triggers: tuple[dict[str, str], ...] = ()
    replaces: tuple[str, ...] = ()  # The keys of what the person had said before changing their mind.
    branch: str = ""
    inferred: bool = False  # Only the agent said it.
    description: str = ""  # Set where a model wrote the note.
    only_corrects: bool = False  # A bare report of a change, of use only where it makes a stored note untrue.
    until_now: str = ""  # The way that this replaces. It helps to find the old note, and is not stored.
    outdates: tuple[int, ...] = ()  # The stored notes that its author holds to be untrue now.

    @property
    def key(self) -> str:
        """The same whenever, and by whichever route, this part of the conversation is read."""
        identity = "\n".join((self.statement, self.quote, *self.replaces))
        return "capture:" + hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:32]

    @property
    def summary(self) -> str:
        return self.description or clip(self.statement, SUMMARY_CHARS)

    @property
    def body(self) -> str:
        paragraphs = [self.statement, *self.context]
        if not self.description and not any(self.quote in paragraph for paragraph in paragraphs):
            paragraphs.append(f"Quote: “{self.quote}”")
        return "\n\n".join(paragraphs)

    @property
    def type(self) -> str:
        return "feedback" if self.kind in ("rule", "preference") else "project"

    @property
    def tags(self) -> tuple[str, ...]:
        return (self.kind,)

    def as_item(self) -> dict[str, Any]:
        """As the `captures/` route takes it."""
        return {
            "key": self.key,
            "kind": self.kind,
            "description": self.summary,
            "body": self.body,
            "quote": self.quote,
            "triggers": list(self.triggers),
            "replaces": list(self.replaces[:_REPLACED]),
            "branch": self.branch,
            "inferred": self.inferred,
            "only_corrects": self.only_corrects,
            "until_now": self.until_now,
            "outdates": list(self.outdates),
            "drafted": bool(self.description),
            "private": self.kind == "preference",
            **({"modified": self.at.isoformat()} if self.at else {}),
        }
