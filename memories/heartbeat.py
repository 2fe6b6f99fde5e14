"""Whether the background worker is running, told by a file that it keeps touching."""

import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

_PATIENCE_SECONDS = 30


def _file() -> Path:
    return Path(settings.DATA_DIR) / f"worker{settings.MACHINE_SUFFIX}.alive"


def beat() -> None:
    with suppress(OSError):
        _file().touch()


def is_alive() -> bool:
    with suppress(OSError):
        return abs(time.time() - _file().stat().st_mtime) < _PATIENCE_SECONDS
    return False
