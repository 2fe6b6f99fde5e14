"""`capture`: what is worth keeping in a transcript or a text file."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from click.core import ParameterSource

from connectors.capture import Conversation, dialogue
from connectors.formats.transcripts import Transcript, TranscriptError
from hippocampus.client import backlog, writer
from hippocampus.client.commands.captured import say_outcome, say_stored
from hippocampus.client.commands.past import capture_past
from hippocampus.client.commands.printing import project_option, repository_of, say
from hippocampus.client.config import Config
from hippocampus.client.http import Client
from hippocampus.client.portions import Portion, by_folder, read
from hippocampus.client.repository import locate
from hippocampus.client.spool import masked


@click.command("capture")
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
)
@project_option
@click.option("--session", default="", help="The conversation's id, if the file does not give it.")
@click.option(
    "--private/--shared", default=None, help="Who is served the memories. Default: the `private` option."
)
@click.option("--dry-run", is_flag=True, help="Print what would be captured, and send nothing anywhere.")
@click.option("--past", is_flag=True, help="Read this repository's earlier sessions, as one batch.")
@click.option(
    "--days", default=90, show_default=True, type=click.IntRange(1, 365), help="With --past: how far back."
)
@click.option("--yes", is_flag=True, help="With --past: make the calls unasked, even beyond the daily cap.")
def capture_command(
    file: Path | None,
    project: str,
    session: str,
    private: bool | None,
    dry_run: bool,
    past: bool = False,
    days: int = 90,
    yes: bool = False,
) -> None:
    """Keep the rules, decisions and traps of a conversation.

    FILE is a transcript of any agent that `init` connects, or plain text; - is standard input.
    The server gets the notes, never the file.

    Example: hippocampus capture --past --days 30
    """
    if past:
        if file or session or private is not None or _is_given("project"):
            raise click.UsageError("--past finds its own sessions, and goes by this repository's settings.")
        capture_past(days, dry_run=dry_run, yes=yes)
        return
    if not file or yes or _is_given("days"):
        raise click.UsageError("Name a FILE, or use --past, which --days and --yes go with.")
    config = Config.load()
    client = None if dry_run else Client.from_config(config)
    try:
        portions = _portions(config, file, project, session, config.private if private is None else private)
    except TranscriptError as error:
        raise click.ClickException(str(error)) from error
    if writer.choice(config) and not all(portion.by_model for portion in portions):
        click.echo(
            "No model is asked: with `llm agent`, only the program that ran a session reads it.", err=True
        )
    for portion in portions:
        _send(client, portion) if client else _preview(config, portion)


def _is_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT


def _portions(config: Config, file: Path, project: str, session: str, private: bool) -> list[Portion]:
    with _on_disk(file) as path:
        transcript = Transcript(path, session=session)
        held = {".": list(transcript)} if _is_given("project") else by_folder(transcript, config, ".")
    session = transcript.session[:200] or f"file-{hashlib.sha256(bytes(file.resolve())).hexdigest()[:12]}"
    by_model, portions = writer.writes_for(config, transcript.agent), []
    for folder, turns in (held or {".": []}).items():
        name = project if folder == "." else config.project_for(folder)
        repository = repository_of(project) if folder == "." else locate(folder)
        reading = read(turns, Conversation(), repository.root if repository else "", with_llm=by_model)
        about = {"project": name, "session": session, "agent": transcript.agent, "private": private}
        portions.append(Portion(reading, repository, about, by_model, transcript.model))
    return portions


def _preview(config: Config, portion: Portion) -> None:
    if portion.by_model:
        sizes = [len(dialogue.rendered(entry.turns)) for entry in portion.entries(config.url)]
        reads = (
            f"would read {sum(sizes):,} characters of it" if sizes else "would not be asked about so little"
        )
        click.echo(f"The model ({writer.choice(config)}) {reads}.")
        return
    for finding in portion.reading.findings:
        say(f"[{finding.kind}] {finding.body}\n")
    click.echo(f"Would capture {len(portion.reading.findings)}.")


def _send(client: Client, portion: Portion) -> None:
    answers = [client.post("captures/", masked(payload)) for payload in portion.requests()]
    for answer in answers:
        say_stored(answer)
    entries = portion.entries(client.url)
    for entry in entries:
        entry.save()
    outcomes = backlog.work_through(entries, on_each=say_outcome)
    answers += [outcome.answer for outcome in outcomes if outcome.answer]
    created, known = (
        sum(len(answer["results"]) for answer in answers),
        sum(answer["known"] for answer in answers),
    )
    before = f"; {known} had been captured before." if known else "."
    click.echo(f"Captured {created} in {portion.about['project']}{before}")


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
