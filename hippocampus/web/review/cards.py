"""A proposal with all that its card shows."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import Count, QuerySet, prefetch_related_objects
from django.utils import timezone

from hippocampus.web import changes, overlaps
from hippocampus.web.changes import Change
from hippocampus.web.review.queue import Key
from memories import access, field_values, waiting, widening
from memories.actions.proposals import obstacle, pending_changes
from memories.actor import Actor
from memories.errors import Clash
from memories.models import Memory, Proposal, Review

_OVERDUE = dt.timedelta(days=7)


@dataclass
class Card:
    memory: Memory
    served: int
    proposal: Proposal | None = None
    # None also when the reviewer may not see it.
    successor: Memory | None = None
    # The memory that has taken this one's place already, if the reviewer may see it.
    superseded_by: Memory | None = None
    # Proposals that the new note superseded before anyone reviewed them.
    replaced: list[Memory] = field(default_factory=list)
    # The names of other approved memories that the new note would supersede. Each has a card of its own.
    also_replaces: list[str] = field(default_factory=list)

    @cached_property
    def key(self) -> Key:
        return Key.of(self.memory, self.proposal, self.successor)

    @property
    def fingerprint(self) -> str:
        return self.key.fingerprint or str(self.key)

    @property
    def new_note(self) -> Memory | None:
        """The proposed memory that approving this card gives to the team."""
        note = self.successor if self.proposal else self.memory
        return note if note and note.is_live and note.review == Review.PROPOSED else None

    @property
    def old_notes(self) -> list[Memory]:
        """What the card shows beside the note that replaces it."""
        return [self.memory, *self.replaced] if self.kind == "supersede" and self.proposal else self.replaced

    @property
    def subject(self) -> Memory:
        """The memory that the card is named after, and that its Edit changes."""
        return self.new_note or self.memory

    @property
    def is_editable(self) -> bool:
        return not self.obstacle and bool(self.new_note or self.kind == "edit")

    def proposed_values(self, values: dict[str, Any] | None = None) -> dict[str, Any]:
        """The subject as approving would leave it, if it held `values`. An overlap shows as both texts."""
        values = values or field_values.snapshot(self.subject)
        if self.proposal and not self.new_note:
            return values | overlaps.join(self.proposal.changes, self.proposal.base, values).values
        return values

    @property
    def approved(self) -> Memory:
        """An unsaved copy of the subject, with the text that approving would give it."""
        values = self.proposed_values()
        return Memory(name=values["name"], description=values["description"], body=values["body"])

    @cached_property
    def obstacle(self) -> str:
        """Why it cannot be approved."""
        if not self.proposal:
            return ""
        if "superseded_by" in self.proposal.changes and not (self.successor and self.successor.is_live):
            return "The memory to take its place is withdrawn, rejected or not shared with you."
        return obstacle(self.proposal)

    @cached_property
    def widening(self) -> str:
        """Who could newly read the memory if its proposed move were approved."""
        name = self.proposal.changes.get("project") if self.proposal else None
        project = access.project_named(name) if name else None
        return widening.consequence(self.memory, project, False) if project else ""

    @cached_property
    def url(self) -> str:
        return f"/review/{self.key}/"

    @property
    def proposed(self) -> Memory | Proposal:
        """The row from which the card takes its author, agent, source and date."""
        return self.proposal or self.memory

    @property
    def is_overdue(self) -> bool:
        return timezone.now() - self.proposed.created > _OVERDUE

    @cached_property
    def kind(self) -> str:
        if not self.proposal:
            return "supersede" if self.replaced else "new"
        if self.proposal.kind == Proposal.Kind.ARCHIVE and not self.proposal.changes.get("archived_at"):
            return "restore"
        return self.proposal.kind

    @cached_property
    def pending(self) -> dict[str, Any] | None:
        """What approving would change. None if a later edit of the memory overlaps the proposal."""
        try:
            return pending_changes(self.proposal) if self.proposal else {}
        except Clash:
            return None

    @cached_property
    def changes(self) -> list[Change]:
        if not self.proposal:
            return []
        wanted = self.proposal.changes if self.pending is None else self.pending
        if self.successor:
            # The two texts side by side say as much.
            wanted = {name: value for name, value in wanted.items() if name != "status"}
        return changes.between(field_values.snapshot(self.memory), wanted)


def _add_replaced(cards: list[Card], replaced: QuerySet[Memory]) -> None:
    """Follows each chain of superseded notes back: someone may have changed their mind more than once."""
    ends = [(card.new_note.pk, card) for card in cards if card.new_note]
    while ends:
        found = list(replaced.filter(superseded_by__in=[pk for pk, _ in ends]))
        steps = [
            (old, card)
            for pk, card in ends
            for old in found
            if old.superseded_by_id == pk and old not in (card.new_note, *card.replaced)
        ]
        for old, card in steps:
            card.replaced.append(old)
        ends = [(old.pk, card) for old, card in steps]


def _add_also_replaced(actor: Actor, cards: list[Card]) -> None:
    reversals = [(card.new_note.pk, card) for card in cards if card.proposal and card.new_note]
    asked = waiting.queued_supersessions(actor).filter(successor__in=[pk for pk, _ in reversals])
    found = list(asked.order_by("pk").values_list("successor", "memory", "memory__name"))
    for pk, card in reversals:
        card.also_replaces = [name for new, old, name in found if new == pk and old != card.memory.pk]


def load(actor: Actor, keys: Sequence[Key]) -> list[Card]:
    """The cards of those that still wait, as they are now, in the order given."""
    visible = access.visible(actor).select_related("project", "author")
    # A shelved memory is not listed, but a reviewer who comes from its page can still decide it.
    undecided = visible.filter(
        review=Review.PROPOSED, archived_at=None, project__in=access.reviewed_projects(actor)
    )
    memories = undecided.in_bulk([key.pk for key in keys if key.is_new])
    cards = {("m", pk): Card(memory, memory.served_count) for pk, memory in memories.items()}
    asked = access.proposals_awaiting_review(actor).filter(pk__in=[key.pk for key in keys if not key.is_new])
    served = dict(asked.values_list("pk").annotate(Count("deliveries")))
    proposals = list(asked.select_related("author", "memory__project", "memory__author"))
    named = {proposal.pk: proposal.changes.get("superseded_by") for proposal in proposals}
    standing = [proposal.memory.superseded_by_id for proposal in proposals]
    successors = visible.in_bulk(list(filter(None, [*named.values(), *standing])))
    for proposal in proposals:
        successor, rival = map(successors.get, (named[proposal.pk], proposal.memory.superseded_by_id))
        card = cards["p", proposal.pk] = Card(
            proposal.memory, served.get(proposal.pk, 0), proposal, successor, rival
        )
        card.served += card.new_note.served_count if card.new_note else 0
    _add_replaced(list(cards.values()), waiting.replaced(undecided))
    _add_also_replaced(actor, list(cards.values()))
    shown = [
        note for card in cards.values() for note in (card.memory, card.successor, *card.replaced) if note
    ]
    prefetch_related_objects(shown, "retellings__user")
    return [cards[key.kind, key.pk] for key in keys if (key.kind, key.pk) in cards]


def current(actor: Actor, key: Key) -> Card | None:
    """One card, or the one that took its place: a newer revision, or the supersession that shows a new note."""
    if key.is_new:
        in_queue = access.proposals_awaiting_review(actor)
        asked = waiting.supersessions_by(actor, key.pk).filter(pk__in=in_queue).first()
        key = Key("p", asked.pk, 0) if asked else key
    elif shown := Proposal.objects.filter(pk=key.pk).first():
        same = access.proposals_awaiting_review(actor).filter(
            memory=shown.memory_id, author=shown.author_id, kind=shown.kind
        )
        key = Key("p", same.values_list("pk", flat=True).first() or key.pk, 0)
    return next(iter(load(actor, [key])), None)
