from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render

from hippocampus.web.activity import log, plots
from hippocampus.web.middleware import PageRequest
from hippocampus.web.queries import valid_query
from memories import access, limits
from memories.actions.users import USERNAME_CHARS


class Filters(forms.Form):
    project = forms.CharField(required=False, max_length=limits.PROJECT_CHARS)
    person = forms.CharField(required=False, max_length=USERNAME_CHARS)
    kind = forms.ChoiceField(required=False, choices=[(kind, kind) for kind in ("memories", "team")])
    before = forms.CharField(required=False, max_length=60)


@login_required
def activity(request: PageRequest) -> HttpResponse:
    actor, chosen = request.actor, valid_query(request, Filters)
    project = access.get_project(actor, chosen["project"]) if chosen["project"] else None
    before = log.Place.parse(chosen["before"]) if chosen["before"] else None
    entries, older = log.page(
        actor, project=project, person=chosen["person"], kind=chosen["kind"], before=before
    )
    only_the_log = before or chosen["person"] or chosen["kind"]
    context = {
        "chosen": chosen,
        "project": project,
        "projects": access.listed_projects(actor),
        "plots": [] if only_the_log else plots.of_writing(actor, project),
        "days": plots.DAYS,
        "entries": entries,
        "older": str(older or ""),
    }
    return render(request, "activity/activity.html", context)


@login_required
def recalls(request: PageRequest) -> HttpResponse:
    """Loaded after the page, because their cost grows with every prompt that the team types."""
    name = valid_query(request, Filters)["project"]
    project = access.get_project(request.actor, name) if name else None
    return render(request, "activity/_plots.html", {"plots": plots.of_recall(request.actor, project)})
