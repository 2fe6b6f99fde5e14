"""One result, and how it was found."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from memories.models import Memory
from memories.search import sections, tuning
from memories.search.meaning import Meaning
from memories.search.terms import EXACT, fold
from memories.search.words import Words


@dataclass
class Hit:
    memory: Memory
    document: int
    words: Words
    meaning: Meaning | None
    # What each channel adds to its relevance, and what that is multiplied by.
    channels: dict[str, float]
    weights: dict[str, float] = field(default_factory=dict)
    # The hit that brought it: the one it replaces, or is linked with.
    replaces: "Hit | None" = None
    linked_from: "Hit | None" = None

    @property
    def relevance(self) -> float:
        return sum(self.channels.values())

    @property
    def score(self) -> float:
        return self.relevance * math.prod(self.weights.values())

    @property
    def via(self) -> str:
        """`successor`, `link`, or those of `meaning`, `name` and `text` that matched, joined by `+`."""
        if self.replaces or self.linked_from:
            return "successor" if self.replaces else "link"
        return "+".join(name for name in ("meaning", "name", "text") if self.channels.get(name))

    @cached_property
    def strengths(self) -> dict[str, int]:
        """The query's terms that it holds, and how often, those of its title counting more."""
        return self.words.counts(self.document)

    @property
    def coverage(self) -> float:
        """The share of the query's weight in the terms that it holds, however seldom."""
        return sum(self.words.postings[term].idf for term in self.strengths) / (self.words.weight or 1)

    @property
    def matches_well(self) -> bool:
        """False for a hit shown only for lack of better. Without a model, every hit shares a word and counts."""
        if self.replaces:
            return self.replaces.matches_well
        if not self.meaning:
            return True
        lowest, highest = tuning.WELL_BETWEEN
        bar = min(max(self.meaning.at_place(tuning.CROWD_PLACE) + tuning.ABOVE_CROWD, lowest), highest)
        if "text" not in self.channels:
            bar += tuning.UNKNOWN_WORD / max(len(self.words.postings), 1)
        return self.relevance >= bar or self.coverage >= tuning.WELL_BY_WORDS

    @property
    def terms(self) -> list[str]:
        """The words of the query that it holds."""
        return self.words.as_written(self.strengths)

    @cached_property
    def section(self) -> sections.Span:
        """The part of the body that fits the query best."""
        body = self.memory.body
        spans = sections.split(body)
        if len(spans) == 1:
            return spans[0]
        cosines = self.meaning.cosines.get(self.document, {}) if self.meaning else {}
        # A stem's last letter may not be the word's (`ready` gives `readi`).
        needles = {
            term: term.removeprefix(EXACT) if len(term) < 5 else term.removeprefix(EXACT).rstrip("i")
            for term in self.strengths
        }

        def fit(position: int) -> tuple[float, int]:
            span = spans[position]
            text = fold(body[span.start : span.end]).replace("_", "-")
            held = sum(self.words.postings[term].idf for term, needle in needles.items() if needle in text)
            meaning = (
                self.meaning.scale.meaning(cosines[position]) if self.meaning and position in cosines else 0
            )
            return meaning + tuning.WORDS * held / (self.words.weight or 1), -position

        # A bare `# Title` above the first heading says nothing that the name does not.
        telling = [
            at for at, span in enumerate(spans) if not sections.is_bare_heading(body[span.start : span.end])
        ]
        return spans[max(telling or [0], key=fit)]

    @property
    def excerpt(self) -> str:
        return self.memory.body[self.section.start : self.section.end].strip()

    @property
    def why(self) -> dict[str, Any]:
        cosines = self.meaning.cosines.get(self.document) if self.meaning else None
        return {
            "terms": self.terms,
            "section": self.section.heading,
            "channels": _rounded({"text": 0.0, **self.channels}),
            "cosine": round(max(cosines.values()), 4) if cosines else None,
            "weights": _rounded(self.weights),
            "link": _named(self.linked_from),
            "replaces": _named(self.replaces),
        }


def _rounded(values: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 4) for name, value in values.items()}


def _named(hit: Hit | None) -> dict[str, Any] | None:
    return {"id": hit.memory.pk, "name": hit.memory.name} if hit else None
