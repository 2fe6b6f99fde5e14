"""A proposal with all that its card shows."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, prefetch_related_objects
from django.utils import timezone

from hippocampus.web import changes
from hippocampus.web.review.queue import Key
from memories import access, snapshots
from memories.actions.proposals import pending_changes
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

    @property
    def key(self) -> Key:
        if self.proposal:
            return Key("p", self.proposal.pk, self.successor.version if self.successor else 0)
        return Key("m", self.memory.pk, self.memory.version)

    @cached_property
    def url(self) -> str:
        return f"/review/{self.key}/"

    @property
    def proposed(self) -> Memory | Proposal:
        """What holds its author, agent, source and date."""
        return self.proposal or self.memory

    @property
    def is_overdue(self) -> bool:
        return timezone.now() - self.proposed.created > _OVERDUE

    @cached_property
    def kind(self) -> str:
        if not self.proposal:
            return "new"
        if self.proposal.kind == Proposal.Kind.ARCHIVE and not self.proposal.changes.get("archived_at"):
            return "restore"
        return self.proposal.kind

    @cached_property
    def pending(self) -> dict[str, Any] | None:
        """What approving would change. None where the memory has since moved against the proposal."""
        try:
            return pending_changes(self.proposal) if self.proposal else {}
        except Clash:
            return None

    @cached_property
    def changes(self) -> list[changes.Change]:
        if not self.proposal:
            return []
        wanted = self.proposal.changes if self.pending is None else self.pending
        if self.successor:
            # The two texts side by side say as much.
            wanted = {name: value for name, value in wanted.items() if name != "status"}
        return changes.between(snapshots.snapshot(self.memory), wanted)


def load(actor: Actor, keys: Sequence[Key]) -> list[Card]:
    """The cards of those that still wait, as they are now, in the order given."""
    # A shelved memory is not listed, but a reviewer who comes from its page can still decide it.
    undecided = access.visible(actor).filter(
        review=Review.PROPOSED, archived_at=None, project__in=access.reviewed_projects(actor)
    )
    memories = undecided.select_related("project", "author").in_bulk([key.pk for key in keys if key.is_new])
    cards = {("m", pk): Card(memory, memory.served_count) for pk, memory in memories.items()}
    waiting = access.proposals_awaiting_review(actor).filter(
        pk__in=[key.pk for key in keys if not key.is_new]
    )
    served = dict(waiting.values_list("pk").annotate(Count("deliveries")))
    proposals = list(waiting.select_related("author", "memory__project"))
    named = {proposal.pk: proposal.changes.get("superseded_by") for proposal in proposals}
    successors = access.visible(actor).select_related("project").in_bulk(list(filter(None, named.values())))
    for proposal in proposals:
        successor = successors.get(named[proposal.pk])
        cards["p", proposal.pk] = Card(proposal.memory, served.get(proposal.pk, 0), proposal, successor)
    shown = [memory for card in cards.values() for memory in (card.memory, card.successor) if memory]
    prefetch_related_objects(shown, "retellings__user")
    return [cards[key.kind, key.pk] for key in keys if (key.kind, key.pk) in cards]


def current(actor: Actor, key: Key) -> Card | None:
    """One card. Where its author has since replaced a proposed revision, the one that took its place."""
    if not key.is_new and (shown := Proposal.objects.filter(pk=key.pk).first()):
        same = access.proposals_awaiting_review(actor).filter(
            memory=shown.memory_id, author=shown.author_id, kind=shown.kind
        )
        key = Key("p", same.values_list("pk", flat=True).first() or key.pk, 0)
    return next(iter(load(actor, [key])), None)
