"""Joining two edits that started from the same version."""

from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from typing import Any

from memories.errors import Clash

# Comparing lines is quadratic at worst, and a merge runs while the write lock is held.
_MAX_LINES = 3_000


def lines_of(text: str) -> list[str]:
    """Whichever way they end: a browser, a file and an agent each have their own."""
    return text.replace("\r\n", "\n").split("\n")


def _edits(base: list[str], edited: list[str]) -> set[tuple[int, int, tuple[str, ...]]]:
    steps = SequenceMatcher(None, base, edited).get_opcodes()
    return {(start, end, tuple(edited[low:high])) for tag, start, end, low, high in steps if tag != "equal"}


def merge_text(base: str, ours: str, theirs: str) -> str | None:
    """Both edits applied to `base`, or None when they touch the same lines."""
    original, left, right = map(lines_of, (base, ours, theirs))
    if max(len(original), len(left), len(right)) > _MAX_LINES:
        return None
    merged: list[str] = []
    position = 0
    for start, end, lines in sorted(_edits(original, left) | _edits(original, right)):
        if start < position:
            return None
        merged += [*original[position:start], *lines]
        position = end
    return ("\r\n" if "\r\n" in ours else "\n").join(merged + original[position:])


def merge_tags(base: Collection[str], ours: list[str], theirs: list[str]) -> list[str]:
    """With the tags that either edit added, and without those that either removed."""
    kept = [tag for tag in ours if tag in theirs or tag not in base]
    return kept + [tag for tag in theirs if tag not in kept and tag not in base]


def rebase(changes: Mapping[str, Any], base: Mapping[str, Any], current: Mapping[str, Any]) -> dict[str, Any]:
    """`changes`, made against the values in `base`, as changes to `current`. Raises where both changed a field."""
    rebased: dict[str, Any] = {}
    for name, value in changes.items():
        if name in ("modified", "status_at", "status_note") or current[name] in (base[name], value):
            rebased[name] = value
        elif name == "tags":
            rebased[name] = merge_tags(base[name], current[name], value)
        elif name == "body" and (merged := merge_text(base[name], current[name], value)) is not None:
            rebased[name] = merged
        else:
            raise Clash(
                f"The memory's {name} was changed by someone else meanwhile, and the two edits overlap.",
                code="edits_overlap",
                field=name,
            )
    return rebased
