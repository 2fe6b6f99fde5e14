"""Settling a conflict: by keeping one side, both, or a merge."""

from memories import access, widening
from memories.actions import review, store
from memories.actions.change import change, supersede_memory
from memories.actions.reports import settle, undo_as_decider
from memories.actor import Actor
from memories.errors import Clash, Forbidden, Invalid
from memories.fingerprints import Seen
from memories.models import Conflict, Memory, Review, Revision

KEPT_ONE, KEPT_BOTH, MERGED = "kept_one", "kept_both", "merged"


def _decidable(actor: Actor, conflict_id: int) -> Conflict:
    conflict = access.get_conflict(actor, conflict_id)
    for side in (conflict.first, conflict.second):
        access.require_writer(actor, side.project)
        if not access.may_decide(actor, side):
            raise Forbidden(
                f"Only a reviewer of the project '{side.project.name}' can settle this. "
                "You can propose that one memory supersedes the other."
            )
    return conflict


@store.writing()
def settle_conflict(
    actor: Actor,
    conflict_id: int,
    *,
    keep: int | None,
    body: str = "",
    fingerprint: str = "",
    widen: bool | None = None,
) -> list[Revision]:
    """Keep the memory with the id `keep`, or with None both. With `body`, the kept one takes that merged text."""
    conflict, seen = _decidable(actor, conflict_id), Seen.read(actor, fingerprint)
    if conflict.settled_at:
        raise Clash("The conflict was already settled.", code="already_decided")
    sides = {side.pk: side for side in (conflict.first, conflict.second)}
    for side in sides.values():
        seen.require(side)
    if keep is None and not body:
        settle(conflict, KEPT_BOTH, actor)
        return []
    if keep not in sides:
        raise Invalid(f"'keep' must be {' or '.join(map(str, sides))}, or, with no 'body', \"both\".")
    kept = sides.pop(keep)
    [dropped] = sides.values()
    if not access.conflicts(actor).filter(pk=conflict.pk).exists():
        raise Clash("One of the two is retired by now, so they no longer disagree.", code="retired")
    revisions = []
    if body:
        widening.require_meant(
            dropped, kept.project, kept.private, widening.is_meant(actor, widen, fingerprint)
        )
        merged, reason = review.combined(kept, dropped, body), "Merged to settle a conflict"
        revisions += change(actor, kept, merged, action="edited", reason=reason).revisions
    revisions += _replace(actor, dropped, kept)
    settle(conflict, MERGED if body else KEPT_ONE, actor)
    return revisions


def _replace(actor: Actor, dropped: Memory, kept: Memory) -> list[Revision]:
    reason = "Lost a conflict"
    waits = kept.review == Review.PROPOSED
    if waits and dropped.is_shared:
        return review.approve_memory(actor, kept.pk, supersedes=dropped.pk).revisions
    if dropped.review == Review.PROPOSED and not access.owns(actor, dropped):
        revisions = review.reject_memory(actor, dropped.pk, reason=reason).revisions
    else:
        revisions = supersede_memory(actor, dropped.pk, kept.pk, reason=reason).revisions
    if waits and access.can_review(actor, kept.project):
        revisions += review.approve_memory(actor, kept.pk).revisions
    return revisions


@store.writing()
def reopen_conflict(actor: Actor, conflict_id: int, revision_ids: list[int]) -> Conflict:
    """Take a settlement back, with the revisions that it made."""
    conflict = _decidable(actor, conflict_id)
    own = Revision.objects.filter(
        pk__in=revision_ids, memory__in=[conflict.first, conflict.second], actor=actor.user
    )
    for revision in own.order_by("-pk"):
        undo_as_decider(actor, revision.memory, revision.pk)
    settle(conflict, "")
    return access.get_conflict(actor, conflict_id)
