"""What was rejected, so that a mistake can be found and taken back."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web import changes, params
from hippocampus.web.middleware import PageRequest
from hippocampus.web.replies import back_to_memory
from memories import access, actions
from memories.models import Proposal, Review

_ROWS = 20


@login_required
@require_safe
def page(request: PageRequest) -> HttpResponse:
    actor, reviewed = request.actor, access.reviewed_projects(request.actor)
    if shows_changes := params.text(request.GET, "show") == "changes":
        proposals = access.proposals(actor).filter(
            state=Proposal.State.REJECTED, memory__project__in=reviewed
        )
        proposals = proposals.select_related("memory__project", "author").order_by("-decided_at")
        found = params.page_of(proposals, request.GET, _ROWS)
        found.rows = [(one, changes.between(one.base, one.changes)) for one in found.rows]
    else:
        memories = access.visible(actor).filter(
            review=Review.REJECTED, archived_at=None, project__in=reviewed
        )
        found = params.page_of(
            memories.select_related("project", "author").order_by("-updated"), request.GET, _ROWS
        )
    return render(request, "review/rejected.html", {"page": found, "shows_changes": shows_changes})


@login_required
@require_POST
def reopen(request: PageRequest, pk: int) -> HttpResponse:
    return back_to_memory(request, actions.reopen_proposal(request.actor, pk))
