"""Finding handoffs, trails and scratchpads, and how they read as text."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, F, Max, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from memories import access, fields
from memories.actor import Actor
from memories.models.continuity import Handoff, Resumption, ScratchItem, Snapshot, TrailEvent

DEFAULT_SCOPE = "default"
_OFFERED_FOR = timedelta(days=14)
_CHARS_AT_SESSION_START = 600


def _with_times(actor: Actor, project: str) -> QuerySet[Any]:
    """`taken_up` is when the actor resumed it, if they did, and `touched` that or else when it was left."""
    resumed = Resumption.objects.filter(handoff=OuterRef("pk"), user=actor.user).values("at")
    return access.handoffs(actor, project).annotate(
        taken_up=Subquery(resumed),
        touched=Coalesce("taken_up", "created"),
        is_adopted=Q(taken_up__isnull=False) & ~Q(author=actor.user),
    )


def _latest(rows: QuerySet[Any], branch: str) -> Handoff | None:
    newest = rows.order_by("-touched", "-pk")
    latest = newest.first()
    # Taking up a teammate's work is deliberate, and comes before checking out their branch.
    if not latest or not branch or latest.branch == branch or latest.is_adopted:
        return latest
    return newest.filter(branch=branch).first() or latest


def latest_handoff(actor: Actor, project: str, branch: str = "") -> Handoff | None:
    """The one last left or resumed on the branch, else in the project."""
    return _latest(_with_times(actor, project), branch)


def trail(actor: Actor, project: str | None = None, session: str | None = None) -> list[TrailEvent]:
    """One session's events, oldest first. Without a session, the one that was last heard of."""
    session = (
        session
        or access.trail_events(actor, project).order_by("-pk").values_list("session", flat=True).first()
    )
    return list(access.trail_events(actor, project, session).order_by("at", "pk")) if session else []


def trail_sessions(actor: Actor, project: str | None = None) -> Any:
    """One row a session, the most recent first."""
    totals = {"events": Count("pk"), "failures": Count("pk", filter=Q(kind="failure")), "by": Max("agent")}
    rows = access.trail_events(actor, project).values("session", "project__name")
    return rows.annotate(began=Min("at"), ended=Max("at"), **totals).order_by("-ended", "session")


def scope_name(scope: str | None) -> str:
    return fields.clean_text("scope", scope, limit=200, one_line=True) or DEFAULT_SCOPE


def scratchpad(actor: Actor, project: str, scope: str | None = None) -> QuerySet[ScratchItem]:
    """The most important first."""
    return access.own_rows(actor, ScratchItem.objects.filter(scope=scope_name(scope)), project).order_by(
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
    recent = _with_times(actor, project).filter(touched__gte=since)
    handoff = _latest(recent.filter(Q(author=actor.user) | Q(taken_up__isnull=False)), branch)
    snapshot = access.snapshots(actor, project).filter(branch=branch, created__gte=since).first()
    parts = [describe(note, _CHARS_AT_SESSION_START) for note in (handoff, snapshot) if note]
    # Nobody has reviewed a teammate's text, so it is only pointed to until this person resumes it.
    unclaimed = recent.filter(Q(resumed_by=None) | Q(resumed_by=F("author")), taken_up=None)
    if offered := _latest(unclaimed.exclude(author=actor.user), branch):
        parts.append(
            f"{offered.author} shared handoff {offered.pk} on {offered.created:%Y-%m-%d}. "
            f"If the user wants to take it up: the handoff tool, or `hippocampus handoff resume {offered.pk}`."
        )
    return "\n\n".join(parts)
