import io
import json
import os
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from connectors.formats.detection import FORMATS
from connectors.importing.report import CHANGED, FAILED, SKIPPED, Outcome, Report, printable
from hippocampus.client import following
from hippocampus.client.http import Client
from hippocampus.client.importing import TIMEOUT_SECONDS, import_path

_REPEATS_SHOWN = 20


@click.command("import")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--project", default="", help="Put everything in this project.")
@click.option("--dry-run", is_flag=True, help="Show what would happen, and store nothing.")
@click.option(
    "--format", "format_", type=click.Choice(list(FORMATS), case_sensitive=False), help="Default: detected."
)
@click.option("-v", "--verbose", is_flag=True, help="List every item.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
@click.option(
    "--approve", type=click.IntRange(1), metavar="BATCH", help="Approve an earlier import as a whole."
)
@click.option("--undo", type=click.IntRange(1), metavar="BATCH", help="Take an earlier import back.")
@click.option("--encoding", default="", metavar="NAME", help="Of files that are not Unicode, such as cp1250.")
@click.option("--follow", is_flag=True, help="Read the default branch, now and in each daily run.")
@click.option("--unfollow", is_flag=True, help="Stop doing so on this machine.")
@click.option("--approve-source", is_flag=True, help="With --follow: its later changes need no review.")
@click.option(
    "--feeder",
    "feeders",
    multiple=True,
    metavar="NAME",
    help="With --approve-source: a service account that feeds it.",
)
def import_command(
    path: Path | None,
    project: str,
    dry_run: bool,
    format_: str | None,
    verbose: bool,
    as_json: bool,
    approve: int | None,
    undo: int | None,
    encoding: str = "",
    follow: bool = False,
    unfollow: bool = False,
    approve_source: bool = False,
    feeders: tuple[str, ...] = (),
) -> None:
    """Import notes, rules, a chat export or another tool's store.

    PATH is a file, a folder or a zip. In a folder of notes, each subfolder is a project. A second run adds
    nothing, and revises what was edited. Exits with 1 if an item failed; the others are stored all the same.

    \b
      hippocampus import ~/.claude/projects
      hippocampus import CLAUDE.md --project shop --dry-run
      hippocampus import --follow docs --approve-source --feeder ci
      hippocampus import --undo 12
    """
    if unfollow:
        path = path or Path()
        if not following.forget(path):
            raise click.ClickException(f"This machine does not follow {path}.")
        click.echo(f"This machine no longer follows {path}. Its memories stay.")
        return
    path = path or (Path() if follow else None)
    _check(None if follow else path, encoding)
    if (
        (approve_source and (dry_run or not follow))
        or (feeders and not approve_source)
        or (follow and (format_ or encoding))
    ):
        raise click.UsageError(
            "--feeder needs --approve-source, which needs --follow and no --dry-run. "
            "--follow takes no --format or --encoding."
        )
    if sum(given is not None for given in (path, approve, undo)) != 1 or (dry_run and path is None):
        raise click.UsageError("Give a PATH to import, or only --approve BATCH, or only --undo BATCH.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show must not end the report.
        sys.stdout.reconfigure(errors="replace")
    client = Client.from_config(timeout=TIMEOUT_SECONDS)
    if path is None:
        _decide(client, "approve" if approve else "undo", approve or undo or 0)
        return
    report, feed = Report(), None
    console = Console(stderr=True)
    try:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Reading" if dry_run else "Importing", total=1)
            options: dict[str, Any] = {"project": project, "dry_run": dry_run, "report": report}
            options["on_progress"] = lambda fraction: bar.update(task, completed=fraction)
            if follow:
                feed = following.follow(
                    client, path, approve_for=list(feeders) if approve_source else None, **options
                )
            else:
                import_path(client, path, format=format_ or "", encoding=encoding, **options)
    except (click.ClickException, KeyboardInterrupt):
        if report.batch:
            click.echo(f"Stopped after {report} (batch {report.batch}). Run it again to go on.", err=True)
        raise
    if feed and not dry_run:
        following.remember(path, project)
    _print(report, feed, client, dry_run=dry_run, as_json=as_json, verbose=verbose)
    if report.counts[FAILED]:
        raise SystemExit(1)


def _print(
    report: Report,
    feed: following.Feed | None,
    client: Client,
    *,
    dry_run: bool,
    as_json: bool,
    verbose: bool,
) -> None:
    if as_json:
        whole: dict[str, Any] = {"dry_run": dry_run, "batch": report.batch, "counts": report.counts}
        whole["items"] = [asdict(outcome) for outcome in report.outcomes]
        click.echo(json.dumps({**whole, "source": feed.source} if feed else whole))
        return
    _list(report, everything=verbose or dry_run)
    _sum_up(report, dry_run, client.url)
    if feed:
        _tell_of(feed, client.url)


def _check(path: Path | None, encoding: str) -> None:
    if path and not os.path.lexists(path):
        raise click.BadParameter(f"Path '{path}' does not exist.", param_hint="'[PATH]'")
    try:
        b" ".decode(encoding or "ascii", "ignore")
    except LookupError:
        raise click.BadParameter(f"'{encoding}' is no known encoding.", param_hint="'--encoding'") from None


def _tell_of(feed: following.Feed, url: str) -> None:
    source = feed.source
    if not source["is_newest"]:
        click.echo(f"Nothing was sent: the server has {source['commit'][:7]}, which is newer. Fetch first.")
    click.echo(f"Following {source['address']} on '{source['branch']}', at {feed.commit[:7]}.")
    if source["needs_review"] and source["approved"]:
        click.echo(
            "The source is approved, but this token lacks the 'review' scope, so its changes wait for review."
        )
    elif not source["approved"]:
        click.echo(f"A reviewer can approve the source, so that its changes need no review: {url}/import/")


def _list(report: Report, *, everything: bool) -> None:
    repeats: Counter[str] = Counter()
    for outcome in report.outcomes:
        if not everything and outcome.result != FAILED:
            remark = outcome.reason if outcome.result == SKIPPED else "; ".join(outcome.warnings)
            if outcome.result == CHANGED and not outcome.reason.startswith("the source differs"):
                remark = outcome.reason
            repeats[remark] += 1
            if not remark or repeats[remark] > _REPEATS_SHOWN:
                continue
        click.echo(_line(outcome))
    for remark, count in repeats.items():
        if remark and count > _REPEATS_SHOWN:
            click.echo(printable(f"... and {count - _REPEATS_SHOWN:,} more: {remark}"))


def _line(outcome: Outcome) -> str:
    target = f" -> {outcome.project}/{outcome.name}" if outcome.name else ""
    remarks = "; ".join(filter(None, [outcome.reason, *outcome.warnings]))
    return printable(f"{outcome.result:<9}  {outcome.source}{target}{remarks and ': '}{remarks}", 3_000)


def _sum_up(report: Report, dry_run: bool, url: str) -> None:
    click.echo(f"Dry run, nothing stored: {report}." if dry_run else f"Imported: {report}.")
    if report.batch and report.waiting:
        click.echo(f"Waiting for review: {report.waiting:,}, at {url}/review/?batch={report.batch}")
    if report.batch:
        click.echo(f"This is batch {report.batch}. To take it back: hippocampus import --undo {report.batch}")


def _decide(client: Client, decision: str, batch: int) -> None:
    answer = client.post(f"batches/{batch}/{decision}/")
    for left in answer["skipped"]:
        click.echo(printable(f"left as it is  {left['name']}: {left['reason']}"))
    done = f"{'Approved' if decision == 'approve' else 'Undid'} {answer['done']:,} changes of batch {batch}"
    click.echo(
        f"{done}, and left {len(answer['skipped']):,} as they are." if answer["skipped"] else f"{done}."
    )
    if answer["skipped"]:
        raise SystemExit(1)
