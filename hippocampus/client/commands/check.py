import json
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from hippocampus.client import citations
from hippocampus.client.citations import Checked
from hippocampus.client.cited_code import Fate, WorkingTree
from hippocampus.client.config import Config
from hippocampus.client.http import Client, ClientError
from hippocampus.client.repository import locate


class CannotCheck(click.ClickException):
    # CI must be able to tell this from changed code.
    exit_code = 2


@click.command("check")
@click.option("--project", default="", help="Default: this repository's.")
@click.option(
    "--format", "style", type=click.Choice(["text", "json", "github"]), default="text", show_default=True
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option(
    "--mark/--no-mark", default=None, help="Mark doubtful memories stale. Default: on the default branch."
)
@click.option("--update", is_flag=True, help="Point the citations of moved code at its new place.")
def check_command(project: str, style: str, as_json: bool, mark: bool | None, update: bool) -> None:
    """Name the memories whose cited code has changed in this working tree.

    Exits with 1 if there are any, and with 2 if it could not check. Code that only moved is no change.
    """
    config = Config.load()
    project = project or config.project_for()
    tree = WorkingTree(Path(locate().root))
    try:
        client = Client.from_config(config)
        checked = list(citations.check(client, tree, project))
        if update:
            _follow_moves(client, tree, checked)
    except ClientError as error:
        raise CannotCheck(error.message) from None
    marked = 0
    if tree.is_on_default_branch if mark is None else mark:
        try:
            marked = citations.report(client, tree, project, checked)
        except ClientError as error:
            click.echo(f"Nothing was marked stale: {error.message}", err=True)
    if as_json or style == "json":
        rows = [_row(one) for one in checked]
        click.echo(json.dumps({"project": project, "results": rows, "marked_stale": marked}, indent=2))
    else:
        for one in checked:
            if one.finding.fate != Fate.UNCHANGED:
                click.echo(_annotation(one) if style == "github" else _line(one))
        click.echo(_summary(project, checked, marked))
    if any(one.is_doubtful for one in checked):
        raise SystemExit(1)


def _follow_moves(client: Client, tree: WorkingTree, checked: list[Checked]) -> None:
    for memory_id, group in groupby(checked, key=lambda one: one.memory["id"]):
        ones = list(group)
        cited = [one.as_now(tree) if one.finding.fate == Fate.MOVED else one.citation for one in ones]
        if cited != ones[0].memory["citations"]:
            edit = {
                "citations": cited,
                "version": ones[0].memory["version"],
                "reason": "The cited code moved",
            }
            client.patch(f"memories/{memory_id}/", edit)


def _row(one: Checked) -> dict[str, Any]:
    return {
        **{name: one.memory[name] for name in ("id", "name", "project", "author")},
        "state": one.finding.fate,
        "path": one.finding.path,
        "line": one.finding.line,
        "text": one.finding.text,
        "cited": one.citation,
    }


def _said(one: Checked) -> str:
    memory = f"memory {one.memory['id']} ({one.memory['name']}, by {one.memory['author']})"
    return {
        Fate.CHANGED: f"The code that {memory} cites has changed.",
        Fate.DELETED: f"The file that {memory} cites is gone.",
        Fate.MOVED: f"The code that {memory} cites moved here from {one.citation['path']}:{one.citation['line']}.",
        Fate.UNKNOWN: f"This checkout holds nothing to compare with what {memory} cites.",
    }[one.finding.fate]


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def _line(one: Checked) -> str:
    lines = [f"{one.finding.path}:{one.finding.line}: {_said(one)}"]
    if one.finding.fate == Fate.CHANGED:
        lines += [f"  - {line}" for line in one.citation["text"].splitlines()[:10]]
        lines += [f"  + {line}" for line in one.finding.text.splitlines()[:10]]
    return "\n".join(map(_printable, lines))


def _annotation(one: Checked) -> str:
    """A workflow command of GitHub Actions."""

    def escaped(text: str) -> str:
        return _printable(text).replace("%", "%25")

    path = escaped(one.finding.path).replace(":", "%3A").replace(",", "%2C")
    level = "error" if one.is_doubtful else "notice"
    return f"::{level} file={path},line={one.finding.line},title=Hippocampus::{escaped(_said(one))}"


def _summary(project: str, checked: list[Checked], marked: int) -> str:
    if not checked:
        return f"No memory of the project {project} cites code."
    counts = ", ".join(
        f"{count} {fate}" for fate, count in Counter(one.finding.fate for one in checked).items()
    )
    return f"Citations: {counts}." + (f" Marked stale: {marked}." if marked else "")
