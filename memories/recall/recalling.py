"""The three moments at which an agent is given memories: a prompt, a session's start, and a trigger."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from memories import limits
from memories.actor import Actor
from memories.errors import Invalid
from memories.models.deliveries import Recall
from memories.recall import choosing
from memories.recall.choosing import Miss
from memories.recall.framing import Budget, Note, count_tokens, frame
from memories.recall.sessions import Correction, Session
from memories.search.scope import Filters, Scope
from memories.search.terms import readable

DEFAULT_BUDGET = 1_000
START_BUDGET = 1_500
TRIGGER_LEAD = "These are tied to the action at hand."
_MOST_PENDING = 5


@dataclass
class Recalled:
    results: list[Note] = field(default_factory=list)
    context: str = ""
    corrections: list[Correction] = field(default_factory=list)
    # Set when nothing was given for the prompt and something came near.
    nearest_miss: Miss | None = None


class _Block:
    """Gathers one block within its budget. Corrections go in first."""

    def __init__(self, actor: Actor, session: str, branch: str, budget: int) -> None:
        self.scope = Scope(actor, Filters(branch=branch, raw=False))
        self.session = Session(actor, session)
        self.budget = Budget(budget)
        self.corrections = [one for one in self.session.corrections() if self.budget.take_line(one.text)]
        self.notes: list[Note] = []
        self.misses: list[Miss] = []

    def add(self, notes: list[Note], *, again: bool = False) -> None:
        """Add what the budget allows and, unless `again`, the session lacks."""
        groups = []
        for group in choosing.with_rivals(self.scope, notes):
            given = {note.memory.pk for note in self.notes}
            fresh = [note for note in group if again or not self.session.holds(note.memory)]
            if not fresh:
                self.misses.append(Miss(group[0], "This session has it already."))
            elif fresh := [note for note in fresh if note.memory.pk not in given]:
                groups.append(fresh)
        for group in groups:
            # A long note leaves room for those after it, unless there is too little to share.
            taken = self.budget.take(group, 2 / 3) if group is not groups[-1] else []
            taken = taken or self.budget.take(group)
            self.notes += taken
            if not taken:
                self.misses.append(Miss(group[0], "It does not fit the budget."))

    def finish(self, kind: str, record: bool, *, lead: str = "", extra: str = "") -> Recalled:
        context = frame(
            self.notes, corrections=[one.text for one in self.corrections], lead=lead, extra=extra
        )
        if record:
            self.session.record(kind, self.notes, self.corrections)
        return Recalled(self.notes, context, self.corrections)


def recall(
    actor: Actor,
    prompt: str,
    *,
    session: str = "",
    budget: int = DEFAULT_BUDGET,
    current_project: str = "",
    branch: str = "",
    record: bool = True,
) -> Recalled:
    """What to inject for a prompt, which is often nothing. A session also gets each pinned memory, once."""
    if len(prompt) > limits.PROMPT_CHARS:
        raise Invalid(f"The prompt has {len(prompt):,} characters; the limit is {limits.PROMPT_CHARS:,}.")
    block = _Block(actor, session, branch, budget)
    notes, misses = choosing.for_prompt(block.scope, readable(prompt).strip(), current_project)
    block.add(notes)
    nearest_miss = None if block.notes else next(iter(block.misses + misses), None)
    if block.session.name:
        # Those that do not fit now come with the next prompt.
        block.add(choosing.pinned(block.scope, current_project))
    recalled = block.finish(Recall.Kind.PROMPT, record)
    recalled.nearest_miss = nearest_miss
    return recalled


def session_start(
    actor: Actor,
    session: str = "",
    current_project: str = "",
    branch: str = "",
    budget: int = START_BUDGET,
    *,
    restart: bool = False,
    extra: str = "",
) -> Recalled:
    """Pinned rules and pending work. `restart` says that the agent's context was cleared or compacted.

    `extra` is put inside the block, cut to a third of the budget.
    """
    block = _Block(actor, session, branch, budget)
    if restart:
        block.session.restart()
    while count_tokens(extra) > budget // 3:
        extra = extra[: len(extra) * 9 // 10]
    block.budget.left -= count_tokens(extra) + 1
    block.add(choosing.pinned(block.scope, current_project))
    block.add(choosing.pending(block.scope, current_project, _MOST_PENDING))
    return block.finish(Recall.Kind.START, True, extra=extra)


def triggered(
    actor: Actor,
    memory_ids: Iterable[int],
    *,
    session: str = "",
    branch: str = "",
    budget: int = DEFAULT_BUDGET,
) -> Recalled:
    """The memories whose triggers an action has met. A warning is given even if the session had the note."""
    block = _Block(actor, session, branch, budget)
    documents = filter(None, map(block.scope.document_of, dict.fromkeys(memory_ids)))
    memories = block.scope.load(list(documents)).values()
    notes = [
        Note(memory, memory.body.strip(), "trigger")
        for memory in memories
        if not choosing.reason_to_withhold(memory)
    ]
    block.budget.left -= count_tokens(TRIGGER_LEAD) + 1
    block.add(notes, again=True)
    return block.finish(Recall.Kind.TRIGGER, True, lead=TRIGGER_LEAD)
