"""The one line by which an agent knows a note."""

import re

from memories.models import Memory
from memories.text import sentences, tables

LINE_CHARS = 200
_READ_CHARS = 4_000
_UNSAID = re.compile(r"<!--.*?(?:-->|\Z)|^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_HEADING_OR_RULE = re.compile(
    r"^[ \t]*(?:#{1,6}[ \t].*|[-=*_]{3,}[ \t]*|.*\n[ \t]*={3,}[ \t]*)$", re.MULTILINE
)
_ITEM = re.compile(r"^[ \t]*(?:[-*+>]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?", re.MULTILINE)
_TABLE_RULE = re.compile(r"^[ \t]*\|[ \t|:-]+$\n?", re.MULTILINE)
_TABLE_ROW = re.compile(r"^[ \t]*\|.+\|[ \t]*$", re.MULTILINE)
_SHORTEST_SENTENCE = 20  # characters; "Careful!" states no point


def line_of(memory: Memory) -> str:
    """Its description, or else its first sentence."""
    line = " ".join((memory.description.strip() or _first_sentence(memory.body) or memory.name).split())
    if len(line) <= LINE_CHARS:
        return line
    kept = line[: LINE_CHARS - 2]
    return (kept.rpartition(" ")[0] if " " in kept[-30:] else kept) + " …"


def _first_sentence(body: str) -> str:
    opening = body.strip()[:_READ_CHARS].replace("\r\n", "\n")
    opening = _TABLE_ROW.sub(_as_a_list, _TABLE_RULE.sub("", opening))
    prose = _ITEM.sub("\n\n", _HEADING_OR_RULE.sub("", _UNSAID.sub("", opening))).replace("**", "")
    # A note that is only a command, or only a heading, has nothing else to say.
    prose = prose.strip() or re.sub(r"<!--.*?-->|```\w*|^#+", "", opening, flags=re.DOTALL)
    line = ""
    for paragraph in re.split(r"\n\s*\n", prose):
        for sentence in sentences.split(paragraph, only_sure=True):
            line = f"{line} {sentence}".strip()
            if len(line) >= _SHORTEST_SENTENCE and not line.endswith(":"):
                return line
    return line


def _as_a_list(row: re.Match[str]) -> str:
    return ", ".join(filter(None, tables.cells(row[0]))) + ";"
