"""How likely a session is to need a note: a logistic model over the signals of `signals.py`.

All its weights are in `weights.json`, which `python -m benchmarks.replay DATA --fit` writes. It has one set
for the briefing and one for a prompt, each with and without a model of meaning. `assumed` holds the
weights of what no recorded session shows, such as outcomes; a fit keeps them.
"""

import functools
import json
import math
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from django.core.exceptions import ImproperlyConfigured

WEIGHTS = Path(__file__).with_name("weights.json")
WEIGHTS_VARIABLE = "HIPPOCAMPUS_RECALL_WEIGHTS"
BASE = "base"


class Signals(NamedTuple):
    """A value of each signal for each of some documents."""

    # The set of weights that applies, such as `prompt`.
    kind: str
    documents: np.ndarray
    columns: dict[str, np.ndarray]


class Likelihood(NamedTuple):
    chance: float
    # What each signal adds to the log-odds.
    parts: dict[str, float]

    @property
    def why(self) -> dict[str, Any]:
        parts = {name: round(part, 2) for name, part in self.parts.items() if abs(part) >= 0.005}
        return {"chance": round(self.chance, 4), "parts": parts}


def weights(kind: str) -> dict[str, float]:
    sets = _read(os.environ.get(WEIGHTS_VARIABLE) or str(WEIGHTS))
    return sets[kind] | sets["assumed"]


@functools.cache
def _read(path: str) -> dict[str, dict[str, float]]:
    try:
        sets = json.loads(Path(path).read_bytes())
        return {
            kind: {name: float(weight) for name, weight in sets[kind].items()}
            for kind in json.loads(WEIGHTS.read_bytes())
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ImproperlyConfigured(f"{WEIGHTS_VARIABLE}: {path} holds no weights: {error!r}") from None


def chances(signals: Signals) -> np.ndarray:
    known = weights(signals.kind)
    log_odds = np.full(len(signals.documents), known[BASE])
    for name, column in signals.columns.items():
        log_odds += known.get(name, 0.0) * column
    return 1 / (1 + np.exp(-log_odds))


def explain(signals: Signals, at: int) -> Likelihood:
    known = weights(signals.kind)
    parts = {BASE: known[BASE]}
    parts |= {name: known.get(name, 0.0) * float(column[at]) for name, column in signals.columns.items()}
    return Likelihood(1 / (1 + math.exp(-sum(parts.values()))), parts)
