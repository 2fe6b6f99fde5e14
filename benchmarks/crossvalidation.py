"""Which parts of the ranking earn their place on queries that they were not chosen on.

python -m benchmarks.crossvalidation DATA [--folder FOLDER]

Queries are dealt into five folds, and those about one note stay together. Each part's value is chosen on four
folds, by the sets' mean R@5, and scored on the fifth against the part's plainest value. The other parts stay as
they ship meanwhile, and the dealing is repeated. The last table sets all parts as four folds chose them,
for each dealing.
"""

import functools
import itertools
import os
import pkgutil
import random
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from benchmarks import quality
from benchmarks.harness import Server
from benchmarks.retrieval import ablation, sets
from benchmarks.retrieval.sets import Row

FOLDS = 5
DEALS = 20
_AS_SHIPPED = object()


class Part(NamedTuple):
    target: str
    # The plainest comes first, and wins a tie.
    values: Mapping[str, Any]


def _numbers(target: str, *values: float) -> Part:
    return Part(target, {f"{value:g}": value for value in values})


def _switch(target: str, off: Any) -> Part:
    return Part(target, {"off": off, "on": _AS_SHIPPED})


PARTS = {
    "weight of words": _numbers("tuning.WORDS", 1, 0.5, 1.5, 2),
    "repeats of title terms": _numbers("tuning.TITLE_REPEATS", 1, 3),
    "lean towards the title": _numbers("tuning.TITLE_SHARE", 0, 0.25, 0.5),
    "weight of everyday words": _numbers("tuning.EVERYDAY_WORD", 1, 0.65, 0.3),
    "quoted values not embedded": _switch("meaning.subject", lambda text: text),
    "neighbours": _switch("tuning.NEIGHBOURS", {}),
    "dates from the query": _switch("dates.named_in", lambda text: []),
    "lift for exact codes": _switch("fusion.Fusion.add_exact", lambda fusion: None),
}


def deal(queries: Sequence[Row], seed: int) -> np.ndarray:
    """Each query's fold."""
    subjects = [(query["project"], min(query["relevant"])) for query in queries]
    order = sorted(set(subjects))
    random.Random(seed).shuffle(order)
    folds = {subject: place % FOLDS for place, subject in enumerate(order)}
    return np.array([folds[subject] for subject in subjects])


def by_set(scores: np.ndarray, set_names: np.ndarray) -> list[float]:
    return [float(scores[set_names == name].mean()) for name in dict.fromkeys(set_names)]


def choose(scores: Mapping[str, np.ndarray], set_names: np.ndarray, training: np.ndarray) -> str:
    return max(scores, key=lambda value: round(sum(by_set(scores[value][training], set_names[training])), 9))


def held_out(
    scores: Mapping[str, np.ndarray], set_names: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """Each query's score under the value that the other folds chose, and each fold's choice."""
    choices = [choose(scores, set_names, folds != fold) for fold in range(FOLDS)]
    return np.array([scores[choices[fold]][at] for at, fold in enumerate(folds)]), choices


def _changes(settings: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    """Those of the settings that differ from what ships."""

    def ships(part: Part, value: Any) -> bool:
        return value in (_AS_SHIPPED, pkgutil.resolve_name(f"memories.search.{part.target}"))

    return frozenset(
        (name, label) for name, label in settings.items() if not ships(PARTS[name], PARTS[name].values[label])
    )


def _print_tables(rank: sets.Ranker, asked: Mapping[str, list[Row]]) -> None:
    queries = [query for some in asked.values() for query in some]
    set_names = np.array([name for name, some in asked.items() for _ in some])
    deals = [deal(queries, seed) for seed in range(DEALS)]

    @functools.cache
    def scored(changes: frozenset[tuple[str, str]]) -> np.ndarray:
        with ExitStack() as changed:
            for name, label in changes:
                changed.enter_context(ablation.changed(PARTS[name].target, PARTS[name].values[label]))
            return np.array([sets.recall_at_five(rank, [query]) for query in queries])

    choices = {}
    sets.print_header("Part", "Against", "Chosen", *asked)
    for name, part in PARTS.items():
        scores = {label: scored(_changes({name: label})) for label in part.values}
        found, choices[name] = zip(*(held_out(scores, set_names, folds) for folds in deals), strict=True)
        plain = next(iter(scores))
        gains = np.mean(found, axis=0) - scores[plain]
        [(usual, times)] = Counter(itertools.chain(*choices[name])).most_common(1)
        chosen = f"{usual} ({times / FOLDS / DEALS:.0%})"
        sets.print_row(name, plain, chosen, *(f"{gain:+.3f}" for gain in by_set(gains, set_names)))
    together = np.zeros((DEALS, len(queries)))
    for dealt, fold in itertools.product(range(DEALS), range(FOLDS)):
        settings = {name: made[dealt][fold] for name, made in choices.items()}
        together[dealt] += scored(_changes(settings)) * (deals[dealt] == fold)
    means = np.array([by_set(scores, set_names) for scores in together])
    sets.print_header("R@5", *asked)
    sets.print_row("As shipped, on all queries", *by_set(scored(frozenset()), set_names))
    sets.print_row("As the other folds chose", *means.mean(axis=0))
    sets.print_row("... in the worst dealing", *means.min(axis=0))
    sets.print_row("... in the best dealing", *means.max(axis=0))


@click.command(help=__doc__)
@click.argument("data", type=sets.DATA_FOLDER)
@click.option("--folder", type=click.Path(path_type=Path), help="Keep the store here, as `quality` does.")
def main(data: Path, folder: Path | None) -> None:
    asked = {name: sets.queries(data, name) for name in sets.CORPUS_OF}
    with tempfile.TemporaryDirectory() as scratch:
        model = os.environ.get("HIPPOCAMPUS_EMBEDDER")
        with Server((folder or Path(scratch)).resolve(), embedder=model) as server:
            quality.store_sets(server.client(), data)
            server.wait_for_vectors()
        _print_tables(ablation.ranker(server.data), asked)


if __name__ == "__main__":
    main()
