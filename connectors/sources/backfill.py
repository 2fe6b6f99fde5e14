"""History, read a page at a time. The cursor is stored after each page, so any stop can be resumed."""

import datetime as dt
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import Schedule
from django_q.tasks import async_task, schedule

from connectors.models.sources import Backfill, Mapping
from connectors.sources import places, storing
from connectors.sources.changes import Change, Deletion, Post, masked
from connectors.sources.deliveries import describe
from connectors.sources.remote import RateLimited
from connectors.sources.service import service_named
from memories import actions
from memories.actions.erase import wipe_leftovers
from memories.errors import Refusal

State = Backfill.State
# Few, so that a webhook never waits long for its turn to write.
_POSTS_A_TRANSACTION = 5


def go_on(backfill: Backfill, *, at: dt.datetime | None = None) -> None:
    """Save it as running, and queue its next page. Call it inside `writing()`."""
    backfill.state, backfill.waits_until = State.RUNNING, at
    backfill.turn += 1
    backfill.save()
    job = (f"{__name__}.read_page", backfill.pk, backfill.turn)
    if at:
        schedule(*job, schedule_type=Schedule.ONCE, next_run=at)
    else:
        async_task(*job)


def read_page(backfill_id: int, turn: int) -> None:
    """A job for each page, so that webhooks and imports get their turn in between."""
    current = Backfill.objects.filter(
        pk=backfill_id, turn=turn, state=State.RUNNING, mapping__state=Mapping.State.ACTIVE
    )
    backfill = current.select_related("mapping__connection", "mapping__project").first()
    if backfill is None:
        return
    at = None
    try:
        cursor = _take_page(backfill, current)
    except RateLimited as limit:
        cursor, at = backfill.cursor, timezone.now() + dt.timedelta(seconds=limit.seconds)
    except Exception as error:
        current.update(state=State.FAILED, error=describe(error), waits_until=None)
        return
    with actions.writing():
        if not current.exists():
            return
        backfill.cursor = cursor or {}
        if cursor is None:
            backfill.state, backfill.waits_until = State.DONE, None
            backfill.save()
        else:
            go_on(backfill, at=at)


def _take_page(backfill: Backfill, current: QuerySet[Backfill]) -> dict[str, Any] | None:
    mapping = backfill.mapping
    service = service_named(mapping.connection.service)
    page = service.history(mapping, backfill.since, backfill.cursor)
    if page.place:
        places.follow(mapping, page.place)
    found = service.complete(mapping, [masked(change) for change in page.changes])
    for start in range(0, len(found), _POSTS_A_TRANSACTION):
        with actions.writing():
            if not current.exists():
                break
            for change in found[start : start + _POSTS_A_TRANSACTION]:
                _store(backfill, change)
    if any(isinstance(change, Deletion) for change in found):
        wipe_leftovers(rewrite=False)
    backfill.progress = page.progress or backfill.progress
    return page.cursor


def _store(backfill: Backfill, change: Change) -> None:
    backfill.read += isinstance(change, Post)
    try:
        backfill.stored += storing.apply(backfill.mapping, change)
    except Refusal as refusal:
        backfill.skipped += 1
        backfill.error = refusal.message
