"""`/remember` in a comment."""

import re

_COMMAND = re.compile(r" {0,3}/remember(?::?\s+|:?$)(.*)", re.IGNORECASE)
_FENCE = re.compile(r"\s*(```|~~~)")
_QUOTE = re.compile(r"^ {0,3}> ?", re.MULTILINE)


def text_to_remember(comment: str) -> str | None:
    """The words after the command, or else those before it. Empty if it stands alone; None without one.

    It must start a line, so neither quoting a command nor showing it as code gives it again.
    """
    lines = comment.splitlines()
    fence = ""
    for at, line in enumerate(lines):
        if found := _FENCE.match(line):
            fence = "" if found[1] == fence else fence or found[1]
        elif not fence and (command := _COMMAND.match(line)):
            after = "\n".join([command[1], *lines[at + 1 :]]).strip()
            return after or _QUOTE.sub("", "\n".join(lines[:at])).strip()
    return None
