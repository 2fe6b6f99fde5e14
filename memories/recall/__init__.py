"""What a hook injects unasked. `docs/recall.md` describes it."""

from memories.recall.blocks import Hook, Recalled
from memories.recall.choosing import Miss, injectable, reason_to_withhold
from memories.recall.framing import CLOSING_TAG, OPENING_TAG, Note, frame
from memories.recall.lines import LINE_CHARS, line_of
from memories.recall.recalling import DEFAULT_BUDGET, briefing, recall, rehearse, session_start, triggered
from memories.recall.waiting import waiting_changes

__all__ = [
    "CLOSING_TAG",
    "DEFAULT_BUDGET",
    "LINE_CHARS",
    "OPENING_TAG",
    "Hook",
    "Miss",
    "Note",
    "Recalled",
    "briefing",
    "frame",
    "injectable",
    "line_of",
    "reason_to_withhold",
    "recall",
    "rehearse",
    "session_start",
    "triggered",
    "waiting_changes",
]
