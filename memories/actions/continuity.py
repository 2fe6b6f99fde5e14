"""Writes to handoffs, snapshots, trails and scratchpads. Each is a no-op when repeated, so it can be spooled."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from memories import access, continuity, fields, limits
from memories.actions import store
from memories.actions.audit import log_event
from memories.actions.projects import project_for_write
from memories.actor import WRITE, Actor
from memories.errors import Forbidden, Invalid
from memories.models.continuity import (
    EVENT_KIND_CHARS,
    EVENTS_A_REQUEST,
    EVENTS_IN_A_TRAIL,
    FILES,
    SCRATCH_ITEMS,
    TEXT_CHARS,
    TRAIL_DAYS,
    Handoff,
    Resumption,
    ScratchItem,
    Snapshot,
    TrailEvent,
)


def _text(name: str, value: Any, *, required: bool = False) -> str:
    text = fields.clean_text(name, value, limit=TEXT_CHARS).strip()
    if required and not text:
        raise Invalid(f"'{name}' is required.", fields={name: "is required"})
    return text


def _label(name: str, value: Any, limit: int = limits.LABEL_CHARS) -> str:
    return fields.clean_text(name, value, limit=limit, one_line=True)


def _task_fields(actor: Actor, given: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "summary": _text("summary", given.get("summary")),
        "next_step": _text("next_step", given.get("next_step")),
        "session": _label("session", given.get("session")),
        "agent": _label("agent", given.get("agent") or actor.agent),
    }


def _own_rows(actor: Actor, rows: QuerySet, project: str | None) -> QuerySet:
    access.require(actor, WRITE)
    return access.within_reach(actor, rows.filter(author=actor.user), project)


@store.writing()
def save_handoff(actor: Actor, project: str, given: Mapping[str, Any]) -> Handoff:
    files = given.get("files") or []
    if len(files) > FILES:
        raise Invalid(f"'files' has {len(files)} items; the limit is {FILES}.")
    values = _task_fields(actor, given) | {
        "summary": _text("summary", given.get("summary"), required=True),
        "files": [path for name in files if (path := _label("files", name, limits.ORIGIN_CHARS))],
        "branch": _label("branch", given.get("branch")),
        "shared": bool(given.get("shared")),
    }
    owner = {"project": project_for_write(actor, project), "author": actor.user}
    last = Handoff.objects.filter(**owner).order_by("-pk").first()
    if last and all(getattr(last, name) == value for name, value in values.items()):
        return last
    return Handoff.objects.create(**owner, **values)


def _authored_handoff(actor: Actor, handoff_id: int) -> Handoff:
    access.require(actor, WRITE)
    handoff = access.get_handoff(actor, handoff_id)
    if handoff.author_id != actor.user.pk:
        raise Forbidden("Only its author can change a handoff.")
    return handoff


@store.writing()
def share_handoff(actor: Actor, handoff_id: int, *, shared: bool = True) -> Handoff:
    handoff = _authored_handoff(actor, handoff_id)
    if shared:
        access.require_writer(actor, handoff.project)
    handoff.shared = shared
    handoff.save(update_fields=["shared"])
    return handoff


@store.writing()
def resume_handoff(actor: Actor, handoff_id: int) -> Handoff:
    """Notes who has taken it up. From then on it opens that person's sessions too."""
    handoff = access.get_handoff(actor, handoff_id)
    access.require_writer(actor, handoff.project)
    now, is_own = timezone.now(), handoff.author_id == actor.user.pk
    resumption, is_new = Resumption.objects.update_or_create(
        handoff=handoff, user=actor.user, defaults={"at": now}
    )
    if is_new and not is_own:
        resumption.event = log_event(
            actor, f"resumed handoff {handoff.pk} of {handoff.author}", handoff.project
        )
        resumption.save(update_fields=["event"])
    # That its author reads it again does not undo that a teammate has taken it up.
    if not is_own or handoff.resumed_by_id in (None, actor.user.pk):
        handoff.resumed_by, handoff.resumed_at = actor.user, now
        handoff.save(update_fields=["resumed_by", "resumed_at"])
    return handoff


