"""The server's folder, and the secret key in it."""

import os
import secrets
import stat
import tempfile
from pathlib import Path

import platformdirs
from django.core.exceptions import ImproperlyConfigured


def prepare() -> Path:
    """The data folder, made if need be, and private to its owner."""
    chosen = os.environ.get("HIPPOCAMPUS_DATA") or platformdirs.user_data_dir(
        "hippocampus-team", appauthor=False
    )
    folder = Path(chosen).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = folder.stat()
        # A sticky folder such as /tmp is everyone's, and not ours to close.
        if found.st_uid == os.getuid() and found.st_mode & 0o077 and not found.st_mode & stat.S_ISVTX:
            folder.chmod(0o700)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use {folder} as HIPPOCAMPUS_DATA: {error.strerror}.") from None
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    try:
        if not path.exists():
            _write_new_key(path)
        key = path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use the secret key {path}: {error.strerror}.") from None
    if not key:
        raise ImproperlyConfigured(f"{path} is empty. Delete it, and a new key is made.")
    return key


def _write_new_key(path: Path) -> None:
    # Linked into place whole, so that two first commands at once agree on one key.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as file:
        file.write(secrets.token_urlsafe(50))
        file.flush()
        os.fsync(file.fileno())
        try:
            path.hardlink_to(file.name)
        except FileExistsError:
            return
