"""What a session was given, against what it needed."""

import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from benchmarks.replay.sessions import Session

_WHOLE = re.compile(r"^\[memory (\d+)\] ", re.MULTILINE)
_LINE = re.compile(r"^\[(\d+)\] ", re.MULTILINE)
_FRAME_TOKENS = 35
HEADINGS = (
    *("In time", "Newest first, equal tokens", "Whole notes a session", "Of them, needed"),
    *("… at that very prompt", "Lines a session", "Tokens a session", "At most", "Silent prompts"),
)


def tokens(text: str) -> int:
    return math.ceil(len(text.encode()) / 3.5)


@dataclass
class Played:
    session: Session
    # Note -> its memory's id, for each saved before the session.
    ids: dict[str, int]
    # The notes that were current, newest first, each with the tokens of its line.
    newest: list[tuple[str, float]]
    # The context given at the start, and then at each prompt.
    contexts: list[str] = field(default_factory=list)

    def numbers(self, notes: set[str]) -> set[int]:
        return {self.ids[note] for note in notes if note in self.ids}

    def whole(self, turn: int) -> set[int]:
        return set(map(int, _WHOLE.findall(self.contexts[turn])))

    def lines(self, turn: int) -> set[int]:
        return set(map(int, _LINE.findall(self.contexts[turn])))


def score(played: Sequence[Played]) -> list[float | int]:
    """One value for each of `HEADINGS`."""
    needs = in_time = whole = needed = needed_then = lines = 0
    for one in played:
        given: set[int] = set()
        for turn, wanted in enumerate([set(), *(prompt.needs for prompt in one.session.prompts)]):
            given |= one.whole(turn) | one.lines(turn)
            needs += len(wanted)
            in_time += len(one.numbers(wanted) & given)
            whole += len(one.whole(turn))
            needed += len(one.whole(turn) & one.numbers(one.session.needs))
            needed_then += len(one.whole(turn) & one.numbers(wanted))
            lines += len(one.lines(turn))
    spent = [sum(map(tokens, one.contexts)) for one in played]
    return [
        *(in_time / max(needs, 1), _newest_first(played, statistics.fmean(spent)), whole / len(played)),
        *(needed / max(whole, 1), needed_then / max(whole, 1), round(lines / len(played))),
        *(round(statistics.fmean(spent)), max(spent)),
        statistics.fmean(not context for one in played for context in one.contexts[1:]),
    ]


def _newest_first(played: Sequence[Played], mean_tokens: float) -> float:
    """The needs met by the longest list of newest notes, at each start, that takes no more tokens on average."""
    share = 0.0
    for count in range(1, max(len(one.newest) for one in played) + 1):
        listed = [dict(one.newest[:count]) for one in played]
        if (
            statistics.fmean(sum(lines.values()) + _FRAME_TOKENS * bool(lines) for lines in listed)
            > mean_tokens
        ):
            break
        met = [
            note in lines
            for one, lines in zip(played, listed, strict=True)
            for prompt in one.session.prompts
            for note in prompt.needs
        ]
        share = statistics.fmean(met or [0])
    return share
