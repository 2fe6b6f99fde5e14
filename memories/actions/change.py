"""Changes to a memory that exists: at once where the actor may, and as a proposal where not."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from memories import access, drafts, fields, merging, snapshots
from memories.actions import proposals, store
from memories.actions.projects import project_for_write
from memories.actions.store import Result, Written
from memories.actor import Actor
from memories.errors import Clash, Forbidden, Invalid, NotFound
from memories.models import Memory, Proposal, Review, Status, Trust

Kind = Proposal.Kind


def require_version(memory: Memory, version: int | None) -> None:
    if version is not None and version != memory.version:
        raise Clash(
            f"The memory is at version {memory.version}, not {version}. Read it again first.",
            code="stale_version",
            version=memory.version,
        )


def _unarchived(actor: Actor, memory_id: int) -> Memory:
    memory = access.writable_memory(actor, memory_id)
    if memory.archived:
        raise Clash("The memory is archived. Restore it first.", code="archived")
    return memory


def _check_reviewer_fields(actor: Actor, memory: Memory, changes: Mapping[str, Any]) -> None:
    hides_shared = changes.get("private") and not access.owns(actor, memory)
    needs_reviewer = "review" in changes or changes.get("trust") == Trust.VERIFIED or hides_shared
    if needs_reviewer and not access.can_review(actor, memory.project):
        raise Forbidden(
            "Only a reviewer with the 'review' scope can set 'review' or 'trust: verified', "
            "or make an approved memory private."
        )
    if "review" in changes:
        raise Invalid("'review' changes by approving or rejecting the memory, not by an edit.")


def _consequences(actor: Actor, memory: Memory, changes: Mapping[str, Any]) -> dict[str, Any]:
    """What an edit does to the review state and the trust. `memory.project` is already the new one."""
    follows: dict[str, Any] = {}
    new_text = bool(changes.keys() & {"description", "body"})
    if changes.get("private"):
        follows["review"] = Review.APPROVED
    elif "private" in changes or (memory.review == Review.REJECTED and new_text):
        follows["review"] = Review.APPROVED if access.skips_review(actor, memory.project) else Review.PROPOSED
    if new_text:
        follows["shelved_at"] = None
        if memory.trust == Trust.VERIFIED and not access.can_review(actor, memory.project):
            follows["trust"] = Trust.OBSERVED
    return follows


def change(
    actor: Actor,
    memory: Memory,
    changes: Mapping[str, Any],
    *,
    action: str,
    reason: str = "",
    kind: str = Kind.EDIT,
) -> Written:
    """Route cleaned changes to a memory that the actor may write: stored, or proposed."""
    current = snapshots.snapshot(memory)
    project = project_for_write(actor, changes["project"]) if "project" in changes else memory.project
    changes = {**changes, "project": project.name}
    wanted = snapshots.differences(current, changes)
    _check_reviewer_fields(actor, memory, wanted)
    if memory.is_shared and not all(access.skips_review(actor, side) for side in {memory.project, project}):
        return _change_as_writer(actor, memory, changes, action=action, reason=reason, kind=kind)
    if not wanted.keys() - {"modified", "status_at"}:
        return Written(memory, Result.UNCHANGED)
    memory.project = project
    wanted = _consequences(actor, memory, wanted) | wanted
    if "modified" in changes and wanted.keys() & {"description", "body"}:
        wanted["modified"] = changes["modified"]
    return Written(
        memory, Result.REVISED, revisions=[store.apply(actor, memory, wanted, action=action, reason=reason)]
    )


def _change_as_writer(
    actor: Actor, memory: Memory, changes: dict[str, Any], *, action: str, reason: str, kind: str
) -> Written:
    revisions = []
    status = changes.get("status", memory.status)
    if status == Status.SUPERSEDED and memory.status != status and kind == Kind.EDIT:
        kind = Kind.EDIT if changes.keys() & {"description", "body"} else Kind.SUPERSEDE
    elif status not in (memory.status, Status.SUPERSEDED) and not actor.is_job:
        # Where the work stands is everyone's to say. Free text is not: notes and reasons wait for review.
        mark: dict[str, Any] = {
            name: changes.pop(name) for name in ("status", "status_at") if name in changes
        }
        revisions.append(store.apply(actor, memory, mark, action="marked"))
    if changes["project"] == memory.project.name:
        del changes["project"]
    written = proposals.propose(actor, memory, kind, changes, reason)
    if revisions and written.result == Result.UNCHANGED:
        written.result = Result.REVISED
    written.revisions = revisions
    return written


@store.writing()
def update_memory(
    actor: Actor,
    memory_id: int,
    given: Mapping[str, Any],
    *,
    version: int | None = None,
    merge: bool = False,
    reason: str = "",
) -> Written:
    """Change any of `fields.WRITABLE`. A stale `version` is refused, or with `merge`, joined with what came since."""
    memory = _unarchived(actor, memory_id)
    cleaned = fields.clean(given)
    changes = {
        name: snapshots.plain(value)
        for name, value in cleaned.values.items()
        if value is not None or name == "recheck_on"
    }
    base = (
        memory.revisions.filter(version=version).first()
        if merge and version and version != memory.version
        else None
    )
    if base:
        changes = merging.rebase(
            snapshots.differences(base.snapshot, changes), base.snapshot, snapshots.snapshot(memory)
        )
    else:
        require_version(memory, version)
    written = change(actor, memory, changes, action="edited", reason=fields.clean_text("reason", reason))
    written.masked = cleaned.masked
    return written


@store.writing()
def mark_memory(
    actor: Actor, memory_id: int, status: str, note: str = "", *, append_note: bool = False
) -> Written:
    """Say where the work stands. With `append_note`, the note also closes the body, as Hippocampus 0.4 has it."""
    memory = _unarchived(actor, memory_id)
    cleaned = fields.clean({"status": status, "status_note": note})
    status, note = cleaned.values["status"], cleaned.values["status_note"].strip()
    changes = {"status": status}
    if note:
        changes["status_note"] = note
        seen = drafts.one_as_seen_by(actor, memory)
        entry = f"## Status {status.upper()} on {timezone.now():%Y-%m-%d}\n{note}"
        if append_note and not seen.body.rstrip().endswith(entry):
            changes["body"] = fields.clean_field("body", f"{seen.body.rstrip()}\n\n{entry}")
    written = change(actor, memory, changes, action="marked", reason=note)
    written.masked = cleaned.masked
    return written


def check_successor(memory: Memory, successor: Memory) -> None:
    if not successor.is_live:
        raise Clash("An archived or rejected memory cannot supersede another.")
    following: Memory | None = successor
    while following:
        if following.pk == memory.pk:
            raise Invalid("A memory cannot be superseded by itself, or by one that it supersedes.")
        following = following.superseded_by


@store.writing()
def supersede_memory(actor: Actor, memory_id: int, by_id: int, *, reason: str = "") -> Written:
    memory = _unarchived(actor, memory_id)
    check_successor(memory, access.referable_memory(actor, by_id))
    changes = {"status": Status.SUPERSEDED, "superseded_by": by_id}
    reason = fields.clean_text("reason", reason)
    return change(actor, memory, changes, action="superseded", reason=reason, kind=Kind.SUPERSEDE)


@store.writing()
def archive_memory(actor: Actor, memory_id: int, *, reason: str = "") -> Written:
    memory = access.writable_memory(actor, memory_id)
    changes = {"archived_at": memory.archived_at or timezone.now()}
    reason = fields.clean_text("reason", reason)
    return change(actor, memory, changes, action="archived", reason=reason, kind=Kind.ARCHIVE)


@store.writing()
def restore_memory(actor: Actor, memory_id: int, *, name: str = "", reason: str = "") -> Written:
    """Bring an archived memory back, under a new `name` if its own was taken meanwhile."""
    memory = access.writable_memory(actor, memory_id)
    changes = {"archived_at": None}
    if name and memory.archived:
        changes["name"] = fields.clean_field("name", name)
    reason = fields.clean_text("reason", reason)
    return change(actor, memory, changes, action="restored", reason=reason, kind=Kind.ARCHIVE)


@store.writing()
def revert_memory(actor: Actor, memory_id: int, version: int) -> Written:
    """Bring back the text of an earlier version, as a new one."""
    memory = _unarchived(actor, memory_id)
    revision = memory.revisions.filter(version=version).first()
    if revision is None:
        raise NotFound(f"The memory has no version {version}.")
    changes = {name: revision.snapshot[name] for name in snapshots.CONTENT}
    return change(actor, memory, changes, action="reverted", reason=f"Back to version {version}")
