"""What a memory's status, trust, outcomes and age do to its score. Each weight is mild, so that relevance decides."""

import datetime as dt

from django.conf import settings
from django.utils import timezone

from memories.models import Memory, Trust
from memories.search import tuning
from memories.search.labels import tag_key

ERROR_TAG = "error"


def is_on(mechanism: str) -> bool:
    return mechanism not in settings.HIPPOCAMPUS_UPKEEP_OFF


def standing(memory: Memory) -> dict[str, float]:
    found = {"status": tuning.STATUS.get(memory.status, 1.0), "trust": 1.0, "outcomes": 1.0, "age": 1.0}
    if is_on("trust"):
        found["trust"] = tuning.TRUST.get(memory.trust, 1.0)
    if is_on("outcomes"):
        found["outcomes"] = tuning.WRONG if memory.wrong else 1 + tuning.OUTCOMES * memory.strength
    if is_on("decay"):
        found["age"] = 1 - tuning.DECAY * (1 - 0.5 ** _half_lives(memory, _last_confirmed(memory)))
    return found


def is_found_wrong(memory: Memory) -> bool:
    return memory.wrong and is_on("outcomes")


def is_long_unused(memory: Memory) -> bool:
    # An old note that was imported yesterday has had no chance to be of use.
    since = max(memory.created, _last_confirmed(memory))
    return is_on("decay") and _half_lives(memory, since) > tuning.UNUSED_HALF_LIVES


def _last_confirmed(memory: Memory) -> dt.datetime:
    verified_at = memory.trust_at if memory.trust == Trust.VERIFIED else None
    return max(filter(None, [memory.modified, memory.last_useful_at, verified_at]))


def _half_lives(memory: Memory, since: dt.datetime) -> float:
    if memory.pinned:
        return 0.0
    half_life = memory.project.half_life_days * (2 if ERROR_TAG in map(tag_key, memory.tags) else 1)
    return max((timezone.now() - since).days, 0) / half_life
