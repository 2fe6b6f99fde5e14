"""What an import did, or would do, with each item."""

from dataclasses import dataclass, field

from connectors.formats.documents import Omission
from memories.redaction import mask

NEW, CHANGED, DUPLICATE, SKIPPED, FAILED = RESULTS = ("new", "changed", "duplicate", "skipped", "failed")


@dataclass
class Outcome:
    source: str
    result: str
    reason: str = ""
    project: str = ""
    name: str = ""
    id: int | None = None
    waits_for_review: bool = False
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, omission: Omission) -> "Outcome":
        return cls(printable(omission.source), omission.result, printable(omission.reason))


@dataclass
class Report:
    """Counts every outcome, and keeps the first `limit` of each result."""

    limit: int | None = None
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(RESULTS, 0))
    outcomes: list[Outcome] = field(default_factory=list)
    waiting: int = 0
    batch: int | None = None

    def add(self, outcome: Outcome) -> None:
        self.counts[outcome.result] += 1
        self.waiting += outcome.waits_for_review
        if self.limit is None or self.counts[outcome.result] <= self.limit:
            self.outcomes.append(outcome)

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {result}" for result, count in self.counts.items())


def printable(text: str, limit: int = 1_000) -> str:
    """Words from a file, fit to store and to show on a terminal."""
    text = mask(text)[:limit]
    return (
        text if text.isprintable() else "".join(c if c.isprintable() or c == "\u200d" else " " for c in text)
    )
