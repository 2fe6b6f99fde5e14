"""Writes that arrived together, decided together."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from django.db.models import Max, Q
from django.utils import timezone

from memories import access, fields, fingerprints, limits, waiting
from memories.actions import proposals, review, store
from memories.actions.reverse import undo
from memories.actor import REVIEW, WRITE, Actor
from memories.errors import Refusal, or_not_found
from memories.models import Batch, Memory, Proposal, Review

# Other writers get their turn between chunks.
_CHUNK = 100

Step = tuple[str, Callable[[], object]]


@dataclass
class BatchReport:
    done: int = 0
    # A memory's name, and why it was left as it is.
    skipped: list[tuple[str, str]] = field(default_factory=list)


def start_batch(actor: Actor, label: str) -> Batch:
    """Write with `actor.within(batch)` to put writes in it."""
    access.require(actor, WRITE)
    label = fields.clean_text("label", label, limit=limits.LABEL_CHARS, one_line=True)
    return Batch.objects.create(author=actor.user, source=actor.source, label=label)


def get_batch(actor: Actor, batch_id: int) -> Batch:
    return or_not_found(access.batches(actor).filter(pk=batch_id).first(), "batch")


def run_each(steps: Iterable[Step]) -> BatchReport:
    """Run many actions. One that is refused is named, and does not stop the rest."""
    report = BatchReport()
    remaining = iter(steps)
    while chunk := list(islice(remaining, _CHUNK)):
        with store.writing():
            for name, step in chunk:
                try:
                    step()
                    report.done += 1
                except Refusal as refusal:
                    report.skipped.append((name, refusal.message))
    return report


def _open_proposals(actor: Actor, batch: Batch) -> list[tuple[int, str, int]]:
    asked = access.proposals(actor).filter(batch=batch, state=Proposal.State.OPEN)
    return list(asked.values_list("pk", "memory__name", "author"))


def batch_fingerprint(actor: Actor, batch: Batch) -> str:
    """Changes when the batch takes another write, or a memory that its proposals would retire or approve changes."""
    last = [rows.aggregate(last=Max("pk"))["last"] for rows in (batch.revisions, batch.proposals)]
    return fingerprints.of_values({"last": last, "proposals": _shown_proposals(actor, batch)})


def _shown_proposals(actor: Actor, batch: Batch) -> list[tuple[int, str, str]]:
    """Each open proposal's id, its memory's name, and its fingerprint."""
    asked = access.proposals(actor).filter(batch=batch, state=Proposal.State.OPEN).order_by("pk")
    found = [(one, one.changes.get("superseded_by")) for one in asked.select_related("memory")]
    successors = Memory.objects.only("version").in_bulk([by for _, by in found if by])
    return [
        (one.pk, one.memory.name, fingerprints.of(one, one.memory if by else None, successors.get(by)))
        for one, by in found
    ]


def approve_batch(actor: Actor, batch_id: int, *, fingerprint: str = "") -> BatchReport:
    batch = get_batch(actor, batch_id)
    access.require(actor, REVIEW)
    asked = _shown_proposals(actor, batch)
    if fingerprint and fingerprint != batch_fingerprint(actor, batch):
        raise fingerprints.stale("The batch has grown or changed since it was shown.")
    # A memory is approved as the batch last left it, never with edits that came later.
    written = access.revisions(actor).filter(
        batch=batch, memory__review=Review.PROPOSED, memory__archived_at=None
    )
    # A successor is approved by its supersession. A replaced note is approved only if the batch brought both.
    brought_both = Q(memory__batch=batch, memory__superseded_by__batch=batch)
    here = Q(memory__superseded_by=None) | brought_both | Q(memory__source="import")
    written = written.filter(here).exclude(memory__in=waiting.successor_ids(actor)).order_by("pk")
    shown = {
        pk: (name, version) for pk, name, version in written.values_list("memory", "memory__name", "version")
    }
    return run_each(
        [
            (name, partial(review.approve_memory, actor, pk, version=version))
            for pk, (name, version) in shown.items()
        ]
        + [(name, partial(review.approve_proposal, actor, pk, fingerprint=seen)) for pk, name, seen in asked]
    )


def undo_batch(actor: Actor, batch_id: int) -> BatchReport:
    """Archive what the batch created, reverse what it changed, and close what it proposed."""
    batch = get_batch(actor, batch_id)
    access.require(actor, WRITE)
    revisions = access.revisions(actor)
    made = (revisions.filter(batch=batch) | revisions.filter(proposal__batch=batch)).order_by("-pk")
    report = run_each(
        (name, partial(undo, actor, [pk])) for pk, name in list(made.values_list("pk", "memory__name"))
    )
    closing = run_each(
        (
            name,
            partial(
                proposals.withdraw_proposal if author == actor.user.pk else review.reject_proposal, actor, pk
            ),
        )
        for pk, name, author in _open_proposals(actor, batch)
    )
    report = BatchReport(report.done + closing.done, report.skipped + closing.skipped)
    # With something left it is not undone, and can be tried again, such as after a later batch was undone.
    if report.done and not report.skipped:
        Batch.objects.filter(pk=batch.pk).update(undone_at=timezone.now())
    return report
