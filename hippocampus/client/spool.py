"""Writes that wait on disk while the server is away.

A file is claimed by renaming it, so two processes never send the same one. A request whose answer was
lost is sent again, which is why only routes that treat a repeat as a no-op may be spooled.
"""

import contextlib
import os
import sys
import time
from pathlib import Path
from typing import Any

import click

from hippocampus.client import files
from hippocampus.client.config import Config, state_path
from hippocampus.client.hooks import problems
from hippocampus.client.http import Client, ClientError
from memories.redaction import redact

FORMAT = 1
MAX_ENTRIES = 5_000
_ABANDONED_AFTER_SECONDS = 600


def send_or_spool(path: str, payload: dict[str, Any], client: Client | None = None) -> Any:
    """POST the masked payload and return the answer, or None if it was kept for later.

    A refusal (4xx) raises `ClientError`, since sending again would not help.
    """
    client = client or Client.from_config()
    payload = masked(payload)
    try:
        return client.post(path, payload) or {}
    except ClientError as error:
        if not error.is_temporary:
            raise
        if len(waiting()) >= MAX_ENTRIES:
            raise ClientError(f"{error.message} The spool is full.", code="spool_full") from error
    entry = {"format": FORMAT, "url": client.url, "path": path, "payload": payload}
    files.write_json(_folder() / f"{time.time_ns():020}-{os.urandom(4).hex()}.json", entry)
    return None


def flush(client: Client | None = None) -> int:
    """Send what waits for this server, oldest first, and return how many were stored."""
    config = Config.load()
    _release_abandoned()
    if config.paused or not (client or config.connected) or not waiting():
        return 0
    client = client or Client.from_config(config)
    sent = 0
    for file in waiting():
        entry = files.read_json(file)
        if entry.get("url") != client.url or entry.get("format") != FORMAT:
            continue
        claimed = file.with_suffix(".sending")
        try:
            os.utime(file)
            file.rename(claimed)
        except OSError:
            break  # Another process is sending, and keeps the order.
        try:
            client.post(entry["path"], entry["payload"])
        except ClientError as error:
            if error.is_temporary or error.status < 400 or error.status == 401:
                claimed.rename(file)
                break
            files.write_json(file.with_suffix(".refused"), {**entry, "error": error.message})
        else:
            sent += 1
        claimed.unlink(missing_ok=True)
    # Where nobody is watching, the next hook tells.
    if sys.stderr and sys.stderr.isatty() and (refusals := problems.refused_writes()):
        click.echo(refusals, err=True)
    return sent


def waiting() -> list[Path]:
    return sorted(_folder().glob("*.json"))


def addresses() -> list[str]:
    """The server that each waiting write is for."""
    return [url for file in waiting() if (url := files.read_json(file).get("url"))]


def readdress(former: str, url: str) -> None:
    for file in waiting():
        if (entry := files.read_json(file)).get("url") == former:
            files.write_json(file, entry | {"url": url})


def refused() -> list[Path]:
    """Writes that the server turned down, kept so that their text is not lost."""
    return sorted(_folder().glob("*.refused"))


def masked(value: Any) -> Any:
    """A JSON value with the secrets in each of its strings masked."""
    if isinstance(value, str):
        return redact(value).text
    if isinstance(value, dict):
        return {key: masked(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked(item) for item in value]
    return value


def _folder() -> Path:
    return Path(state_path("spool"))


def _release_abandoned() -> None:
    for claimed in _folder().glob("*.sending"):
        with contextlib.suppress(OSError):
            if files.age(claimed) > _ABANDONED_AFTER_SECONDS:
                claimed.rename(claimed.with_suffix(".json"))
