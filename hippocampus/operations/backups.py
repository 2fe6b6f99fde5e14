"""A backup is one zip file: a manifest, a consistent copy of the database, and the secret key."""

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from hippocampus import __version__
from hippocampus.operations.releases import refuse_newer
from memories.backup_folder import existing as existing
from memories.backup_folder import folder as folder
from memories.backup_folder import name_at
from memories.errors import Invalid

FORMAT = 1
_MANIFEST, _SECRET_KEY, _DATABASE = "manifest.json", "secret_key", "database"
_MANIFEST_BYTES = 1_000_000


class Dump(Protocol):
    """A module in `dumps/`, named after the database's vendor."""

    def save(self, target: Path) -> None:
        """Write the database, as of one moment, to one new file."""

    def load(self, source: Path) -> None:
        """Replace the database with that file's content, or raise Invalid and change nothing."""


def _dump() -> Dump:
    return cast(Dump, import_module(f"hippocampus.operations.dumps.{connection.vendor}"))


def newest(place: Path | None) -> Path:
    # Otherwise a second `restore` would undo the first.
    found = [path for path in existing(place=place) if not path.stem.endswith("before-restore")]
    if not found:
        raise Invalid(f"There is no backup in {place or folder()}.")
    return found[-1]


@contextmanager
def _scratch(beside: Path) -> Iterator[Path]:
    # On the same disk, so that the result moves into place whole.
    with tempfile.TemporaryDirectory(dir=beside, prefix=".unfinished-") as name:
        yield Path(name)


def make(target: Path | None = None, *, kind: str = "manual") -> Path:
    """`target` is a new file, or a folder to put one in."""
    if target is None or target.is_dir():
        target = (target or folder()) / f"{name_at(timezone.now())}-{kind}.zip"
    if target.exists():
        raise Invalid(f"{target} already exists.")
    target.parent.mkdir(parents=True, exist_ok=True)
    manifest = {
        "format": FORMAT,
        "release": __version__,
        "made": timezone.now().isoformat(),
        "database": connection.vendor,
        "migrations": sorted(MigrationRecorder(connection).applied_migrations()),
    }
    with _scratch(target.parent) as scratch:
        _dump().save(scratch / _DATABASE)
        with (scratch / "zip").open("wb") as file:
            os.fchmod(file.fileno(), 0o600)
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
                archive.writestr(_SECRET_KEY, settings.SECRET_KEY)
                archive.write(scratch / _DATABASE, _DATABASE)
            file.flush()
            os.fsync(file.fileno())
        (scratch / "zip").replace(target)
    return target


def make_and_prune(kind: str) -> Path:
    """For the backups that nobody asked for. One made by hand is never deleted."""
    made = make(kind=kind)
    for old in existing(kind)[: -max(settings.BACKUPS_KEPT, 1)]:
        old.unlink()
    return made


def nightly() -> None:
    if settings.BACKUPS_KEPT:
        make_and_prune("nightly")


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    with archive.open(_MANIFEST) as file:
        manifest = json.loads(file.read(_MANIFEST_BYTES))
    if manifest["format"] > FORMAT:
        raise Invalid(
            f"The backup is from a newer release ({manifest['release']}). Upgrade Hippocampus first."
        )
    refuse_newer({(app, name) for app, name in manifest["migrations"]}, "The backup")
    if manifest["database"] != connection.vendor:
        raise Invalid(
            f"The backup is of a {manifest['database']} store, and this server is set up for {connection.vendor}."
        )
    return manifest


@contextmanager
def opened(path: Path) -> Iterator[Path]:
    """A folder with the backup's files, checked. Nothing has been changed yet."""
    with _scratch(settings.DATA_DIR) as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                _manifest(archive)
                if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(scratch).free:
                    raise Invalid(
                        f"There is not enough free space in {settings.DATA_DIR} to unpack the backup."
                    )
                archive.extractall(scratch, [_DATABASE, _SECRET_KEY])
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
            raise Invalid(f"{path} is damaged, or is not a Hippocampus backup: {error}") from None
        yield scratch


def load(unpacked: Path) -> None:
    _dump().load(unpacked / _DATABASE)
    # Sessions, links and waiting jobs are signed with it.
    (unpacked / _SECRET_KEY).replace(settings.DATA_DIR / _SECRET_KEY)
