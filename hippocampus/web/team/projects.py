"""/projects/: everyone reads a project's settings, and an admin changes them."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from hippocampus.web.middleware import PageRequest
from hippocampus.web.team.common import Form, form_for, refusals_on
from memories import access, actions, limits
from memories.actions import users
from memories.actor import Actor
from memories.errors import Clash, NotFound
from memories.models import Project, Role


class NameForm(Form):
    name = forms.CharField(max_length=limits.PROJECT_CHARS)


class NewProjectForm(NameForm):
    restricted = forms.BooleanField(label="Restricted to its members", required=False)


class SettingsForm(Form):
    restricted = forms.BooleanField(
        label="Restricted to its members",
        required=False,
        help_text="Otherwise everyone on the team reads it and proposes to it.",
    )
    auto_approve = forms.BooleanField(
        label="Approve automatically",
        required=False,
        help_text="What writers and their agents save reaches the team unreviewed. It suits a team of one.",
    )
    half_life_days = forms.IntegerField(
        label="Half-life in days",
        min_value=1,
        max_value=limits.HALF_LIFE_DAYS,
        help_text="How fast an unused memory sinks in the ranking. Nothing is ever deleted.",
    )


class MemberForm(Form):
    user = forms.ModelChoiceField(
        users.accounts().filter(is_active=True), label="Person", empty_label="Choose…"
    )
    role = forms.ChoiceField(choices=Role.choices, initial=Role.WRITER)


def _project(actor: Actor, project_id: int) -> Project:
    if project := access.listed_projects(actor).filter(pk=project_id).first():
        return project
    raise NotFound("There is no such project.")


@actions.writing()
def _create(actor: Actor, name: str, restricted: bool) -> Project:
    access.require_admin(actor)
    if existing := access.project_named(name):
        raise Clash(f"'{name}' already names the project '{existing}'.")
    return actions.configure_project(actor, actions.ensure_project(actor, name), restricted=restricted)


@login_required
def projects(request: PageRequest) -> HttpResponse:
    actor = request.actor
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return redirect("project", _create(actor, **form.cleaned_data).pk)
    served = dict(access.served(actor).values_list("project").annotate(Count("pk")))
    held = dict(actor.user.memberships.values_list("project", "role"))
    everywhere = actor.user.team_role
    rows = [
        (
            project,
            served.get(project.pk, 0),
            held.get(project.pk, everywhere) if everywhere == "writer" else everywhere,
        )
        for project in access.listed_projects(actor).prefetch_related("aliases")
    ]
    return render(request, "team/projects.html", {"rows": rows, "form": form})


@login_required
def project(request: PageRequest, project_id: int) -> HttpResponse:
    actor = request.actor
    shown = _project(actor, project_id)
    options = form_for(request, "settings", SettingsForm, initial=vars(shown))
    member = form_for(request, "member", MemberForm)
    alias = form_for(request, "alias", NameForm)
    if request.method == "POST":
        access.require_admin(actor)
    for form, change in (
        (options, lambda given: actions.configure_project(actor, shown, **given)),
        (member, lambda given: actions.set_member(actor, shown, **given)),
        (alias, lambda given: actions.add_alias(actor, shown, **given)),
    ):
        if form.is_valid():
            with refusals_on(form):
                change(form.cleaned_data)
                messages.success(request, "Saved.")
                return redirect("project", shown.pk)
    context = {
        "project": shown,
        "members": shown.memberships.select_related("user").order_by("user__username"),
        "aliases": shown.aliases.order_by("key"),
        "roles": Role.values,
        "settings_form": options,
        "member_form": member,
        "alias_form": alias,
    }
    return render(request, "team/project.html", context)


@login_required
@require_POST
def remove_member(request: PageRequest, project_id: int, user_id: int) -> HttpResponse:
    actor = request.actor
    actions.set_member(actor, _project(actor, project_id), users.get_user(actor, user_id), None)
    return redirect("project", project_id)


@login_required
@require_POST
def remove_alias(request: PageRequest, project_id: int) -> HttpResponse:
    actor = request.actor
    form = NameForm(request.POST)
    if form.is_valid():
        actions.remove_alias(actor, _project(actor, project_id), form.cleaned_data["name"])
    return redirect("project", project_id)
