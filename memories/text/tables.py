"""Markdown's tables, for readers that do not parse the whole text."""

import re

_BORDER = re.compile(r"(?<!\\)\|")


def cells(row: str) -> list[str]:
    """Of a row that opens with `|`. Empty cells keep their place, and `\\|` is text."""
    found = [cell.strip().replace("\\|", "|") for cell in _BORDER.split(row)[1:]]
    return found if found and found[-1] else found[:-1]
