"""The three one-time links: set-up, an invitation, and setting a password."""

from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from hippocampus import addresses
from hippocampus.web.team import sso
from hippocampus.web.team.common import Form, refusals_on
from hippocampus.web.team.signin import sign_in, turned_away
from memories import actions
from memories.actions import invitations, users
from memories.actor import Actor
from memories.errors import Clash
from memories.models import User

PASSWORD_CHARS = 1_000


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


def _spent(request: HttpRequest, advice: str) -> HttpResponse:
    return turned_away(request, "This link no longer works", advice, 404)


@never_cache
def setup(request: HttpRequest, key: str) -> HttpResponse:
    if not addresses.is_setup_key(key):
        return _spent(request, "A set-up link makes one admin. Sign in, or ask an admin for an invitation.")
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            sign_in(request, _first_admin(form.cleaned_data["username"], form.cleaned_data["password1"]))
            return redirect("agents")
    return render(request, "account/setup.html", {"form": form})


@actions.writing()
def _first_admin(username: str, password: str) -> User:
    if not addresses.needs_setup():
        raise Clash("Someone has just used this link.")
    return users.add_user(Actor.job("setup"), username, password=password, admin=True, reclaim=True)


@never_cache
def join(request: HttpRequest, key: str) -> HttpResponse:
    invitation = invitations.by_key(key)
    if invitation is None:
        return _spent(
            request, "The invitation was used or revoked, or it expired. Ask an admin for a new one."
        )
    request.session[sso.INVITATION] = key
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            given = form.cleaned_data
            sign_in(request, invitations.accept(invitation, given["username"], password=given["password1"]))
            return redirect("agents")
    return render(request, "account/join.html", {"form": form, "invitation": invitation})


@never_cache
def set_password(request: HttpRequest, user_id: int, key: str) -> HttpResponse:
    user = users.accounts().filter(pk=user_id).first()
    if not (user and user.can_sign_in and default_token_generator.check_token(user, key)):
        return _spent(
            request, "It was used, or it expired. `hippocampus user password NAME` prints a new one."
        )
    form = NewPasswordForm(request.POST or None, user=user)
    if form.is_valid():
        users.set_password(Actor(user), form.cleaned_data["password1"])
        sign_in(request, user)
        return redirect("/" if user.tokens.exists() else "agents")
    return render(request, "account/set_password.html", {"form": form, "account": user})
