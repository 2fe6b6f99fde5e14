"""A reviewer's decisions. Each takes the `fingerprint` of what was shown, and refuses if that has changed."""

from memories.actions.review.approving import approve_memory, approve_proposal, keep_both
from memories.actions.review.merging import combined, merge_memory
from memories.actions.review.rejecting import reject_memory, reject_proposal, reopen_memory
from memories.models import Proposal

State = Proposal.State

__all__ = [
    "approve_memory",
    "approve_proposal",
    "combined",
    "keep_both",
    "merge_memory",
    "reject_memory",
    "reject_proposal",
    "reopen_memory",
]
