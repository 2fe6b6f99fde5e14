"""Handoffs and trails."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web.middleware import PageRequest
from memories import access, continuity, fields
from memories.actions import continuity as actions
from memories.errors import NotFound

_PAGE_SIZE = 30


@login_required
@require_safe
def handoffs(request: PageRequest) -> HttpResponse:
    rows = access.handoffs(request.actor).order_by("-pk")
    context = {
        "page": Paginator(rows, _PAGE_SIZE).get_page(request.GET.get("page")),
        "snapshots": access.snapshots(request.actor).order_by("-created")[:6],
    }
    return render(request, "continuity/handoffs.html", context)


@login_required
@require_safe
def handoff(request: PageRequest, handoff_id: int) -> HttpResponse:
    found = access.get_handoff(request.actor, handoff_id)
    is_own = found.author_id == request.actor.user.pk
    context = {
        "handoff": found,
        "is_own": is_own,
        "can_write": access.can_write(request.actor, found.project),
        "has_trail": is_own
        and found.session
        and access.trail_events(request.actor, session=found.session).exists(),
        "command": f"hippocampus handoff resume {found.pk}",
    }
    return render(request, "continuity/handoff.html", context)


@login_required
@require_POST
def share(request: PageRequest, handoff_id: int) -> HttpResponse:
    changed = actions.share_handoff(request.actor, handoff_id, shared="shared" in request.POST)
    messages.success(
        request, f"Shared with {changed.project}." if changed.shared else "It is yours alone again."
    )
    return redirect(changed)


@login_required
@require_POST
def resume(request: PageRequest, handoff_id: int) -> HttpResponse:
    resumed = actions.resume_handoff(request.actor, handoff_id)
    messages.success(request, f"Your next agent session in {resumed.project} opens with this handoff.")
    return redirect(resumed)


@login_required
@require_POST
def delete(request: PageRequest, handoff_id: int) -> HttpResponse:
    actions.delete_handoff(request.actor, handoff_id)
    messages.success(request, "The handoff is deleted.")
    return redirect("handoffs")


@login_required
@require_safe
def trails(request: PageRequest) -> HttpResponse:
    if not (session := fields.clean_field("session", request.GET.get("session"))):
        page = Paginator(continuity.trail_sessions(request.actor), _PAGE_SIZE).get_page(
            request.GET.get("page")
        )
        return render(request, "continuity/trails.html", {"page": page})
    if not (events := continuity.trail(request.actor, session=session)):
        raise NotFound("There is no such trail.")
    saved = access.served(request.actor).filter(author=request.actor.user, session=session).order_by("pk")
    return render(
        request, "continuity/trail.html", {"session": session, "events": events, "saved": saved[:100]}
    )


@login_required
@require_POST
def delete_trail(request: PageRequest) -> HttpResponse:
    actions.delete_trail(request.actor, fields.clean_field("session", request.POST.get("session")))
    messages.success(request, "The trail is deleted.")
    return redirect("trails")


urlpatterns = [
    path("handoffs/", handoffs, name="handoffs"),
    path("handoffs/<int:handoff_id>/", handoff, name="handoff"),
    path("handoffs/<int:handoff_id>/share/", share, name="handoff-share"),
    path("handoffs/<int:handoff_id>/resume/", resume, name="handoff-resume"),
    path("handoffs/<int:handoff_id>/delete/", delete, name="handoff-delete"),
    path("handoffs/trails/", trails, name="trails"),
    path("handoffs/trails/delete/", delete_trail, name="trail-delete"),
]
