"""Fills one block for an agent, within its own budget and the session's."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from memories import limits
from memories.actor import Actor
from memories.recall import choosing, spending
from memories.recall.choosing import Miss
from memories.recall.framing import IN_FULL, IN_SHORT, Budget, Note, count_tokens, frame
from memories.recall.policy import Policy
from memories.recall.sessions import Correction, Session
from memories.recall.signals import Place
from memories.recall.waiting import waiting_changes
from memories.search.scope import Filters, Scope

_MARKED_AT_ONCE = 32


class Hook(NamedTuple):
    """What only the agent's machine knows."""

    # Checksums of the instruction files that the agent has loaded: see `memories.instruction_marks`.
    loaded: str = ""
    # Its name for this request, and those of the requests whose answers it gave up waiting for.
    request: str = ""
    lost: Sequence[str] = ()


@dataclass
class Recalled:
    results: list[Note] = field(default_factory=list)
    context: str = ""
    corrections: list[Correction] = field(default_factory=list)
    # Set when nothing was given for the prompt and something came near.
    nearest_miss: Miss | None = None
    # Those given as one line.
    leads: list[Note] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return count_tokens(self.context)


class Block:
    """What one answer to an agent holds. Corrections go in first, so that they always have room."""

    def __init__(
        self, actor: Actor, session: Session, project: str, branch: str, budget: int, hook: Hook
    ) -> None:
        self.scope = Scope(actor, Filters(branch=branch, raw=False))
        self.place = Place(self.scope, project, branch)
        self.sieve = choosing.Sieve(actor, hook.loaded)
        self.session, self.budget = session, Budget(budget, IN_SHORT if session.has_lines else IN_FULL)
        self._where = {"branch": branch[: limits.LABEL_CHARS], "request": hook.request}
        # What its frame and its contents take from the session's budget.
        self.spent = budget - self.budget.left
        self.has_briefing = False
        self.corrections = [one for one in session.corrections() if self.budget.take_line(one.text)]
        self.notes: list[Note] = []
        self.leads: list[Note] = []
        self.misses: list[Miss] = []

    @cached_property
    def paced(self) -> Policy:
        """The project's limits, lowered if its sessions have been taking more than their budget."""
        allowed, user_id = self.place.policy, self.scope.actor.user.pk
        if not self.session.is_briefed:
            return allowed
        return allowed.paced(spending.mean_tokens(self.place.project_id, user_id, self.session.name, allowed))

    def _room(self, limit: int | None) -> int:
        """The tokens that may be used before the session reaches `limit`."""
        left = self.budget.left
        return left if limit is None else min(left, limit - self.session.spent - self.spent)

    def _with_remarks(self, notes: Sequence[Note]) -> list[Note]:
        waiting = waiting_changes(self.scope.actor, [note.memory.pk for note in notes])
        return [replace(note, waiting=waiting.get(note.memory.pk, "")) for note in notes]

    def add(self, notes: list[Note], limit: int | None = None, *, again: bool = False) -> list[Note]:
        """Add whole what the session lacks, or with `again` all. Returns those for which there was no room.

        Without a `limit` they are not counted against the session.
        """
        groups, left_out = [], []
        for group in choosing.with_rivals(
            self.scope, [one for one in notes if not self.sieve.reason(one.memory)]
        ):
            given = {note.memory.pk for note in self.notes}
            fresh = [note for note in group if again or not self.session.holds(note.memory)]
            if not fresh:
                self.misses.append(Miss(group[0], "This session has it already."))
            elif fresh := [
                one for one in fresh if one.memory.pk not in given and not self.sieve.reason(one.memory)
            ]:
                groups.append(fresh)
        remarked = iter(self._with_remarks([note for group in groups for note in group]))
        groups = [list(islice(remarked, len(group))) for group in groups]
        for group in groups:
            before = self.budget.left
            share = max(self._room(limit), 0) / max(before, 1)
            # A long note leaves room for those after it, unless there is too little to share.
            taken = self.budget.take(group, share * 2 / 3) if group is not groups[-1] else []
            taken = taken or self.budget.take(group, share)
            self.notes += taken
            self.spent += 0 if limit is None else before - self.budget.left
            if not taken:
                self.misses.append(Miss(group[0], "It does not fit the budget."))
                left_out += group
        return left_out

    def add_lines(
        self, lines: Iterable[Note], limit: int | Callable[[Note], int] | None, *, again: bool = False
    ) -> None:
        """Add them in order until one does not fit. Those that the session knows of are passed over."""
        lines = iter(lines)
        while some := list(islice(lines, _MARKED_AT_ONCE)):
            given = {note.memory.pk for note in (*self.notes, *self.leads)}
            some = [note for note in some if note.memory.pk not in given]
            for note in self._with_remarks(choosing.with_disputes(self.scope, some)):
                before, room = self.budget.left, self._room(limit(note) if callable(limit) else limit)
                if not again and self.session.knows_of(note.memory):
                    self.misses.append(Miss(note, "This session has it already."))
                elif self.budget.take_lead(note, keep=before - room):
                    self.leads.append(note)
                    self.spent += before - self.budget.left
                else:
                    self.misses.append(Miss(note, "It does not fit the budget."))
                    return

    def add_leads(self, too_long: list[Note], leads: list[Note], least_limit: int) -> None:
        """Add the lines of the notes that had no room to come whole, and then the leads."""
        if not too_long and not leads:
            return
        allowed = self.paced
        self.add_lines(map(choosing.as_line, too_long), max(allowed.total, least_limit))
        fresh = [note for note in leads if not self.session.knows_of(note.memory)]
        is_empty = not (self.notes or self.leads or self.corrections)
        if fresh and is_empty and not choosing.are_worth_a_block(fresh, allowed):
            self.misses.append(Miss(fresh[0], "It is too unlikely to be worth a block of its own."))
            return
        self.add_lines(leads, lambda note: max(allowed.limit_for(choosing.chance(note)), least_limit))

    def finish(self, kind: str, record: bool, *, lead: str = "", extra: str = "") -> Recalled:
        # A note that came whole after all needs no line.
        whole = {note.memory.pk for note in self.notes}
        leads = [note for note in self.leads if note.memory.pk not in whole]
        corrections = [one.text for one in self.corrections]
        context = frame(
            self.notes,
            corrections=corrections,
            lead=lead,
            extra=extra,
            lines=leads,
            wording=self.budget.wording,
        )
        # The count so far assumed the longest preface.
        self.spent = min(self.spent, count_tokens(context))
        if record:
            about = {"project_id": self.place.project_id, "tokens": self.spent, "briefing": self.has_briefing}
            self.session.record(kind, self.notes, self.corrections, leads, **about, **self._where)
        return Recalled(self.notes, context, self.corrections, leads=leads)
