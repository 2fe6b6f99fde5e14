"""Signing in with a password, on django-allauth."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.views import LoginView
from allauth.core.internal.ratelimit import get_ip
from django.conf import settings
from django.contrib import auth
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from hippocampus import addresses, throttle
from memories.models import User

FAILURES_PER_NAME = 5
FAILURES_PER_ADDRESS = 20
TOO_MANY = "Too many failed attempts. Try again in five minutes."


def sign_in(request: HttpRequest, user: User) -> None:
    auth.login(request, user, backend=settings.AUTHENTICATION_BACKENDS[0])


def _count_attempt(request: HttpRequest, username: str) -> QuerySet[Any] | None:
    by_name, by_address = f"sign-in as {username.lower()}", f"sign-in from {get_ip(request)}"
    return throttle.attempt({by_name: FAILURES_PER_NAME, by_address: FAILURES_PER_ADDRESS})


def check_password(request: HttpRequest, user: User, password: str) -> bool:
    """Under the same limits as the sign-in page."""
    counted = _count_attempt(request, user.username)
    if counted is None or not user.check_password(password):
        return False
    counted.delete()
    return True


def turned_away(request: HttpRequest, title: str, reason: str, status: int = 403) -> HttpResponse:
    return render(request, "account/turned_away.html", {"title": title, "reason": reason}, status=status)


def disabled(request: HttpRequest) -> HttpResponse:
    return turned_away(request, "This account is disabled", "An admin can enable it again.")


class AccountAdapter(DefaultAccountAdapter):
    error_messages = {
        **DefaultAccountAdapter.error_messages,
        "too_many_login_attempts": TOO_MANY,
        "username_password_mismatch": "The user name or the password is wrong.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        counted = _count_attempt(request, credentials.get("username", ""))
        if counted is None:
            raise self.validation_error("too_many_login_attempts")
        user = super().authenticate(request, **credentials)
        if user:
            counted.delete()
        return user

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        return disabled(request)

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """Signing in and out shows for itself."""


class SignInView(LoginView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(needs_setup=addresses.needs_setup(), **kwargs)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if TOO_MANY in form.non_field_errors():
            response.status_code = 429
            response["Retry-After"] = throttle.WINDOW.seconds
        return response
