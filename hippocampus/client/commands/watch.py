"""`watch`: runs a command, and remembers how it failed."""

import contextlib
import hashlib
import io
import shlex
import shutil
import signal
import subprocess
import sys
from collections import deque
from threading import Thread
from typing import IO

import click

from connectors.capture import errors
from connectors.capture.words import clip, storable
from connectors.formats.transcripts import without_colour
from hippocampus.client import spool
from hippocampus.client.commands.printing import branch_of, project_option
from hippocampus.client.config import Config
from hippocampus.client.http import Client
from memories.redaction import mask

_CHUNK_BYTES = 8_192
_CHUNKS_KEPT = 200
_LINES_STORED = 15
_INTERRUPTED = (128 + signal.SIGINT, 128 + signal.SIGTERM)


@click.command("watch", context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@project_option
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def watch_command(project: str, command: tuple[str, ...]) -> None:
    """Run COMMAND, and record a failure as an error memory. Its output and its exit code pass through.

    An agent that later meets the same error is told of it. One quoted argument is run by the shell.

    Example: hippocampus watch -- npm run build
    """
    through_shell = len(command) == 1 and " " in command[0] and not shutil.which(command[0])
    line = command[0] if through_shell else shlex.join(command)
    code, output = _run(command[0] if through_shell else list(command))
    if code and code not in _INTERRUPTED:
        try:
            click.echo(
                f"hippocampus: {_record(project, mask(storable(line)), code, mask(storable(without_colour(output))))}",
                err=True,
            )
        except (click.ClickException, OSError) as error:
            click.echo(f"hippocampus: the failure was not recorded. {error}", err=True)
    sys.exit(code)


def _run(command: str | list[str]) -> tuple[int, str]:
    try:
        process = subprocess.Popen(
            command, shell=isinstance(command, str), stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
    except OSError as error:
        click.echo(f"hippocampus: cannot run {command[0]}: {error.strerror}", err=True)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)
    tails: list[deque[bytes]] = [deque(maxlen=_CHUNKS_KEPT), deque(maxlen=_CHUNKS_KEPT)]
    streams = zip(
        (process.stdout, process.stderr), (sys.stdout.buffer, sys.stderr.buffer), tails, strict=True
    )
    relays = [Thread(target=_relay, args=arguments, daemon=True) for arguments in streams]
    for relay in relays:
        relay.start()
    before = signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    while process.returncode is None:
        with contextlib.suppress(KeyboardInterrupt):  # The command got it too, and decides what it means.
            process.wait()
    signal.signal(signal.SIGTERM, before)
    for relay in relays:
        relay.join(timeout=2)  # A server that the command left running keeps the pipe open.
    output = b"\n".join(b"".join(list(tail)) for tail in tails).decode(errors="replace")
    return (128 - process.returncode if process.returncode < 0 else process.returncode), output


def _relay(source: io.BufferedReader, target: IO[bytes], tail: deque[bytes]) -> None:
    with source, contextlib.suppress(BrokenPipeError):
        while chunk := source.read1(_CHUNK_BYTES):
            tail.append(chunk)
            target.write(chunk)
            target.flush()


def _record(project: str, line: str, code: int, output: str) -> str:
    config = Config.load()
    if config.paused:
        return "paused, so the failure was not recorded."
    last_lines = [text[:300] for text in output.splitlines() if text.strip()][-_LINES_STORED:]
    error = clip(errors.error_line(output) or "".join(last_lines[-1:]), errors.SIGNATURE_CHARS)
    triggers = errors.error_triggers(error)
    summary = f"`{clip(line, 200)}` failed with exit code {code}" + (f": {error}" if error else ".")
    # One memory for each way of failing, whatever the times and paths in the output.
    identity = f"{line}\n{triggers[0]['pattern'] if triggers else error}"
    item = {
        "key": "watch:" + hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:32],
        "kind": "error",
        "description": summary,
        "body": "\n".join([summary, "", *(f"    {text}" for text in last_lines)]),
        "quote": error,
        "triggers": triggers,
        "branch": branch_of(project),
    }
    payload = {"project": project, "private": config.private, "items": [item]}
    answer = spool.send_or_spool("captures/", payload, Client.from_config(config, timeout=10))
    if answer is None:
        return "the server is away, so the failure will be recorded later."
    return (
        f"recorded the failure as memory {answer['results'][0]['id']}."
        if answer["results"]
        else "this failure is already recorded."
    )
