"""Two tools for handoffs, snapshots, trails and the scratchpad."""

from typing import Annotated

from api.mcp.registry import tool
from memories import access, continuity
from memories.actions import continuity as actions
from memories.actor import Actor
from memories.errors import Invalid
from memories.recall.framing import frame

_ACTIONS = ("save", "resume", "snapshot", "log", "trail")
_EVENTS_SHOWN = 50


@tool(read_only=False)
def handoff(
    actor: Actor,
    action: Annotated[str, {"enum": list(_ACTIONS)}],
    project: str,
    summary: str = "",
    next_step: str = "",
    files: list[str] | None = None,
    share: Annotated[bool, "with the team"] = False,
    branch: str = "",
    session: str = "",
    id: int = 0,
) -> str:
    """Carry work across sessions. save: leave a handoff when stopping. resume: get the latest (or id).
    snapshot: note the task in hand. log: add summary to the session's trail. trail: read it."""
    project = _named(project)
    fields = {"next_step": next_step, "branch": branch, "session": session}
    match action:
        case "save":
            saved = actions.save_handoff(
                actor, project, fields | {"summary": summary, "files": files, "shared": share}
            )
            return (
                f"Saved handoff {saved.pk}, {'shared with the project' if share else 'for this user alone'}."
            )
        case "resume":
            return _resume(actor, project, branch, id)
        case "snapshot" | "log" if not summary.strip():
            raise Invalid("'summary' is required.")
        case "snapshot":
            actions.save_snapshot(actor, project, fields | {"task": summary})
            return "Saved the task in hand."
        case "log":
            actions.add_events(actor, project, session, [{"text": summary}])
            return "Added to the trail."
        case "trail":
            events = continuity.trail(actor, project, session)[-_EVENTS_SHOWN:]
            told = "\n".join(
                f"{event.at:%Y-%m-%d %H:%M} {event.kind}: {event.text[:300]}" for event in events
            )
            return frame([], extra=told) or "There is no trail."
    raise Invalid(f"'action' must be one of: {', '.join(_ACTIONS)}.")


def _named(project: str) -> str:
    if not project.strip():
        raise Invalid("'project' is required.")
    return project


def _resume(actor: Actor, project: str, branch: str, handoff_id: int) -> str:
    found = (
        access.get_handoff(actor, handoff_id)
        if handoff_id
        else continuity.latest_handoff(actor, project, branch)
    )
    snapshot = access.snapshots(actor, project).filter(branch=branch).first()
    told = "\n\n".join(continuity.describe(note) for note in (found, snapshot) if note)
    if found and access.can_write(actor, found.project):
        actions.resume_handoff(actor, found.pk)
    return frame([], extra=told) or "There is no handoff."


@tool(read_only=False)
def scratchpad(actor: Actor, project: str, add: str = "", scope: str = "", clear: bool = False) -> str:
    """The user's short-lived working notes, 20 per scope. Returns them, after any clear and add."""
    project = _named(project)
    if clear:
        actions.clear_scratchpad(actor, project, scope)
    if add.strip():
        actions.add_to_scratchpad(actor, project, add, scope=scope)
    notes = "\n".join(f"- {item.text}" for item in continuity.scratchpad(actor, project, scope))
    return notes or "The scratchpad is empty."
