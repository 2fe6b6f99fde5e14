"""What was learnt on a branch serves that branch alone, until it merges."""

from django.db.models import QuerySet

from memories import access, fields, transitions
from memories.actions import proposals, store
from memories.actor import WRITE, Actor
from memories.models import Memory, Proposal
from memories.transitions import Act, Rule


def branch_memories(actor: Actor, project: str) -> QuerySet[Memory]:
    found = access.find_project(actor, project)
    return access.served(actor).filter(project=found).exclude(branch="") if found else Memory.objects.none()


@store.writing()
def promote_branch(actor: Actor, project: str, branch: str, merged: bool = False) -> int:
    """Returns how many memories now serve every branch. Their text and review state stay as they are.

    A person promotes the team's memories and their own. A job also promotes every author's own.
    `merged` says that the caller found the merge in git. Without it, a writer only proposes for the team's.
    """
    access.require(actor, WRITE)
    branch = fields.clean_field("branch", branch)
    act, promoted = Act.PROMOTE_MERGED if merged else Act.PROMOTE, 0
    reason = "Its branch was merged." if merged or actor.is_job else "Its branch is said to be merged."
    for memory in branch_memories(actor, project).filter(branch=branch).select_related("project", "author"):
        access.require_writer(actor, memory.project)
        asked = memory.proposals.filter(state=Proposal.State.OPEN, changes__branch="")
        if transitions.rule(actor, act, memory) == Rule.NOW:
            store.apply(actor, memory, {"branch": ""}, action="promoted", reason=reason)
            promoted += 1
            for proposal in asked:
                if len(proposal.changes) == 1:  # Its card would have nothing left to approve.
                    proposals.set_state(actor, proposal, Proposal.State.WITHDRAWN)
        # Each teammate's laptop reports the same merge.
        elif not asked.exists():
            proposals.propose(actor, memory, Proposal.Kind.EDIT, {"branch": ""}, reason)
    return promoted
