"""What people's outcomes add up to. Each person counts once, however many tokens they hold."""

import datetime as dt
import math
from typing import Any

from memories import names
from memories.models import Memory, Trust
from memories.models.upkeep import Outcome

HELPFUL = 0.3
# Each further agent session in which it helped the same person, up to `MOST_USES` in all.
REUSE = 0.05
MOST_USES = 4
WRONG = -0.6
# One of several memories in a recall that went wrong.
SUSPECT = -0.2
# It came unasked, and was beside the point. Each further session in which it was adds `REUSE`.
IRRELEVANT = -0.3
# Facts change, so only recent praise speaks against a report of wrong.
_PRAISE_HOLDS = dt.timedelta(days=30)


def digest_of(memory: Memory) -> str:
    """The text that a doubt or a report of wrong is about. Either ends when the text changes."""
    return names.text_digest(f"{memory.description}\n{memory.body}")


def _weight(outcome: Outcome) -> float:
    repeats = REUSE * (min(outcome.uses, MOST_USES) - 1)
    if outcome.good:
        return HELPFUL + repeats
    if outcome.irrelevant:
        return IRRELEVANT - repeats
    return WRONG if outcome.named else SUSPECT


def _is_wrong(memory: Memory, outcomes: list[Outcome]) -> bool:
    against = [outcome for outcome in outcomes if outcome.word == "wrong" and outcome.named]
    if not against or any(outcome.decisive for outcome in against):
        return bool(against)
    since = max(outcome.updated for outcome in against) - _PRAISE_HOLDS
    backing = sum(outcome.good and outcome.updated > since for outcome in outcomes)
    # A pin or a reviewer's check counts as one more person for it.
    return len(against) > backing + (memory.pinned or memory.trust == Trust.VERIFIED)


def counted_outcomes(memory: Memory) -> list[Outcome]:
    """A complaint ends when the text changes, or when a reviewer overrules it."""
    digest = digest_of(memory)
    return [one for one in memory.outcomes.filter(overruled=False) if one.good or one.digest == digest]


def from_outcomes(memory: Memory) -> dict[str, Any]:
    """Its `strength` and `wrong`."""
    outcomes = counted_outcomes(memory)
    return {
        "strength": round(math.tanh(sum(map(_weight, outcomes))), 4),
        "wrong": _is_wrong(memory, outcomes),
    }
