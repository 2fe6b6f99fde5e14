"""Adds up what each channel, such as meaning or words, scores. Adding ranks would lose how strong a match is."""

import numpy as np

from memories.search import tuning
from memories.search.meaning import Meaning
from memories.search.scope import Scope
from memories.search.words import Words

Channels = dict[str, float]

_BEST_BY_WORDS = 30
_NEIGHBOURHOODS = 5


def best(scores: np.ndarray, count: int) -> list[int]:
    """The places of the highest scores above 0, in no order."""
    places = np.flatnonzero(scores)
    if len(places) > count:
        places = places[np.argpartition(scores[places], -count)[-count:]]
    return list(places.tolist())


class Fusion:
    """`candidates` maps each document worth a look to what each channel gives it."""

    def __init__(
        self, scope: Scope, words: Words, meaning: Meaning | None, preference: np.ndarray, count: int
    ) -> None:
        self._scope, self._words, self._meaning = scope, words, meaning
        preferred, raw = words.shares * preference, scope.documents.raw
        count = max(count, _BEST_BY_WORDS)
        # Chosen separately, so that many raw messages cannot push out the notes.
        by_words = (
            best(preferred * (1 - raw), count) + best(preferred * raw, count)
            if raw.any()
            else best(preferred, count)
        )
        self._best_share = float(words.shares.max())
        self._best_meaning = 0.0
        if meaning:
            meaning.measure(by_words)
            self._best_meaning = max([0.0, *filter(None, map(meaning.of, meaning.cosines))])
        found = {document: self.channels(document) for document in (meaning.cosines if meaning else by_words)}
        self.candidates = {
            document: channels
            for document, channels in found.items()
            if "text" in channels or channels.get("meaning", 0) >= tuning.LEAST_MEANING
        }

    def channels(self, document: int) -> Channels:
        found = {}
        if share := self._words.shares.item(document):
            found["text"] = tuning.WORDS * share
        if self._meaning:
            meaning = self._meaning.of(document)
            if meaning is not None:
                found["meaning"] = tuning.MEANING * max(meaning, 0)
            elif share:
                # It has no vector yet, so its meaning is estimated from its score for words.
                found["text"] += tuning.MEANING * self._best_meaning * share / self._best_share
        return found

    def measured(self, document: int) -> Channels:
        """The channels of a document that may not be a candidate."""
        if self._meaning:
            self._meaning.measure([document])
        return self.channels(document)

    def add_neighbours(self) -> None:
        """Lift the short notes written just before and after the best ones, if they share a word with the query."""
        relevance = {document: sum(channels.values()) for document, channels in self.candidates.items()}
        pulls = [
            (neighbour, relevance[document], pull)
            for document in sorted(relevance, key=relevance.__getitem__, reverse=True)[:_NEIGHBOURHOODS]
            for neighbour, pull in self._neighbours(document)
            if self._words.shares[neighbour]
        ]
        if self._meaning:
            self._meaning.measure(neighbour for neighbour, _, _ in pulls)
        for neighbour, target, pull in pulls:
            own = self.channels(neighbour)
            lift = pull * (target - sum(own.values()))
            if lift > self.candidates.get(neighbour, own).get("neighbour", 0):
                self.candidates[neighbour] = {**own, "neighbour": lift}

    def add_exact(self) -> None:
        """To a model, `node-17` is as good as `node-07`. So the note that holds the very code is lifted."""
        shares = self._words.code_shares()
        if not shares.any():
            return
        top = max((sum(channels.values()) for channels in self.candidates.values()), default=0)
        for document, channels in self.candidates.items():
            if share := float(shares[document]):
                channels["exact"] = top * share**tuning.EXACT_POWER

    def _neighbours(self, document: int) -> list[tuple[int, float]]:
        sittings = self._scope.documents.sitting
        if not sittings[document]:
            return []
        same = np.flatnonzero((sittings == sittings[document]) & self._scope.allowed)
        at = int(same.searchsorted(document))
        return [
            (int(same[at + step]), pull)
            for step, pull in tuning.NEIGHBOURS.items()
            if 0 <= at + step < len(same)
        ]
