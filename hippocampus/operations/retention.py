"""Dropping old records of use, so that the database does not grow without bound. Memories and their history stay."""

import datetime as dt

from django.conf import settings
from django.core.management import call_command
from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import Task

from api import grants
from memories import actions
from memories.models.continuity import TRAIL_DAYS, TrailEvent
from memories.models.deliveries import Recall

TASK_DAYS = 14
_CHUNK = 500


def _delete(rows: QuerySet) -> None:
    while ids := list(rows.values_list("pk", flat=True)[:_CHUNK]):
        with actions.writing():
            rows.model.objects.filter(pk__in=ids).delete()


def apply() -> None:
    def ago(days: int) -> dt.datetime:
        return timezone.now() - dt.timedelta(days=days)

    _delete(Recall.objects.filter(created__lt=ago(settings.DELIVERY_DAYS)))
    _delete(TrailEvent.objects.filter(created__lt=ago(TRAIL_DAYS)))
    _delete(Task.objects.filter(stopped__lt=ago(TASK_DAYS)))
    call_command("clearsessions")
    grants.drop_expired()