@store.writing()
def delete_handoff(actor: Actor, handoff_id: int) -> None:
    _authored_handoff(actor, handoff_id).delete()


@store.writing()
def save_snapshot(actor: Actor, project: str, given: Mapping[str, Any]) -> Snapshot:
    values = _task_fields(actor, given) | {
        "task": _text("task", given.get("task"), required=True),
        "created": timezone.now(),
    }
    place: dict[str, Any] = {
        "project": project_for_write(actor, project),
        "branch": _label("branch", given.get("branch")),
    }
    return Snapshot.objects.update_or_create(author=actor.user, **place, defaults=values)[0]


@store.writing()
def clear_snapshot(actor: Actor, project: str, branch: str = "") -> int:
    return _own_rows(actor, Snapshot.objects.filter(branch=branch), project).delete()[0]


@store.writing()
def add_events(actor: Actor, project: str, session: str, events: Sequence[Mapping[str, Any]]) -> int:
    """Each event has a `text`, and may have a `kind` and a time `at`. Returns how many were new."""
    if len(events) > EVENTS_A_REQUEST:
        raise Invalid(f"'events' has {len(events):,} items; the limit is {EVENTS_A_REQUEST}.")
    if not (session := _label("session", session)):
        raise Invalid("'session' is required.")
    owner = {"author": actor.user, "session": session}
    place, now = project_for_write(actor, project), timezone.now()
    trail, rows = TrailEvent.objects.filter(**owner), []
    for event in events:
        kind = _label("kind", event.get("kind"), EVENT_KIND_CHARS) or "note"
        text, at = _text("text", event.get("text"), required=True), event.get("at") or now
        digest = hashlib.sha256(f"{at.timestamp()} {kind} {text}".encode()).hexdigest()[:32]
        rows.append(
            TrailEvent(**owner, project=place, agent=actor.agent, kind=kind, text=text, at=at, digest=digest)
        )
    before = trail.count()
    TrailEvent.objects.bulk_create(rows, ignore_conflicts=True)
    added = trail.count() - before
    trail.filter(
        pk__in=list(trail.order_by("-at", "-pk").values_list("pk", flat=True)[EVENTS_IN_A_TRAIL:])
    ).delete()
    TrailEvent.objects.filter(author=actor.user, created__lt=now - timedelta(days=TRAIL_DAYS)).delete()
    return added


@store.writing()
def delete_trail(actor: Actor, session: str) -> int:
    return _own_rows(actor, TrailEvent.objects.filter(session=session), None).delete()[0]


@store.writing()
def add_to_scratchpad(
    actor: Actor, project: str, text: str, *, scope: str = "", importance: float = 0.5
) -> tuple[ScratchItem, list[str]]:
    """The item, and the texts that made room for it: the least important, and among those the oldest."""
    if not 0 <= importance <= 1:
        raise Invalid("'importance' must be from 0 to 1.")
    text = _text("text", text, required=True)
    place = {
        "project": project_for_write(actor, project),
        "author": actor.user,
        "scope": continuity.scope_name(scope),
    }
    items = ScratchItem.objects.filter(**place)
    items.filter(text=text).delete()
    dropped = list(items.order_by("-importance", "-pk")[SCRATCH_ITEMS - 1 :])
    items.filter(pk__in=[item.pk for item in dropped]).delete()
    return ScratchItem.objects.create(**place, text=text, importance=importance), [
        item.text for item in dropped
    ]


@store.writing()
def clear_scratchpad(actor: Actor, project: str, scope: str = "") -> int:
    return _own_rows(actor, ScratchItem.objects.filter(scope=continuity.scope_name(scope)), project).delete()[
        0
    ]
