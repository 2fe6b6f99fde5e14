"""Putting a user's text into Markdown that we write. The client uses this too."""

import re

_CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,500}?(?<!`)(?P=ticks)(?!`)"
_FENCED = r"^ {0,3}(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^ {0,3}(?P=fence)|\Z)"
_IN_A_LINE = re.compile(rf"{_CODE_SPAN}|(?P<sign>[\\`*_\[\]<>&~])")
_IN_A_BLOCK = re.compile(
    rf"{_FENCED}|\\.|{_CODE_SPAN}|(?P<sign><(?!https?://)|!(?=\[))", re.DOTALL | re.MULTILINE
)


def _escaped(match: re.Match[str]) -> str:
    return f"\\{match[0]}" if match["sign"] else match[0]


def as_line(text: str) -> str:
    """One line that reads as written. Only `code` is still markup."""
    return _IN_A_LINE.sub(_escaped, " ".join(text.split()))


def as_quote(markdown: str) -> str:
    """A quotation, which also ends any fence left open. Its HTML becomes text, and its images links."""
    lines = _IN_A_BLOCK.sub(_escaped, "\n".join(markdown.strip().splitlines())).split("\n")
    return "\n".join(f"> {line}".rstrip() for line in lines)


def with_block(text: str, block: str, earlier: re.Pattern[str]) -> str:
    """The text with the block in place of an `earlier` one, or else at its end, in its own line ends."""
    newline = first[0] if (first := re.search(r"\r\n|\r|\n", text)) else "\n"
    block = block.replace("\r\n", "\n").replace("\n", newline)
    if earlier.search(text):
        return earlier.sub(lambda _: block, text)
    gap = "" if not text else newline if text.endswith(("\n", "\r")) else 2 * newline
    return text + gap + block + newline
