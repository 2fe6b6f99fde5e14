"""The backups that lie in a folder, and whether the newest is recent. `hippocampus.operations` makes them."""

import datetime as dt
from pathlib import Path

from django.conf import settings
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

# Two nightly runs, so that one which is slow or a little late raises no alarm.
_OVERDUE_AFTER = dt.timedelta(days=2)
_CLOCK_SLACK = dt.timedelta(hours=1)


def folder() -> Path:
    return Path(settings.BACKUP_DIR or settings.DATA_DIR / "backups")


def name_at(moment: dt.datetime) -> str:
    """How the name of a backup made then begins. Names sort by time."""
    return f"hippocampus-{moment:%Y%m%dT%H%M%S.%fZ}"


def existing(kind: str = "*", place: Path | None = None) -> list[Path]:
    """Oldest first. One that a wrong clock dated in the future counts as old, or it would stay the newest."""
    future = name_at(timezone.now() + _CLOCK_SLACK)
    found = (place or folder()).glob(f"hippocampus-*Z-{kind}.zip")
    return sorted(found, key=lambda path: (path.name < future, path.name))


def state() -> str:
    """`ok`, `overdue`, or `off` where the operator has stopped the nightly backup."""
    if not settings.BACKUPS_KEPT:
        return "off"
    since, until = timezone.now() - _OVERDUE_AFTER, timezone.now() + _CLOCK_SLACK
    if any(name_at(since) < path.name < name_at(until) for path in existing()[-1:]):
        return "ok"
    is_new_store = not MigrationRecorder.Migration.objects.exclude(applied__range=(since, until)).exists()
    return "ok" if is_new_store else "overdue"
