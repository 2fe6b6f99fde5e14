"""Raising a doubt about a memory, and answering it."""

import datetime as dt
from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from memories import access, field_values, fields, names, reputation, transitions
from memories.actions import pacing, store
from memories.actions.change import archive_memory
from memories.actions.reports import LAPSED, Report, require_decider, settle, undo_as_decider
from memories.actions.store import Result, Written
from memories.actor import Actor
from memories.errors import Clash, Forbidden, Invalid
from memories.fingerprints import Seen, stale
from memories.models import Memory, Revision, Status, Trust
from memories.models.upkeep import Change, Doubt
from memories.transitions import Act

RECHECK_DAYS = 180
CONFIRM, RETIRE, CLOSE = ANSWERS = ("confirm", "retire", "close")


def raise_doubt(memory: Memory, kind: str, cause: str, reason: str, **more: Any) -> Doubt | None:
    """None if this cause was raised before, whatever the answer was."""
    values = {"reason": reason, "digest": reputation.digest_of(memory), "created": timezone.now(), **more}
    doubt, is_new = Doubt.objects.get_or_create(
        memory=memory, kind=kind, key=names.text_digest(cause), defaults=values
    )
    if doubt.settlement == LAPSED:
        for name, value in values.items():
            setattr(doubt, name, value)
        settle(doubt, "")
    elif not is_new:
        return None
    return doubt


def mark_stale(report: Report, memory: Memory, kind: str, cause: str, reason: str, **details: Any) -> bool:
    """Call it inside a write. False if the cause was dealt with before, or the memory has changed meanwhile."""
    if not Memory.objects.filter(pk=memory.pk, version=memory.version).exists():
        return False
    memory.refresh_from_db()
    doubt = raise_doubt(memory, kind, cause, reason, details={"trust": memory.trust, **details})
    if doubt is None:
        return False
    revision = None
    if memory.trust != Trust.STALE:
        revision = store.apply(
            report.actor, memory, {"trust": Trust.STALE}, action="went stale", reason=reason
        )
    report.add(Change.Kind.STALE, memory, reason, revision=revision, doubt=doubt)
    return True


def mark_all_stale(
    report: Report, memories: list[Memory], kind: str, cause: str, reason: str
) -> list[Memory]:
    """Returns those for which the cause is new."""
    marked = []

    def mark(memory: Memory) -> None:
        if mark_stale(report, memory, kind, cause, reason):
            marked.append(memory)

    pacing.in_turns(memories, mark)
    return marked


def lapse(
    actor: Actor, memory: Memory, doubts: Iterable[Doubt], reason: str, *, same_text: bool = True
) -> None:
    """Drop doubts that have lost their cause. With the last of them, the memory stops being stale."""
    staling = []
    for doubt in doubts:
        settle(doubt, LAPSED)
        staling += [doubt] if doubt.kind in Doubt.STALE_KINDS else []
    remaining = memory.doubts.filter(settled_at=None, kind__in=Doubt.STALE_KINDS)
    if staling and memory.trust == Trust.STALE and not remaining.exists():
        before = staling[0].details.get("trust")
        trust = before if same_text and before != Trust.STALE else Trust.OBSERVED
        store.apply(actor, memory, {"trust": trust}, action="refreshed", reason=reason)


def _cleared(actor: Actor, memory: Memory, kinds: Iterable[str]) -> dict[str, Any]:
    """Settle the open doubts of these kinds as unfounded, and return the changes that follow."""
    citations = list(memory.citations)
    for doubt in memory.doubts.filter(settled_at=None, kind__in=kinds):
        settle(doubt, CONFIRM, actor)
        if (cited := doubt.details.get("cited")) in citations:
            # It holds for the code as it is now, so that is what it cites from here on.
            at = citations.index(cited)
            citations[at : at + 1] = filter(None, [doubt.details.get("now")])
    memory.last_useful_at = timezone.now()
    if Doubt.Kind.WRONG not in kinds:
        return {"citations": citations}
    memory.outcomes.filter(good=False).update(overruled=True)
    return {"citations": citations, **reputation.from_outcomes(memory)}


@store.writing()
def verify_memory(actor: Actor, memory_id: int, recheck_on: Any = None, *, fingerprint: str = "") -> Written:
    """A reviewer vouches for a memory until a day, by default in half a year. That answers its doubts."""
    memory = access.reviewable_memory(actor, memory_id)
    transitions.rule(actor, Act.VERIFY, memory)
    Seen.read(actor, fingerprint).require(memory)
    today = timezone.now().date()
    day = fields.clean_field("recheck_on", recheck_on) or today + dt.timedelta(days=RECHECK_DAYS)
    if day < today:
        raise Invalid("'recheck_on' must not be in the past.")
    changes = _cleared(actor, memory, (*Doubt.STALE_KINDS, Doubt.Kind.WRONG))
    changes |= {"trust": Trust.VERIFIED, "recheck_on": day}
    revision = store.apply(actor, memory, changes, action="verified", reason=f"To check again on {day}")
    done = f"Verified, to be checked again on {day}: {memory.name}."
    return Written(memory, Result.REVISED, revisions=[revision], done=done)


