"""Single sign-on: who may come in through OIDC or GitHub, and as whom."""

import logging
import re
from collections.abc import Callable
from functools import wraps
from itertools import count
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from requests import RequestException

from hippocampus import addresses
from hippocampus.web.team.signin import disabled, turned_away
from memories import actions
from memories.actions import invitations, users
from memories.actor import Actor
from memories.errors import Forbidden, Refusal
from memories.models import User

logger = logging.getLogger(__name__)

# The session holds the key of the invitation that the visitor last opened.
INVITATION = "invitation"


def _free_name(login: SocialLogin, emails: list[str]) -> str:
    wish = (login.user.username or next(iter(emails), "")).partition("@")[0]
    stem = re.sub(r"[^\w.+-]+", "-", User.normalize_username(wish)).strip("-")[:100] or "user"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not users.name_holder(name))


def _known_user(emails: list[str]) -> User | None:
    holders = list(users.accounts().filter(email__in=emails, is_service=False))
    vouched = [user for user in holders if user.email_vouched]
    if len(vouched) == 1:
        return vouched[0]
    if holders:
        # Anyone can type a colleague's address into their own account, and wait for them to land in it.
        raise Forbidden(
            "An account here already has your email address. "
            "Sign in with its password, then connect this provider on the Account page."
        )
    return None


def _admit(request: HttpRequest, login: SocialLogin) -> User:
    emails = [address.email.lower() for address in login.email_addresses if address.verified]
    if user := _known_user(emails):
        return user
    name = _free_name(login, emails)
    invitation = invitations.by_key(request.session.pop(INVITATION, "")) or invitations.for_addresses(emails)
    if invitation:
        email = invitation.email if invitation.email in emails else next(iter(emails), "")
        return invitations.accept(invitation, name, vouched_email=email)
    in_domain = [email for email in emails if email.rpartition("@")[2] in settings.SSO_DOMAINS]
    # The set-up link works only while there is nobody, so the first admin comes first.
    if in_domain and not addresses.needs_setup():
        return users.add_user(Actor.job("sso"), name, email=in_domain[0])
    known_as = f"as {emails[0]}" if emails else "with no verified email address"
    raise Forbidden(f"You signed in {known_as}, which has no account here. Ask an admin for an invitation.")


def _failed(request: HttpRequest, cause: object, status: int) -> HttpResponse:
    # A provider's own error text may quote the code or the client secret.
    logger.warning(
        "Single sign-on failed: %s", type(cause).__name__ if isinstance(cause, Exception) else cause
    )
    reason = "The provider refused or did not answer, or the attempt took too long. Try again."
    return turned_away(request, "Signing in did not finish", reason, status)


class ProviderAdapter(DefaultSocialAccountAdapter):
    def list_apps(self, *args: Any, **kwargs: Any) -> list[Any]:
        # Only the operator's: a provider added through the admin could vouch for any address.
        return [app for app in super().list_apps(*args, **kwargs) if app.pk is None]

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if sociallogin.is_existing or sociallogin.state.get("process") != AuthProcess.LOGIN:
            return
        try:
            with actions.writing():
                user = _admit(request, sociallogin)
                if not user.is_active:
                    raise ImmediateHttpResponse(disabled(request))
                sociallogin.connect(request, user)
        except Refusal as refusal:
            raise ImmediateHttpResponse(
                turned_away(request, "You cannot sign in yet", refusal.message)
            ) from None

    def validation_error(self, code: str, *args: Any) -> Exception:
        if code == "connected_other":
            reason = "That identity already belongs to another account here."
            return ImmediateHttpResponse(turned_away(self.request, "It was not connected", reason, 409))
        return super().validation_error(code, *args)

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("account")

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, **kwargs: Any
    ) -> None:
        raise ImmediateHttpResponse(_failed(request, exception or error, 401))


def provider_view(provider: str, view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """One of allauth's views for a provider, which exists only if the operator has set that provider up."""

    @wraps(view)
    def serve(request: HttpRequest, **kwargs: str) -> HttpResponse:
        if provider not in settings.SOCIALACCOUNT_PROVIDERS:
            raise Http404
        try:
            return view(request, **kwargs)
        except (RequestException, KeyError) as error:
            return _failed(request, error, 502)

    return serve
