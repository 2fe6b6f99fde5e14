"""The clock jumps a year ahead, and is corrected."""

import datetime as dt

import time_machine
from django.utils import timezone
from django_q.models import OrmQ, Schedule
from django_q.tasks import async_task

from hippocampus import throttle
from hippocampus.operations import backups
from hippocampus.server import worker
from memories import backup_folder


def in_days(days):
    return time_machine.travel(timezone.now() + dt.timedelta(days=days))


def leave_backup():
    backups.folder().mkdir(exist_ok=True)
    path = backups.folder() / f"{backup_folder.name_at(timezone.now())}-nightly.zip"
    path.touch()
    return path


def test_schedules_waiting_jobs_and_throttles_recover(db):
    with in_days(365):
        worker.install_schedule()
        async_task("memories.mirror.writer.repair")
        throttle.attempt({"sign-in": 1})

    worker.recover_from_clock_jump()

    due = list(Schedule.objects.values_list("next_run", flat=True))
    assert max(due) <= timezone.now() + dt.timedelta(days=1)
    assert OrmQ.objects.get().lock <= timezone.now()
    assert throttle.attempt({"sign-in": 1}) is not None
    worker.recover_from_clock_jump()
    assert list(Schedule.objects.values_list("next_run", flat=True)) == due


def test_an_overdue_backup_shows_and_one_from_the_future_does_not_hide_that(client, db, settings):
    def state():
        return client.get("/health").json()["backup"]

    with in_days(365):
        leave_backup()
    assert state() == "ok"
    with in_days(3):
        assert state() == "overdue"
        latest = leave_backup()
        assert (state(), backups.newest(None)) == ("ok", latest)
    settings.BACKUPS_KEPT = 0
    assert state() == "off"
