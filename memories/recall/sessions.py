"""What an agent's session has been given, and what of it must be taken back."""

import logging
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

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
from memories.sql import execute, fetch, marks

logger = logging.getLogger(__name__)

RECORD_SECONDS = 0.5
_recorder = ThreadPoolExecutor(1, "recall recorder")


class Correction(NamedTuple):
    memory_id: int
    text: str


class Session:
    """One conversation of an agent. One without a name remembers nothing, so it may be given a note twice.

    `lost` names the requests whose answers never reached the agent. They count for nothing.
    """

    def __init__(self, actor: Actor, name: str, lost: Collection[str] = ()) -> None:
        self._actor, self._lost = actor, lost
        self.name = fields.clean_text("session", name, limit=limits.LABEL_CHARS, one_line=True)
        self._given: set[tuple[int, str]] = set()
        self._listed: set[tuple[int, str]] = set()
        self._doubtful: list[int] = []
        # Since its context was last cleared.
        self.spent, self.is_briefed, self.is_new, self._has_past = 0, False, True, False
        if self.name:
            self._read()

    def _read(self) -> None:
        receiver = [self._actor.user.pk, self.name]
        recalls = fetch(
            """SELECT id, request, forgotten, kind, tokens, briefing FROM memories_recall
            WHERE user_id = %s AND session = %s""",
            receiver,
        )
        if not recalls:
            return
        lost = {pk for pk, request, *_ in recalls if request and request in self._lost}
        for pk, _, forgotten, kind, tokens, briefing in recalls:
            if pk not in lost and not forgotten:
                self.spent += tokens
                self.is_briefed |= bool(briefing)
                self.is_new &= kind != Recall.Kind.PROMPT
        self._has_past = True
        rows = fetch(
            """SELECT d.id, d.recall_id, d.memory_id, d.digest, d.forgotten, d.whole OR d.opened_at IS NOT NULL,
                m.wrong OR m.review = %s OR m.status = %s OR m.archived_at IS NOT NULL OR p.state = %s
            FROM memories_delivery d JOIN memories_memory m ON m.id = d.memory_id
            LEFT JOIN memories_proposal p ON p.id = d.proposal_id
            WHERE d.user_id = %s AND d.session = %s AND d.corrected_at IS NULL""",
            [Review.REJECTED.value, Status.SUPERSEDED.value, Proposal.State.REJECTED.value, *receiver],
        )
        for pk, recall_id, memory_id, digest, forgotten, whole, doubtful in rows:
            if recall_id in lost:
                continue
            if not forgotten:
                (self._given if whole else self._listed).add((memory_id, digest))
            # A line that was never opened, in a context since cleared, needs no correction.
            if doubtful and (whole or not forgotten):
                self._doubtful.append(pk)

    @property
    def has_lines(self) -> bool:
        """Whether the agent has been given a line, and so been told how to open one."""
        return bool(self._listed)

    def holds(self, memory: Memory) -> bool:
        """Whether the agent has this very text already."""
        return (memory.pk, _digest(memory)) in self._given

    def knows_of(self, memory: Memory) -> bool:
        """Whether it has this text, or the line for it."""
        key = (memory.pk, _digest(memory))
        return key in self._listed or key in self._given

    def assume(self, notes: Sequence[Note], leads: Sequence[Note], tokens: int) -> None:
        """Go on as if it had been given this briefing."""
        self._given |= {(note.memory.pk, _digest(note.memory)) for note in notes}
        self._listed |= {(note.memory.pk, _digest(note.memory)) for note in leads}
        self.spent, self.is_briefed = self.spent + tokens, True

    def restart(self) -> None:
        """The agent's context was cleared or compacted, so all may be given again."""
        if self._has_past:
            for model in (Delivery, Recall):
                model.objects.filter(user=self._actor.user, session=self.name).update(forgotten=True)
        self._given, self._listed = set(), set()
        self.spent, self.is_briefed, self.is_new = 0, False, True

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

    def record(
        self,
        kind: str,
        notes: Sequence[Note],
        corrections: Sequence[Correction],
        leads: Sequence[Note] = (),
        **about: Any,
    ) -> None:
        """Store one recall and its deliveries. Neither a full disk nor a busy writer holds the answer up.

        `about` holds further fields of the recall.
        """

        def attempt() -> None:
            try:
                self._record(notes, leads, corrections, {"kind": kind, **about})
            except DatabaseError:
                logger.exception("A recall could not be recorded")

        if connection.in_atomic_block:
            attempt()
            return
        # An import can hold the write lock for longer than a hook waits.
        _recorder.submit(close_old_connections)
        with suppress(TimeoutError):
            _recorder.submit(attempt).result(RECORD_SECONDS)

    @transaction.atomic
    def _record(
        self,
        notes: Sequence[Note],
        leads: Sequence[Note],
        corrections: Sequence[Correction],
        about: Mapping[str, Any],
    ) -> None:
        now = timezone.now()
        agent = self._actor.agent[: limits.LABEL_CHARS]
        receiver = {"user": self._actor.user, "agent": agent, "session": self.name}
        if corrections:
            corrected = [correction.memory_id for correction in corrections]
            Delivery.objects.filter(pk__in=self._doubtful, memory__in=corrected).update(corrected_at=now)
        recall = Recall.objects.create(**receiver, **about, silent=not (notes or leads), created=now)
        shared = [
            recall.pk,
            self._actor.user.pk,
            agent,
            self.name,
            connection.ops.adapt_datetimefield_value(now),
            False,
        ]
        rows = [
            [
                *shared,
                note.memory.pk,
                note.memory.draft and note.memory.draft.pk,
                note.via,
                _digest(note.memory),
                whole,
            ]
            for whole, given in ((True, notes), (False, leads))
            for note in given
        ]
        if rows:
            # Through the ORM, twenty lines would cost as much as choosing them.
            execute(
                f"""INSERT INTO memories_delivery
                (recall_id, user_id, agent, session, created, forgotten, memory_id, proposal_id, via, digest, whole)
                VALUES {", ".join(f"({marks(row)})" for row in rows)}""",
                [value for row in rows for value in row],
            )
        if notes:
            served = Memory.objects.filter(pk__in=[note.memory.pk for note in notes])
            served.update(served_count=F("served_count") + 1, last_served_at=now)


def _digest(memory: Memory) -> str:
    return names.text_digest(f"{memory.description}\n{memory.body}")
