"""Rules that order hits by comparing them with one another."""

import itertools
import math

from memories.search import tuning, weights
from memories.search.hits import Hit
from memories.search.ranking import best_first
from memories.search.similarity import shared_wording

_COMPARED = 4
_JUST_BELOW = 0.99


def newer_first(hits: list[Hit]) -> list[Hit]:
    """Of two notes that tell one fact and fit the query alike, put the later one first."""
    if not weights.is_on("decay"):
        return hits
    for higher, lower in itertools.combinations(hits[:_COMPARED], 2):
        if higher.score > lower.score and _updates(lower, higher):
            higher.weights["outdated"] = (
                higher.weights.get("outdated", 1) * _JUST_BELOW * lower.score / higher.score
            )
    return best_first(hits)


def _updates(new: Hit, old: Hit) -> bool:
    return (
        new.memory.modified > old.memory.modified
        and new.memory.project_id == old.memory.project_id
        and new.memory.raw == old.memory.raw
        and all(new.weights[name] >= old.weights[name] for name in ("status", "trust", "outcomes"))
        and "name" not in old.channels
        and new.strengths.keys() >= old.strengths.keys()
        and shared_wording(new.excerpt, old.excerpt) >= tuning.SAME_FACT
    )


def raw_last(hits: list[Hit]) -> list[Hit]:
    """Raw content never outranks a note. Notes that fit far worse are left out, or it would never show."""
    raw = [hit for hit in hits if hit.memory.raw]
    if not raw:
        return hits
    best_raw = raw[0].score
    notes = [hit for hit in hits if not hit.memory.raw and hit.score >= tuning.BESIDE_RAW * best_raw]
    if notes and best_raw > notes[-1].score:
        for hit in raw:
            hit.weights["raw"] = _JUST_BELOW * notes[-1].score / best_raw
    return notes + raw


def with_room_for_raw(hits: list[Hit], limit: int) -> list[Hit]:
    """The first `limit` of `raw_last`'s hits. The last places go to raw content that fits better than their notes."""
    shown, left_out = hits[:limit], [hit for hit in hits[limit:] if hit.memory.raw]
    notes, raw = [hit for hit in shown if not hit.memory.raw], [hit for hit in shown if hit.memory.raw]
    if not left_out or not notes:
        return shown
    most_words = max(note.coverage for note in notes)
    places = math.ceil(limit * tuning.RAW_SHARE_OF_PLACES)
    for hit in sorted(left_out, key=lambda hit: hit.coverage <= most_words):
        is_better = hit.coverage > most_words or hit.score / hit.weights.get("raw", 1) > notes[-1].score
        if is_better and len(raw) < places and len(notes) > 1:
            notes.pop()
            raw.append(hit)
    return notes + best_first(raw)
