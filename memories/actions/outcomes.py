"""Saying that a memory helped, or was wrong."""

from django.utils import timezone

from memories import access, fields, limits, names, snapshots
from memories.actions import doubts, store
from memories.actions.store import Result, Written
from memories.actor import WRITE, Actor
from memories.errors import Clash, NotFound
from memories.models import Memory
from memories.models.deliveries import Recall
from memories.models.upkeep import Doubt, Outcome
from memories.search.weights import is_on
from memories.upkeep import standing

# These came with the session, whatever its prompt was.
_UNASKED = ("pinned", "pending")


@store.writing()
def report_outcome(
    actor: Actor, memory_id: int, good: bool, *, note: str = "", named: bool = True
) -> Written:
    memory = access.writable_memory(actor, memory_id)
    note = fields.clean_text("note", note)
    if not memory.is_live:
        raise Clash("The memory is archived or rejected, so it is served to nobody.", code="archived")
    _record(actor, memory, good, named)
    cause = f"{actor.user.pk} {standing.digest_of(memory)}"
    version = memory.version
    if good:
        memory.last_useful_at = timezone.now()
        memory.save(update_fields=["last_useful_at"])
        answered = memory.doubts.filter(settled_at=None)
        answered = answered.filter(key=names.text_digest(cause)) | answered.filter(kind=Doubt.Kind.UNUSED)
        doubts.lapse(actor, memory, answered, "It was of use again")
    elif named and is_on("outcomes"):
        doubts.raise_doubt(memory, Doubt.Kind.WRONG, cause, f"{actor.user} reported it wrong.", quote=note)
    restate(actor, memory, "Reported helpful" if good else "Reported wrong")
    revisions = list(memory.revisions.filter(version__gt=version))
    return Written(memory, Result.REVISED if revisions else Result.UNCHANGED, revisions=revisions)


def _record(actor: Actor, memory: Memory, good: bool, named: bool) -> None:
    outcome = memory.outcomes.filter(user=actor.user).first()
    # The session comes from the record of deliveries, so that a caller cannot just name new ones.
    delivery = memory.deliveries.filter(user=actor.user).order_by("pk").last()
    session = delivery.session if delivery else ""
    if outcome is None or outcome.good != good or not (good or outcome.digest == standing.digest_of(memory)):
        outcome = Outcome(
            pk=outcome.pk if outcome else None, memory=memory, user=actor.user, good=good, named=named
        )
    elif good and session and outcome.session not in ("", session):
        outcome.uses += 1
    outcome.named |= named
    outcome.decisive |= memory.author_id == actor.user.pk or access.can_review(actor, memory.project)
    outcome.overruled &= not access.can_review(actor, memory.project)
    outcome.session, outcome.digest, outcome.updated = session, standing.digest_of(memory), timezone.now()
    outcome.save()


def restate(actor: Actor, memory: Memory, reason: str) -> None:
    """Bring the memory's strength in line with its outcomes."""
    if changes := snapshots.differences(snapshots.snapshot(memory), standing.from_outcomes(memory)):
        store.apply(actor, memory, changes, action="outcome", reason=reason)


@store.writing()
def report_last_recall(actor: Actor, good: bool, *, session: str = "", note: str = "") -> list[Written]:
    """Report on what the actor's latest recall gave. Of several memories, none is found wrong by it."""
    access.require(actor, WRITE)
    recalls = Recall.objects.filter(user=actor.user, silent=False).exclude(kind=Recall.Kind.START)
    if session := fields.clean_text("session", session, limit=limits.LABEL_CHARS, one_line=True):
        recalls = recalls.filter(session=session)
    for recall in recalls.order_by("-pk")[:20]:
        given = recall.deliveries.exclude(via__in=_UNASKED).values("memory")
        if memories := list(
            access.served(actor).filter(pk__in=given).select_related("project").order_by("pk")
        ):
            writable = [memory for memory in memories if access.can_write(actor, memory.project)] or memories
            return [
                report_outcome(actor, one.pk, good, note=note, named=len(memories) == 1) for one in writable
            ]
    raise NotFound("No recall has given you a memory yet. Name the memory instead.", code="no_recall")
