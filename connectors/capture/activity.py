"""What a session did, beside what it decided: its trail, and the work that it reports as finished."""

from collections import deque
from datetime import UTC, datetime
from typing import Any

from connectors.formats.transcripts import Turn

from . import errors
from .cues import trouble
from .own_words import own_words, without_code
from .words import clip, fold, is_question, sentences, subject

TRAIL_EVENTS = 200
REPORTS = 50
REPORT_CHARS = 400


class Activity:
    """Is shown each prepared turn as it passes, and keeps the latest of each sort."""

    def __init__(self, root: str = "") -> None:
        self._root = root.rstrip("/\\")
        self.events: deque[dict[str, Any]] = deque(maxlen=TRAIL_EVENTS)
        self._said: deque[Turn] = deque(maxlen=200)

    def note(self, turn: Turn) -> None:
        if turn.role != "tool":
            self._said.append(turn)
            return
        if turn.files:
            kind, text = "edit", ", ".join(path.removeprefix(f"{self._root}/") for path in turn.files)
        elif errors.does_work(turn.command):
            # The first line only: the rest is often a file's whole content.
            command = clip(turn.command.partition("\n")[0], 200)
            error = turn.text.partition("\n")[0]
            kind, text = (
                ("failure", f"{command}: {error}".rstrip(": ")) if turn.failed else ("command", command)
            )
        else:
            return
        if not text.strip():
            return
        if not self.events or (self.events[-1]["kind"], self.events[-1]["text"]) != (kind, text[:500]):
            self.events.append(
                {"kind": kind, "text": text[:500], "at": (turn.at or datetime.now(UTC)).isoformat()}
            )

    def reports(self) -> list[str]:
        """Sentences that may prove a pending item done. The server decides, and keeps only those that do."""
        found = [
            sentence
            for turn in self._said
            for sentence in sentences(
                own_words(turn.text) if turn.role == "user" else without_code(turn.text)
            )
            if len(sentence) <= REPORT_CHARS
            and trouble.FINISHED.search(fold(sentence))
            and len(subject(sentence)) >= 2
            and not is_question(sentence)
        ]
        return list(dict.fromkeys(found))[-REPORTS:]
