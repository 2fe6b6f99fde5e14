"""Decides whether a prompt is about a note at all.

The evidence is absolute, never relative to the other hits: the best of three unrelated notes is still unrelated.
"""

import builtins
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from memories.search.dates import DATE
from memories.search.hits import Hit
from memories.search.meaning import Meaning
from memories.search.scope import Scope
from memories.search.terms import EXACT, fold
from memories.search.words import COMMON, Words, specificity, strength

# Evidence is counted so that 1 is enough. With a model, shared words add to the meaning at the first weight.
# Without one, they are enough when they reach the second.
WORDS_BESIDE_MEANING = 1.5
WORDS_ALONE = 0.53

# What it adds to share a token of this shape that few notes hold.
CODE = 0.85  # `node-07`, `ERR_POOL_4412`, `src/db/pool.py`
NAME = 0.4  # `6543`, `--force`, `pool.py`
OTHER_CODE = -0.5  # The prompt says `node-17`, and the note `node-07`.
# Another project's note needs this much more to come whole, unless the prompt names that project.
OTHER_PROJECT = 0.15
# In a prompt of up to this many words, a name is taken to be its subject.
_FEW_WORDS = 6

# The more notes and lines are compared, the better the best chance match. So the bar rises with both,
# and a note must also be nearer to the prompt than the 20th nearest is, by `ABOVE_CROWD`.
CROWD = 20
ABOVE_CROWD = 0.4
MOST_FOR_CROWD = 0.25
PER_TENFOLD_NOTES = 0.04
PER_TENFOLD_LINES = 0.08
_SMALL_STORE = 100
# A prompt of a few everyday words is near to everything, so its bar rises by up to this.
VAGUE = 0.3

# A note's length in terms. Search uses the store's mean, but here other notes must not change a note's evidence.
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
    # What the prompt is about instead of the note: see `_unknown_names`.
    unknown_names: Sequence[str] = ()
    is_of_other_project: bool = False

    @property
    def confidence(self) -> float:
        return (self.meaning or 0) + self.words + self.exact

    @property
    def needed(self) -> float:
        return self.bar + OTHER_PROJECT * self.is_of_other_project

    @property
    def passes(self) -> bool:
        return self.confidence >= self.needed and not self.unknown_names

    @property
    def why(self) -> dict[str, Any]:
        numbers = {
            name: getattr(self, name) for name in ("confidence", "bar", "needed", "meaning", "words", "exact")
        }
        return {name: value and round(value, 4) for name, value in numbers.items()} | {
            "rare_tokens": self.rare_tokens,
            "unknown_names": list(self.unknown_names),
        }


class Evidence:
    """What one query says for each of some documents. `lines` is the number that it was picked from."""

    def __init__(
        self, scope: Scope, words: Words, meaning: Meaning | None, documents: np.ndarray, lines: int = 1
    ) -> None:
        self.words, self.meaning, self.documents = words, meaning, documents
        # NaN without a model, and for a document that waits for its vectors.
        self.meanings = meanings(meaning, documents)
        is_measured = ~np.isnan(self.meanings)

        shared, most, asked, said = np.zeros(len(scope.allowed)), np.zeros(len(scope.allowed)), 0.0, 0.0
        for term, found in words.postings.items():
            if not term.startswith((EXACT, DATE)):
                worth = specificity(term) * _rarity(scope, len(found.documents))
                lengths = scope.documents.length[found.documents] / USUAL_LENGTH
                parts = worth * strength(term, found.counts, lengths)
                shared[found.documents] += parts
                most[found.documents] = np.maximum(most[found.documents], parts)
                asked, said = asked + worth, said + specificity(term)
        self._words = np.where(
            is_measured,
            # The strongest shared word is left out, since the meaning counts it already.
            WORDS_BESIDE_MEANING * (shared[documents] - most[documents]) / (asked + 1),
            shared[documents] / math.sqrt(asked + 1) / WORDS_ALONE,
        )

        bar = 1 + PER_TENFOLD_NOTES * math.log10(max(scope.size / _SMALL_STORE, 1))
        above_crowd = min(meaning.at_place(CROWD) + ABOVE_CROWD, 1 + MOST_FOR_CROWD) if meaning else 0.0
        self._bars = np.where(is_measured, max(bar, above_crowd) + VAGUE * max(1 - said, 0), bar)
        self._bars += PER_TENFOLD_LINES * math.log10(lines)

        self._rare = _rare_tokens(scope, words)
        exact = np.zeros(len(scope.allowed))
        exact[list(self._rare)] = [max(tokens.values()) for tokens in self._rare.values()]
        self._exact = exact[documents]
        # By how much each document's confidence passes the bar.
        self.margins = np.nan_to_num(self.meanings) + self._words + self._exact - self._bars

    def verdict(self, at: int, hit: Hit | None = None) -> Verdict:
        """Of the document at this place. Its `hit` shows whether it is about another host or code."""
        meaning = None if np.isnan(self.meanings[at]) else float(self.meanings[at])
        exact = float(self._exact[at]) or (OTHER_CODE if hit and _names_another(hit) else 0.0)
        rare = list(self._rare.get(int(self.documents[at]), ()))
        unknown = [] if rare else _unknown_names(self.words, int(self.documents[at]))
        return Verdict(meaning, float(self._words[at]), exact, rare, float(self._bars[at]), unknown)


