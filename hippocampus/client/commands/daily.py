"""`daily`: what the scheduler runs each morning."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from hippocampus.client import backlog, files, following, machine, spool
from hippocampus.client.capturing import capture_session
from hippocampus.client.citations import check_citations
from hippocampus.client.config import Config, last_daily_run_path
from hippocampus.client.hooks import naming, problems
from hippocampus.client.hooks.sessions import Session, forget_old_subagents, known_sessions
from hippocampus.client.http import Client
from hippocampus.client.install.report import short
from hippocampus.client.lessons import learn, promote_merged
from hippocampus.client.repository import locate
from hippocampus.client.withholding import guards_a_transcript

FORMAT = 1
_DAY = 86400
_CAPTURE_WITHIN_DAYS = 7
# As long as an agent may resume a conversation that must stay uncaptured.
_KEEP_SESSIONS_DAYS = 90

Step = tuple[str, Callable[[], object]]


@click.command("daily")
@click.option(
    "--quiet", is_flag=True, help="Print nothing, so that cron sends no mail. `doctor` shows failures."
)
def daily_command(quiet: bool) -> None:
    """Send the spool, capture the sessions that are left over, and go through each enrolled repository.

    It learns from new commits, promotes the memories of merged branches, and checks cited code.
    """
    config = Config.load()
    say = (lambda _: None) if quiet else click.echo
    if config.paused:
        say("Paused: nothing was done.")
        return
    failures = []
    for index, (name, step) in enumerate(_steps(config)):
        try:
            count = step()
        except Exception as error:  # One broken repository must not stop the others.
            if not isinstance(error, click.ClickException):
                problems.log_exception(name)
            failures.append(f"{name}: {error}")
            if index == 0:
                break
        else:
            say(f"{name}: {count if isinstance(count, int) else 'done'}")
    files.write_json(
        last_daily_run_path(), {"format": FORMAT, "time": round(time.time()), "failures": failures}
    )
    if failures and not quiet:
        raise click.ClickException("\n".join(failures))


def _steps(config: Config) -> list[Step]:
    steps: list[Step] = [
        (
            "Server check",
            lambda: Client.from_config().post("machines/check/", {"machine": machine.describe()}),
        ),
        ("Spooled writes sent", spool.flush),
    ]
    if config.option("capture") and backlog.waiting():
        steps.append(("Notes from sessions that waited for the model", backlog.work_off))
    sessions = _recent_sessions(config)
    for session in sessions if config.option("capture") else []:
        fields = session.fields
        if not (fields.get("ended") or fields.get("withheld")):
            arguments = (
                fields["agent"],
                fields["session"],
                fields.get("transcript") or None,
                fields["folder"],
            )
            steps.append((f"Capture of session {fields['session']}", partial(capture_session, *arguments)))
    steps.append(("Followed documents changed", following.follow_all))
    # A clone that is enrolled only through its remote is known from the sessions held in it.
    folders = [*config.folders, *(session.fields["folder"] for session in sessions)]
    steps.insert(1, ("Project names", partial(naming.settle_enrolled, config, *folders)))
    for root in dict.fromkeys(repository.root for repository in map(locate, folders) if repository.is_git):
        if config.is_enrolled(root):
            steps += _repository_steps(config, Path(root))
    return steps


def _recent_sessions(config: Config) -> list[Session]:
    forget_old_subagents()
    recent = []
    for session in known_sessions():
        days = min(files.age(session.path), files.age(session.fields.get("transcript", ""))) / _DAY
        folder = session.fields.get("folder")
        if days > _KEEP_SESSIONS_DAYS and not guards_a_transcript(session):
            files.remove(session.path)
        elif days <= _CAPTURE_WITHIN_DAYS and folder and config.is_enrolled(folder):
            recent.append(session)
    return recent


def _repository_steps(config: Config, root: Path) -> list[Step]:
    steps: list[Step] = [
        (f"Branch memories promoted in {short(root)}", partial(promote_merged, root)),
        (f"Citations checked in {short(root)}", partial(check_citations, root, config.project_for(root))),
    ]
    if config.option("learn"):
        steps.append((f"Lessons learnt in {short(root)}", partial(learn, root)))
    return steps
