"""What each act does to a memory in each state. The actions ask here, and docs/memories.md prints the table."""

from enum import StrEnum

from memories import access
from memories.actor import Actor
from memories.errors import Clash, Invalid, Refusal
from memories.models import Memory, Review, Status, Trust


class State(StrEnum):
    PRIVATE = "private"
    PROPOSED = "proposed"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"  # archived while it was not the team's
    APPROVED = "approved"
    GUARDED = "pinned or verified"
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"


class Act(StrEnum):
    EDIT = "edit"
    MARK = "mark"
    CLOSE = "resolve one's own pending work"
    SUPERSEDE = "supersede"
    ARCHIVE = "archive"
    RESTORE = "restore"
    PROMOTE = "promote its branch"
    PROMOTE_MERGED = "promote, having seen the merge"
    VERIFY = "verify"
    APPROVE = "approve"
    REJECT = "reject"
    REOPEN = "reopen"
    MERGE = "merge into another"


class Rule(StrEnum):
    NOW = "at once"
    ASK = "proposal"  # for a writer; at once for whoever skips review
    JUDGE = "reviewer"  # at once, and for a reviewer alone
    SAME = "nothing"
    NO = "refused"


NOW, ASK, JUDGE, SAME, NO = Rule

# fmt: off
TABLE: dict[Act, tuple[Rule, ...]] = {
    #                    private proposed rejected withdrawn approved guarded superseded archived
    Act.EDIT:           (NOW,    NOW,     NOW,     NO,       ASK,     ASK,    ASK,       NO),
    Act.MARK:           (NOW,    NOW,     NOW,     NO,       NOW,     ASK,    ASK,       NO),
    Act.CLOSE:          (NOW,    NOW,     NOW,     NO,       NOW,     NOW,    ASK,       NO),
    Act.SUPERSEDE:      (NOW,    NOW,     NOW,     NO,       ASK,     ASK,    ASK,       NO),
    Act.ARCHIVE:        (NOW,    NOW,     NOW,     SAME,     ASK,     ASK,    ASK,       SAME),
    Act.RESTORE:        (SAME,   SAME,    SAME,    NOW,      SAME,    SAME,   SAME,      ASK),
    Act.PROMOTE:        (NOW,    NOW,     SAME,    SAME,     ASK,     ASK,    ASK,       SAME),
    Act.PROMOTE_MERGED: (NOW,    NOW,     SAME,    SAME,     NOW,     ASK,    ASK,       SAME),
    Act.VERIFY:         (JUDGE,  JUDGE,   NO,      NO,       JUDGE,   JUDGE,  JUDGE,     NO),
    Act.APPROVE:        (SAME,   JUDGE,   JUDGE,   NO,       SAME,    SAME,   SAME,      SAME),
    Act.REJECT:         (NO,     JUDGE,   SAME,    NO,       JUDGE,   JUDGE,  JUDGE,     JUDGE),
    Act.REOPEN:         (NO,     SAME,    JUDGE,   NO,       NO,      NO,     NO,        NO),
    Act.MERGE:          (NO,     JUDGE,   JUDGE,   NO,       JUDGE,   JUDGE,  JUDGE,     NO),
}
# fmt: on


def state_of(memory: Memory) -> State:
    if memory.archived:
        return State.ARCHIVED if memory.is_shared else State.WITHDRAWN
    if memory.private:
        return State.PRIVATE
    if memory.review != Review.APPROVED:
        return State(memory.review)
    if memory.status == Status.SUPERSEDED:
        return State.SUPERSEDED
    return State.GUARDED if memory.pinned or memory.trust == Trust.VERIFIED else State.APPROVED


def _refusal(act: Act, memory: Memory) -> Refusal:
    if memory.archived and act in (Act.APPROVE, Act.REJECT, Act.MERGE) and not memory.is_shared:
        return Clash("This memory was withdrawn, or merged into another.", code="archived")
    if memory.archived:
        return Clash("The memory is archived. Restore it first.", code="archived")
    if memory.private:
        return Invalid("A private memory is not reviewed or merged. Share it, or archive it.")
    return Clash(f"The memory is {memory.review}, so there is nothing to {act}.")


def rule(actor: Actor, act: Act, memory: Memory) -> Rule:
    """NOW, ASK or SAME for this actor, who may write or review the memory. Raises where the table refuses."""
    found = TABLE[act][list(State).index(state_of(memory))]
    if found == NO:
        raise _refusal(act, memory)
    if found == JUDGE:
        access.require_reviewer(actor, memory.project)
    return NOW if found == JUDGE or (found == ASK and access.skips_review(actor, memory.project)) else found


def marking(actor: Actor, memory: Memory, status: str) -> Act:
    """The act that gives the memory this status."""
    if status == Status.SUPERSEDED:
        return Act.SUPERSEDE
    is_closing = (memory.status, status) == (Status.PENDING, Status.RESOLVED)
    return Act.CLOSE if is_closing and memory.author_id == actor.user.pk else Act.MARK
