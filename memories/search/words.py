"""BM25 over the documents of a scope."""

import functools
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from memories.search import dates, tuning
from memories.search.backends import backend
from memories.search.scope import Scope
from memories.search.stopwords import COMMON_WORDS
from memories.search.terms import EXACT, Token, fold, terms, tokens

MOST_TERMS = 64
COMMON = frozenset(terms(COMMON_WORDS))
_COMMON_WEIGHT = 0.3
_SHORTEST_PREFIX = 2


class Posting(NamedTuple):
    documents: np.ndarray
    counts: np.ndarray
    # Each document's BM25 score for the term.
    scores: np.ndarray
    idf: float

    def count(self, document_id: int) -> int:
        at = self.documents.searchsorted(document_id)
        return int(self.counts[at]) if at < len(self.documents) and self.documents[at] == document_id else 0


def strength(term: str, count: Any, relative_length: Any) -> Any:
    """From 0 to 1: how much a document is about a term. Takes numbers or arrays."""
    # A code or a number is no likelier to turn up by chance in a long note.
    length = np.minimum(relative_length, tuning.LONGEST if term.isalpha() else 1)
    return count / (count + tuning.K1 * (1 - tuning.B) + tuning.K1 * tuning.B * length)


def specificity(term: str) -> float:
    """How much a term can say about a subject, whatever the store holds."""
    return _COMMON_WEIGHT if term in COMMON or (len(term) < 3 and term.isascii()) else 1.0


def posting(scope: Scope, term: str, *, prefix: bool = False, most: int = -1, weight: float = 1) -> Posting:
    ids, counts = (
        backend().postings(term, prefix=prefix, most=most) if prefix or most > 0 else scope.postings.of(term)
    )
    # A document written since the scope was made is past its end.
    known = ids.searchsorted(len(scope.allowed))
    keep = scope.allowed[ids[:known]]
    ids, counts = ids[:known][keep], counts[:known][keep]
    idf = weight * math.log(1 + (scope.size - len(ids) + 0.5) / (len(ids) + 0.5))
    return Posting(
        ids, counts, idf * strength(term, counts, scope.documents.length[ids] / scope.mean_length), idf
    )


class Words:
    """What a text's terms match. `shares` has each document's part of their whole weight, from 0 to 1.

    The weight of an everyday word is multiplied by `everyday`.
    """

    def __init__(
        self,
        scope: Scope,
        text: str,
        *,
        prefix: bool = False,
        most_terms: int = MOST_TERMS,
        everyday: float = 1,
    ) -> None:
        self.text = text
        # `who` and `which` are names of commands, and names are indexed with their stop words.
        self.tokens: list[Token] = tokens(text) or tokens(text, stopwords=True)
        wanted = _most_telling((term for token in self.tokens for term in token.terms), most_terms)
        self.postings = {
            term: posting(scope, term, weight=everyday if specificity(term) < 1 else 1)
            for term in [*wanted, *dates.named_in(text)[:4]]
        }
        if prefix and self.tokens and text.endswith(self.tokens[-1].text):
            self._complete(scope, self.tokens[-1])
        self.shares = np.zeros(len(scope.allowed))
        self.weight = sum(found.idf for found in self.postings.values())
        for found in self.postings.values():
            self.shares[found.documents] += found.scores / self.weight

    def _complete(self, scope: Scope, unfinished: Token) -> None:
        """Let the word that is still being typed match all that start with it."""
        for term in unfinished.terms[-2:]:
            if len(term) >= _SHORTEST_PREFIX and term in self.postings:
                found = posting(scope, term, prefix=True)
                # `deploym` starts `deployment`, which is indexed as the shorter `deploy`.
                for stem in (term[:-cut] for cut in range(1, 5) if len(term) - cut >= 4):
                    if not len(found.documents) and not term.startswith(EXACT):
                        found = posting(scope, stem)
                self.postings[term] = found

    def code_shares(self) -> np.ndarray:
        """Each document's part of the whole weight, counting only the codes and days that it holds as written."""
        found = np.zeros(len(self.shares))
        in_both = functools.partial(np.intersect1d, assume_unique=True)
        for token in dict.fromkeys(self.tokens):
            if any(map(_is_code, token.terms)) and self.postings.keys() >= set(token.terms):
                day = [term for term in dates.named_in(token.text) if term in self.postings]
                holders = functools.reduce(in_both, (self.postings[term].documents for term in token.terms))
                if day:
                    holders = np.union1d(holders, self.postings[day[-1]].documents)
                found[holders] += sum(self.postings[term].idf for term in [*token.terms, *day]) / self.weight
        return np.minimum(found, 1)

    def counts(self, document_id: int) -> dict[str, int]:
        """The terms that a document holds, and how often."""
        if not self.shares[document_id]:
            return {}
        held = ((term, found.count(document_id)) for term, found in self.postings.items())
        return {term: count for term, count in held if count}

    def as_written(self, matched: Iterable[str]) -> list[str]:
        """The query's own spelling of some of its terms."""
        matched = set(matched)
        found = []
        for token in self.tokens:
            if matched.issuperset(token.terms) and token.text.isascii():
                found.append(token.text)
            elif len(token.terms) == 1:
                found += [token.text] if token.terms[0] in matched else []
            else:
                found += [term.removeprefix(EXACT) for term in token.terms if term in matched]
        return list({fold(word): word for word in found}.values())


def _is_code(term: str) -> bool:
    return term.startswith(EXACT) or any(map(str.isdigit, term))


def _most_telling(found: Iterable[str], limit: int) -> list[str]:
    distinct = list(dict.fromkeys(found))
    return distinct if len(distinct) <= limit else sorted(distinct, key=specificity, reverse=True)[:limit]
