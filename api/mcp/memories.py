"""The six tools that Hippocampus 0.4 has too."""

from typing import Annotated, Any

from api.mcp.registry import as_json, tool
from api.tools import listings, reading, saving, searching
from memories import lookup
from memories.actions import outcomes
from memories.actor import Actor
from memories.errors import Invalid


@tool(read_only=True)
def search_memory(actor: Actor, query: str, limit: int = 6, project: str = "") -> str:
    """Search the team's memory by exact token (host, error) or meaning, in any language.
    Use it before a decision, a fix or a guess about the team's systems."""
    found = searching.find(actor, query, min(max(limit, 1), 15), projects=[project] if project else [])
    return searching.block(query, found) or f"No memory found for: {query}"


@tool(read_only=True)
def read_memory(
    actor: Actor,
    name: Annotated[str, "name or project/name"] = "",
    project: str = "",
    ids: Annotated[list[str] | None, {"items": {"type": "integer"}}] = None,
) -> str:
    """Open the lines that bear on your task, such as "[12] ...", by their ids, several at once.
    Or read one memory by name, with its links."""
    if ids and not all(map(lookup.ids_in, ids)):
        raise Invalid("'ids' takes numbers, such as [12, 15]. A name goes in 'name'.")
    if not ids and not name.strip():
        raise Invalid("Give 'ids', such as [12, 15], or a 'name'.")
    wanted = [number for one in ids or () for number in lookup.ids_in(one)]
    in_name = lookup.ids_meant(actor, name, project)
    if wanted and name.strip():
        in_name = in_name or [lookup.named(actor, name, project).pk]
    if wanted or len(in_name) > 1:
        reply, opened = reading.several(actor, wanted + in_name)
    else:
        found = reading.read(actor, name, project)
        reply, opened = as_json(found), [found["id"]]
    outcomes.record_opened(actor, opened)
    return reply


def _with_hint(receipt: dict[str, Any]) -> str:
    # The new note serves one branch, so marking the old one superseded would leave the others with neither.
    # Saved with `replaces`, it serves wherever the old one did.
    supersede = (
        "save this again with replaces='[its id]'"
        if "branch" in receipt
        else f"call mark_memory(name='[its id]', status='superseded', by='[{receipt['id']}]')"
    )
    hints = {
        "related_pending": "If this completes a memory in related_pending, call mark_memory(name, 'resolved', note).",
        "nearest": f"If this makes a note in nearest untrue, {supersede}.",
    }
    hint = " ".join(text for field, text in hints.items() if field in receipt)
    return as_json(receipt | {"hint": hint} if hint else receipt)


@tool(read_only=False)
def save_memory(
    actor: Actor,
    name: str,
    body: Annotated[str, "Markdown that stands alone: the fact, why, exact values, [[links]]"],
    description: Annotated[
        str,
        'Often all that others see, so state the point: "Deploy by tag, never by script", not "Deploy notes"',
    ] = "",
    type: Annotated[str, "project, reference, feedback or user"] = "",
    project: Annotated[str, "the repository's name; team for all"] = "",
    status: Annotated[str, "pending for open work"] = "",
    tags: list[str] | None = None,
    private: bool = False,
    citations: Annotated[list[dict[str, Any]] | None, "code it rests on: {path, line, text}"] = None,
    triggers: Annotated[
        list[dict[str, Any]] | None, "when to warn: {kind: file|command|error, pattern}"
    ] = None,
    replaces: Annotated[str, "id or name of the note that this makes untrue"] = "",
    append: Annotated[bool, "add body to the end of the named note"] = False,
    passage: Annotated[str, "exact words in the named note, which body replaces"] = "",
    branch: Annotated[str, "the unmerged git branch it holds on; * for all"] = "",
    fingerprint: Annotated[str, "as read, to keep a teammate's newer edit"] = "",
) -> str:
    """Save at once when the user corrects you, a decision is made or reversed, or a hard bug is understood;
    not progress reports. The same name rewrites that note. Answers with the nearest notes.
    The team gets it after review."""
    given = {"name": name, "body": body, "description": description, "type": type, "project": project}
    more = {"status": status, "tags": tags, "private": private, "citations": citations, "triggers": triggers}
    how = saving.How(replaces, append, passage, fingerprint)
    return _with_hint(saving.save(actor, {**given, **more, "branch": branch}, how))


@tool(read_only=False)
def mark_memory(
    actor: Actor,
    name: Annotated[str, "or id"],
    status: Annotated[str, "active, pending, resolved or superseded"],
    note: str = "",
    project: str = "",
    by: Annotated[str, "the memory that supersedes it"] = "",
    fingerprint: str = "",
) -> str:
    """Set where a memory's work stands, with a note on why."""
    return _with_hint(saving.mark(actor, name, status, note, project, by, fingerprint))


@tool(read_only=True)
def list_pending(actor: Actor, project: str = "", limit: int = 50, offset: int = 0) -> str:
    """List open work, oldest first."""
    return listings.pending(actor, project, limit, offset)


@tool(read_only=True)
def list_memories(
    actor: Actor,
    project: str = "",
    limit: int = listings.PAGE,
    offset: int = 0,
    briefing: Annotated[bool, "what a session should start with"] = False,
    branch: str = "",
) -> str:
    """List a project's memories, newest first, or with no project, the projects."""
    if briefing:
        return listings.briefing(actor, project, branch)
    return listings.memories(actor, project, limit, offset)
