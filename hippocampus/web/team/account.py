"""/account/: one's own password, email address, digest and sign-in providers."""

from typing import Any

from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.models import SocialAccount
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from hippocampus import digest, throttle
from hippocampus.web.middleware import PageRequest
from hippocampus.web.team.common import Form, form_for, refusals_on
from hippocampus.web.team.joining import NewPasswordForm, password_field
from hippocampus.web.team.signin import FAILURES_PER_NAME, TOO_MANY
from memories import access, actions
from memories.actions import users
from memories.models import User

_TRIAL_DIGESTS = 3


class PasswordForm(NewPasswordForm):
    field_order = ["current"]
    current = password_field("Current password", "current-password")

    def __init__(self, user: User, **kwargs: Any) -> None:
        super().__init__(user=user, **kwargs)
        self.fields["password1"].label, self.fields["password2"].label = "New password", "New password again"
        if not user.has_usable_password():
            del self.fields["current"]

    def clean_current(self) -> str:
        assert self.user
        counted = throttle.attempt({f"password of {self.user.pk}": FAILURES_PER_NAME})
        if counted is None:
            raise forms.ValidationError(TOO_MANY)
        if not self.user.check_password(self.cleaned_data["current"]):
            raise forms.ValidationError("That is not your current password.")
        counted.delete()
        return ""


class EmailForm(Form):
    email = forms.EmailField(label="Email address", required=False, help_text="Used for the digest.")


class DigestForm(Form):
    by_email = forms.BooleanField(label="Send it by email", required=False)
    by_slack = forms.BooleanField(label="Post it to Slack", required=False)
    webhook = forms.CharField(
        label="Slack incoming webhook",
        required=False,
        widget=forms.URLInput(
            {"placeholder": f"https://{digest.SLACK_HOST}/services/…", "autocomplete": "off"}
        ),
    )

    def __init__(self, saved: digest.Digest, **kwargs: Any) -> None:
        super().__init__(initial={"by_email": saved.by_email, "by_slack": bool(saved.webhook)}, **kwargs)
        self.saved = saved
        if saved.webhook:
            self.fields[
                "webhook"
            ].help_text = "One is saved, and is not shown again. Paste another to replace it."
        if not settings.SENDS_EMAIL:
            self.initial["by_email"], self.fields["by_email"].disabled = False, True
            self.fields[
                "by_email"
            ].help_text = "This server sends no email: HIPPOCAMPUS_EMAIL_URL is not set."

    def clean_webhook(self) -> str:
        given, wanted = self.cleaned_data["webhook"], self.cleaned_data.get("by_slack")
        if wanted and not (given or self.saved.webhook):
            raise forms.ValidationError("Paste the webhook's address.")
        return given or (self.saved.webhook if wanted else "")


def _saved(request: PageRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("account")


@login_required
def account(request: PageRequest) -> HttpResponse:
    actor = request.actor
    password = form_for(request, "password", PasswordForm, actor.user)
    email = form_for(request, "email", EmailForm, initial={"email": actor.user.email})
    subscription = form_for(request, "digest", DigestForm, digest.of(actor))
    if password.is_valid():
        users.set_password(actor, password.cleaned_data["password1"])
        update_session_auth_hash(request, actor.user)
        return _saved(request, "Your password is changed, and your other browsers are signed out.")
    if email.is_valid():
        with refusals_on(email):
            users.set_email(actor, email.cleaned_data["email"])
            return _saved(request, "Your email address is saved.")
    if subscription.is_valid():
        with refusals_on(subscription):
            chosen = subscription.cleaned_data
            saved = digest.subscribe(actor, by_email=chosen["by_email"], webhook=chosen["webhook"])
            return _saved(
                request, f"The daily digest is {'on' if saved.by_email or saved.webhook else 'off'}."
            )
    connected = set(SocialAccount.objects.filter(user=actor.user).values_list("provider", flat=True))
    context = {
        "password_form": password,
        "email_form": email,
        "digest_form": subscription,
        "reviews": access.reviewed_projects(actor).exists() or actor.user.team_role in ("admin", "reviewer"),
        "providers": [(one, one.sub_id in connected) for one in get_adapter().list_providers(request)],
    }
    return render(request, "team/account.html", context)


@login_required
@require_POST
def try_digest(request: PageRequest) -> HttpResponse:
    saved = digest.of(request.actor)
    if not (saved.by_email or saved.webhook):
        messages.error(request, "Turn the digest on first.")
    elif throttle.attempt({f"digest of {saved.user_id}": _TRIAL_DIGESTS}) is None:
        messages.error(request, f"You have sent {_TRIAL_DIGESTS} just now. Try again in five minutes.")
    else:
        message = digest.compose(request.actor) or ("Nothing waits for your review", "This was a test.")
        if digest.deliver(saved, *message):
            messages.error(request, "The digest did not arrive.")
        else:
            messages.success(request, "The digest is sent.")
    return redirect("account")


@login_required
@require_POST
def disconnect(request: PageRequest, provider: str) -> HttpResponse:
    user = request.actor.user
    with actions.writing():
        identities = SocialAccount.objects.filter(user=user)
        if not (user.has_usable_password() or identities.exclude(provider=provider).exists()):
            messages.error(request, "Set a password first, or you could not sign in again.")
        elif identities.filter(provider=provider).delete()[0]:
            actions.log_event(request.actor, "disconnected a sign-in provider")
    return redirect("account")
