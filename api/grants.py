"""OAuth grants: what a person has let an app do as them."""

import datetime as dt
from typing import Any
from urllib.parse import urlsplit

from django.db.models import Max, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, Grant, RefreshToken, clear_expired

from memories import actions, limits
from memories.actor import READ, WRITE, Actor
from memories.errors import or_not_found
from memories.models import User
from memories.names import secret_digest
from memories.redaction import mask

_UNUSED_CLIENT_LIFE = dt.timedelta(days=7)


def find_access_token(secret: str, request: HttpRequest) -> AccessToken | None:
    usable = AccessToken.objects.filter(
        token_checksum=secret_digest(secret), expires__gt=timezone.now(), user__is_active=True
    )
    token = usable.select_related("user", "application").first()
    if token is None or not {READ, WRITE} & set(token.scope.split()):
        return None
    # One that was asked for some other server is no good here.
    audience = {urlsplit(resource).netloc.lower() for resource in token.resource or ()}
    return token if not audience or request.get_host().lower() in audience else None


def actor_for(token: AccessToken, source: str) -> Actor:
    """Never a reviewer, whoever granted it."""
    agent = mask(token.application.name)[: limits.LABEL_CHARS]
    return Actor(token.user, frozenset(token.scope.split()) & {READ, WRITE}, source=source, agent=agent)


def connected_apps(user: User) -> QuerySet:
    held = Application.objects.filter(refreshtoken__user=user, refreshtoken__revoked=None)
    return held.annotate(renewed=Max("refreshtoken__created")).order_by("-renewed")


def _end(**whose: Any) -> int:
    return sum(model.objects.filter(**whose).delete()[0] for model in (Grant, RefreshToken, AccessToken))


@actions.writing()
def revoke(actor: Actor, application_id: int) -> Application:
    application = or_not_found(connected_apps(actor.user).filter(pk=application_id).first(), "app")
    _end(user=actor.user, application=application)
    actions.log_event(actor, f"disconnected the app {application.name}")
    return application


def end_grants(user: User, **others: Any) -> None:
    _end(user=user)


def drop_expired() -> None:
    """A client that is dropped gets `invalid_client`, and registers again."""
    clear_expired()
    Application.objects.filter(
        created__lt=timezone.now() - _UNUSED_CLIENT_LIFE, refreshtoken=None, grant=None
    ).delete()
