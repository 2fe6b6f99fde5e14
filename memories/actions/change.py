"""Changes to a memory that exists: at once where the actor may, and as a proposal where not."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.utils import timezone

from memories import (
    access,
    drafts,
    field_table,
    field_values,
    fields,
    merging,
    succession,
    transitions,
    waiting,
    widening,
)
from memories.actions import proposals, store, successors
from memories.actions.projects import project_for_write
from memories.actions.store import Result, Written
from memories.actor import Actor
from memories.errors import Clash, Forbidden, Invalid
from memories.fingerprints import Seen, stale
from memories.models import Memory, Proposal, Review, Status, Trust
from memories.transitions import Act, Rule

Kind = Proposal.Kind
_CLEARED_BY_NULL = field_table.names(field_table.Use.INPUT, field_table.Kind.DAY)


def require_version(memory: Memory, version: int | None) -> None:
    if version is not None and version != memory.version:
        raise Clash(
            f"The memory is at version {memory.version}, not {version}. Read it again first.",
            code="stale_version",
            version=memory.version,
        )


def _changeable(actor: Actor, memory_id: int, act: Act, fingerprint: str = "") -> Memory:
    memory = access.writable_memory(actor, memory_id)
    transitions.rule(actor, act, memory)
    Seen.read(actor, fingerprint).require(memory)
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
    new_text = bool(changes.keys() & field_values.TEXT)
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
    act: Act = Act.EDIT,
    widen: bool = False,
    done: str = "",
) -> Written:
    """Store or propose cleaned changes to a memory that the actor may write. `done` is the notice if stored."""
    rule = transitions.rule(actor, act, memory)
    if rule == Rule.SAME:
        return proposals.take_back(actor, memory, kind)
    project = project_for_write(actor, changes["project"]) if "project" in changes else memory.project
    changes = {**changes, "project": project.name}
    wanted = field_values.differences(field_values.snapshot(memory), changes)
    _check_reviewer_fields(actor, memory, wanted)
    moves_in = memory.is_shared and "project" in wanted and not access.skips_review(actor, project)
    waits = rule == Rule.ASK or moves_in
    if wanted.keys() & {"project", "private"}:
        # What a job proposes is confirmed by the reviewer who approves it.
        meant = widen or (waits and actor.is_job)
        widening.require_meant(memory, project, changes.get("private", memory.private), meant)
    if waits:
        return _change_as_writer(actor, memory, changes, reason=reason, kind=kind)
    if not wanted.keys() - {"modified", "status_at"}:
        return Written(memory, Result.UNCHANGED)
    memory.project = project
    wanted = _consequences(actor, memory, wanted) | wanted
    if "modified" in changes and wanted.keys() & field_values.TEXT:
        wanted["modified"] = changes["modified"]
    revision = store.apply(actor, memory, wanted, action=action, reason=reason)
    warning = successors.gap_left(actor, memory, wanted)
    return Written(memory, Result.REVISED, revisions=[revision], done=done, warning=warning)


def _change_as_writer(
    actor: Actor, memory: Memory, changes: dict[str, Any], *, reason: str, kind: str
) -> Written:
    revisions = []
    status = changes.get("status", memory.status)
    act = transitions.marking(actor, memory, status)
    if status != memory.status and act == Act.SUPERSEDE and kind == Kind.EDIT:
        kind = Kind.EDIT if changes.keys() & field_values.TEXT else Kind.SUPERSEDE
    elif status != memory.status and not actor.is_job and transitions.rule(actor, act, memory) == Rule.NOW:
        # Any writer may change the status at once. Notes and reasons are free text, and wait for review.
        mark: dict[str, Any] = {name: changes[name] for name in ("status", "status_at") if name in changes}
        revisions.append(store.apply(actor, memory, mark, action="marked"))
    if changes["project"] == memory.project.name:
        del changes["project"]
    written = proposals.propose(actor, memory, kind, changes, reason)
    if revisions and written.result in (Result.UNCHANGED, Result.REVISED):
        written.result, written.done = Result.REVISED, f"Marked {status}. {written.done}".strip()
    written.revisions = revisions
    return written


def _edited_draft(seen: Seen, memory: Memory, changes: Mapping[str, Any]) -> Proposal | None:
    """The actor's open draft, unless they skip review and edited the team's text."""
    draft = drafts.one_as_seen_by(seen.actor, memory).draft
    if not (draft and access.skips_review(seen.actor, memory.project)):
        return draft
    # Without a fingerprint, only what the edit lacks can tell which of the two they read.
    was_read = seen.draft(memory) if seen else drafts.drops_hidden(draft, memory, changes)
    return draft if was_read else None


def _edit_over_draft(
    actor: Actor, memory: Memory, draft: Proposal, changes: Mapping[str, Any], *, reason: str, widen: bool
) -> Written:
    """For whoever skips review, and edited their own draft. Storing its fields would approve it, so they join it."""
    drafted = {name: changes[name] for name in drafts.shown_changes(draft) if name in changes}
    at_once = {name: value for name, value in changes.items() if name not in drafted}
    if memory.project.auto_approve:
        # Nothing needs approving here. A field leaves the draft once the memory has the same value.
        with suppress(Clash):
            drafted = merging.rebase(drafted, draft.base, field_values.snapshot(memory))
            at_once |= drafted
    written = change(actor, memory, at_once, action="edited", reason=reason, widen=widen)
    asked = proposals.propose(actor, memory, Kind.EDIT, drafted, reason)
    if written.result != Result.UNCHANGED and (
        asked.result == Result.UNCHANGED or drafted.keys() <= at_once.keys()
    ):
        return written
    if asked.result == Result.PROPOSED:
        asked.done = (
            f"The edit of its {', '.join(drafted)} builds on a change that was proposed in your name, "
            "so it waits with that one. Approve it in the review queue."
        )
    if written.revisions:
        asked.revisions, asked.warning = written.revisions, written.warning
        asked.done = f"{asked.done} The other fields are saved.".strip()
    return asked


def _vouches_for_text(memory: Memory, changes: Mapping[str, Any]) -> bool:
    """Moving, sharing and verifying are decisions about all of the text, so none is joined in unseen."""
    wanted = field_values.differences(field_values.snapshot(memory), changes)
    return bool(wanted.keys() & {"project", "private"}) or wanted.get("trust") == Trust.VERIFIED


def _joined(
    changes: Mapping[str, Any], base: Mapping[str, Any] | None, current: Mapping[str, Any]
) -> dict[str, Any]:
    if base is None:
        raise stale("The version that this edit started from is not in the history, so nothing was saved.")
    return merging.rebase(field_values.differences(base, changes), base, current)


@store.writing()
def update_memory(
    actor: Actor,
    memory_id: int,
    given: Mapping[str, Any],
    *,
    version: int | None = None,
    merge: bool = False,
    reason: str = "",
    fingerprint: str = "",
    widen: bool | None = None,
) -> Written:
    """Change any of `fields.WRITABLE`. The edit is joined with what came after `fingerprint`, or refused.

    A stale `version` is refused, or with `merge`, joined likewise. `widen` confirms that more people may read it.
    """
    memory = _changeable(actor, memory_id, Act.EDIT)
    cleaned = fields.clean(given)
    changes = {
        name: field_values.plain(value)
        for name, value in cleaned.values.items()
        if value is not None or name in _CLEARED_BY_NULL
    }
    seen, current = Seen.read(actor, fingerprint), field_values.snapshot(memory)
    base: dict[str, Any] | None = current
    if not merge:
        require_version(memory, version)
    draft = _edited_draft(seen, memory, changes)
    if seen:
        base = seen.values_with_draft(memory)
        current = current | drafts.shown_changes(draft) if draft else current
    elif merge and version:
        base = Seen(actor, {memory.pk: version}, frozenset()).values(memory)
    if is_stale := base != current:
        changes = _joined(changes, base, current)
    was_shared, reason = memory.is_shared, fields.clean_text("reason", reason)
    widen = widening.is_meant(actor, widen, fingerprint, changes.get("project"))
    is_joined = bool(is_stale and base and field_values.content_differs(base, current))
    if seen and is_joined and _vouches_for_text(memory, changes):
        raise stale("Saving would move, share or verify the memory, and it changed after it was shown.")
    if draft and access.skips_review(actor, memory.project):
        written = _edit_over_draft(actor, memory, draft, changes, reason=reason, widen=widen)
    else:
        written = change(actor, memory, changes, action="edited", reason=reason, widen=widen)
    if is_joined and memory.is_shared and not was_shared:
        raise stale("Saving would approve the memory, and it changed after it was shown.")
    written.joined, written.masked = is_joined, cleaned.masked
    return written


@store.writing()
def mark_memory(
    actor: Actor,
    memory_id: int,
    status: str,
    note: str = "",
    *,
    append_note: bool = False,
    fingerprint: str = "",
) -> Written:
    """Say where the work stands. With `append_note`, the note also closes the body, as Hippocampus 0.4 has it."""
    memory = _changeable(actor, memory_id, Act.MARK, fingerprint)
    cleaned = fields.clean({"status": status, "status_note": note})
    status, note = cleaned.values["status"], cleaned.values["status_note"].strip()
    changes = {"status": status}
    if note:
        changes["status_note"] = note
        body = drafts.to_edit(actor, memory).body.rstrip()
        entry = f"## Status {status.upper()} on {timezone.now():%Y-%m-%d}\n{note}"
        if append_note and not body.endswith(entry):
            changes["body"] = fields.clean_field("body", f"{body}\n\n{entry}")
    written = change(actor, memory, changes, action="marked", reason=note, done=f"Marked {status}.")
    written.masked = cleaned.masked
    return written


def check_successor(memory: Memory, successor: Memory) -> None:
    if not successor.is_live:
        raise Clash("An archived or rejected memory cannot supersede another.")
    if succession.leads_to(successor.pk, memory.pk):
        raise Invalid("A memory cannot be superseded by itself, or by one that it supersedes.")


@store.writing()
def supersede_memory(
    actor: Actor, memory_id: int, by_id: int, *, reason: str = "", fingerprint: str = ""
) -> Written:
    memory = _changeable(actor, memory_id, Act.SUPERSEDE, fingerprint)
    successor = access.referable_memory(actor, by_id)
    check_successor(memory, successor)
    written = change(
        actor,
        memory,
        {"status": Status.SUPERSEDED, "superseded_by": by_id},
        action="superseded",
        reason=fields.clean_text("reason", reason),
        kind=Kind.SUPERSEDE,
        act=Act.SUPERSEDE,
        done=f"Superseded by “{successor.name}”.",
    )
    if written.revisions and not successor.private:
        _hand_on_supersessions(actor, memory, successor)
    return written


def _hand_on_supersessions(actor: Actor, replaced: Memory, successor: Memory) -> None:
    """If the actor proposed B in place of A, and now replaces B by C, their proposal becomes C in place of A."""
    for asked in waiting.supersessions_by(actor, replaced.pk).filter(author=actor.user):
        if not succession.leads_to(successor.pk, asked.memory_id):
            proposals.propose(actor, asked.memory, Kind.SUPERSEDE, {"superseded_by": successor.pk}, "")


@store.writing()
def archive_memory(actor: Actor, memory_id: int, *, reason: str = "", fingerprint: str = "") -> Written:
    memory = _changeable(actor, memory_id, Act.ARCHIVE, fingerprint)
    written = change(
        actor,
        memory,
        {"archived_at": timezone.now()},
        action="archived",
        reason=fields.clean_text("reason", reason),
        kind=Kind.ARCHIVE,
        act=Act.ARCHIVE,
        done=f"Archived “{memory.name}”.",
    )
    if written.revisions:
        # Nobody could approve these any more.
        for asked in waiting.supersessions_by(actor, memory.pk).filter(author=actor.user):
            proposals.set_state(actor, asked, Proposal.State.WITHDRAWN)
    return written


@store.writing()
def restore_memory(
    actor: Actor, memory_id: int, *, name: str = "", reason: str = "", fingerprint: str = ""
) -> Written:
    """Bring an archived memory back, under a new `name` if its own was taken meanwhile."""
    memory = _changeable(actor, memory_id, Act.RESTORE, fingerprint)
    return change(
        actor,
        memory,
        {"archived_at": None, "name": fields.clean_field("name", name) if name else memory.name},
        action="restored",
        reason=fields.clean_text("reason", reason),
        kind=Kind.ARCHIVE,
        act=Act.RESTORE,
        done="Restored.",
    )


@store.writing()
def revert_memory(
    actor: Actor, memory_id: int, version: int, *, whole: bool = False, fingerprint: str = ""
) -> Written:
    """Bring back the text of an earlier version, as a new one. With `whole`, also its name, tags, pin and so on."""
    memory = _changeable(actor, memory_id, Act.EDIT, fingerprint)
    earlier = access.get_revision(actor, memory, version).snapshot
    wanted = field_values.CONTENT if whole else field_values.TEXT
    return change(
        actor,
        memory,
        {name: earlier[name] for name in wanted if name in earlier},
        action="reverted",
        reason=f"Back to version {version}",
        done=f"Restored {'all' if whole else 'the text'} of version {version}.",
    )
