"""Two edits of one memory, joined so that neither loses text."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from memories import merging
from memories.errors import Clash

OPENING, DIVIDER, CLOSING = "<<<<<<< saved meanwhile", "=======", ">>>>>>> this edit"
SETTLE_FIRST = "Keep what is right of the two texts, and delete the marker lines."
_MOST_LINES = 3_000


class Joined(NamedTuple):
    values: dict[str, Any]
    # The fields that both edits changed. The body then holds both texts; any other field, this edit's.
    overlapping: list[str]


def is_unsettled(body: str) -> bool:
    return bool({OPENING, CLOSING} & set(merging.lines_of(body)))


def _side_by_side(base: str, saved: str, edited: str) -> str:
    original, left, right = map(merging.lines_of, (base, saved, edited))
    if max(len(original), len(left), len(right)) > _MOST_LINES:
        return "\n".join([OPENING, saved, DIVIDER, edited, CLOSING])
    in_left, in_right = _surviving(original, left), _surviving(original, right)
    # The lines that both edits left alone cut the texts into stretches, each settled on its own.
    anchors = [(at, in_left[at], in_right[at]) for at in in_left if at in in_right]
    lines: list[str] = []
    a = b = c = 0
    for at, at_left, at_right in [*anchors, (len(original), len(left), len(right))]:
        was, theirs, ours = original[a:at], left[b:at_left], right[c:at_right]
        if theirs in (was, ours):
            lines += ours
        elif ours == was:
            lines += theirs
        else:
            lines += [OPENING, *theirs, DIVIDER, *ours, CLOSING]
        lines += original[at : at + 1]
        a, b, c = at + 1, at_left + 1, at_right + 1
    return "\n".join(lines)


def _surviving(original: list[str], edited: list[str]) -> dict[int, int]:
    blocks = SequenceMatcher(None, original, edited).get_matching_blocks()
    return {a + step: b + step for a, b, size in blocks for step in range(size)}


def join(changes: Mapping[str, Any], base: Mapping[str, Any], current: Mapping[str, Any]) -> Joined:
    """`changes`, which were made to `base`, as changes to `current`."""
    joined = Joined({}, [])
    for name, value in changes.items():
        try:
            joined.values.update(merging.rebase({name: value}, base, current))
        except Clash:
            joined.overlapping.append(name)
            joined.values[name] = _side_by_side(base[name], current[name], value) if name == "body" else value
    return joined
