"""`capture`: what is worth keeping in a transcript or a text file."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from connectors.capture import Conversation
from connectors.formats.transcripts import Transcript, TranscriptError
from hippocampus.client import capturing
from hippocampus.client.commands.printing import project_option, repository_of, say, say_memory
from hippocampus.client.config import Config
from hippocampus.client.http import Client
from hippocampus.client.spool import masked


@click.command("capture")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@project_option
@click.option("--session", default="", help="The conversation's id, if the file does not give it.")
@click.option(
    "--private/--shared", default=None, help="Who is served the memories. Default: the `private` option."
)
@click.option("--dry-run", is_flag=True, help="Print what would be captured, and send nothing anywhere.")
def capture_command(file: Path, project: str, session: str, private: bool | None, dry_run: bool) -> None:
    """Keep the decisions, rules, preferences and fixed errors of a conversation.

    FILE is a transcript of Claude Code, Codex, OpenCode or Cursor, or plain text; - is standard input.
    It stays on this machine.

    Example: hippocampus capture meeting.txt --project shop
    """
    config = Config.load()
    client = None if dry_run else Client.from_config(config)
    try:
        with _on_disk(file) as path:
            transcript = Transcript(path, session=session)
            reading = capturing.read(transcript, Conversation(), with_llm=not dry_run)
    except TranscriptError as error:
        raise click.ClickException(str(error)) from error
    for problem in reading.problems:
        click.echo(f"Captured without the LLM: {problem}", err=True)
    if client is None:
        for finding in reading.findings:
            say(f"[{finding.kind}] {finding.body}\n")
        click.echo(f"Would capture {len(reading.findings)}.")
        return
    payloads = capturing.requests_for(
        reading,
        repository_of(project),
        project=project,
        session=transcript.session[:200] or f"file-{hashlib.sha256(bytes(file.resolve())).hexdigest()[:12]}",
        private=config.private if private is None else private,
    )
    answers = [client.post("captures/", masked(payload)) for payload in payloads]
    for answer in answers:
        for memory in answer["results"]:
            say_memory(memory)
        for memory in answer["closed"]:
            say_memory(memory, "Closed: ")
    created, known = (
        sum(len(answer["results"]) for answer in answers),
        sum(answer["known"] for answer in answers),
    )
    click.echo(
        f"Captured {created} in {project}" + (f"; {known} had been captured before." if known else ".")
    )


@contextmanager
def _on_disk(file: Path) -> Iterator[Path]:
    """A transcript is read by seeking, which a pipe does not allow."""
    if str(file) != "-" and file.is_file():
        yield file
        return
    with tempfile.TemporaryDirectory() as folder, click.open_file(str(file), "rb") as source:
        copy = Path(folder) / "input"
        with copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield copy
