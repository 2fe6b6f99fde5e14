"""`doctor`."""

import json

import click

from hippocampus.client import checks
from hippocampus.client.config import Config

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command("doctor")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def doctor_command(as_json: bool) -> None:
    """Check the server, token, model, worker, hooks, schedule and spool. Exits 1 if one is broken."""
    findings = list(checks.run_all(Config.load()))
    if as_json:
        click.echo(json.dumps([finding._asdict() for finding in findings], indent=2))
    else:
        for level, subject, detail, mend in findings:
            click.echo(f"{click.style(f'{level:4}', fg=_COLOURS[level])}  {subject}: {detail}")
            if mend:
                click.echo(f"      {mend}")
    if any(finding.level == "fail" for finding in findings):
        raise SystemExit(1)
