"""/projects/: everyone reads a project's settings, and an admin changes them."""

from typing import Any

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
from memories.actions import reorganise, users
from memories.actions.projects import create_project, fingerprint_of, settings_of
from memories.actor import Actor
from memories.errors import Clash, or_not_found
from memories.models import Project, Role
from memories.models.projects import Verbosity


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
    verbosity = forms.ChoiceField(
        label="How much agents are told",
        required=False,
        choices=[
            (Verbosity.QUIET, "Quiet: about 500 tokens"),
            (Verbosity.NORMAL, "Normal: about 1,000 tokens"),
            (Verbosity.GENEROUS, "Generous: about 2,000 tokens"),
        ],
        help_text="In one session, unasked: the briefing, leads and whole notes. Pinned notes always come.",
    )
    fingerprint = forms.CharField(widget=forms.HiddenInput, required=False)

    def clean_verbosity(self) -> str | None:
        return self.cleaned_data["verbosity"] or None


class RenameForm(NameForm):
    fingerprint = forms.CharField(widget=forms.HiddenInput, required=False)


class MergeForm(Form):
    target = forms.ModelChoiceField(Project.objects.none(), label="Merge it into", empty_label="Choose…")
    fingerprint = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, actor: Actor, source: Project, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        others = access.listed_projects(actor).exclude(pk=source.pk)
        self.fields["target"].queryset = others  # type: ignore[attr-defined]


class MemberForm(Form):
    user = forms.ModelChoiceField(
        users.accounts().filter(is_active=True), label="Person", empty_label="Choose…"
    )
    role = forms.ChoiceField(choices=Role.choices, initial=Role.WRITER)


def _project(actor: Actor, project_id: int) -> Project:
    return or_not_found(access.listed_projects(actor).filter(pk=project_id).first(), "project")


def _role_shown(team_role: str, held: str | None) -> str:
    is_outranked = team_role == "admin" or (team_role == "reviewer" and held != Role.READER)
    return team_role if is_outranked or not held else held


@login_required
def projects(request: PageRequest) -> HttpResponse:
    actor = request.actor
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return redirect("project", create_project(actor, **form.cleaned_data).pk)
    served = dict(access.served(actor).values_list("project").annotate(Count("pk")))
    held = dict(actor.user.memberships.values_list("project", "role"))
    everywhere = actor.user.team_role
    rows = [
        (
            project,
            served.get(project.pk, 0),
            _role_shown(everywhere, held.get(project.pk)),
        )
        for project in access.listed_projects(actor).prefetch_related("aliases")
    ]
    return render(request, "team/projects.html", {"rows": rows, "form": form})


def _ask(
    request: PageRequest, shown: Project, title: str, consequences: list[str], button: str, **more: str
) -> HttpResponse:
    """A page of its own, whose button sends the same form again as confirmed."""
    sent = {name: value for name, value in request.POST.items() if name != "csrfmiddlewaretoken"}
    context = {"project": shown, "title": title, "consequences": consequences, "button": button}
    return render(
        request, "team/confirm.html", context | {"sent": list((sent | more | {"confirmed": "yes"}).items())}
    )


def _saved(request: PageRequest, shown: Project, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("project", shown.pk)


def _configure(request: PageRequest, shown: Project, given: dict[str, Any]) -> HttpResponse:
    before = settings_of(shown)
    try:
        actions.configure_project(request.actor, shown, widen="confirmed" in request.POST, **given)
    except Clash as clash:
        if clash.code == "widens":
            consequences = [clash.details["consequence"], "Earlier versions of them stay with its members."]
            title, seen = f"Open {shown} to the whole team?", fingerprint_of(shown)
            return _ask(request, shown, title, consequences, "Open it", fingerprint=seen)
        if clash.code != "stale_version":
            raise
        messages.error(
            request, "Someone changed the settings meanwhile, so nothing was saved. These are theirs."
        )
        return redirect("project", shown.pk)
    return _saved(request, shown, "Nothing was changed." if settings_of(shown) == before else "Saved.")


def _set_member(request: PageRequest, shown: Project, given: dict[str, Any]) -> HttpResponse:
    actions.set_member(request.actor, shown, **given)
    return _saved(request, shown, f"{given['user']} is a {given['role']} here.")


def _add_alias(request: PageRequest, shown: Project, given: dict[str, Any]) -> HttpResponse:
    return _saved(request, shown, f"{actions.add_alias(request.actor, shown, **given)} leads here.")


def _rename(request: PageRequest, shown: Project, given: dict[str, Any]) -> HttpResponse:
    old = shown.name
    reorganise.rename_project(request.actor, shown, **given)
    return _saved(
        request, shown, "Nothing was changed." if shown.name == old else f"Renamed. {old} still leads here."
    )


def _merge(request: PageRequest, shown: Project, given: dict[str, Any]) -> HttpResponse:
    target = given["target"]
    if not ("confirmed" in request.POST and given["fingerprint"]):
        plan = reorganise.plan_merge(request.actor, shown, target)
        consequences = [*plan.consequences, "There is no undo."]
        title = f"Merge {shown} into {target}?"
        return _ask(request, shown, title, consequences, "Merge them", fingerprint=plan.fingerprint)
    merge = reorganise.merge_projects(
        request.actor, shown, target, fingerprint=given["fingerprint"], widen=True
    )
    return _saved(request, target, merge.notice)


def _delete(request: PageRequest, shown: Project, given: dict[str, Any]) -> HttpResponse:
    if "confirmed" not in request.POST:
        consequences = [
            "Its settings, aliases, members and invitations would end.",
            "The next memory that is saved under this name would make a new project, open to the whole team.",
        ]
        return _ask(request, shown, f"Delete {shown}?", consequences, "Delete it")
    reorganise.delete_project(request.actor, shown)
    messages.success(request, f"The project {shown} is deleted.")
    return redirect("projects")


@login_required
def project(request: PageRequest, project_id: int) -> HttpResponse:
    actor = request.actor
    shown = _project(actor, project_id)
    if request.method == "POST":
        access.require_admin(actor)
    initial = settings_of(shown) | {"fingerprint": fingerprint_of(shown)}
    handlers = {
        "settings_form": (form_for(request, "settings", SettingsForm, initial=initial), _configure),
        "member_form": (form_for(request, "member", MemberForm), _set_member),
        "alias_form": (form_for(request, "alias", NameForm), _add_alias),
        "rename_form": (form_for(request, "rename", RenameForm, initial=initial), _rename),
        "merge_form": (form_for(request, "merge", MergeForm, actor, shown), _merge),
        "delete_form": (form_for(request, "delete", Form), _delete),
    }
    for form, handle in handlers.values():
        if form.is_valid():
            with refusals_on(form):
                return handle(request, shown, form.cleaned_data)
    context = {
        "project": shown,
        "members": shown.memberships.select_related("user").order_by("user__username"),
        "aliases": shown.aliases.order_by("key"),
        "roles": Role.values,
        "is_empty": actor.user.is_admin and not reorganise.contents(shown),
        **{name: form for name, (form, _) in handlers.items()},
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
