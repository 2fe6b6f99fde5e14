"""/people/: an admin's view of the team."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hippocampus.web.middleware import PageRequest
from hippocampus.web.team.common import (
    Form,
    form_for,
    refusals_as_messages,
    refusals_on,
    secret_of_submission,
    server_url,
)
from memories import access
from memories.actions import invitations, users
from memories.errors import Invalid
from memories.models import Membership, Project, User

TEAM_ROLES = ("guest", "writer", "reviewer", "admin")


class InvitationForm(Form):
    role = forms.ChoiceField(
        choices=[
            ("writer", "Writer: proposes memories"),
            ("reviewer", "Reviewer: also approves them"),
            ("admin", "Admin: also manages the team"),
            ("reader", "Reader: only reads one project"),
        ]
    )
    project = forms.ModelChoiceField(
        Project.objects.all(), label="In", required=False, empty_label="The whole team"
    )
    guest = forms.BooleanField(
        label="As a guest", required=False, help_text="They see that project alone. A reader always does."
    )
    email = forms.EmailField(
        label="Email address (optional)",
        required=False,
        help_text="Nothing is sent. With single sign-on, this address gets in without the link.",
    )
    uses = forms.IntegerField(
        label="People it admits", initial=1, min_value=1, max_value=invitations.MOST_USES
    )


class ServiceForm(Form):
    username = forms.CharField(
        label="Name", max_length=users.USERNAME_CHARS, widget=forms.TextInput({"placeholder": "ci"})
    )


class DisableForm(Form):
    successor = forms.ModelChoiceField(
        User.objects.none(),
        label="Hand their reviewing to",
        required=False,
        empty_label="The admins",
        help_text="This person becomes a reviewer wherever they were one.",
    )

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        others = users.accounts().filter(is_active=True, is_service=False).exclude(pk=user.pk)
        self.fields["successor"].queryset = others  # type: ignore[attr-defined]


@login_required
@never_cache
def people(request: PageRequest) -> HttpResponse:
    actor, link = request.actor, ""
    access.require_admin(actor)
    invitation = form_for(request, "invite", InvitationForm)
    invitation.fields["project"].queryset = access.listed_projects(actor)  # type: ignore[attr-defined]
    service = form_for(request, "service", ServiceForm)
    if invitation.is_valid():
        with refusals_on(invitation):
            _, key = invitations.invite(actor, key=secret_of_submission(request), **invitation.cleaned_data)
            link = server_url(request) + reverse("join", args=[key])
    if service.is_valid():
        with refusals_on(service):
            user = users.add_user(actor, service.cleaned_data["username"], service=True)
            messages.success(request, f"The service account {user} is added. Now make its token.")
            return redirect(f"{reverse('tokens')}?user={user.pk}")
    memberships = Prefetch("memberships", Membership.objects.select_related("project").order_by("project"))
    everyone = list(users.accounts().prefetch_related(memberships))
    context = {
        "people": [user for user in everyone if user.can_sign_in],
        "services": [user for user in everyone if user.is_active and user.is_service],
        "disabled": [user for user in everyone if not user.is_active],
        "roles": TEAM_ROLES,
        "invitations": invitations.open_invitations(actor),
        "invitation_form": invitation,
        "service_form": service,
        "link": link,
    }
    return render(request, "team/people.html", context)


@login_required
@require_POST
def revoke_invitation(request: PageRequest, invitation_id: int) -> HttpResponse:
    invitations.revoke(request.actor, invitation_id)
    messages.success(request, "The invitation is revoked.")
    return redirect("people")


@login_required
@require_POST
def set_role(request: PageRequest, user_id: int) -> HttpResponse:
    user, role = users.get_user(request.actor, user_id), request.POST.get("role")
    with refusals_as_messages(request):
        if role not in TEAM_ROLES:
            raise Invalid(f"'role' must be one of: {', '.join(TEAM_ROLES)}.")
        users.set_user_role(
            request.actor, user, admin=role == "admin", reviews_all=role == "reviewer", guest=role == "guest"
        )
        messages.success(request, f"The role of {user} is now {role}.")
    return redirect("/" if user == request.actor.user and not user.is_admin else "people")


@login_required
def disable(request: PageRequest, user_id: int) -> HttpResponse:
    user = users.get_user(request.actor, user_id)
    form = DisableForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            users.disable_user(request.actor, user, successor=form.cleaned_data["successor"])
            messages.success(request, f"{user} is disabled. Their memories stay.")
            return redirect("people")
    return render(request, "team/disable.html", {"account": user, "form": form})


@login_required
@require_POST
def enable(request: PageRequest, user_id: int) -> HttpResponse:
    user = users.enable_user(request.actor, users.get_user(request.actor, user_id))
    messages.success(request, f"{user} is enabled. Their old tokens stay revoked.")
    return redirect("people")
