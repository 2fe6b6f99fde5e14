"""/tokens/: one's own tokens, and for an admin, everyone's."""

import datetime as dt
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from api.tokens import create_token, revoke_token, visible_tokens
from hippocampus.web.middleware import PageRequest
from hippocampus.web.team.common import Form, refusals_on, secret_of_submission
from memories import access, limits
from memories.actions import users
from memories.actor import READ, REVIEW, WRITE, Actor
from memories.models import User

_ENDED_SHOWN = 20


class TokenForm(Form):
    name = forms.CharField(max_length=limits.LABEL_CHARS, help_text="Shown as the agent that wrote a memory.")
    user = forms.ModelChoiceField(User.objects.none(), label="Acts as", required=False, empty_label="You")
    scopes = forms.MultipleChoiceField(
        choices=[
            (READ, "read: search and recall"),
            (WRITE, "write: propose memories"),
            (REVIEW, "review: approve, and write without review. Not for agents"),
        ],
        initial=[READ, WRITE],
        widget=forms.CheckboxSelectMultiple,
    )
    projects = forms.MultipleChoiceField(
        label="Only these projects",
        required=False,
        help_text="Tick none to reach every project that its user can.",
        widget=forms.CheckboxSelectMultiple,
    )
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[("", "Never"), (7, "In 7 days"), (30, "In 30 days"), (90, "In 90 days"), (365, "In a year")],
        coerce=int,
        required=False,
    )

    def __init__(self, actor: Actor, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        services = users.accounts().filter(is_service=True, is_active=True)
        services = services if actor.user.is_admin else services.none()
        projects = list(access.listed_projects(actor).values_list("name", "name"))
        self.fields["user"].queryset = services  # type: ignore[attr-defined]
        self.fields["projects"].choices = projects  # type: ignore[attr-defined]
        # With nothing to choose, a field is not shown. One that was sent anyway is still refused.
        for name, choices in (("user", services), ("projects", projects)):
            if not choices and not self.data.get(name):
                del self.fields[name]


def _make(actor: Actor, given: dict[str, Any], randomness: str) -> str:
    _, secret = create_token(
        actor,
        given.get("user") or actor.user,
        scopes=given["scopes"],
        name=given["name"],
        projects=given.get("projects", ()),
        expires_at=timezone.now() + dt.timedelta(days=given["days"]) if given["days"] else None,
        randomness=randomness,
    )
    return secret


@login_required
@never_cache
def tokens(request: PageRequest) -> HttpResponse:
    actor, secret = request.actor, ""
    form = TokenForm(actor, request.POST or None, initial={"user": request.GET.get("user")})
    if form.is_valid():
        with refusals_on(form):
            # Shown in this reply rather than after a redirect, so that no session or cookie holds it.
            secret, form = _make(actor, form.cleaned_data, secret_of_submission(request)), TokenForm(actor)
    is_ended = Q(revoked_at__isnull=False) | Q(expires_at__lte=timezone.now())
    newest_first = visible_tokens(actor).order_by("-pk")
    active, ended = list(newest_first.exclude(is_ended)), list(newest_first.filter(is_ended)[:_ENDED_SHOWN])
    names = dict(access.projects(actor).values_list("pk", "name"))
    rows = [(token, [names[pk] for pk in token.project_ids or () if pk in names]) for token in active + ended]
    context = {
        "form": form,
        "secret": secret,
        "own": [row for row in rows[: len(active)] if row[0].user_id == actor.user.pk],
        "others": [row for row in rows[: len(active)] if row[0].user_id != actor.user.pk],
        "ended": rows[len(active) :],
    }
    return render(request, "tokens/list.html", context)


@login_required
@require_POST
def revoke(request: PageRequest, token_id: int) -> HttpResponse:
    messages.success(request, f"The token {revoke_token(request.actor, token_id)} is revoked.")
    return redirect("machines" if request.POST.get("from") == "machines" else "tokens")
