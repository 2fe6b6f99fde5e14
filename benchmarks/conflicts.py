"""Precision and recall of the conflict rules on model-labelled pairs, and false alarms among public notes.

python -m benchmarks.conflicts [--data FOLDER] [--repository CLONE]... [--show]
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import click

from connectors.capture import commits
from hippocampus.client.git import git, lines
from hippocampus.client.lessons import history
from hippocampus.client.repository import locate
from memories import names
from memories.upkeep.conflicts.claims import Note, read_note
from memories.upkeep.conflicts.comparing import Disagreement, disagreement, filings, lookups, may_clash

SETS = ("conflicts", "conflicts-reworded")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
Row = dict[str, Any]


class Pair(NamedTuple):
    half: str
    is_conflict: bool
    kind: str
    first: str
    second: str

    @property
    def is_found(self) -> bool:
        first, second = _note(self.first), _note(self.second)
        wanted = lookups(second)
        is_met = any(may_clash(stance, own) for key, stance in filings(first) for own in wanted.get(key, ()))
        return is_met and bool(disagreement(first, second))


def pairs(name: str) -> Iterator[Pair]:
    for line in (Path(__file__).with_name("data") / f"{name}.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            label, kind, first, second = line.split(" | ")
            half = "held-out" if hashlib.sha256(line.encode()).digest()[0] % 2 else "tuning"
            yield Pair(half, label == "+", kind, first, second)


def _note(text: str) -> Note:
    title, _, body = text.rpartition(" :: ")
    return read_note(title or names.name_from_text(body), "", body)


def real_sets(data: Path | None, clones: Iterable[Path]) -> Iterator[tuple[str, list[Row]]]:
    for corpus in sorted(data.glob("*/corpus.jsonl")) if data else []:
        yield corpus.parent.name, list(map(json.loads, corpus.read_text().splitlines()))
    for labels in sorted(data.glob("sessions/*/notes.jsonl")) if data else []:
        notes = list(map(json.loads, labels.read_text().splitlines()))
        replaced = json.dumps([note["replaces"] for note in notes])
        yield f"sessions/{labels.parent.name}", [note for note in notes if f'"{note["id"]}"' not in replaced]
    for clone in map(locate, clones):
        ranked = commits.lessons(history(clone, 36_500))
        yield f"lessons of {clone.project}", [commits.as_item(commit) for commit in ranked[:500]]
        pages = [
            path for path in lines(clone, "ls-tree", "-r", "--name-only", "HEAD") if path.endswith(".md")
        ]
        texts = {
            path: _FRONT_MATTER.sub("", git(clone, "show", f"HEAD:{path}") or "") for path in pages[:500]
        }
        rows = [{"name": path, "body": text[:10_000]} for path, text in texts.items()]
        # Whole documents are not compared with each other. Their sections stand in for notes in a team's own words.
        parts = {part for row in rows for part in re.split(r"(?m)^(?=#{1,3} )", row["body"]) if "\n" in part}
        sections = [part.lstrip("# ").split("\n", 1) for part in sorted(parts)]
        yield f"sections of {clone.project}", [{"name": name, "body": body} for name, body in sections]


def alarms(rows: Iterable[Row]) -> tuple[int, list[Disagreement]]:
    """The size of a set of notes that were not written to disagree, and the conflicts found in it."""
    filed: dict[tuple[str, int], list[int]] = defaultdict(list)
    notes: list[Note] = []
    found = []
    for row in rows:
        project, description = row.get("project", ""), row.get("description", "")
        name = row.get("name") or names.name_from_text(description)
        note = read_note(name, description, row["body"])
        rivals = {at for key in lookups(note) for at in filed[project, key]}
        found += filter(None, (disagreement(notes[at], note) for at in sorted(rivals)))
        for key, _ in filings(note):
            filed[project, key].append(len(notes))
        notes.append(note)
    return len(notes), found


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="Holds SET/corpus.jsonl.")
@click.option(
    "--repository",
    "clones",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A clone to read.",
)
@click.option("--show", is_flag=True, help="List the alarms and the tuning half's mistakes.")
def main(data: Path | None, clones: tuple[Path, ...], show: bool) -> None:
    for name, half in product(SETS, ("tuning", "held-out")):
        judged = [(pair, pair.is_found) for pair in pairs(name) if pair.half == half]
        right = sum(pair.is_conflict and found for pair, found in judged)
        raised, real = sum(found for _, found in judged), sum(pair.is_conflict for pair, _ in judged)
        click.echo(f"{name}, {half}: {len(judged)} pairs, precision {right}/{raised}, recall {right}/{real}")
        for pair, found in judged if show and half == "tuning" else []:
            if found != pair.is_conflict:
                click.echo(f"  {'false alarm' if found else 'missed'}: {pair.first} | {pair.second}")
    for name, rows in real_sets(data, clones):
        size, found = alarms(rows)
        click.echo(f"{name}: {len(found)} conflicts among {size:,} notes")
        for alarm in found if show else []:
            click.echo(f"  {alarm}")


if __name__ == "__main__":
    main()
