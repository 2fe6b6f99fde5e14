"""Reading and writing the client's small files.

Hooks import this, so it keeps to `os`: `pathlib` and `typing` would each add a third to their start-up.
"""

from __future__ import annotations

import os
import time

from hippocampus.client import quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

AnyPath = str | os.PathLike[str]


def decode(raw: bytes) -> str:
    """Text as an editor saved it: UTF-8, with or without a byte order mark, or UTF-16."""
    if raw[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return raw.decode("utf-16", "replace")
    return raw.removeprefix(b"\xef\xbb\xbf").decode("utf-8", "surrogateescape")


def read_text(path: AnyPath) -> str:
    """The file's text, or nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return decode(file.read())
    except (OSError, ValueError):
        return ""


def read_json(path: AnyPath) -> dict[str, Any]:
    """The object in a state file. A missing or damaged one reads as empty."""
    try:
        # Failing to parse would import `json`, which a hook cannot afford.
        value = quickjson.loads(read_text(path) or "{}")
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def write_bytes(path: AnyPath, content: bytes, mode: int = 0o600) -> None:
    """Replace the file in one step, so that a reader never sees half of it."""
    path = os.path.realpath(path)  # A dotfile is often a link into a repository: keep the link.
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        remove(draft)


def write_json(path: AnyPath, value: dict[str, Any]) -> None:
    """Write a file that only its owner can read."""
    write_bytes(path, quickjson.dumps(value).encode() + b"\n")


def remove(path: AnyPath) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.remove(path)
    except FileNotFoundError:
        pass


def remove_older(folder: AnyPath, seconds: float) -> None:
    for entry in os.scandir(folder):
        if seconds < age(entry.path) < float("inf"):
            remove(entry.path)


class if_writable:
    """Skips the rest of a block that cannot write. A hook still answers from a full or read-only home."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        return isinstance(error, OSError)


def touch(path: str) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    os.utime(path)


def age(path: AnyPath) -> float:
    """Seconds since the file changed; infinite if there is none."""
    try:
        return abs(time.time() - os.stat(path).st_mtime)
    except OSError:
        return float("inf")


def is_inside(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
