"""Older names for upkeep's part of `memories.access`."""

from memories.access import all_conflicts as conflicts
from memories.access import (
    changes,
    conflicts_waiting_for,
    current,
    doubts,
    doubts_waiting_for,
    get_conflict,
    get_doubt,
    get_run,
    may_decide,
    open_doubts,
    runs,
)
from memories.access import conflicts as open_conflicts

__all__ = [
    "changes",
    "conflicts",
    "conflicts_waiting_for",
    "current",
    "doubts",
    "doubts_waiting_for",
    "get_conflict",
    "get_doubt",
    "get_run",
    "may_decide",
    "open_conflicts",
    "open_doubts",
    "runs",
]
