"""A webhook request's life: accepted, processed in order of arrival, and kept for a replay if that fails."""

import datetime as dt
import logging
import time
import traceback

from django.db import IntegrityError
from django.db.models import F, QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from connectors.models.sources import Connection, Mapping, WebhookDelivery
from connectors.sources import changes, erasing, places, storing
from connectors.sources.changes import Change, Deletion
from connectors.sources.service import Event, service_named
from memories import actions
from memories.actions.erase import wipe_leftovers
from memories.errors import Refusal

logger = logging.getLogger(__name__)

State = WebhookDelivery.State
_JOB_SECONDS = 300
# SQLite has one writer, and storing a memory takes several times as long as accepting a delivery. So the job
# stands back while deliveries pour in, though not for ever.
_QUIET = dt.timedelta(milliseconds=200)
_LONGEST_DELAY = dt.timedelta(seconds=30)


def _waiting() -> QuerySet[WebhookDelivery]:
    return WebhookDelivery.objects.filter(state=State.WAITING).order_by("pk")


def accept(connection: Connection, event: Event) -> str:
    """Returns what the service is told. Only the insert takes the write lock."""
    if event.place is None:
        return "ignored"
    mapping = places.mapping_of(connection, event.place)
    if mapping is None:
        return "unmapped"
    wanted = storing.wanted(mapping, event.changes)
    if not wanted:
        places.follow(mapping, event.place)
        return "ignored"
    stored = changes.dump(wanted)
    try:
        with actions.writing():
            # A job runs for as long as any delivery waits.
            if not _waiting().exists():
                async_task(f"{__name__}.process_waiting")
            WebhookDelivery.objects.create(
                mapping=mapping, external_id=event.id, event=event.name, changes=stored
            )
            places.follow(mapping, event.place)
    except IntegrityError:
        return "repeated"
    return "accepted"


@actions.writing()
def retry(deliveries: QuerySet[WebhookDelivery]) -> int:
    count = deliveries.filter(state=State.FAILED).update(state=State.WAITING)
    if _waiting().exists():
        async_task(f"{__name__}.process_waiting")
    return count


def process_waiting() -> None:
    deadline = time.monotonic() + _JOB_SECONDS
    has_erased = False
    while delivery := _waiting().select_related("mapping__connection", "mapping__project").first():
        if time.monotonic() > deadline:
            async_task(f"{__name__}.process_waiting")
            break
        if _in_burst(delivery):
            time.sleep(_QUIET.total_seconds())
        else:
            has_erased |= _process(delivery)
    if has_erased:
        wipe_leftovers(rewrite=False)


def _in_burst(oldest: WebhookDelivery) -> bool:
    newest = _waiting().values_list("received", flat=True).last() or oldest.received
    now = timezone.now()
    return abs(now - newest) < _QUIET and now - oldest.received < _LONGEST_DELAY


def _process(delivery: WebhookDelivery) -> bool:
    """Returns whether it erased anything."""
    mapping = delivery.mapping
    unprocessed = _waiting().filter(pk=delivery.pk)
    try:
        found = erasing.without_deleted(mapping, changes.load(delivery.changes))
        found = service_named(mapping.connection.service).complete(mapping, found)
        with actions.writing():
            if unprocessed.update(state=State.DONE, changes=None, error="", attempts=F("attempts") + 1):
                _apply(mapping, found)
    except Exception as error:
        with actions.writing():
            unprocessed.update(state=State.FAILED, error=describe(error), attempts=F("attempts") + 1)
            erasing.scrub(WebhookDelivery.objects.filter(pk=delivery.pk))
        return False
    return any(isinstance(change, Deletion) for change in found)


def _apply(mapping: Mapping, found: list[Change]) -> None:
    # It may have been removed while the connector was calling its service.
    mapping.refresh_from_db(fields=["state"])
    for change in found:
        storing.apply(mapping, change)


def describe(error: Exception) -> str:
    """For an admin. The words of an unforeseen error are left out, here and in the log: they may quote a message."""
    if isinstance(error, Refusal):
        return error.message
    logger.error(
        "A source failed with %s:\n%s",
        type(error).__name__,
        "".join(traceback.format_tb(error.__traceback__)),
    )
    return f"An unexpected {type(error).__name__}. The server's log says where."
