"""/handbook/: a project's knowledge on one page."""

import datetime as dt
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from hippocampus.web.handbook.document import as_markdown
from hippocampus.web.middleware import PageRequest
from hippocampus.web.queries import valid_query
from hippocampus.web.team.common import server_url
from memories import access, limits, recall
from memories.actions.visits import record_visit
from memories.actor import Actor
from memories.handbook.contents import Handbook
from memories.handbook.entries import SECTIONS
from memories.models import Project

IN_A_SECTION, ON_A_PAGE = 60, 200
BODY_CHARS = 1_500
_IN_THE_NEWS = 40
_FIRST_VISIT_DAYS = 7


class Selection(forms.Form):
    project = forms.CharField(required=False, max_length=limits.PROJECT_CHARS)
    topic = forms.CharField(required=False)
    tag = forms.CharField(required=False)
    section = forms.ChoiceField(required=False, choices=SECTIONS)
    page = forms.IntegerField(required=False, min_value=1)
    days = forms.IntegerField(required=False, min_value=1, max_value=3_650)


def _shelf(request: PageRequest) -> HttpResponse:
    current = access.current(access.served(request.actor)).filter(raw=False)
    counts = dict(current.order_by().values_list("project").annotate(Count("pk")))
    rows = [(project, counts.get(project.pk, 0)) for project in access.listed_projects(request.actor)]
    return render(request, "handbook/shelf.html", {"rows": rows})


def _front(actor: Actor, book: Handbook, project: Project, days: int | None) -> dict[str, Any]:
    """What only the whole handbook has: the news and the briefing."""
    last_visit = record_visit(actor, project.name)
    days = days or (None if last_visit else _FIRST_VISIT_DAYS)
    since = last_visit if last_visit and not days else timezone.now() - dt.timedelta(days=days or 0)
    return {
        "last_visit": last_visit,
        "days": days,
        "news": book.news(since, _IN_THE_NEWS),
        "briefing": recall.briefing(actor, project.name),
    }


@login_required
@require_safe
def handbook(request: PageRequest) -> HttpResponse:
    actor, chosen = request.actor, valid_query(request, Selection)
    if not chosen["project"]:
        return _shelf(request)
    project = access.get_listed_project(actor, chosen["project"])
    book, page = Handbook(actor, project), chosen["page"] or 1
    part = slice((page - 1) * ON_A_PAGE, page * ON_A_PAGE) if chosen["section"] else slice(IN_A_SECTION)
    contents = book.sections(topic=chosen["topic"], tag=chosen["tag"], part=part)
    sections = [section for section in contents if chosen["section"] in ("", section.key)]
    is_narrowed = bool(chosen["topic"] or chosen["tag"] or chosen["section"])
    context = {} if is_narrowed else _front(actor, book, project, chosen["days"])
    book.load([*sections, *context.get("news", ())], BODY_CHARS + 1)
    if chosen["section"] and sections:
        context |= {"previous_page": page - 1, "next_page": sections[0].total > part.stop and page + 1}
    context |= {"book": book, "contents": contents, "sections": sections, "is_narrowed": is_narrowed}
    context |= {"project": project, "chosen": chosen}
    return render(request, "handbook/page.html", context)


@login_required
@require_safe
def export(request: PageRequest) -> HttpResponse:
    project = access.get_listed_project(request.actor, valid_query(request, Selection)["project"])
    # A file gets passed on, so it holds nothing that is the reader's alone.
    text = as_markdown(Handbook(request.actor, project, shared_only=True), server_url(request))
    name = slugify(f"{project.name} handbook", allow_unicode=True)
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.md")}
    return HttpResponse(text, "text/markdown; charset=utf-8", headers=headers)
