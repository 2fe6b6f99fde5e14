"""Changes become raw memories and proposals. Applying one twice, or out of order, does no harm."""

import datetime as dt
from typing import Any

from connectors.models.sources import Mapping, SourceItem
from connectors.sources import erasing
from connectors.sources.changes import Change, Deletion, Merge, PlaceDeleted, Post, Remember
from connectors.sources.items import item_for
from memories import actions, limits, lookup, names
from memories.actions import Result
from memories.actions.branches import promote_branch
from memories.actor import Actor
from memories.models import Memory, Review, Revision, Status, Type

_THREAD_LINK = "\n\nIn reply to [["
_EMPTIED = "(no text)"


def wanted(mapping: Mapping, changes: list[Change]) -> list[Change]:
    if mapping.state == Mapping.State.ACTIVE:
        return erasing.without_deleted(mapping, changes)
    return [change for change in changes if isinstance(change, Deletion | PlaceDeleted)]


@actions.writing()
def apply(mapping: Mapping, change: Change) -> bool:
    """Returns whether a raw memory was made or revised."""
    if mapping.state == Mapping.State.ERASING or not erasing.without_deleted(mapping, [change]):
        return False
    actor = Actor.job(mapping.connection.service)
    match change:
        case Post():
            return _store(actor, mapping, change)
        case Remember():
            _remember(actor, item_for(mapping, change.key), change)
        case Deletion():
            erasing.delete_post(actor, mapping, change.key)
        case Merge():
            promote_branch(actor, mapping.project.name, change.branch)
        case PlaceDeleted():
            actions.log_event(actor, f"began to erase {mapping}, which was deleted", mapping.project)
            erasing.start_erasing(mapping)
    return False


def _moment(seconds: float) -> dt.datetime:
    return dt.datetime.fromtimestamp(seconds, dt.UTC)


def _body(mapping: Mapping, post: Post) -> str:
    link = f"{_THREAD_LINK}{mapping.memory_name(post.reply_to)}]]" if post.reply_to else ""
    return (post.text.strip() or _EMPTIED) + link


def _status(post: Post) -> str:
    return Status.RESOLVED if post.closed else Status.ACTIVE


def _store(actor: Actor, mapping: Mapping, post: Post) -> bool:
    item = item_for(mapping, post.key)
    if post.version < item.version:
        return False
    digest = names.text_digest(post.text)
    if item.memory:
        is_stored = _revise(actor, item.memory, mapping, post, has_new_text=digest != item.digest)
        if is_stored and item.proposed and digest != item.digest:
            _follow_edit(actor, item, item.memory, post)
    elif item.version or not post.text.strip():
        # A version without a memory: an admin purged it, and it stays away.
        return False
    else:
        item.memory, is_stored = _create(actor, mapping, post), True
    item.version, item.digest, item.part_of = post.version, digest, post.part_of
    item.save()
    if item.asked_by:
        _remember(actor, item, Remember(item.key, item.asked_by))
    return is_stored


def _create(actor: Actor, mapping: Mapping, post: Post) -> Memory:
    given = {
        "project": mapping.project.name,
        # Never made from the text: a name is also in links, file names and error messages.
        "name": mapping.memory_name(post.key),
        "description": " ".join(filter(None, [post.author, post.context, "in", mapping.name])),
        "body": _body(mapping, post),
        "type": Type.REFERENCE,
        "tags": [mapping.connection.service, post.kind, f"@{post.author}"[: limits.TAG_CHARS]],
        "status": _status(post),
        "origin": post.url,
        "modified": _moment(post.written),
    }
    return actions.create_memory(actor, given, raw=True).memory


def _revise(actor: Actor, memory: Memory, mapping: Mapping, post: Post, *, has_new_text: bool) -> bool:
    """A link preview or a backfill brings the same text again, which must not undo a reviewer's edit."""
    if not memory.is_live:
        return False
    given: dict[str, Any] = {}
    if has_new_text:
        given |= {"body": _body(mapping, post), "modified": _moment(post.version)}
    if memory.status in (Status.ACTIVE, Status.RESOLVED) and memory.status != _status(post):
        given["status"] = _status(post)
    if not given:
        return False
    return (
        actions.update_memory(actor, memory.pk, given, reason="Changed at its source").result
        == Result.REVISED
    )


def _said(raw: Memory) -> str:
    said, link, _ = raw.body.rpartition(_THREAD_LINK)
    return said if link else raw.body


def _follow_edit(actor: Actor, item: SourceItem, before: Memory, post: Post) -> None:
    """A proposal that still waits says what the post says now, unless a reviewer has already reworded it."""
    waiting = before.derived.filter(review=Review.PROPOSED, archived_at=None, author=actor.user)
    for proposal in waiting.exclude(revisions__in=Revision.objects.exclude(actor=actor.user)):
        is_whole = proposal.body.strip() == _said(before).strip()
        reason = "Changed at its source"
        if text := post.text.strip() if is_whole else post.to_remember:
            changes, name = {"body": text}, names.name_from_text(text)
            if not lookup.in_project(actor, proposal.project, name):
                changes["name"] = name
            actions.update_memory(actor.proposing(), proposal.pk, changes, reason=reason)
        else:  # The command, or all of the text, was taken out.
            actions.archive_memory(actor.proposing(), proposal.pk, reason=reason)
            item.proposed, item.asked_by = False, ""


def _remember(actor: Actor, item: SourceItem, asked: Remember) -> None:
    """One proposal for a post, however many people ask. If the post has yet to arrive, it follows then."""
    if item.proposed:
        return
    item.asked_by = asked.by[: limits.LABEL_CHARS]
    if raw := item.memory:
        given = {
            "project": raw.project.name,
            "body": asked.text or _said(raw),
            "origin": raw.origin,
            "evidence": f"Source: {raw.description}. {asked.by} asked to remember it.",
        }
        actions.create_memory(actor.proposing(), given, reason=f"Asked for by {asked.by}", derived_from=[raw])
        item.proposed = True
    item.save()
