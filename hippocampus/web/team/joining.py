"""The three one-time links: set-up, an invitation, and setting a password."""

import datetime as dt
from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from hippocampus import addresses
from hippocampus.web.team import sso
from hippocampus.web.team.common import Form, refusals_on
from hippocampus.web.team.signin import check_password, sign_in, turned_away
from memories import actions
from memories.actions import invitations, users
from memories.actor import Actor
from memories.errors import Clash, NotFound
from memories.models import User

PASSWORD_CHARS = 1_000
_REPEAT_WITHIN = dt.timedelta(minutes=5)


def password_field(label: str, autocomplete: str = "new-password", **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, max_length=PASSWORD_CHARS, widget=widget, **options)


class NewPasswordForm(Form):
    password1 = password_field("Password", help_text="At least 8 characters, and not a common one.")
    password2 = password_field("Password again")

    def __init__(self, *args: Any, user: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_password1(self) -> str:
        password = self.cleaned_data["password1"]
        validate_password(password, self.user or User(username=self.cleaned_data.get("username", "")))
        return password

    def clean_password2(self) -> str:
        if self.cleaned_data["password2"] != self.data.get("password1"):
            raise forms.ValidationError("The two passwords differ.")
        return self.cleaned_data["password2"]


class NewAccountForm(NewPasswordForm):
    field_order = ["username"]
    username = forms.CharField(
        label="User name",
        max_length=users.USERNAME_CHARS,
        help_text="Shown beside what you and your agents write.",
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none", "autofocus": True}),
    )


def _sent_again(request: HttpRequest, user: User | None = None) -> HttpResponse | None:
    """After a double click, the browser shows only the second reply, though the first request used the link up.

    The form holds the new account's name and password, so the second request is an ordinary sign-in.
    """
    if request.method != "POST":
        return None
    if user is None:
        user = users.name_holder(User.normalize_username(request.POST.get("username", "").strip()))
        if user is None or timezone.now() - user.date_joined > _REPEAT_WITHIN:
            return None
    if not (
        user.can_sign_in and check_password(request, user, request.POST.get("password1", "")[:PASSWORD_CHARS])
    ):
        return None
    return _welcome(request, user)


def _makes_an_account(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """A second click may also come after the first reply has signed them in, and so changed the CSRF token."""
    protected = csrf_protect(view)

    @csrf_exempt
    @never_cache
    @wraps(view)
    def serve(request: HttpRequest, key: str) -> HttpResponse:
        user = request.user
        is_repeat = isinstance(user, User) and request.POST.get("username", "").strip() == user.username
        return redirect("agents") if is_repeat else protected(request, key)

    return serve


def _welcome(request: HttpRequest, user: User) -> HttpResponse:
    sign_in(request, user)
    return redirect("/" if user.tokens.exists() else "agents")


def _spent(request: HttpRequest, advice: str) -> HttpResponse:
    return turned_away(request, "This link no longer works", advice, 404)


@_makes_an_account
def setup(request: HttpRequest, key: str) -> HttpResponse:
    if not addresses.is_setup_key(key):
        advice = "A set-up link makes one admin. Sign in, or ask an admin for an invitation."
        return _sent_again(request) or _spent(request, advice)
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return _welcome(
                request, _first_admin(form.cleaned_data["username"], form.cleaned_data["password1"])
            )
        if repeated := _sent_again(request):
            return repeated
    return render(request, "account/setup.html", {"form": form})


@actions.writing()
def _first_admin(username: str, password: str) -> User:
    if not addresses.needs_setup():
        raise Clash("Someone has just used this link.")
    return users.add_user(Actor.job("setup"), username, password=password, admin=True, reclaim=True)


@_makes_an_account
def join(request: HttpRequest, key: str) -> HttpResponse:
    advice = "The invitation was used or revoked, or it expired. Ask an admin for a new one."
    invitation = invitations.by_key(key)
    if invitation is None:
        return _sent_again(request) or _spent(request, advice)
    if request.method != "POST":
        request.session[sso.INVITATION] = key
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        given = form.cleaned_data
        try:
            with refusals_on(form):
                return _welcome(
                    request, invitations.accept(invitation, given["username"], password=given["password1"])
                )
        except NotFound:
            return _sent_again(request) or _spent(request, advice)
        if repeated := _sent_again(request):
            return repeated
    return render(request, "account/join.html", {"form": form, "invitation": invitation})


@never_cache
def set_password(request: HttpRequest, user_id: int, key: str) -> HttpResponse:
    user = users.accounts().filter(pk=user_id).first()
    if not (user and user.can_sign_in and addresses.password_keys.check_token(user, key)):
        advice = "It was used, or it expired. `hippocampus user password NAME` prints a new one."
        return (user and _sent_again(request, user)) or _spent(request, advice)
    form = NewPasswordForm(request.POST or None, user=user)
    if form.is_valid():
        users.set_password(Actor(user), form.cleaned_data["password1"])
        return _welcome(request, user)
    return render(request, "account/set_password.html", {"form": form, "account": user})