def answers_for(actor: Actor, doubt: Doubt, decides: bool) -> tuple[str, ...]:
    """What the actor may answer. An author vouches for their note, unless it is pinned or was reported wrong."""
    is_author = doubt.memory.author_id == actor.user.pk
    if doubt.kind == Doubt.Kind.PROOF:
        return (CLOSE, CONFIRM) if decides or is_author else ()
    if decides or (is_author and doubt.kind != Doubt.Kind.WRONG and not doubt.memory.pinned):
        return (CONFIRM, RETIRE)
    return (RETIRE,) if is_author else ()


@store.writing()
def answer_doubt(actor: Actor, doubt_id: int, answer: str, *, fingerprint: str = "") -> Written:
    """`confirm`: it stands as it is. `retire`: archive it. `close`: the pending work is done."""
    doubt = access.get_doubt(actor, doubt_id)
    memory = access.writable_memory(actor, doubt.memory_id)
    if answer not in answers_for(actor, doubt, decides=True):
        raise Invalid(f"'answer' must be one of: {', '.join(answers_for(actor, doubt, decides=True))}.")
    if answer not in answers_for(actor, doubt, access.may_decide(actor, memory)):
        raise Forbidden(f"This is for a reviewer of the project '{memory.project.name}' to answer.")
    if doubt.settled_at:
        raise Clash("This was already answered.", code="already_decided")
    Seen.read(actor, fingerprint).require(memory)
    if answer == RETIRE:
        written = archive_memory(actor, memory.pk, reason=doubt.reason[:1_000])
        written.done = f"Archived: {memory.name}." if written.revisions else written.done
    elif answer == CLOSE:
        written = _close_if_pending(actor, memory, doubt)
    elif doubt.kind == Doubt.Kind.PROOF:
        written = Written(memory, Result.UNCHANGED, done=f"Still {memory.status}: {memory.name}.")
    else:
        written = _confirm(actor, memory, doubt)
    doubt.details["revisions"] = [revision.pk for revision in written.revisions]
    settle(doubt, answer, actor)
    return written


def _confirm(actor: Actor, memory: Memory, doubt: Doubt) -> Written:
    if access.can_review(actor, memory.project):
        return verify_memory(actor, memory.pk)
    is_stale = doubt.kind in Doubt.STALE_KINDS
    changes = _cleared(actor, memory, Doubt.STALE_KINDS if is_stale else [doubt.kind])
    changes |= {"trust": Trust.OBSERVED, "recheck_on": None} if is_stale else {}
    changes = field_values.differences(field_values.snapshot(memory), changes)
    revision = store.apply(actor, memory, changes, action="confirmed")
    return Written(memory, Result.REVISED, revisions=[revision], done=f"Confirmed: {memory.name}.")


def _close_if_pending(actor: Actor, memory: Memory, proof: Doubt) -> Written:
    transitions.rule(actor, Act.CLOSE, memory)
    if memory.status != Status.PENDING:
        raise stale(f"'{memory.name}' is {memory.status} by now, so there is no work to close.")
    revision = close(actor, memory, proof)
    return Written(memory, Result.REVISED, revisions=[revision], done=f"Resolved: {memory.name}.")


def close(actor: Actor, memory: Memory, proof: Doubt) -> Revision:
    """Resolve a pending memory, citing its proof."""
    source = proof.source
    cited = f"[[{source.project.name}/{source.name}]]" if source else proof.details["commit"]
    # Agents are served the note, and nobody has reviewed the words of a commit or of raw content.
    is_reviewed = source and not source.raw and (source.is_shared or not memory.is_shared)
    note = f"Done, according to {cited}" + (f": “{proof.quote}”" if is_reviewed else ".")
    reason = f"Done, according to {cited}: “{proof.quote}”"
    if source and not is_reviewed and not source.raw:
        note = reason = "Done, according to a later note."
    changes = {"status": Status.RESOLVED, "status_note": fields.clean_field("status_note", note[:4_000])}
    return store.apply(actor, memory, changes, action="marked", reason=reason)


@store.writing()
def reopen_doubt(actor: Actor, doubt_id: int) -> Doubt:
    """Take an answer back."""
    doubt = access.get_doubt(actor, doubt_id)
    memory = access.writable_memory(actor, doubt.memory_id)
    if doubt.settlement not in ANSWERS:
        raise Clash("Only an answer can be taken back.")
    require_decider(actor, memory)
    for revision_id in doubt.details.pop("revisions", []):
        undo_as_decider(actor, memory, revision_id)
    if doubt.kind == Doubt.Kind.WRONG:
        memory.outcomes.update(overruled=False)
    settle(doubt, "")
    return doubt
