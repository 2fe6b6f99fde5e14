"""/graph/: the page, and the data that its script draws."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.db.models.functions import Left
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.gzip import gzip_page

from hippocampus.web.middleware import PageRequest
from hippocampus.web.queries import valid_query
from memories import access, graph, limits
from memories.actor import Actor
from memories.models import Memory
from memories.search import search

MOST_NODES = 2_000
_SEARCH_HITS = 30
_DESCRIPTION_CHARS = 160


class Selection(forms.Form):
    project = forms.CharField(required=False, max_length=limits.PROJECT_CHARS)
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS)
    around = forms.IntegerField(required=False)
    suggested = forms.BooleanField(required=False)


def _selection(request: PageRequest) -> dict[str, Any]:
    chosen = valid_query(request, Selection)
    return chosen | {
        "project": access.get_project(request.actor, chosen["project"]) if chosen["project"] else None,
        "around": access.get_memory(request.actor, chosen["around"]) if chosen["around"] else None,
    }


def _seeds(actor: Actor, chosen: dict[str, Any]) -> list[int]:
    if chosen["around"]:
        return [chosen["around"].pk]
    projects = [chosen["project"].name] if chosen["project"] else []
    hits = search(actor, chosen["q"], limit=_SEARCH_HITS, expand=False, raw=False, projects=projects)
    return [hit.memory.pk for hit in hits]


@login_required
def page(request: PageRequest) -> HttpResponse:
    context = {"chosen": _selection(request), "projects": access.listed_projects(request.actor)}
    return render(request, "graph/graph.html", context)


@login_required
@gzip_page
def data(request: PageRequest) -> HttpResponse:
    actor, chosen = request.actor, _selection(request)
    seeds: list[int] = []
    if chosen["q"] or chosen["around"]:
        seeds = _seeds(actor, chosen)
        ids, written = graph.around(actor, seeds, MOST_NODES)
        complete = len(ids) < MOST_NODES
    else:
        memories = graph.drawn(actor)
        memories = memories.filter(project=chosen["project"]) if chosen["project"] else memories
        ids, written, complete = graph.newest(actor, memories, MOST_NODES)
    shown = set(ids)
    written = [pair for pair in written if shown.issuperset(pair)]
    nodes = Memory.objects.filter(pk__in=ids).values_list(
        "pk", "name", "project__name", "status", Left("description", _DESCRIPTION_CHARS)
    )
    return JsonResponse(
        {
            "nodes": list(nodes.order_by("pk")),
            "links": written,
            "suggested": graph.suggested_links(ids, written) if chosen["suggested"] else [],
            "found": seeds,
            "complete": complete,
        }
    )
