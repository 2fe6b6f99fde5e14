"""Saying that a memory was opened, helped, was beside the point, or was wrong."""

import datetime as dt
import logging
from collections.abc import Iterable

from django.db import DatabaseError, transaction
from django.db.models import F, Max
from django.utils import timezone

from memories import access, field_values, fields, limits, names, reputation
from memories.actions import doubts, store
from memories.actions.store import Result, Written
from memories.actor import WRITE, Actor
from memories.errors import Clash, Invalid, NotFound
from memories.models import Memory
from memories.models.deliveries import Delivery, Recall
from memories.models.upkeep import Doubt, Outcome
from memories.search.weights import is_on

logger = logging.getLogger(__name__)

# A session gets these at its start, so a report on a recall is not about them.
_UNASKED = ("pinned", "pending")
# Later than this, a memory is read for some other reason than its line.
_OPENED_WITHIN = dt.timedelta(days=2)


def record_opened(actor: Actor, memory_ids: Iterable[int]) -> None:
    """The actor has read these memories. Each that their agent was last given as a line counts as opened, once."""
    now = timezone.now()
    given = Delivery.objects.filter(
        user=actor.user.pk, memory__in=list(memory_ids), created__gt=now - _OPENED_WITHIN
    )
    latest = given.values("memory").annotate(last=Max("pk")).values("last")
    lines = dict(
        Delivery.objects.filter(pk__in=latest, whole=False, opened_at=None).values_list("pk", "memory")
    )
    if not lines:
        return
    try:
        with transaction.atomic():
            Delivery.objects.filter(pk__in=lines).update(opened_at=now)
            opened = Memory.objects.filter(pk__in=lines.values())
            opened.update(served_count=F("served_count") + 1, last_served_at=now)
    except DatabaseError:  # A full disk must not keep an agent from reading.
        logger.exception("Opened lines could not be recorded")


@store.writing()
def report_outcome(
    actor: Actor, memory_id: int, good: bool, *, note: str = "", named: bool = True, irrelevant: bool = False
) -> Written:
    """`good=False` calls it wrong, unless `irrelevant` says that it was only beside the point."""
    if good and irrelevant:
        raise Invalid("A memory cannot be both helpful and irrelevant.")
    memory = access.writable_memory(actor, memory_id)
    note = fields.clean_text("note", note)
    if not memory.is_live:
        raise Clash("The memory is archived or rejected, so it is served to nobody.", code="archived")
    _record(actor, memory, good, named, irrelevant)
    cause = f"{actor.user.pk} {reputation.digest_of(memory)}"
    version = memory.version
    if good:
        memory.last_useful_at = timezone.now()
        memory.save(update_fields=["last_useful_at"])
        answered = memory.doubts.filter(settled_at=None)
        answered = answered.filter(key=names.text_digest(cause)) | answered.filter(kind=Doubt.Kind.UNUSED)
        doubts.lapse(actor, memory, answered, "It was of use again")
    elif named and not irrelevant and is_on("outcomes"):
        doubts.raise_doubt(memory, Doubt.Kind.WRONG, cause, f"{actor.user} reported it wrong.", quote=note)
    restate(actor, memory, f"Reported {Outcome(good=good, irrelevant=irrelevant).word}")
    revisions = list(memory.revisions.filter(version__gt=version))
    return Written(memory, Result.REVISED if revisions else Result.UNCHANGED, revisions=revisions)


def _record(actor: Actor, memory: Memory, good: bool, named: bool, irrelevant: bool) -> None:
    outcome = memory.outcomes.filter(user=actor.user).first()
    # The session comes from the record of deliveries, so that a caller cannot just name new ones.
    delivery = memory.deliveries.filter(user=actor.user).order_by("pk").last()
    session = delivery.session if delivery else ""
    said = Outcome(memory=memory, user=actor.user, good=good, irrelevant=irrelevant, named=named)
    stands = outcome and (outcome.good or outcome.digest == reputation.digest_of(memory))
    if (
        irrelevant
        and outcome
        and stands
        and outcome.word == "wrong"
        and outcome.named
        and not outcome.overruled
    ):
        return  # Calling it irrelevant does not take back an earlier report of wrong.
    if outcome is None or not stands or outcome.word != said.word:
        said.pk, outcome = outcome.pk if outcome else None, said
    elif (good or irrelevant) and session and outcome.session not in ("", session):
        outcome.uses += 1
    outcome.named |= named
    outcome.decisive |= memory.author_id == actor.user.pk or access.can_review(actor, memory.project)
    outcome.overruled &= not access.can_review(actor, memory.project)
    outcome.session, outcome.digest, outcome.updated = session, reputation.digest_of(memory), timezone.now()
    outcome.save()


def restate(actor: Actor, memory: Memory, reason: str) -> None:
    """Bring the memory's strength in line with its outcomes."""
    if changes := field_values.differences(field_values.snapshot(memory), reputation.from_outcomes(memory)):
        store.apply(actor, memory, changes, action="outcome", reason=reason)


@store.writing()
def report_last_recall(
    actor: Actor, good: bool, *, session: str = "", note: str = "", irrelevant: bool = False
) -> list[Written]:
    """Report on what the latest recall gave whole, or was opened from. Of several memories, none is found wrong."""
    access.require(actor, WRITE)
    recalls = Recall.objects.filter(user=actor.user, silent=False)
    if session := fields.clean_text("session", session, limit=limits.LABEL_CHARS, one_line=True):
        recalls = recalls.filter(session=session)
    for recall in recalls.order_by("-pk")[:20]:
        given = recall.deliveries.exclude(opened_at=None)
        if recall.kind != Recall.Kind.START:
            given |= recall.deliveries.filter(whole=True)
        # A note that came as one line and was not opened can be called irrelevant, but neither helpful nor wrong.
        if irrelevant and recall.kind != Recall.Kind.START and not given.exists():
            given = recall.deliveries.exclude(via="briefing")
        ids = given.exclude(via__in=_UNASKED).values("memory")
        if memories := list(access.served(actor).filter(pk__in=ids).select_related("project").order_by("pk")):
            writable = [memory for memory in memories if access.can_write(actor, memory.project)] or memories
            return [
                report_outcome(
                    actor, one.pk, good, note=note, named=len(memories) == 1, irrelevant=irrelevant
                )
                for one in writable
            ]
    raise NotFound("No recall has given you a memory yet. Name the memory instead.", code="no_recall")
