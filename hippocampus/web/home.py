"""The front page: search, a prompt tried as an agent would send it, and the work that is pending."""

from collections import defaultdict
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web import params
from hippocampus.web.highlight import Highlighter
from hippocampus.web.middleware import PageRequest
from memories import access, drafts
from memories.actor import Actor
from memories.models import Memory, Status, Trust, Type
from memories.recall import rehearse
from memories.search import Hit, labels, only_nearest, search

_RESULTS = 20
_PROJECTS, _PENDING_EACH = 8, 3
_CHOICES = {"status": Status.values, "trust": Trust.values, "type": Type.values}
_FILTERS = (*_CHOICES, "tag", "author")


def _result(memory: Memory, hit: Hit | None = None, query: str = "") -> dict[str, Any]:
    marks = Highlighter(hit.strengths if hit else (), query)
    return {
        "memory": memory,
        "hit": hit,
        "name": marks.marked(memory.name),
        "description": marks.snippet(memory.description),
        "snippet": marks.snippet(hit.excerpt if hit else memory.body),
    }


def _results(request: PageRequest, query: str, project: str, chosen: dict[str, str]) -> dict[str, Any]:
    actor = request.actor
    if query:
        # Someone who filters for superseded memories wants them, not their successors.
        history = "history" in request.GET or chosen["status"] == Status.SUPERSEDED
        projects = [project] if project else []
        hits = search(actor, query, limit=_RESULTS, prefix=True, history=history, projects=projects, **chosen)  # type: ignore[arg-type]
        return {
            "results": [_result(hit.memory, hit, query) for hit in hits],
            "only_nearest": only_nearest(hits),
        }
    latest = access.served(actor).filter(labels.matching(**chosen))
    if not chosen["tag"]:  # A source's page links to its raw memories by their tag.
        latest = latest.filter(raw=False)
    if project:
        latest = latest.filter(project=access.find_project(actor, project))
    page = params.page_of(latest.order_by("-updated").values_list("pk", flat=True), request.GET, _RESULTS)
    # Sorting whole rows would read every memory's text.
    memories = (
        Memory.objects.filter(pk__in=page.rows).select_related("project", "author").order_by("-updated")
    )
    return {"results": [_result(memory) for memory in drafts.as_seen_by(actor, memories)], "page": page}


def _pending_work(actor: Actor) -> list[dict[str, Any]]:
    """The projects with the most pending memories, each with its latest few."""
    # Unordered, so that the database reads the index of pending memories and not the whole table.
    rows = access.served(actor).filter(status=Status.PENDING).values_list("project__name", "pk", "name")
    projects: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for project, pk, name in rows:
        projects[project].append((pk, name))
    busiest = sorted(projects.items(), key=lambda item: (-len(item[1]), item[0]))[:_PROJECTS]
    return [
        {"project": project, "total": len(found), "latest": sorted(found, reverse=True)[:_PENDING_EACH]}
        for project, found in busiest
    ]


@login_required
@require_safe
def home(request: PageRequest) -> HttpResponse:
    query, project = params.text(request.GET, "q"), params.text(request.GET, "project")
    chosen = {name: params.text(request.GET, name) for name in _FILTERS}
    context = {
        "query": query,
        "project": project,
        "chosen": chosen,
        "is_filtered": bool(project or any(chosen.values())),
        **_results(request, query, project, chosen),
    }
    if request.htmx and not request.htmx.history_restore_request:
        return render(request, "search/results.html", context)
    context |= {
        "projects": list(access.listed_projects(request.actor).values_list("name", flat=True)),
        "selects": [(name, values, chosen[name]) for name, values in _CHOICES.items()],
        "pending": _pending_work(request.actor),
    }
    return render(request, "search/page.html", context)


@login_required
@require_POST
def try_prompt(request: PageRequest) -> HttpResponse:
    """A POST, so that no prompt ends up in an address or a log. Nothing is recorded."""
    prompt, project = params.text(request.POST, "prompt"), params.text(request.POST, "project")
    briefing, recalled = rehearse(request.actor, prompt, project)
    context = {"prompt": prompt, "briefing": briefing, "recalled": recalled}
    return render(request, "search/recalled.html", context)
