"""What a hook injects unasked. `docs/search.md` describes the gate."""

from memories.recall.choosing import Miss, injectable, reason_to_withhold
from memories.recall.framing import CLOSING_TAG, OPENING_TAG, Note, frame
from memories.recall.recalling import DEFAULT_BUDGET, Recalled, recall, session_start, triggered

__all__ = [
    "CLOSING_TAG",
    "DEFAULT_BUDGET",
    "OPENING_TAG",
    "Miss",
    "Note",
    "Recalled",
    "frame",
    "injectable",
    "reason_to_withhold",
    "recall",
    "session_start",
    "triggered",
]
