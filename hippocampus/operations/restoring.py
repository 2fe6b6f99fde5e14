"""Going back to a backup, without losing what it replaces."""

from dataclasses import dataclass
from pathlib import Path

from django.db import DatabaseError, connection
from django.utils import timezone

from hippocampus.operations import backups
from hippocampus.operations.schema import migrate
from memories.mirror import paths, writer
from memories.sync.rebuild import rebuild_from_files


@dataclass
class Restored:
    # Where the store that was replaced went, if there was one.
    replaced: Path | None
    # Mirror files that say more than the backup does.
    newer_files: int
    newer_folder: Path


def _keep_present_store(stamp: str) -> Path | None:
    try:
        return backups.make(kind="before-restore") if connection.introspection.table_names() else None
    except DatabaseError:
        if connection.vendor != "sqlite":
            raise
    # Too damaged to copy through SQLite, which is often why someone restores.
    connection.close()
    live = Path(connection.settings_dict["NAME"])
    kept = live.with_name(f"damaged-{stamp}")
    kept.mkdir()
    for path in live.parent.glob(f"{live.name}*"):
        path.replace(kept / path.name)
    return kept


def restore(backup: Path, *, keep_newer: bool) -> Restored:
    """With `keep_newer`, what the mirror's files gained since the backup is rebuilt on top of it."""
    stamp = f"{timezone.now():%Y%m%dT%H%M%S}"
    with backups.opened(backup) as unpacked:
        replaced = _keep_present_store(stamp)
        backups.load(unpacked)
    migrate()
    if keep_newer:
        rebuild_from_files()
    newer, folder = writer.repair(), paths.absolute(f"{paths.TAKEN}/after-backup-{stamp}")
    for path in newer:
        writer.move_to(paths.relative(folder), path)
    for path in paths.absolute(paths.PROJECTS).glob("*.json"):
        path.unlink()
    writer.repair()
    return Restored(replaced, len(newer), folder)
