"""Which parts of the ranking earn their place on queries that they were not chosen on.

python -m benchmarks.crossvalidation DATA [--folder FOLDER]

Queries are dealt into five folds, and those about one note stay together. Each part's value is chosen on four
folds, by the sets' mean R@5, and scored on the fifth against the part's plainest value. The other parts stay as
they ship meanwhile, and the dealing is repeated. The last table sets all parts as four folds chose them.
"""

import os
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
    "BM25's k1": _numbers("tuning.K1", 1.2, 1.5),
    "BM25's b": _numbers("tuning.B", 0.75, 0.6),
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


def _scores(rank: sets.Ranker, queries: Sequence[Row], settings: Mapping[str, str]) -> np.ndarray:
    with ExitStack() as changes:
        for name, label in settings.items():
            if (value := PARTS[name].values[label]) is not _AS_SHIPPED:
                changes.enter_context(ablation.changed(PARTS[name].target, value))
        return np.array([sets.recall_at_five(rank, [query]) for query in queries])


def _print_tables(rank: sets.Ranker, asked: Mapping[str, list[Row]]) -> None:
    queries = [query for some in asked.values() for query in some]
    set_names = np.array([name for name, some in asked.items() for _ in some])
    deals = [deal(queries, seed) for seed in range(DEALS)]
    first_choices = {}
    sets.print_header("Part", "Against", "Chosen", *asked)
    for name, part in PARTS.items():
        scores = {label: _scores(rank, queries, {name: label}) for label in part.values}
        results = [held_out(scores, set_names, folds) for folds in deals]
        first_choices[name] = results[0][1]
        plain = next(iter(scores))
        gains = np.mean([found for found, _ in results], axis=0) - scores[plain]
        [(usual, times)] = Counter(choice for _, choices in results for choice in choices).most_common(1)
        chosen = f"{usual} ({times / FOLDS / DEALS:.0%})"
        sets.print_row(name, plain, chosen, *(f"{gain:+.3f}" for gain in by_set(gains, set_names)))
    together = np.zeros(len(queries))
    for fold in range(FOLDS):
        places = np.flatnonzero(deals[0] == fold)
        settings = {name: choices[fold] for name, choices in first_choices.items()}
        together[places] = _scores(rank, [queries[at] for at in places], settings)
    sets.print_header("R@5", *asked)
    sets.print_row("As shipped, on all queries", *by_set(_scores(rank, queries, {}), set_names))
    sets.print_row("As the other folds chose", *by_set(together, set_names))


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
