"""The imports that a person may approve or undo, with what they may know of each."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q

from memories import access
from memories.actor import Actor
from memories.models import Batch, Proposal, Review


@dataclass
class Tally:
    batch: Batch
    memories: int = 0
    waiting: int = 0


def tallies(actor: Actor, batches: Sequence[Batch]) -> list[Tally]:
    """Only what the actor can see is counted."""
    found = {batch.pk: Tally(batch) for batch in batches}
    is_proposed = Q(memory__review=Review.PROPOSED, memory__archived_at=None)
    is_open = Q(state=Proposal.State.OPEN)
    for rows, waits in ((access.revisions(actor), is_proposed), (access.proposals(actor), is_open)):
        counted = (
            rows.filter(batch__in=list(found))
            .values_list("batch")
            .annotate(
                touched=Count("memory", distinct=True),
                waiting=Count("memory", distinct=True, filter=waits),
            )
        )
        for batch_id, touched, waiting in counted:
            found[batch_id].memories += touched
            found[batch_id].waiting += waiting
    return list(found.values())
