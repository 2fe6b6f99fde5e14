import json
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from hippocampus.client import citations
from hippocampus.client.changes import Change, Met
from hippocampus.client.citations import Checked
from hippocampus.client.cited_code import Fate, WorkingTree
from hippocampus.client.config import Config
from hippocampus.client.http import Client, ClientError
from hippocampus.client.repository import locate
from memories.markdown_text import as_line


class CannotCheck(click.ClickException):
    # CI must be able to tell this from changed code.
    exit_code = 2


@click.command("check")
@click.option("--project", default="", help="Default: this repository's.")
@click.option(
    "--since",
    metavar="REF",
    help="Fail only for what has changed since this branch left REF, and list the memories that the change meets.",
)
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github", "markdown"]),
    default="text",
    show_default=True,
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option(
    "--mark/--no-mark", default=None, help="Mark doubtful memories stale. Default: on the default branch."
)
@click.option("--update", is_flag=True, help="Point the citations of moved code at its new place.")
def check_command(
    project: str, style: str, as_json: bool, mark: bool | None, update: bool, since: str | None = None
) -> None:
    """Name the memories whose cited code has changed in this working tree.

    Exits with 1 if there are any, and with 2 if it could not check. Code that only moved is no change.

    Example: hippocampus check --since origin/main --format markdown
    """
    config = Config.load()
    project = project or config.project_for()
    tree = WorkingTree(Path(locate().root))
    try:
        change = None if since is None else Change(tree, since)
        client = Client.from_config(config)
        memories = list(citations.tied_to_code(client, tree, project, triggers=bool(change)))
        checked = list(citations.compare(tree, memories))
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
    if change:
        touched = [one for one in checked if change.touches(one)]
        checked = [one for one in touched if not one.is_doubtful or change.breaks(one)]
        told = [one for one in checked if one.is_doubtful]
        broken = {one.memory["id"] for one in told}
        met = [one for one in change.meets(memories, touched) if one.memory["id"] not in broken]
        summary = (
            f"Memories whose cited code this change alters: {len(broken)}. Others that it meets: {len(met)}."
        )
    else:
        told, met = [one for one in checked if one.finding.fate != Fate.UNCHANGED], []
        summary = _summary(project, checked)
    if change and not memories:  # A mistyped project would pass every pull request.
        summary = f"No memory of the project {project} cites code or has a trigger."
    summary += f" Marked stale: {marked}." if marked else ""
    if as_json or style == "json":
        result = {"project": project, "results": [_row(one) for one in checked], "marked_stale": marked}
        click.echo(json.dumps(result | ({"met": [_met_row(one) for one in met]} if change else {}), indent=2))
    elif style == "markdown":
        click.echo(_markdown(told, met, summary, client.url))
    else:
        click.echo(
            "\n".join([*(_annotations if style == "github" else _lines)(told, met), _printable(summary)])
        )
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


def _met_row(one: Met) -> dict[str, Any]:
    named = {name: one.memory[name] for name in ("id", "name", "project", "author")}
    return named | {"says": _says(one.memory), "path": one.path, "line": one.line, "reason": one.reason}


def _named(memory: dict[str, Any]) -> str:
    return f"{memory['id']} ({memory['name']}, by {memory['author']})"


def _says(memory: dict[str, Any]) -> str:
    # An older server sends no line.
    return memory.get("line") or memory["name"]


def _why_met(one: Met) -> str:
    return f"Memory {_named(one.memory)} {one.reason}: {_says(one.memory)}"


def _said(one: Checked) -> str:
    memory = f"memory {_named(one.memory)}"
    return {
        Fate.CHANGED: f"The code that {memory} cites has changed.",
        Fate.DELETED: f"The file that {memory} cites is gone.",
        Fate.MOVED: f"The code that {memory} cites moved here from {one.citation['path']}:{one.citation['line']}.",
        Fate.UNKNOWN: f"This checkout holds nothing to compare with what {memory} cites.",
    }[one.finding.fate]


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def _lines(told: list[Checked], met: list[Met]) -> Iterator[str]:
    for one in told:
        lines = [f"{one.finding.path}:{one.finding.line}: {_said(one)}"]
        if one.finding.fate == Fate.CHANGED:
            lines += [f"  - {line}" for line in one.citation["text"].splitlines()[:10]]
            lines += [f"  + {line}" for line in one.finding.text.splitlines()[:10]]
        yield from map(_printable, lines)
    yield from (_printable(f"{one.path}:{one.line}: {_why_met(one)}") for one in met)


def _annotations(told: list[Checked], met: list[Met]) -> Iterator[str]:
    """Workflow commands of GitHub Actions."""

    def escaped(text: str) -> str:
        return _printable(text).replace("%", "%25")

    def command(level: str, path: str, line: int, message: str) -> str:
        path = escaped(path).replace(":", "%3A").replace(",", "%2C")
        return f"::{level} file={path},line={line},title=Hippocampus::{escaped(message)}"

    for one in told:
        message = f"{_said(one)} It says: {_says(one.memory)}"
        yield command("error" if one.is_doubtful else "notice", one.finding.path, one.finding.line, message)
    yield from (command("notice", one.path, one.line, _why_met(one)) for one in met)


def _markdown(told: list[Checked], met: list[Met], summary: str, site: str) -> str:
    def item(memory: dict[str, Any], path: str, reason: str) -> str:
        says, why = (as_line(_printable(text)) for text in (_says(memory), f"{path}, {reason}"))
        return f"- [{says}]({site}/memories/{memory['id']}/) ({why})"

    lists = {
        "Cited code": [
            item(one.memory, f"{one.finding.path}:{one.finding.line}", one.finding.fate) for one in told
        ],
        "Worth reading beside this change": [item(one.memory, one.path, one.reason) for one in met],
    }
    parts = [f"#### {title}\n\n" + "\n".join(items) for title, items in lists.items() if items]
    return "\n\n".join(["### Hippocampus", as_line(summary), *parts])


def _summary(project: str, checked: list[Checked]) -> str:
    if not checked:
        return f"No memory of the project {project} cites code."
    counts = ", ".join(
        f"{count} {fate}" for fate, count in Counter(one.finding.fate for one in checked).items()
    )
    return f"Citations: {counts}."
