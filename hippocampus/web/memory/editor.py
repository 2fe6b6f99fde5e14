"""Writing a memory in the browser."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from hippocampus.web import changes, params
from hippocampus.web.memory import overlaps
from hippocampus.web.memory.forms import MemoryForm
from hippocampus.web.memory.replies import back_to_memory
from hippocampus.web.middleware import PageRequest
from memories import access, actions, drafts, limits, snapshots
from memories.errors import Clash, Refusal
from memories.models import Memory


def _editor(request: PageRequest, form: MemoryForm, status: int = 200, **context: Any) -> HttpResponse:
    projects = access.projects(request.actor).values_list("name", flat=True)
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


def _shown(memory: Memory) -> dict[str, Any]:
    """What the form must send back, to say which text it started from."""
    return {"memory": memory, "version": memory.version, "draft": memory.draft.pk if memory.draft else 0}


def _base(request: PageRequest, memory: Memory, version: int, draft_id: int) -> dict[str, Any]:
    """The values that the editor was opened with."""
    revision = memory.revisions.filter(version=version).first()
    draft = memory.proposals.filter(pk=draft_id, author=request.user).first()
    # Without its revision, every field that differs now counts as changed by both.
    unknown = snapshots.snapshot(memory) | {"name": "", "description": "", "body": ""}
    values = (
        snapshots.snapshot(memory)
        if version == memory.version
        else revision.snapshot
        if revision
        else unknown
    )
    return values | {
        name: value for name, value in (draft.changes if draft else {}).items() if name in drafts.SHOWN
    }


@login_required
def edit(request: PageRequest, pk: int) -> HttpResponse:
    actor = request.actor
    memory = access.writable_memory(actor, pk)
    seen = drafts.one_as_seen_by(actor, memory)
    if request.method != "POST":
        is_proposal = memory.is_shared and not access.skips_review(actor, memory.project)
        return _editor(
            request, MemoryForm.showing(snapshots.snapshot(seen)), is_proposal=is_proposal, **_shown(seen)
        )
    version, draft_id = params.number(request.POST, "version"), params.number(request.POST, "draft", 0)
    base = _base(request, memory, version, draft_id)
    form = MemoryForm.showing(base, request.POST)
    try:
        with actions.writing():
            # Read again under the write lock, so that no save can slip in between the join and the write.
            seen = drafts.one_as_seen_by(actor, access.writable_memory(actor, pk))
            current = snapshots.snapshot(seen)
            joined = overlaps.join(form.changes(), base, current)
            if not joined.overlapping:
                reason = params.text(request.POST, "reason")
                written = actions.update_memory(actor, pk, joined.values, reason=reason)
    except Refusal as refusal:
        return _refused(request, form, refusal, memory=memory, version=version, draft=draft_id)
    if joined.overlapping:
        both = MemoryForm.showing(current | joined.values)
        return _editor(request, both, Clash.status, meanwhile=changes.between(base, current), **_shown(seen))
    is_joined = any(base[name] != current[name] for name in form.fields)
    return back_to_memory(
        request, written, "Saved, and joined with an edit made meanwhile." if is_joined else "Saved."
    )


@login_required
@require_POST
def preview(request: PageRequest) -> HttpResponse:
    project = access.find_project(request.actor, params.text(request.POST, "project"))
    context = {"body": params.text(request.POST, "body")[: limits.BODY_CHARS], "project": project}
    return render(request, "memory/preview.html", context)
