"""Citing lines of a repository, and checking what memories cite."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from hippocampus.client.cited_code import Fate, Finding, WorkingTree, read_lines
from hippocampus.client.files import AnyPath
from hippocampus.client.http import Client
from hippocampus.client.repository import locate
from memories import limits
from memories.redaction import mask

_PLACE = re.compile(r"(?P<path>.+?)(?::|#L)(?P<line>[0-9]{1,9})(?:-L?(?P<end>[0-9]{1,9}))?")


@dataclass(frozen=True)
class Checked:
    memory: dict[str, Any]
    citation: dict[str, Any]
    finding: Finding

    @property
    def is_doubtful(self) -> bool:
        return self.finding.fate in (Fate.CHANGED, Fate.DELETED)

    def as_now(self, tree: WorkingTree) -> dict[str, Any]:
        """The citation of the code as it is now."""
        found = self.finding
        end_line = found.line + self.citation["end_line"] - self.citation["line"]
        text = (found.text or self.citation["text"])[: limits.CITATION_CHARS]
        return {
            "path": found.path,
            "line": found.line,
            "end_line": end_line,
            "text": text,
            "commit": tree.head,
        }


def cite(place: str, folder: AnyPath = ".") -> dict[str, Any]:
    """The citation for `FILE:LINE` or `FILE:FIRST-LAST`, with its path from the repository's root."""
    match = _PLACE.fullmatch(place)
    if not match:
        raise click.UsageError(f"Cannot cite '{place}': write FILE:LINE or FILE:FIRST-LAST.")
    root = Path(locate(folder).root)
    file = Path(folder, match["path"]).resolve()
    if not file.is_relative_to(root):
        raise click.UsageError(f"Cannot cite '{place}': the file is outside {root}.")
    lines = read_lines(file)
    if lines is None:
        raise click.UsageError(f"Cannot cite '{place}': there is no such text file.")
    first, last = int(match["line"]), int(match["end"] or match["line"])
    if not 1 <= first <= last <= len(lines):
        raise click.UsageError(f"Cannot cite '{place}': the file has lines 1 to {len(lines)}.")
    text = mask("\n".join(lines[first - 1 : last]))
    if not text.strip():
        raise click.UsageError(f"Cannot cite '{place}': there is only white space there.")
    if len(text) > limits.CITATION_CHARS:
        raise click.UsageError(f"Cannot cite '{place}': the limit is {limits.CITATION_CHARS:,} characters.")
    path = file.relative_to(root).as_posix()
    return {"path": path, "line": first, "end_line": last, "text": text, "commit": WorkingTree(root).head}


def check(client: Client, tree: WorkingTree, project: str) -> Iterator[Checked]:
    """Each citation of the project's current memories, and what became of its code."""
    return compare(tree, tied_to_code(client, tree, project))


def tied_to_code(
    client: Client, tree: WorkingTree, project: str, *, triggers: bool = False
) -> Iterator[dict[str, Any]]:
    """The memories that cite code. `triggers` adds those with a trigger, the project's and the team's."""
    branch = locate(tree.root).branch
    memories = client.pages("citations/", project=project, **({"triggers": "true"} if triggers else {}))
    # What was learnt on another branch cites code that is not here yet.
    return (memory for memory in memories if memory["branch"] in ("", branch))


def compare(tree: WorkingTree, memories: Iterable[dict[str, Any]]) -> Iterator[Checked]:
    return (Checked(memory, one, tree.find(one)) for memory in memories for one in memory["citations"])


def report(client: Client, tree: WorkingTree, project: str, checked: list[Checked]) -> int:
    """Tell the server what became of the cited code. Returns how many memories went stale."""
    changed = [
        {
            "memory": one.memory["id"],
            "path": one.citation["path"],
            "line": one.citation["line"],
            "committed": tree.is_committed(one.citation),
            "now": one.as_now(tree) if one.finding.text.strip() else None,
        }
        for one in checked
        if one.is_doubtful
    ]
    stale = {one.memory["id"] for one in checked if one.memory["trust"] == "stale"}
    intact = sorted(stale - {change["memory"] for change in changed})[: limits.BATCH]
    marked = 0
    for start in range(0, max(len(changed), bool(intact)), limits.BATCH):
        body = {"commit": tree.head, "changed": changed[start : start + limits.BATCH], "intact": intact}
        marked += len(client.post("citations/checked/", {"project": project, **body})["stale"])
    return marked


def check_citations(root: AnyPath, project: str) -> int:
    """The daily run's check, which overlooks unfinished edits. Returns how many memories went stale."""
    tree = WorkingTree(Path(root))
    if not tree.is_on_default_branch:
        return 0
    client = Client.from_config()
    checked = [
        one for one in check(client, tree, project) if not one.is_doubtful or tree.is_committed(one.citation)
    ]
    return report(client, tree, project, checked)
