"""A hook fails open, but not unnoticed: each kind of problem warns once, and crashes go to a log."""

import os
import time

from hippocampus.client import files
from hippocampus.client.config import state_path

_KINDS = ("login", "server")
# A flaky network must not warn each time that it drops.
_QUIET_SECONDS = 3600
_LOG_BYTES = 200_000


def warn_once(kind: str, problem: str) -> str:
    marker = state_path("warned", kind)
    if os.path.exists(marker):
        return ""
    with files.if_writable():
        files.touch(marker)
        return f"Hippocampus: {problem}. Carrying on without team memory; `hippocampus doctor` says more."
    return ""


def refused_writes() -> str:
    """Names the spooled writes that the server has refused, each only once."""
    folder = state_path("spool")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    reasons = []
    for name in names:
        if name.endswith(".refused") and f"{name}.told" not in names:
            with files.if_writable():
                files.touch(os.path.join(folder, f"{name}.told"))
                reasons.append(files.read_json(os.path.join(folder, name)).get("error", ""))
    if not reasons:
        return ""
    return (
        f"Hippocampus: the server refused {len(reasons)} write(s) that had waited on this machine. "
        f"It said: {str(reasons[-1])[:200]} Their text is in {os.path.join(folder, '*.refused')}."
    )


def mark_healthy(*, at_once: bool = False) -> None:
    """Let the next problem warn again."""
    for kind in _KINDS:
        marker = state_path("warned", kind)
        if at_once or files.age(marker) > _QUIET_SECONDS:
            with files.if_writable():
                files.remove(marker)


def log_path() -> str:
    return state_path("errors.log")


def log_exception(doing: str) -> None:
    import traceback

    from memories.redaction import redact

    entry = redact(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {doing}\n{traceback.format_exc()}\n").text
    files.write_bytes(
        log_path(), (files.read_text(log_path()) + entry).encode(errors="replace")[-_LOG_BYTES:]
    )
