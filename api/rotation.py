"""Refresh tokens that rotate, and a grant that outlives a client refreshing twice at once.

A refresh token used again means that it was stolen, and ends the grant. But two windows of one app share a token
and refresh together. The library's grace period answers the second with the first one's tokens, which needs them
stored in clear. Here it gets a pair of its own, in the same family.
"""

import datetime as dt
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, RefreshToken
from oauth2_provider.oauth2_validators import OAuth2Validator
from oauthlib.common import Request

from memories import actions
from memories.names import secret_digest

GRACE = dt.timedelta(seconds=30)


def _stored(secret: str, client: Application) -> QuerySet:
    return RefreshToken.objects.filter(token_checksum=secret_digest(secret), application=client)


class Validator(OAuth2Validator):
    # As a writer, or the other request could rotate the token between this look and the library's.
    @actions.writing()
    def validate_refresh_token(self, refresh_token: str, client: Application, request: Request) -> bool:
        used = _stored(refresh_token, client).filter(revoked__gt=timezone.now() - GRACE).first()
        # One that was revoked, and not replaced, has no successor.
        successor = used and AccessToken.objects.filter(source_refresh_token=used).first()
        if not (used and successor):
            return super().validate_refresh_token(refresh_token, client, request)
        used.access_token = successor  # Never saved: the library reads the grant's scopes from it.
        request.user, request.refresh_token_instance = used.user, used
        return True

    @actions.writing()
    def save_bearer_token(self, token: dict[str, Any], request: Request, *args: Any, **kwargs: Any) -> None:
        if used := getattr(request, "refresh_token_instance", None):
            # The library makes a new pair only for a token that has no successor.
            AccessToken.objects.filter(source_refresh_token=used).update(source_refresh_token=None)
        super().save_bearer_token(token, request, *args, **kwargs)

    @actions.writing()
    def revoke_token(self, token: str, token_type_hint: str, request: Request) -> None:
        """Ends the whole family, or a second pair that the client has dropped would live on."""
        paired = RefreshToken.objects.filter(
            access_token__token_checksum=secret_digest(token), application=request.client
        )
        if held := _stored(token, request.client).first() or paired.first():
            RefreshToken.revoke_family(held.token_family)
        super().revoke_token(token, token_type_hint, request)
