"""The django-q2 cluster, and the jobs that it runs on a schedule."""

import datetime as dt
import logging
import multiprocessing
import signal
import threading
import time
import uuid
from contextlib import suppress
from typing import Any

from django.db import DatabaseError, InterfaceError, connection, transaction
from django.utils import timezone
from django_q.cluster import Sentinel
from django_q.models import OrmQ, Schedule

from hippocampus.server.leases import LeasingBroker
from memories import heartbeat

logger = logging.getLogger(__name__)

# A job's function -> the hour (UTC) at which it runs daily, or None for hourly.
SCHEDULE: dict[str, int | None] = {
    "memories.mirror.writer.repair": None,
    "connectors.sources.jobs.tidy": None,
    "hippocampus.operations.backups.nightly": 2,
    "hippocampus.server.upkeep.run_nightly": 3,
    "hippocampus.operations.retention.apply": 4,
    "hippocampus.digest.send_digests": 7,
}
_CHECK_CLOCK_SECONDS = 60


def _next_run(hour: int | None, now: dt.datetime) -> dt.datetime:
    if hour is None:
        return now + dt.timedelta(hours=1)
    today = now.replace(hour=hour, minute=0, second=0, microsecond=0)
    return today + dt.timedelta(days=today <= now)


@transaction.atomic
def install_schedule() -> None:
    """In one transaction, or two servers that start together could each add every job."""
    now = timezone.now()
    for function, hour in SCHEDULE.items():
        kind = Schedule.HOURLY if hour is None else Schedule.DAILY
        Schedule.objects.get_or_create(
            name=function,
            defaults={"func": function, "schedule_type": kind, "next_run": _next_run(hour, now)},
        )
    recover_from_clock_jump()


def recover_from_clock_jump() -> None:
    """Bring back the jobs that a clock which ran ahead, and was then corrected, left far in the future."""
    now = timezone.now()
    slack = dt.timedelta(hours=2)
    for schedule in Schedule.objects.filter(name__in=SCHEDULE, next_run__gt=now + slack):
        due = _next_run(SCHEDULE[str(schedule.name)], now)
        if schedule.next_run > due + (
            slack if schedule.schedule_type == Schedule.HOURLY else dt.timedelta(days=1)
        ):
            logger.warning("%s was due only on %s: the clock has jumped.", schedule.name, schedule.next_run)
            Schedule.objects.filter(pk=schedule.pk).update(next_run=due)
    if (stranded := OrmQ.objects.filter(lock__gt=now + slack)).exists():
        stranded.update(lock=now)


class _Cluster(Sentinel):
    def reincarnate(self, process: Any) -> None:
        # A killed process may hold the lock of a queue that the others share, and its replacement
        # would wait on it for ever. Leaving makes the supervisor start the whole cluster afresh.
        if process.exitcode not in (0, None):
            raise SystemExit(1)
        super().reincarnate(process)


class _StopSignal(threading.Event):
    """The cluster's guard loop waits on this twice a second, which makes it the place for a heartbeat."""

    asked = False
    _clock_checked = 0.0

    def wait(self, timeout: float | None = None) -> bool:
        heartbeat.beat()
        if time.monotonic() - self._clock_checked > _CHECK_CLOCK_SECONDS:
            self._clock_checked = time.monotonic()
            with suppress(DatabaseError, InterfaceError):
                recover_from_clock_jump()
        if self.asked:
            self.set()
        return super().wait(timeout)


def run() -> None:
    # django-q2 forks. With the default of macOS and Python 3.14, its locks would start a tracker
    # process, which reports them as leaked at every stop.
    multiprocessing.set_start_method("fork", force=True)
    broker = LeasingBroker() if connection.vendor == "postgresql" else None
    if not broker:
        # This is the only cluster, so a task that is still claimed was cut short.
        OrmQ.objects.update(lock=timezone.now())
    stop = _StopSignal()
    cluster = _Cluster(stop, multiprocessing.Event(), uuid.uuid4(), broker, start=False)
    cluster.broker.ping()
    cluster.spawn_cluster()
    # Set after the forks, so that the cluster's processes still end on SIGTERM.
    signal.signal(signal.SIGTERM, lambda *_: setattr(stop, "asked", True))
    # Its own stop waits for the running task. An unfinished task stays in the queue, and runs again.
    cluster.stop = lambda: None
    cluster.guard()
