"""What an action did. Every reply and message is made from this."""

from dataclasses import dataclass, field
from enum import StrEnum

from memories.models import Memory, Proposal, Review, Revision, Status


class Result(StrEnum):
    CREATED = "created"
    REVISED = "revised"
    PROPOSED = "proposed"  # a proposed revision waits; the approved text stands
    UNCHANGED = "unchanged"
    REJECTED_BEFORE = "rejected_before"


_NOTICES = {
    Result.CREATED: "Saved as a new memory.",
    Result.REVISED: "Saved as a revision; the memory is at version {version}, and its earlier text is in the history.",
    Result.PROPOSED: "Saved as a proposed revision. The team keeps the approved version until a reviewer approves.",
    Result.UNCHANGED: "Nothing changed: this is already stored.",
    Result.REJECTED_BEFORE: "Not proposed again: a reviewer has rejected this text.",
}


@dataclass
class Written:
    memory: Memory
    result: Result
    proposal: Proposal | None = None
    # What `undo` takes to reverse it.
    revisions: list[Revision] = field(default_factory=list)
    masked: set[str] = field(default_factory=set)
    # The action's own sentence, where `result` alone would say too little.
    done: str = ""
    # The proposals that it rejected, which taking it back reopens.
    rejected: list[Proposal] = field(default_factory=list)
    # An edit of an older version, which kept what was saved since.
    joined: bool = False
    # What it meant for other memories, which the caller may not expect.
    warning: str = ""

    @property
    def notice(self) -> str:
        """What happened, for the person or the model who wrote."""
        return self.told(_NOTICES[self.result].format(version=self.memory.version))

    def told(self, usual: str) -> str:
        """The notice. It opens with `usual`, unless the action gave a sentence of its own."""
        sentences = [self.done or usual]
        if self.revisions and self.result in (Result.PROPOSED, Result.REJECTED_BEFORE) and not self.done:
            sentences.insert(0, f"Marked {self.memory.status} at once; the rest needs a reviewer.")
        if self.joined:
            sentences.append("It was joined with an edit made meanwhile.")
        sentences += [self._review_remark(), self.warning]
        if self.masked:
            sentences.append(f"Secrets were masked: {', '.join(sorted(self.masked))}.")
        return " ".join(filter(None, sentences))

    def _review_remark(self) -> str:
        memory, asked = self.memory, self.proposal or self.memory
        if self.result == Result.REJECTED_BEFORE:
            return asked.review_note and f"The reason given: {asked.review_note}"
        if self.result in (Result.CREATED, Result.PROPOSED) and asked.shelved_at:
            return "It stays out of the review queue, as a reviewer has rejected the same before."
        if memory.review == Review.PROPOSED and memory.is_live and memory.status != Status.SUPERSEDED:
            return "It serves its author now, and the team once a reviewer approves it."
        return ""
