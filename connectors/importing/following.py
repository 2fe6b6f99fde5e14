"""Repositories that `import --follow` keeps in step, and who may feed them without review."""

import datetime as dt
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from connectors.formats import addresses
from connectors.formats.documents import Document
from connectors.models.imports import FollowedSource
from memories import access, actions, fields, limits
from memories.actions.reorganise import Merge
from memories.actor import READ, WRITE, Actor
from memories.errors import Clash, Forbidden, Invalid, or_not_found
from memories.models import Role, User


def visible(actor: Actor) -> QuerySet[FollowedSource]:
    access.require(actor, READ)
    return _within_reach(actor).order_by("project__name", "address").prefetch_related("feeders")


def _within_reach(actor: Actor) -> QuerySet[FollowedSource]:
    return FollowedSource.objects.filter(project__in=access.projects(actor)).select_related(
        "project", "approved_by"
    )


def get(actor: Actor, source_id: int) -> FollowedSource:
    return or_not_found(_within_reach(actor).filter(pk=source_id).first(), "followed source")


def is_trusted(actor: Actor, source: FollowedSource) -> bool:
    """Whether what the actor feeds needs no review. Raises for one who may not feed the source at all."""
    access.require_writer(actor, source.project)
    if access.can_review(actor, source.project):
        return True
    # A reviewer's agent holds a token without the `review` scope, and must not approve its own words with it.
    if not source.is_approved or access.role(actor, source.project) == Role.REVIEWER:
        return False
    if source.pk and source.feeders.filter(pk=actor.user.pk, is_service=True).exists():
        return True
    raise Forbidden(
        "A reviewer has approved this source, so only a reviewer, or a service account that one names, can feed it."
    )


def covers(source: FollowedSource, document: Document) -> bool:
    is_inside = f"{document.address}/".startswith(f"{source.address}/")
    if not document.entries:
        return is_inside
    return is_inside and access.project_named(document.project) == source.project


@actions.writing()
def begin_feed(
    actor: Actor, *, project: str, address: str, branch: str, commit: str, committed_at: dt.datetime
) -> tuple[FollowedSource, bool]:
    """Note that a commit is about to be fed. Also says whether it should be: not after a newer one was."""
    access.require(actor, WRITE)
    address = addresses.storable(fields.clean_text("address", address, limit=addresses.CHARS, one_line=True))
    branch, commit = (
        fields.clean_text(name, value, limit=limits.LABEL_CHARS, one_line=True)
        for name, value in (("branch", branch), ("commit", commit))
    )
    found = actions.ensure_project(actor, fields.clean_field("project", project))
    source, _ = FollowedSource.objects.get_or_create(
        project=found, address=address, defaults={"branch": branch}
    )
    trusted = is_trusted(actor, source)
    if source.is_approved and branch != source.branch:
        raise Clash(
            f"This source was approved for the branch '{source.branch}', and this clone's default is '{branch}'. "
            "If the default branch has changed, withdraw the approval and give it again."
        )
    if source.committed_at and committed_at < source.committed_at:
        return source, False
    source.branch, source.fed_at = branch, timezone.now()
    if trusted:  # Anyone else could hold the source back with a made-up date.
        source.commit, source.committed_at = commit, min(committed_at, timezone.now())
    source.save()
    return source, True


@actions.writing()
def configure(
    actor: Actor, source_id: int, *, approved: bool, feeders: Iterable[str] | None = None
) -> FollowedSource:
    """Approve a source, or withdraw that. `feeders` names all of its service accounts; None leaves them as they are."""
    source = get(actor, source_id)
    access.require_reviewer(actor, source.project)
    if feeders is not None or not approved:
        source.feeders.set([_service_account(name) for name in feeders or ()] if approved else [])
    source.approved_by = actor.user if approved else None
    source.save()
    named = ", ".join(sorted(user.username for user in source.feeders.all()))
    text = f"approved the source {source}" if approved else f"withdrew the approval of the source {source}"
    actions.log_event(actor, text + (f", fed by {named}" if named else ""), project=source.project)
    return source


def join_on_merge(*, actor: Actor, merge: Merge, **_: Any) -> None:
    """Of a source that both projects follow, the target's stays: its reviewers never gave the other's approval."""
    kept = {one.address: one for one in FollowedSource.objects.filter(project=merge.target)}
    for ending in FollowedSource.objects.filter(project=merge.source, address__in=kept):
        staying = kept[ending.address]
        ending.entries.update(followed=staying)
        remark = f"Both followed {ending}, which keeps the settings that it has in '{merge.target}'."
        if ending.is_approved:
            named = ", ".join(sorted(user.username for user in ending.feeders.all()))
            ended = f"approval in '{merge.source}'" + (f", fed by {named}," if named else "")
            remark += f" Its {ended} has ended."
            actions.log_event(
                actor, f"ended the approval of the source {ending} in {merge.source}", project=merge.target
            )
        merge.remarks.append(remark)
        ending.delete()


def service_accounts() -> QuerySet[User]:
    return User.objects.filter(is_service=True, is_active=True).order_by("username")


def _service_account(name: str) -> User:
    if (
        user := service_accounts()
        .filter(username__iexact=fields.clean_text("feeders", name, one_line=True))
        .first()
    ):
        return user
    raise Invalid(f"There is no service account named '{name}'.")
