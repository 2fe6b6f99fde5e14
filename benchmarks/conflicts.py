"""Precision and recall of the conflict rules on model-labelled pairs, and false alarms among public notes.

python -m benchmarks.conflicts [--data FOLDER] [--show]
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import click

from memories import names
from memories.upkeep.conflicts.claims import Note, read_note
from memories.upkeep.conflicts.comparing import Disagreement, disagreement, filings, lookups, may_clash

SETS = ("conflicts", "conflicts-reworded")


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


def alarms(corpus: Path) -> tuple[int, list[Disagreement]]:
    """The size of a set of notes that were not written to disagree, and the conflicts found in it."""
    filed: dict[tuple[str, int], list[int]] = defaultdict(list)
    notes: list[Note] = []
    found = []
    for row in map(json.loads, corpus.read_text().splitlines()):
        note = read_note(row["name"], row["description"], row["body"])
        rivals = {at for key in lookups(note) for at in filed[row["project"], key]}
        found += filter(None, (disagreement(notes[at], note) for at in sorted(rivals)))
        for key, _ in filings(note):
            filed[row["project"], key].append(len(notes))
        notes.append(note)
    return len(notes), found


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="Holds SET/corpus.jsonl.")
@click.option("--show", is_flag=True, help="List the alarms and the tuning half's mistakes.")
def main(data: Path | None, show: bool) -> None:
    for name, half in product(SETS, ("tuning", "held-out")):
        judged = [(pair, pair.is_found) for pair in pairs(name) if pair.half == half]
        right = sum(pair.is_conflict and found for pair, found in judged)
        raised, real = sum(found for _, found in judged), sum(pair.is_conflict for pair, _ in judged)
        click.echo(f"{name}, {half}: {len(judged)} pairs, precision {right}/{raised}, recall {right}/{real}")
        for pair, found in judged if show and half == "tuning" else []:
            if found != pair.is_conflict:
                click.echo(f"  {'false alarm' if found else 'missed'}: {pair.first} | {pair.second}")
    for corpus in sorted(data.glob("*/corpus.jsonl")) if data else []:
        size, found = alarms(corpus)
        click.echo(f"{corpus.parent.name}: {len(found)} conflicts among {size:,} notes")
        for alarm in found if show else []:
            click.echo(f"  {alarm}")


if __name__ == "__main__":
    main()
