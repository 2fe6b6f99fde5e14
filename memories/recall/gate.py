"""Decides whether a hit is sure enough to be injected.

The evidence is absolute, never relative to the other hits: the best of three unrelated notes is still unrelated.
"""

import builtins
import math
import re
from dataclasses import dataclass
from typing import Any

from memories.search.dates import DATE
from memories.search.hits import Hit
from memories.search.scope import Scope
from memories.search.terms import EXACT, Token, fold
from memories.search.words import specificity, strength

# Beside a model, what the shared words add. Without one, the amount of them that is enough.
WORDS_BESIDE_MEANING = 1.5
WORDS_ALONE = 0.53

CODE = 0.85  # `node-07`, `ERR_POOL_4412`, `src/db/pool.py`
NAME = 0.4  # `6543`, `--force`, `pool.py`
OTHER_CODE = -0.5  # The prompt says `node-17`, and the note `node-07`.

# The more notes and lines are compared, the better the best chance match. So the bar rises with both,
# and a hit must also stand clear of the crowd of notes that are near the prompt.
CROWD = 20
ABOVE_CROWD = 0.4
MOST_FOR_CROWD = 0.25
PER_TENFOLD_NOTES = 0.04
PER_TENFOLD_LINES = 0.08
_SMALL_STORE = 100
# A prompt of a few everyday words is near to everything.
VAGUE = 0.3

# In terms. Fixed, where search uses the store's mean, so that other notes cannot change a note's evidence.
USUAL_LENGTH = 120
# A term that more than one note in this many holds starts to count less.
_RARE = 20

_CODE = re.compile(
    r"""(?=.*\d.*\d) (?=.*[A-Za-z]) .{4}      # node-07, E1102
    | .*\w/\w.*[./]                           # src/pool.py
    | (?=.{8}) ( .*\w_\w | [A-Z]+$            # max_connections, ECONNRESET
               | .*[a-z][A-Z].*[a-z][A-Z] )   # CrashLoopBackOff
    """,
    re.VERBOSE,
)
_NAME = re.compile(
    r"""(?!(19|20)\d\d$) \d{4}                # 6543, but no year
    | --\w                                    # --force
    | \w[-\w]+\.\w\w | \.\w{3}                # pool.py, .npmrc
    | (?=.{8}) .*[a-z][A-Z]                   # StatefulSet
    | (?=.*\d) (?=.*[A-Za-z]) .{3}            # eth0
    """,
    re.VERBOSE,
)
_NUMBERED = re.compile(r"[A-Za-z][-_A-Za-z]*\d+")
_DATE_OR_AMOUNT = re.compile(r"\d{4}-\d\d-\d\d.*|[\d.:]+[a-z]{1,4}|\d+-[a-z]+|\d+0{3}")
_IN_EVERY_REPOSITORY = """
--help --verbose --version --yes .env .gitignore 127.0.0.1 amd64 arm64 base64 github index.html index.js index.ts
init__.py int32 int64 ipv4 ipv6 javascript k8s main.go main.py node.js node_modules package.json pyproject.toml
python3 readme.md requirements.txt sha256 typescript utf-8 utf8 x86_64
"""
_EVERYWHERE = frozenset(map(str.lower, [*_IN_EVERY_REPOSITORY.split(), *dir(builtins)]))


@dataclass(frozen=True)
class Verdict:
    meaning: float | None
    words: float
    exact: float
    rare_tokens: list[str]
    bar: float

    @property
    def confidence(self) -> float:
        return (self.meaning or 0) + self.words + self.exact

    @property
    def passes(self) -> bool:
        return self.confidence >= self.bar

    @property
    def why(self) -> dict[str, Any]:
        numbers = {name: getattr(self, name) for name in ("confidence", "bar", "meaning", "words", "exact")}
        return {name: value and round(value, 4) for name, value in numbers.items()} | {
            "rare_tokens": self.rare_tokens
        }


def judge(scope: Scope, hit: Hit, lines: int = 1) -> Verdict:
    """`lines` is the number of lines of the prompt that the query was picked from."""
    hit = hit.replaces or hit
    worth = {
        term: specificity(term) * _rarity(scope, len(found.documents))
        for term, found in hit.words.postings.items()
        if not term.startswith((EXACT, DATE))
    }
    asked = sum(worth.values())
    length = int(scope.documents.length[hit.document]) / USUAL_LENGTH
    shared = [
        worth[term] * float(strength(term, count, length))
        for term, count in hit.strengths.items()
        if term in worth
    ]
    meaning = hit.meaning.of(hit.document) if hit.meaning else None
    bar = 1 + PER_TENFOLD_NOTES * math.log10(max(scope.size / _SMALL_STORE, 1))
    if hit.meaning and meaning is not None:
        # One shared word is no evidence: the model has seen it already.
        words = WORDS_BESIDE_MEANING * (sum(shared) - max(shared, default=0)) / (asked + 1)
        bar = max(bar, min(hit.meaning.at_place(CROWD) + ABOVE_CROWD, 1 + MOST_FOR_CROWD))
        bar += VAGUE * max(1 - sum(map(specificity, worth)), 0)
    else:
        words = sum(shared) / math.sqrt(asked + 1) / WORDS_ALONE
    bar += PER_TENFOLD_LINES * math.log10(lines)
    rare = {token.text: value for token in hit.words.tokens if (value := _exact_evidence(scope, hit, token))}
    exact = max(rare.values()) if rare else OTHER_CODE if _names_another(hit) else 0.0
    return Verdict(meaning, words, exact, list(rare), bar)


def _names_another(hit: Hit) -> bool:
    """Whether the note lacks a host or a code of the prompt, and has one that differs only in its number."""
    for token in hit.words.tokens:
        if (
            _NUMBERED.fullmatch(token.text)
            and distinctness(token.text)
            and token.terms[-1] not in hit.strengths
        ):
            stem = re.escape(token.text.rstrip("0123456789"))
            if re.search(rf"\b{stem}\d+\b", f"{hit.memory.name} {hit.excerpt}", re.IGNORECASE):
                return True
    return False


def _rarity(scope: Scope, holders: int) -> float:
    return min(math.log((scope.size + _RARE) / (holders + 0.5)) / math.log(_RARE), 1.0)


def _exact_evidence(scope: Scope, hit: Hit, token: Token) -> float:
    """What it says that the note holds this token, or a compound part of it, and few others do."""
    if not hit.strengths or not token.text.isascii() or (token.text.isalpha() and token.text[1:].islower()):
        return 0.0
    spelled = token.text.replace("_", "-").lower()
    forms = [term for term in token.terms if term.startswith(EXACT)] or token.terms[-1:]
    found = 0.0
    for term in forms:
        if term in hit.strengths and len(hit.words.postings[term].documents) <= 3 + math.log10(scope.size):
            start = spelled.find(term[1:]) if term.startswith(EXACT) else -1
            found = max(
                found, distinctness(token.text[start : start + len(term) - 1] if start >= 0 else token.text)
            )
    return found


def distinctness(text: str) -> float:
    """How surely a token, by its shape, names one particular thing."""
    if fold(text) in _EVERYWHERE or _DATE_OR_AMOUNT.fullmatch(text.lower()):
        return 0.0
    return CODE if _CODE.match(text) else NAME if _NAME.match(text) else 0.0
