"""The hourly round: pick up what a crash or an outage left, and keep the tables small."""

import datetime as dt

from django.db.models import Q
from django.utils import timezone

from connectors.models.sources import Backfill, Mapping, SourceItem, WebhookDelivery
from connectors.sources import backfill, deliveries, erasing
from memories import actions
from memories.actions.erase import wipe_leftovers

ATTEMPTS = 5
# Longer than any service repeats a delivery: GitHub allows it for three days.
KEPT = dt.timedelta(days=7)
_STALLED = dt.timedelta(minutes=30)
# Writers wait while the database is rewritten, so one rewrite serves half a day's deletions.
_WIPE_AFTER = dt.timedelta(hours=12)


def tidy() -> None:
    now = timezone.now()
    WebhookDelivery.objects.filter(state=WebhookDelivery.State.DONE, received__lt=now - KEPT).delete()
    deliveries.retry(WebhookDelivery.objects.filter(attempts__lt=ATTEMPTS))
    with actions.writing():
        not_waiting = Q(waits_until=None) | Q(waits_until__lt=now - _STALLED)
        running = Backfill.objects.filter(state=Backfill.State.RUNNING, mapping__state=Mapping.State.ACTIVE)
        for stalled in running.filter(not_waiting, updated__lt=now - _STALLED):
            backfill.go_on(stalled)
        for mapping in Mapping.objects.filter(state=Mapping.State.ERASING):
            erasing.start_erasing(mapping)
    unwiped = SourceItem.objects.filter(deleted_at__lte=now, wiped=False)
    if unwiped.filter(deleted_at__lt=now - _WIPE_AFTER).exists() and wipe_leftovers():
        unwiped.update(wiped=True)
