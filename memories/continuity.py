"""Who may read handoffs, snapshots, trails and scratchpads, and how they read as text."""

from datetime import timedelta
from typing import Any, TypeVar

from django.db.models import Count, Max, Min, Q, QuerySet
from django.utils import timezone

from memories import access, fields
from memories.actor import READ, Actor
from memories.errors import NotFound
from memories.models.continuity import Handoff, Note, ScratchItem, Snapshot, TrailEvent

DEFAULT_SCOPE = "default"
_OFFERED_FOR = timedelta(days=14)
_CHARS_AT_SESSION_START = 600

Row = TypeVar("Row", bound=Note)


def within_reach(actor: Actor, rows: QuerySet[Row], project: str | None = None) -> QuerySet[Row]:
    """The rows in the actor's projects, or in the one that is named. An unknown name holds nothing."""
    if project:
        found = access.find_project(actor, project)
        rows = rows.filter(project=found) if found else rows.none()
    else:
        rows = rows.filter(project__in=access.projects(actor).values("pk"))
    return rows.select_related("project", "author")


def _own(actor: Actor, rows: QuerySet[Row], project: str | None) -> QuerySet[Row]:
    access.require(actor, READ)
    return within_reach(actor, rows.filter(author=actor.user), project)


def handoffs(actor: Actor, project: str | None = None) -> QuerySet[Handoff]:
    access.require(actor, READ)
    rows = Handoff.objects.filter(Q(author=actor.user) | Q(shared=True)).select_related("resumed_by")
    return within_reach(actor, rows, project)


def get_handoff(actor: Actor, handoff_id: int) -> Handoff:
    if handoff := handoffs(actor).filter(pk=handoff_id).first():
        return handoff
    raise NotFound("There is no such handoff.")


def _latest(rows: QuerySet[Handoff], branch: str) -> Handoff | None:
    newest = rows.order_by("-pk")
    return (newest.filter(branch=branch).first() if branch else None) or newest.first()


def latest_handoff(actor: Actor, project: str, branch: str = "") -> Handoff | None:
    """The newest on the branch, else the newest in the project."""
    return _latest(handoffs(actor, project), branch)


def snapshots(actor: Actor, project: str | None = None) -> QuerySet[Snapshot]:
    return _own(actor, Snapshot.objects.all(), project)


def trail_events(
    actor: Actor, project: str | None = None, session: str | None = None
) -> QuerySet[TrailEvent]:
    events = _own(actor, TrailEvent.objects.all(), project)
    return events.filter(session=session) if session else events


def trail(actor: Actor, project: str | None = None, session: str | None = None) -> list[TrailEvent]:
    """One session's events, oldest first. Without a session, the one that was last heard of."""
    session = (
        session or trail_events(actor, project).order_by("-pk").values_list("session", flat=True).first()
    )
    return list(trail_events(actor, project, session).order_by("at", "pk")) if session else []


def trail_sessions(actor: Actor, project: str | None = None) -> Any:
    """One row a session, the most recent first."""
    totals = {"events": Count("pk"), "failures": Count("pk", filter=Q(kind="failure")), "by": Max("agent")}
    rows = trail_events(actor, project).values("session", "project__name")
    return rows.annotate(began=Min("at"), ended=Max("at"), **totals).order_by("-ended", "session")


def scope_name(scope: str | None) -> str:
    return fields.clean_text("scope", scope, limit=200, one_line=True) or DEFAULT_SCOPE


def scratchpad(actor: Actor, project: str, scope: str | None = None) -> QuerySet[ScratchItem]:
    """The most important first."""
    return _own(actor, ScratchItem.objects.filter(scope=scope_name(scope)), project).order_by(
        "-importance", "-pk"
    )


def describe(note: Handoff | Snapshot, limit: int | None = None) -> str:
    about = [f"by {note.author}", f"{note.created:%Y-%m-%d %H:%M} UTC"]
    about += [f"on branch {note.branch}"] if note.branch else []
    if isinstance(note, Handoff):
        about += [f"resumed by {note.resumed_by}"] if note.resumed_by else []
        title, parts = (
            str(note),
            {"Summary": note.summary, "Next step": note.next_step, "Files": ", ".join(note.files)},
        )
    else:
        title, parts = (
            "Task in hand",
            {"Task": note.task, "Summary": note.summary, "Next step": note.next_step},
        )
    shown = (
        f"{label}: {text[:limit]}{'…' * (text[:limit] != text)}" for label, text in parts.items() if text
    )
    return "\n".join([f"{title} ({', '.join(about)})", *shown])


def handoff_context(actor: Actor, project: str, branch: str = "") -> str:
    """Where the work was left, for a session's start. The caller frames it."""
    if not project:
        return ""
    since = timezone.now() - _OFFERED_FOR
    recent = handoffs(actor, project).filter(Q(created__gte=since) | Q(resumed_at__gte=since))
    handoff = _latest(recent.filter(Q(author=actor.user) | Q(resumed_by=actor.user)), branch)
    snapshot = snapshots(actor, project).filter(branch=branch, created__gte=since).first()
    parts = [describe(note, _CHARS_AT_SESSION_START) for note in (handoff, snapshot) if note]
    # Nobody has reviewed a teammate's text, so it is only pointed to until this person resumes it.
    if offered := _latest(recent.filter(resumed_by=None).exclude(author=actor.user), branch):
        parts.append(
            f"{offered.author} shared handoff {offered.pk} on {offered.created:%Y-%m-%d}. "
            f"If the user wants to take it up: the handoff tool, or `hippocampus handoff resume {offered.pk}`."
        )
    return "\n\n".join(parts)
