"""The stored notes that a dialogue touches. A model that is shown them notices when one stops being true.

They are picked on the laptop, by shared words, since the server is never sent a dialogue.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from connectors.formats.transcripts import Turn

from .words import subject, with_parts

# Among 150 notes, one that a session reverses can rank in the twenties. Its line is enough to notice that.
SHOWN = 40
WITH_OPENING = 15
Known = Mapping[str, Any]  # As `captures/current/` gives it.


def text_of(note: Known) -> str:
    return f"{note['description']}\n{note['opening']}".strip()


def touched(notes: Sequence[Known], dialogue: Sequence[Turn]) -> list[Known]:
    """A word counts for more the fewer notes have it, and the more turns do."""
    turns_with = Counter(word for turn in dialogue for word in subject(with_parts(turn.whole_text)))
    words_of = [subject(with_parts(text_of(note))) for note in notes]
    notes_with = Counter(word for words in words_of for word in words)
    weight = {word: math.log1p(len(notes) / count) ** 2 for word, count in notes_with.items()}

    def closeness(words: frozenset[str]) -> float:
        shared = math.fsum(weight[word] * math.log1p(turns_with[word]) for word in words)
        return shared and shared / math.sqrt(math.fsum(weight[word] for word in words))

    scores = list(map(closeness, words_of))
    closest = sorted(range(len(notes)), key=lambda at: -scores[at])[:SHOWN]
    shown = [notes[at] for at in closest if scores[at]]
    return shown[:WITH_OPENING] + [_as_line(note) for note in shown[WITH_OPENING:]]


def _as_line(note: Known) -> Known:
    return {**note, "opening": ""} if note["description"] else note
