"""`capture --past`: a team's first day, from the sessions that this laptop still has."""

import platform
import sys
from datetime import date

import click

from connectors.formats.transcripts import Transcript, TranscriptError
from hippocampus.client import backlog, capturing, lessons, writer
from hippocampus.client.commands.captured import say_outcome
from hippocampus.client.commands.printing import say
from hippocampus.client.config import Config
from hippocampus.client.hooks.sessions import Session
from hippocampus.client.http import Client, if_readable
from hippocampus.client.repository import locate
from hippocampus.client.transcripts import Found, earlier_sessions


def capture_past(days: int, *, dry_run: bool, yes: bool) -> None:
    config, repository = Config.load(), locate()
    client, project = Client.from_config(config), config.project_for(repository.root)
    if not config.may_send_from(repository.root):
        raise click.ClickException(
            "Paused: run `hippocampus resume` first."
            if config.paused
            else "Run `hippocampus init` here first."
        )
    begun = _waiting(project)
    label = next((entry.about["batch"] for entry in begun if entry.about.get("batch")), "")
    label = label or f"Earlier sessions in {project[:100]}, from {platform.node()[:50]} on {date.today()}"
    found = _untouched(client, project, list(earlier_sessions(repository, days)))
    sessions, new_entries = _survey(config, found, label)
    entries = len(begun) + new_entries
    if not (sessions or entries):
        click.echo(f"Nothing is left to read from the last {days} days.")
        return
    cap = _announce(config, len(sessions), entries, len(begun), asks=not (dry_run or yes), agreed=yes)
    if dry_run:
        return
    plain = sum(capturing.send_session(found, label)[0].found_without_a_model for found in sessions)
    outcomes = _with_progress(project, cap)
    lessons.promote_merged(repository.root, project)
    written = plain + sum(len(outcome.answer["results"]) for outcome in outcomes if outcome.answer)
    where = ", as private notes." if config.private else f", as one batch: {client.url}/review/"
    click.echo(f"Captured {written} in {project}{where if written else '.'}")
    if left := len(_waiting(project)):
        click.echo(f"{left} still wait. The daily run goes on with them, and so does this command.")
        backlog.notes_sent(outcomes)


def _waiting(project: str) -> list[backlog.Entry]:
    config = Config.load()
    return [one for one in backlog.waiting() if one.about["project"] == project and not one.obstacle(config)]


def _untouched(client: Client, project: str, found: list[Found]) -> list[Found]:
    """Those from which nothing was withdrawn. A model would bring that back, in words that the server does not know."""
    archived = if_readable(
        lambda: client.pages("memories/", project=project, source="capture", archived=True)
    )
    withdrawn = {memory["session"] for memory in archived if memory["status"] != "superseded"}
    withdrawn |= {one.session for one in found if Session(one.agent, one.session).fields.get("withdrawn")}
    kept = [one for one in found if one.session not in withdrawn]
    if len(kept) < len(found):
        click.echo(f"{len(found) - len(kept)} session(s) had something withdrawn, and stay unread.")
    return kept


def _survey(config: Config, found: list[Found], label: str) -> tuple[list[Found], int]:
    """The sessions with something new, oldest first, and how many dialogues a model would read."""
    fresh, entries, withheld = [], 0, 0
    for one in found:
        try:
            capture = capturing.SessionCapture(config, one, label)
            began = next(
                (turn.at.timestamp() for turn in Transcript(one.path, session=one.session) if turn.at), 0
            )
        except TranscriptError as error:
            click.echo(f"Skipped: {error}", err=True)
            continue
        withheld += capture.is_withheld
        entries += len(capture.entries())
        if capture.portions:
            fresh.append((began, one))
    if withheld:
        click.echo(
            f"{withheld} session(s) went on during a pause or outside enrolled folders, and stay unread."
        )
    return [one for _, one in sorted(fresh)], entries


def _announce(config: Config, sessions: int, entries: int, begun: int, *, asks: bool, agreed: bool) -> float:
    """Returns the cap that the person has agreed to for today, or 0 to keep the usual one."""
    found = f"{sessions} earlier session(s) to read" + (f", and {begun} left from before." if begun else ".")
    if not writer.choice(config):
        click.echo(f"{found} No model is on, so little will be kept. {writer.HOW_TO_TURN_ON}")
        return 0
    most = entries * backlog.CALLS_FOR_EACH
    click.echo(f"{found} That takes {entries} to {most} calls to {writer.choice(config)}, on your own quota.")
    if asks and entries and sys.stdin.isatty():
        agreed = click.confirm("Make them now, whatever the daily cap?", abort=True)
    elif not agreed and most:
        click.echo("It stops at the daily cap; with --yes it makes them all.")
    return writer.daily_calls(config).spent() + most if agreed else 0


def _with_progress(project: str, cap: float) -> list[backlog.Outcome]:
    entries = _waiting(project)
    places = {entry.path: place for place, entry in enumerate(entries, 1)}

    def show(outcome: backlog.Outcome) -> None:
        entry = outcome.entry
        day = f"{entry.began:%Y-%m-%d}  " if entry.turns[-1].at else ""
        say(f"[{places[entry.path]}/{len(entries)}] {day}{entry.about['session']}")
        say_outcome(outcome)

    return backlog.work_through(entries, cap=cap, on_each=show)
