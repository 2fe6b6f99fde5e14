import io
import json
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from connectors.formats.detection import FORMATS
from connectors.importing.report import FAILED, SKIPPED, Outcome, Report, printable
from hippocampus.client.http import Client
from hippocampus.client.importing import TIMEOUT_SECONDS, import_path

_REPEATS_SHOWN = 20


@click.command("import")
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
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
def import_command(
    path: Path | None,
    project: str,
    dry_run: bool,
    format_: str | None,
    verbose: bool,
    as_json: bool,
    approve: int | None,
    undo: int | None,
) -> None:
    """Import notes, rules, a chat export or another tool's store.

    PATH is a file, a folder or a zip. In a folder of notes, each subfolder is a project. A second run adds
    nothing, and revises what was edited. Exits with 1 if an item failed; the others are stored all the same.

    \b
      hippocampus import ~/.claude/projects
      hippocampus import CLAUDE.md --project shop --dry-run
      hippocampus import --undo 12
    """
    if sum(given is not None for given in (path, approve, undo)) != 1 or (dry_run and path is None):
        raise click.UsageError("Give a PATH to import, or only --approve BATCH, or only --undo BATCH.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="replace"
        )  # A name that the terminal cannot show must not end the report.
    client = Client.from_config(timeout=TIMEOUT_SECONDS)
    if path is None:
        _decide(client, "approve" if approve else "undo", approve or undo or 0)
        return
    report = Report()
    console = Console(stderr=True)
    try:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Reading" if dry_run else "Importing", total=1)
            import_path(
                client,
                path,
                project=project,
                format=format_ or "",
                dry_run=dry_run,
                report=report,
                on_progress=lambda fraction: bar.update(task, completed=fraction),
            )
    except (click.ClickException, KeyboardInterrupt):
        if report.batch:
            click.echo(f"Stopped after {report} (batch {report.batch}). Run it again to go on.", err=True)
        raise
    if as_json:
        items = [asdict(outcome) for outcome in report.outcomes]
        click.echo(
            json.dumps({"dry_run": dry_run, "batch": report.batch, "counts": report.counts, "items": items})
        )
    else:
        _list(report, everything=verbose or dry_run)
        _sum_up(report, dry_run)
    if report.counts[FAILED]:
        raise SystemExit(1)


def _list(report: Report, *, everything: bool) -> None:
    repeats: Counter[str] = Counter()
    for outcome in report.outcomes:
        if not everything and outcome.result != FAILED:
            remark = outcome.reason if outcome.result == SKIPPED else "; ".join(outcome.warnings)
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


def _sum_up(report: Report, dry_run: bool) -> None:
    click.echo(f"Dry run, nothing stored: {report}." if dry_run else f"Imported: {report}.")
    if report.batch and report.waiting:
        click.echo(
            f"Waiting for review: {report.waiting:,}. To approve: hippocampus import --approve {report.batch}"
        )
    if report.batch:
        click.echo(f"This is batch {report.batch}. To take it back: hippocampus import --undo {report.batch}")


def _decide(client: Client, decision: str, batch: int) -> None:
    answer = client.post(f"batches/{batch}/{decision}/")
    for left in answer["skipped"]:
        click.echo(printable(f"left as it is  {left['name']}: {left['reason']}"))
    click.echo(
        f"{'Approved' if decision == 'approve' else 'Undid'} {answer['done']:,} changes of batch {batch}."
    )
    if answer["skipped"]:
        raise SystemExit(1)
