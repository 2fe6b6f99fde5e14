"""From a conversation in a chat export to private memories."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from connectors.capture import Finding, extract
from connectors.formats.conversations import Conversation
from connectors.formats.documents import Document, Entry, Item, Omission
from memories import limits

# Takes a conversation, and the name of its export's format.
ChatReader = Callable[[Conversation, str], Iterator[Item]]


def plainly_said(conversation: Conversation, format: str = "") -> Iterator[Item]:
    return as_documents(conversation, extract(conversation.turns))


def as_documents(conversation: Conversation, findings: Sequence[Finding]) -> Iterator[Item]:
    if not findings:
        yield Omission(conversation.source, "the conversation holds no decision, rule, preference or fix")
    for finding in findings:
        at = finding.at or conversation.at
        fields: dict[str, Any] = {
            "description": finding.summary,
            "body": finding.body,
            "type": finding.type,
            "tags": list(finding.tags),
            "triggers": list(finding.triggers),
            "evidence": finding.quote[: limits.NOTE_CHARS],
            "modified": at.isoformat() if at else None,
            "trust": "inferred",
            "private": True,
        }
        yield Document(conversation.source, f"finding:{finding.key}", conversation.origin, [Entry(fields)])
