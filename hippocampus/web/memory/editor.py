"""Writing a memory in the browser."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from hippocampus.web import changes, overlaps, params
from hippocampus.web.memory.forms import MemoryForm
from hippocampus.web.middleware import PageRequest
from hippocampus.web.replies import back_to_memory, shown
from memories import access, actions, drafts, field_values, fingerprints, limits
from memories.errors import Refusal
from memories.fingerprints import Seen
from memories.models import Memory, Proposal

_TEXTS = ("name", *field_values.TEXT)


def _editor(request: PageRequest, form: MemoryForm, status: int = 200, **context: Any) -> HttpResponse:
    projects = access.listed_projects(request.actor).values_list("name", flat=True)
    return render(
        request, "memory/editor.html", {"form": form, "projects": projects, **context}, status=status
    )


def _refused(request: PageRequest, form: MemoryForm, refusal: Refusal, **context: Any) -> HttpResponse:
    form.add_error(None, refusal.message)
    return _editor(request, form, refusal.status, **context)


@login_required
def new(request: PageRequest) -> HttpResponse:
    if request.method != "POST":
        given = {name: params.text(request.GET, name) for name in ("project", "name", "body")}
        return _editor(request, MemoryForm.showing(given))
    form = MemoryForm.showing({}, request.POST)
    try:
        return back_to_memory(request, actions.create_memory(request.actor, form.changes()))
    except Refusal as refusal:
        return _refused(request, form, refusal)


def _posted_fingerprint(request: PageRequest, pk: int) -> str:
    if fingerprint := shown(request):
        return fingerprint
    # The form of an earlier release.
    version, draft = params.number(request.POST, "version"), params.number(request.POST, "draft", 0)
    return fingerprints.of(Memory(pk=pk, version=version), Proposal(pk=draft) if draft else None)


@login_required
def edit(request: PageRequest, pk: int) -> HttpResponse:
    actor = request.actor
    stored = access.writable_memory(actor, pk)
    memory = drafts.to_edit(actor, stored)
    current = field_values.snapshot(memory)
    is_proposal = memory.is_shared and not access.skips_review(actor, memory.project)
    context: dict[str, Any] = {
        "memory": memory,
        "is_proposal": is_proposal,
        "fingerprint": fingerprints.of(memory),
    }
    if request.method != "POST":
        return _editor(request, MemoryForm.showing(current), **context)
    fingerprint = _posted_fingerprint(request, pk)
    # Without its revision, each text that differs now counts as changed by both.
    base = Seen.read(actor, fingerprint).values_with_draft(stored) or current | dict.fromkeys(_TEXTS, "")
    form = MemoryForm.showing(base, request.POST)
    # A confirmation holds only for the project that it named.
    widen = params.text(request.POST, "widen") == params.text(request.POST, "project")
    try:
        reason = params.text(request.POST, "reason")
        written = actions.update_memory(
            actor, pk, form.changes(), reason=reason, fingerprint=fingerprint, widen=widen
        )
    except Refusal as refusal:
        if refusal.code in ("edits_overlap", "stale_version"):
            both = MemoryForm.showing(current | overlaps.join(form.changes(), base, current).values)
            return _editor(request, both, refusal.status, meanwhile=changes.between(base, current), **context)
        context["fingerprint"] = fingerprint
        if refusal.code == "widens":
            return _editor(request, form, refusal.status, widening=refusal.details["consequence"], **context)
        return _refused(request, form, refusal, **context)
    return back_to_memory(request, written)


def _while_typing(view: Callable[[PageRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """If the session has expired the preview says so, since a redirect would lose what is being typed."""
    guarded = login_required(require_POST(view))

    @wraps(view)
    def answer(request: PageRequest) -> HttpResponse:
        if request.htmx and not request.actor:
            return HttpResponse("You are signed out. Saving asks you to sign in, and keeps your text.")
        return guarded(request)

    return answer


@_while_typing
def preview(request: PageRequest) -> HttpResponse:
    project = access.find_project(request.actor, params.text(request.POST, "project"))
    context = {"body": params.text(request.POST, "body")[: limits.BODY_CHARS], "project": project}
    return render(request, "memory/preview.html", context)


@_while_typing
def line(request: PageRequest) -> HttpResponse:
    typed = {name: params.text(request.POST, name)[: limits.BODY_CHARS] for name in _TEXTS}
    return render(request, "memory/line.html", {"note": Memory(**typed)})
