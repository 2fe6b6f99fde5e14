"""What an agent's session has been given, and what of it must be taken back."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from django.db import DatabaseError, close_old_connections, connection, transaction
from django.db.models import F
from django.utils import timezone

from memories import access, fields, limits, names
from memories.actor import Actor
from memories.models import Memory, Proposal, Review, Status
from memories.models.deliveries import Delivery, Recall
from memories.recall.framing import Note
from memories.search import weights
from memories.search.ranking import succeeds
from memories.search.sql import fetch

logger = logging.getLogger(__name__)

RECORD_SECONDS = 0.5
_recorder = ThreadPoolExecutor(1, "recall recorder")


class Correction(NamedTuple):
    memory_id: int
    text: str


class Session:
    """Without a name it holds nothing back, and has nothing to correct."""

    def __init__(self, actor: Actor, name: str) -> None:
        self._actor = actor
        self.name = fields.clean_text("session", name, limit=limits.LABEL_CHARS, one_line=True)
        self._given: set[tuple[int, str]] = set()
        self._doubtful: list[int] = []
        if self.name:
            self._read()

    def _read(self) -> None:
        rows = fetch(
            """SELECT d.id, d.memory_id, d.digest, d.forgotten,
                m.wrong OR m.review = %s OR m.status = %s OR m.archived_at IS NOT NULL OR p.state = %s
            FROM memories_delivery d JOIN memories_memory m ON m.id = d.memory_id
            LEFT JOIN memories_proposal p ON p.id = d.proposal_id
            WHERE d.user_id = %s AND d.session = %s AND d.corrected_at IS NULL""",
            [
                Review.REJECTED.value,
                Status.SUPERSEDED.value,
                Proposal.State.REJECTED.value,
                self._actor.user.pk,
                self.name,
            ],
        )
        self._given = {(memory_id, digest) for _, memory_id, digest, forgotten, _ in rows if not forgotten}
        self._doubtful = [row[0] for row in rows if row[-1]]

    def holds(self, memory: Memory) -> bool:
        """Whether the agent has this very text already."""
        return (memory.pk, _digest(memory)) in self._given

    def restart(self) -> None:
        """The agent's context was cleared or compacted, so all may be given again."""
        if self._given:
            Delivery.objects.filter(user=self._actor.user, session=self.name).update(forgotten=True)
            self._given = set()

    def corrections(self) -> list[Correction]:
        if not self._doubtful:
            return []
        doubtful = Delivery.objects.filter(
            pk__in=self._doubtful, memory__project__in=access.projects(self._actor)
        )
        found = {}
        for delivery in doubtful.select_related("memory__project", "proposal").order_by("pk"):
            if fate := self._fate(delivery):
                # By its id alone where it is now hidden: it may have been renamed since.
                is_visible = access.visible(self._actor).filter(pk=delivery.memory_id).exists()
                called = f" ({delivery.memory.name})" if is_visible else ""
                text = f"Memory {delivery.memory_id}{called}, given earlier in this session, {fate}."
                found[delivery.memory_id] = Correction(delivery.memory_id, text)
        return list(found.values())

    def _fate(self, delivery: Delivery) -> str:
        memory = delivery.memory
        if memory.review == Review.REJECTED:
            return "was rejected in review"
        if weights.is_found_wrong(memory):
            return "was found wrong"
        if memory.status == Status.SUPERSEDED:
            successor = access.served(self._actor).filter(pk=memory.superseded_by_id or 0).first()
            is_named = successor and succeeds(successor, memory)
            return (
                f"was superseded by memory {successor.pk} ({successor.name})"
                if successor and is_named
                else "was superseded"
            )
        if memory.archived:
            return "was withdrawn"
        if delivery.proposal and delivery.proposal.state == Proposal.State.REJECTED:
            return "held an edit that was rejected in review"
        return ""

    def record(self, kind: str, notes: Sequence[Note], corrections: Sequence[Correction]) -> None:
        """Store one recall and its deliveries. Neither a full disk nor a busy writer holds the answer up."""

        def attempt() -> None:
            try:
                self._record(kind, notes, corrections)
            except DatabaseError:
                logger.exception("A recall could not be recorded")

        if connection.in_atomic_block:
            attempt()
            return
        # There is one writer at a time, and an import can be it for longer than a hook waits.
        _recorder.submit(close_old_connections)
        with suppress(TimeoutError):
            _recorder.submit(attempt).result(RECORD_SECONDS)

    @transaction.atomic
    def _record(self, kind: str, notes: Sequence[Note], corrections: Sequence[Correction]) -> None:
        now = timezone.now()
        agent = self._actor.agent[: limits.LABEL_CHARS]
        receiver = {"user": self._actor.user, "agent": agent, "session": self.name}
        if corrections:
            corrected = [correction.memory_id for correction in corrections]
            Delivery.objects.filter(pk__in=self._doubtful, memory__in=corrected).update(corrected_at=now)
        recall = Recall.objects.create(**receiver, kind=kind, silent=not notes, created=now)
        if notes:
            Delivery.objects.bulk_create(
                Delivery(
                    **receiver,
                    recall=recall,
                    memory_id=note.memory.pk,
                    proposal=note.memory.draft,
                    via=note.via,
                    digest=_digest(note.memory),
                    created=now,
                )
                for note in notes
            )
            served = Memory.objects.filter(pk__in=[note.memory.pk for note in notes])
            served.update(served_count=F("served_count") + 1, last_served_at=now)


def _digest(memory: Memory) -> str:
    return names.text_digest(f"{memory.description}\n{memory.body}")
