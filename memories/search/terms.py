"""Turns text into index terms, the same way for notes and queries and for every database.

A word gives its stem. A token such as `node-07`, `--force` or `src/db/pool.py` gives its words and,
marked with `=`, itself. Scripts written without spaces give overlapping pairs of characters.
"""

import re
import threading
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from memories.search.stopwords import STOPWORDS
from memories.text.prose import HUMP

EXACT = "="
PUNCTUATION = "-_./:@+#="  # every ASCII sign that a term can hold
TERM_CHARS = 80

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ffff"
_UNSPACED = _HAN + "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7af"
# Accents, the vowel points and chants of Hebrew and Arabic, and Arabic's stretching line: writers may leave them out.
_OPTIONAL = (
    "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed"
)
# Python's \w leaves out these, and the vowel signs of Indic words.
_MARKS = _OPTIONAL + "\u0900-\u0963\u0981-\u0dff"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])"
WORD = re.compile(f"{_LETTER}+")
_TOKEN = re.compile(
    rf"(?:(?<![\w-])--?|(?<![\w.])\.)?{_LETTER}++(?>(?:[-_./:@=]{{1,3}}{_LETTER}++)*)(?:\+\+|#(?!\w))?"
    rf"|[{_UNSPACED}]+|[\u2600-\u27bf\U0001f300-\U0001faff]"
)
_UNSPACED_START = re.compile(f"[{_UNSPACED}]")
_HAN_CHARACTER = re.compile(f"[{_HAN}]")
_SIGNS = re.compile(f"[{re.escape(PUNCTUATION)}]+")
_OPTIONAL_MARK = re.compile(f"[{_OPTIONAL}]")
# Letters that are typed for one another, and that Unicode does not take apart.
_PLAIN_LETTERS = str.maketrans(
    {"\u0131": "i", "ł": "l", "ø": "o", "đ": "d", "ħ": "h", "æ": "ae", "œ": "oe"}
    # Alef wasla, the dotless and the Persian yeh, the Persian kaf, and teh marbuta.
    | dict(zip("\u0671\u0649\u06cc\u06a9\u0629", "\u0627\u064a\u064a\u0643\u0647", strict=True))
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}
)
_UNREADABLE = re.compile("[\x00\ud800-\udfff]")

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


class Token(NamedTuple):
    text: str
    terms: tuple[str, ...]


def tokens(text: str, *, stopwords: bool = False) -> list[Token]:
    """Each token as written, with its terms. Stop words are dropped unless `stopwords` is set."""
    found = (Token(token, _terms(token[:400], stopwords)) for token in _split(text))
    return [token for token in found if token.terms]


def terms(text: str, *, stopwords: bool = False) -> list[str]:
    return [term for token in _split(text) for term in _terms(token[:400], stopwords)]


def index_terms(text: str, *, stopwords: bool = False) -> list[str]:
    """A note's terms. Single Han characters are added, since one can be a whole query."""
    return terms(text, stopwords=stopwords) + ([] if text.isascii() else _HAN_CHARACTER.findall(text))


def fold(text: str) -> str:
    """Lower case, without accents or vowel points."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare.translate(_PLAIN_LETTERS))


def readable(text: str) -> str:
    """Without NUL and halves of surrogate pairs, which JSON can carry and no database or model takes."""
    return _UNREADABLE.sub(" ", text)


def _split(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=8192)
def _terms(token: str, stopwords: bool) -> tuple[str, ...]:
    if _UNSPACED_START.match(token):
        return tuple(token[start : start + 2] for start in range(max(len(token) - 1, 1)))
    found = []
    for piece in filter(None, _SIGNS.split(token)):
        words = HUMP.split(piece)
        # `PostgreSQL` must also meet `postgresql`.
        for word in map(fold, [*words, piece] if len(words) > 1 else words):
            if word and (stopwords or word not in STOPWORDS):
                found.append(_stem(word))
    found += [EXACT + form for form in _exact_forms(fold(token))]
    return tuple(term for term in dict.fromkeys(found) if len(term) <= TERM_CHARS)


def _exact_forms(token: str) -> list[str]:
    """The token and its compound parts, so that `node-07.example.com:5432` meets `node-07`."""
    parts = re.split("[/:@=]+", token)
    labels = [label for part in parts for label in part.split(".")]
    # `max_connections` and `max-connections` are one setting.
    return [form.replace("_", "-") for form in (token, *parts, *labels) if _SIGNS.search(form)]


def _stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))
