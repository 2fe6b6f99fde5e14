"""Taking a change back. History only grows: an undo is one more revision."""

from collections.abc import Iterable

from django.utils import timezone

from memories import access, field_values, merging, widening
from memories.actions import proposals, store, successors
from memories.actions.projects import project_for_write
from memories.actions.store import Result, Written
from memories.actor import Actor
from memories.errors import Clash, NotFound
from memories.fingerprints import stale
from memories.models import Review, Revision


def _undo(actor: Actor, revision: Revision) -> Written:
    memory = access.referable_memory(actor, revision.memory_id)
    current = field_values.snapshot(memory)
    history = access.history(actor, memory)
    if not history.filter(pk=revision.pk).exists():
        raise NotFound("There is no such memory.")
    before = history.filter(version=revision.version - 1).first()
    if before:
        changes = merging.rebase(
            field_values.differences(revision.snapshot, before.snapshot), revision.snapshot, current
        )
    elif revision.action != "created":
        raise Clash("The version before this one is not in the history.")
    elif current["body"] != revision.snapshot["body"]:
        raise Clash("The memory was edited after it was created. Archive it instead.", code="edits_overlap")
    else:
        changes = {"archived_at": current["archived_at"] or timezone.now()}
    changes = field_values.differences(current, changes)
    after = current | changes
    # An author may take back their own changes, but never into the team's approved memories.
    stays_own = access.owns(actor, memory) and (after["private"] or after["review"] != Review.APPROVED)
    own_to_undo = stays_own and revision.actor_id == actor.user.pk and "trust" not in changes
    require = access.require_writer if own_to_undo else access.require_reviewer
    require(actor, memory.project)
    if not changes:
        return Written(memory, Result.UNCHANGED)
    project = project_for_write(actor, changes["project"]) if "project" in changes else memory.project
    require(actor, project)
    approves = not memory.is_shared and after["review"] == Review.APPROVED and not after["private"]
    reaches_more = approves or widening.consequence(memory, project, after["private"])
    if reaches_more and field_values.content_differs(revision.snapshot, current):
        raise stale("The memory was edited since, and undoing this would give the new text to more people.")
    memory.project = project
    undone = store.apply(actor, memory, changes, action="undone", reason=f"Undid version {revision.version}")
    if revision.proposal:
        fallen = proposals.fallen_with(actor, memory) if revision.action == "rejected" else []
        for proposal in fallen or [revision.proposal]:
            proposals.reopen(actor, proposal)
    return Written(memory, Result.REVISED, revision.proposal, [undone], done="Undone.")


def _require_nothing_rests_on(actor: Actor, memory_id: int) -> None:
    """The team is told neither a superseded memory nor a proposed one, so one must not rest on the other."""
    resting = successors.resting_on(actor, memory_id).filter(superseded_by__review=Review.PROPOSED)
    if old := resting.first():
        raise Clash(f"This memory stands in place of '{old.name}'. Undo that first.", code="replaces_another")


@store.writing()
def undo(actor: Actor, revision_ids: Iterable[int]) -> list[Written]:
    """Reverse revisions, newest first, all or none. Later changes to other fields or lines are kept."""
    ids = set(revision_ids)
    revisions = list(Revision.objects.filter(pk__in=ids).order_by("-pk"))
    if len(revisions) != len(ids):
        raise NotFound("There is no such memory.")
    undone = [_undo(actor, revision) for revision in revisions]
    for revision in revisions:
        if revision.action == "approved":
            _require_nothing_rests_on(actor, revision.memory_id)
    return undone