def meanings(meaning: Meaning | None, documents: np.ndarray) -> np.ndarray:
    if not meaning:
        return np.full(len(documents), np.nan)
    meaning.measure(documents.tolist())
    return np.array([meaning.of(document) for document in documents.tolist()], float)


def judge(scope: Scope, hit: Hit, lines: int = 1) -> Verdict:
    hit = hit.replaces or hit
    return Evidence(scope, hit.words, hit.meaning, np.array([hit.document]), lines).verdict(0, hit)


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


def _unknown_names(words: Words, document: int) -> list[str]:
    """The names that no note knows, in a short prompt that has one telling word in common with this note.

    "The next train to Lyon" is near in meaning to a note on the release train, for the word "train" alone.
    """
    shared = words.counts(document)
    if len(words.tokens) > _FEW_WORDS or sum(term not in COMMON for term in shared) != 1:
        return []
    known = COMMON | {term for term, found in words.postings.items() if len(found.documents)}
    unknown = [token for token in words.tokens if known.isdisjoint(token.terms)]
    # The first word may have its capital only because it opens the sentence.
    names = [one.text for one in unknown if one.text.istitle() and not words.text.startswith(one.text)]
    # With other unknown words, and no second shared one, the prompt may only be in another language.
    return names if len(names) == len(unknown) or len(shared) > 1 else []


def _rarity(scope: Scope, holders: int) -> float:
    return min(math.log((scope.size + _RARE) / (holders + 0.5)) / math.log(_RARE), 1.0)


def _rare_tokens(scope: Scope, words: Words) -> dict[int, dict[str, float]]:
    """Document -> the tokens that it and few others hold, whole or a compound part, and what each says."""
    found: dict[int, dict[str, float]] = {}
    for token in words.tokens:
        if not token.text.isascii() or (token.text.isalpha() and token.text[1:].islower()):
            continue
        spelled = token.text.replace("_", "-").lower()
        for term in [term for term in token.terms if term.startswith(EXACT)] or token.terms[-1:]:
            held = words.postings.get(term)
            if not held or not 0 < len(held.documents) <= 3 + math.log10(scope.size):
                continue
            start = spelled.find(term[1:]) if term.startswith(EXACT) else -1
            if value := distinctness(token.text[start : start + len(term) - 1] if start >= 0 else token.text):
                for document in held.documents.tolist():
                    tokens = found.setdefault(document, {})
                    tokens[token.text] = max(tokens.get(token.text, 0), value)
    return found


def distinctness(text: str) -> float:
    """How surely a token, by its shape, names one particular thing."""
    if fold(text) in _EVERYWHERE or _DATE_OR_AMOUNT.fullmatch(text.lower()):
        return 0.0
    return CODE if _CODE.match(text) else NAME if _NAME.match(text) else 0.0
