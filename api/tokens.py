"""Making, checking and revoking tokens."""

import datetime as dt
import functools
import secrets
from collections.abc import Iterable
from contextlib import suppress

from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone

from api.models import Token
from memories import access, actions, fields, limits
from memories.actor import SCOPES, Actor
from memories.errors import Invalid, or_not_found
from memories.models import User
from memories.names import secret_digest
from memories.sql import Loader, columns

PREFIX = "hippo_"
# Noting every use would turn each read into a write.
_NOTE_USE_EVERY = dt.timedelta(minutes=10)


def with_secret(secret: str) -> QuerySet[Token]:
    return Token.objects.filter(digest=secret_digest(secret))


def live(tokens: QuerySet[Token]) -> QuerySet[Token]:
    return tokens.filter(revoked_at=None).exclude(expires_at__lte=timezone.now())


def visible_tokens(actor: Actor) -> QuerySet[Token]:
    return access.own_unless_admin(actor, Token.objects.select_related("user").order_by("pk"))


@actions.writing()
def create_token(
    actor: Actor,
    user: User,
    *,
    scopes: Iterable[str],
    name: str = "",
    projects: Iterable[str] = (),
    expires_at: dt.datetime | None = None,
    randomness: str = "",
) -> tuple[Token, str]:
    """Returns the token and its secret, which cannot be read again.

    The secret is made from `randomness`, if that is given: a repeated call then returns the same token.
    """
    if user != actor.user:
        access.require_admin(actor)
        # A token reads its user's private memories, so only the server's operator makes one for a person.
        if not (user.is_service or actor.is_job):
            raise Invalid("People make their own tokens. An admin makes them for service accounts.")
    wanted = {scope.strip().lower() for scope in scopes} - {""}
    if not wanted or not wanted <= set(SCOPES):
        raise Invalid(f"Scopes are one or more of: {', '.join(SCOPES)}.")
    if not user.is_active:
        raise Invalid(f"The user '{user}' is disabled.")
    reached = [
        access.find_project(actor, project) or actions.ensure_project(actor, project) for project in projects
    ]
    secret = PREFIX + (randomness or secrets.token_urlsafe(32))
    if made := with_secret(secret).first():
        if made.state != "active":
            raise Invalid(f"The token that this form made is {made.state}. Send it again for a new one.")
        return made, secret
    token = Token.objects.create(
        user=user,
        name=fields.clean_text("name", name, limit=limits.LABEL_CHARS, one_line=True),
        prefix=secret[:10],
        digest=secret_digest(secret),
        scopes=[scope for scope in SCOPES if scope in wanted],
        project_ids=[project.pk for project in reached] or None,
        expires_at=expires_at,
    )
    actions.log_event(actor, f"made the token {token} for {user}")
    return token, secret


@actions.writing()
def revoke_token(actor: Actor, token_id: int) -> Token:
    token = or_not_found(visible_tokens(actor).filter(pk=token_id).first(), "token")
    if token.revoked_at is None:
        token.revoked_at = timezone.now()
        token.save(update_fields=["revoked_at"])
        actions.log_event(actor, f"revoked the token {token} of {token.user}")
    return token


@functools.cache
def _by_digest() -> Loader[Token]:
    # Every request asks, and the ORM would take longer to build this query than a search takes to rank.
    user = columns(User, "last_login", "date_joined")
    return Loader(Token.objects.order_by(), columns(Token), key="digest", user=user)


def find_token(secret: str) -> Token | None:
    """The token with this secret, if it may be used now."""
    token = next(iter(_by_digest().load([secret_digest(secret)])), None)
    if token is None or token.state != "active" or not token.user.is_active:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > _NOTE_USE_EVERY:
        with suppress(DatabaseError):  # A full disk must not stop reads.
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def actor_for(token: Token, source: str) -> Actor:
    projects = None if token.project_ids is None else frozenset(token.project_ids)
    return Actor(token.user, frozenset(token.scopes), projects, source=source, agent=token.name)
