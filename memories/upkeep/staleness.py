"""Trust that runs out with time."""

import datetime as dt

from django.db.models import QuerySet
from django.utils import timezone

from memories import access
from memories.actions import pacing
from memories.actions.doubts import mark_stale
from memories.actions.reports import Report
from memories.models import Memory, Project, Status, Trust
from memories.models.upkeep import Doubt
from memories.search import tuning, weights


def _trusted() -> QuerySet[Memory]:
    return access.current(Memory.objects.filter(raw=False)).exclude(trust=Trust.STALE)


def expire_checks(report: Report) -> None:
    def expire(memory: Memory) -> None:
        reason = f"It was to be checked again on {memory.recheck_on}."
        mark_stale(report, memory, Doubt.Kind.RECHECK, str(memory.recheck_on), reason)

    for chunk in pacing.chunks(_trusted().filter(recheck_on__lt=timezone.now().date())):
        pacing.in_turns(chunk, expire)


def expire_unused(report: Report) -> None:
    def expire(memory: Memory) -> None:
        since = max(filter(None, [memory.created, memory.modified, memory.last_useful_at])).date()
        reason = f"Nobody has edited it or reported it helpful since {since}."
        mark_stale(report, memory, Doubt.Kind.UNUSED, str(since), reason)

    for project in Project.objects.all():
        days = min(project.half_life_days * tuning.UNUSED_HALF_LIVES, 100_000)
        old = _trusted().filter(project=project, created__lt=timezone.now() - dt.timedelta(days=days))
        for chunk in pacing.chunks(old.filter(status=Status.ACTIVE, pinned=False)):
            pacing.in_turns(filter(weights.is_long_unused, chunk), expire)
