"""What waits for a reviewer."""

from memories import access
from memories.actor import Actor


def count(actor: Actor) -> int:
    return access.awaiting_review(actor).count() + access.proposals_awaiting_review(actor).count()
