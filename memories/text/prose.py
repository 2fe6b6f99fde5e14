"""The words and sentences of a note in Markdown, in English or Portuguese."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from memories.text.sentences import split
from memories.text.stopwords import FUNCTION_WORDS, vocabulary

# A longer one is a log line or a blob, and would only slow the rules down.
LONGEST_SENTENCE = 600
# Where the words of `CheckpointID` or `HTTPServer` meet. Stored search terms depend on it.
HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(
    r"(?:(?<![\w-])--?(?=[^\W\d])|(?<![\w/.])[~.]?/)?\w++(?>(?:[-./:@#]{1,3}\w++|,\d{3}(?!\d))*)(?:%|\+\+)?"
)
_CONTRACTION = re.compile(
    r"\b(?:can['’]?t|cannot|won['’]t|shan['’]t)\b|n['’]t\b|['’](?:ll|s|ve|re|d|m)\b", re.IGNORECASE
)
_EXPANDED = {
    "can't": "can not",
    "cant": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shan't": "shall not",
}
_EXPANDED |= {"n't": " not", "'ll": " will", "'d": " would", "'ve": " have", "'re": " are"}
_MARKER = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+•]|\d{1,3}[.)])\s+)?(?:\[(?P<box>[ xX])\]\s*)?")


class Sentence(NamedTuple):
    # Verbatim, but for line breaks.
    text: str
    # The nearest heading above it, or the line ending in a colon that opens its list.
    heading: str = ""
    # Whether its checkbox is ticked; None without one.
    ticked: bool | None = None


def fold(text: str) -> str:
    """Lower case, without accents."""
    return (
        text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    )


def words_as_written(text: str) -> list[str]:
    """`node-07`, `--force` and `3.12` stay whole, and `isn't` gives `is` and `not`."""
    expanded = _CONTRACTION.sub(lambda found: _EXPANDED.get(found[0].lower().replace("’", "'"), ""), text)
    return _WORD.findall(unicodedata.normalize("NFKC", expanded))


def words(text: str) -> list[str]:
    return words_as_written(fold(text))


def has_digit(word: str) -> bool:
    return not word.isalpha() and any(map(str.isdigit, word))


def is_portuguese(text: str) -> bool:
    found = words(text)
    portuguese = sum(word in _PORTUGUESE_SIGNS for word in found) + bool(re.search("[ãõçéáíóúêâ]", text))
    return portuguese > sum(word in _ENGLISH_SIGNS for word in found)


_PORTUGUESE_SIGNS = vocabulary(
    "o os de da das dos em na nas para com que um uma foi nao sao por pelo pela nunca sempre usa"
)
_ENGLISH_SIGNS = vocabulary(
    "the is are was were of in on at to for with and not it we has have from never always"
)


def one_line(text: str) -> str:
    return " ".join(text.split())


def sentences(text: str) -> Iterator[Sentence]:
    """The prose of a Markdown text. Code blocks are left out."""
    for block in _blocks(text):
        for piece in split(block.text):
            if len(piece) <= LONGEST_SENTENCE:
                yield block._replace(text=piece)


def _blocks(text: str) -> Iterator[Sentence]:
    """Paragraphs and list items, each with its wrapped lines joined."""
    title = opener = ""
    fenced = False
    block: Sentence | None = None
    for raw in [*text.splitlines(), ""]:
        line = raw.strip()
        is_fence = line.startswith(("```", "~~~"))
        fenced ^= is_fence
        marker = _MARKER.match(line)
        assert marker
        is_prose = bool(line) and not (fenced or is_fence or re.match(r"#{1,6}\s", line))
        if block and is_prose and not marker[0] and _wraps(block.text, line):
            block = block._replace(text=f"{block.text} {one_line(line)}")
            continue
        if block:
            yield block
            opener = block.text if block.text.rstrip("*").endswith(":") else opener
            block = None
        if is_prose:
            opener = opener if marker[0] else ""
            ticked = marker["box"] != " " if marker["box"] else None
            block = Sentence(one_line(line[marker.end() :]), opener or title, ticked)
        elif line.startswith("#") and not fenced:
            title, opener = line.lstrip("# "), ""


def _wraps(above: str, line: str) -> bool:
    """Whether a line goes on with the one above, rather than being an entry of its own."""
    if len(above) > LONGEST_SENTENCE or line.startswith("|") or re.match(r"[\w .-]{1,40}(?::\s|=)", line):
        return False
    return (
        line[0].islower() or len(above) >= 60 or above.rpartition(" ")[2].lower() in FUNCTION_WORDS | {"not"}
    )
