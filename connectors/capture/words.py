"""Sentences, the words that carry their subject, and the exact values in them."""

import re
import unicodedata
from functools import lru_cache

from memories.text.prose import HUMP
from memories.text.sentences import split_lines
from memories.text.stopwords import STOP_WORDS

# Cues are written against this spelling, so that `don't`, `dont` and `do not` are one.
_SPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"[’‘´]", "'"),
        (r"[*`]", ""),
        (r"\bcan(?:'?t| not)\b", "cannot"),
        (r"\bwon'?t\b", "will not"),
        (r"\b(do|does|did|is|are|was|were|should|would|could|must|have|has)n'?t\b", r"\1 not"),
        (r"\blet(?:'s| us)\b", "lets"),
        (r"\b(it|that|there|what|here)'s\b|\b(that|what)s\b", r"\1\2 is"),
        (r"'ll\b", " will"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'d\b", " would"),
        (r"\bi'?m\b", "i am"),
        (r"\bgonna\b", "going to"),
        (r"\b(?:pls|plz)\b", "please"),
        (r"\bsó\b", "somente"),
        (r"\bé\b", "eh"),
        (r"\bpr[ao]\b", "para"),
        (r"\bvc\b", "voce"),
        (r"\bpq\b", "porque"),
        (r"\s+", " "),
    )
]
_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_ACCENT = re.compile("[\u0300-\u036f]")
BULLET = re.compile(r"\s*(?:[-*•]|\(?\d{1,2}[.)])\s+")
_WORD = re.compile(r"[^\W_]{2,}")
_IDENTIFIER = re.compile(
    r"`([^`\n]{1,80})`|(?<![\w/.-])(--?[a-z][\w-]+|[\w.-]*\w[_/][\w./-]*|/\w[\w./-]*|\w{2,}\.[a-z]\w+|"
    r"[a-z]+[A-Z]\w*|[A-Z][a-z]*[A-Z0-9]\w*)|(?<=[a-z,] )([A-Z][a-z]{2,})"
)


@lru_cache(maxsize=512)
def fold(text: str) -> str:
    """Lower case, without accents or contractions."""
    text = unicodedata.normalize("NFC", text).lower()
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    return _ACCENT.sub("", unicodedata.normalize("NFD", text)).strip()


def sentences(text: str) -> list[str]:
    return split_lines(text)


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rsplit(" ", 1)[0] + "…"


@lru_cache(maxsize=512)
def subject(text: str) -> frozenset[str]:
    """The words that say what a text is about."""
    words = _WORD.findall(fold(text))
    return frozenset(word for word in words if word not in STOP_WORDS and not word[0].isdigit())


def with_parts(text: str) -> str:
    """The text, and again with its identifiers cut into words: prose says "ID" where code says `checkpointID`."""
    return f"{text}\n{HUMP.sub(' ', text)}"


def names(text: str) -> list[str]:
    """The tools, files and identifiers that a text names, as it writes them."""
    return ["".join(groups) for groups in _IDENTIFIER.findall(text)]


def is_specific(text: str) -> bool:
    return bool(names(text)) or any(map(str.isdigit, text))


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" )\"'”").endswith("?")


def storable(text: str) -> str:
    """Without the characters that the server refuses: one of them would hold up a whole session's capture."""
    return _UNSTORABLE.sub("", text)
