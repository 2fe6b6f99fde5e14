"""Webhook requests. A deletion and an edit also carry the old text, which is never read."""

import time
from dataclasses import replace

from connectors.github import commands, posts
from connectors.sources.changes import Change, Deletion, Merge, PlaceDeleted, Post, Remember
from connectors.sources.payload import Payload
from connectors.sources.service import Event

_COLLABORATORS = ("OWNER", "MEMBER", "COLLABORATOR")
_FIRST_ACTIONS = ("opened", "created", "submitted")
# Event -> where it holds the remark, where it holds what is remarked on, and the remark's reader.
_REMARKS = {
    "issue_comment": ("comment", "issue", posts.comment),
    "pull_request_review": ("review", "pull_request", posts.review),
    "pull_request_review_comment": ("comment", "pull_request", posts.review_comment),
}


def read(delivery_id: str, name: str, payload: Payload) -> Event:
    if not payload.get("repository"):
        return Event()
    action = payload.line("action", 50)
    changes: list[Change] = []
    if name == "issues":
        changes = _issue(action, payload.child("issue"))
    elif name == "pull_request":
        changes = _pull_request(action, payload)
    elif name in _REMARKS:
        changes = _remark(name, action, payload)
    elif (name, action) == ("repository", "deleted"):
        changes = [PlaceDeleted()]
    return Event(delivery_id, f"{name} {action}".strip(), posts.place(payload.child("repository")), changes)


def _in_order(action: str, post: Post) -> Post:
    # Times are whole seconds, and a first version must lose to an edit within the same one.
    return replace(post, version=post.version - 0.5) if action in _FIRST_ACTIONS else post


def _issue(action: str, issue: Payload) -> list[Change]:
    # A transferred issue is another repository's now, and that one may be private.
    if action in ("deleted", "transferred"):
        return [Deletion(issue.identifier("number"))]
    if action in ("opened", "edited", "closed", "reopened") and posts.is_by_person(issue):
        return [_in_order(action, posts.issue(issue))]
    return []


def _pull_request(action: str, payload: Payload) -> list[Change]:
    pull = payload.child("pull_request")
    # A stranger's fork may have a branch with the name of one of ours.
    is_ours = pull.get("head.repo.id") == payload.get("repository.id") or _is_collaborator(pull)
    is_merged = action == "closed" and pull.get("merged") is True
    # Merged into another branch, its work is still not everyone's.
    is_final = pull.get("base.ref") == payload.get("repository.default_branch")
    branch = pull.line("head.ref")
    return _issue(action, pull) + ([Merge(branch)] if is_merged and is_final and is_ours and branch else [])


def _is_collaborator(item: Payload) -> bool:
    return item.get("author_association") in _COLLABORATORS


def _remark(name: str, action: str, payload: Payload) -> list[Change]:
    item_path, subject_path, reader = _REMARKS[name]
    item, subject = payload.child(item_path), payload.child(subject_path)
    # A pending review is its author's draft.
    if action not in (*_FIRST_ACTIONS, "edited", "deleted") or item.text("state").lower() == "pending":
        return []
    post = _in_order(action, reader(item, subject.identifier("number")))
    if action == "deleted":
        return [Deletion(post.key)]
    if not posts.is_by_person(item):
        return []
    if action == "edited" and not item.get("updated_at"):
        # A review does not say when it was edited.
        post = replace(post, version=time.time())
    text = commands.text_to_remember(post.text)
    if text is None:
        return [post]
    asked = Remember(post.key, post.author, text, allowed=_is_collaborator(item))
    if text:
        return [replace(post, to_remember=text), asked]
    # Alone, it means what it replies to, which may be older than the mapping.
    return [_in_order("opened", posts.issue(subject)), replace(asked, key=post.reply_to)]
