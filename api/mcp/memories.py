"""The six tools of Hippocampus 0.4."""

from typing import Annotated, Any

from api.legacy import context, listings, notes
from api.mcp.registry import as_json, tool
from memories.actor import Actor


@tool(read_only=True)
def search_memory(actor: Actor, query: str, limit: int = 6, project: str = "") -> str:
    """Search the team's memory by exact token (host, error) or meaning, in any language.
    Use it before a decision, a fix or a guess about the team's systems."""
    found = context.find(actor, query, min(max(limit, 1), 15), projects=[project] if project else [])
    return context.block(query, found) or f"No memory found for: {query}"


@tool(read_only=True)
def read_memory(actor: Actor, name: Annotated[str, "name or project/name"], project: str = "") -> str:
    """Read one memory whole, with its links."""
    return as_json(notes.read(actor, name, project))


def _with_hint(receipt: dict[str, Any]) -> str:
    if "related_pending" in receipt:
        receipt["hint"] = (
            "If this completes a memory in related_pending, call mark_memory(name, 'resolved', note)."
        )
    return as_json(receipt)


@tool(read_only=False)
def save_memory(
    actor: Actor,
    name: str,
    body: Annotated[str, "Markdown that stands alone: the fact, why, exact values, [[links]]"],
    description: Annotated[str, "one line"] = "",
    type: Annotated[str, "project, reference, feedback or user"] = "",
    project: Annotated[str, "the repository's name; team for all"] = "",
    status: Annotated[str, "pending for open work"] = "",
    tags: list[str] | None = None,
    private: bool = False,
    citations: Annotated[list[dict[str, Any]] | None, "code it rests on: {path, line, text}"] = None,
    triggers: Annotated[
        list[dict[str, Any]] | None, "when to warn: {kind: file|command|error, pattern}"
    ] = None,
) -> str:
    """Save a lasting fact, decision, rule or failed attempt; not progress reports.
    The same name revises that memory. The team gets it after review."""
    given: dict[str, Any] = {
        "name": name,
        "body": body,
        "description": description,
        "type": type,
        "project": project,
    }
    given |= {
        "status": status,
        "tags": tags,
        "private": private,
        "citations": citations,
        "triggers": triggers,
    }
    return _with_hint(notes.save_fields(actor, given))


@tool(read_only=False)
def mark_memory(
    actor: Actor,
    name: str,
    status: Annotated[str, "active, pending, resolved or superseded"],
    note: str = "",
    project: str = "",
    by: Annotated[str, "the memory that supersedes it"] = "",
) -> str:
    """Set where a memory's work stands, with a note on why."""
    return _with_hint(notes.mark(actor, name, status, note, project, by))


@tool(read_only=True)
def list_pending(actor: Actor, project: str = "", limit: int = 50, offset: int = 0) -> str:
    """List open work, oldest first."""
    return listings.pending(actor, project, limit, offset)


@tool(read_only=True)
def list_memories(actor: Actor, project: str = "") -> str:
    """List a project's memories, or with no project, the projects."""
    return listings.memories(actor, project)
