"""A person's own proposals and private memories."""

from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web import changes, params
from hippocampus.web.middleware import PageRequest
from hippocampus.web.replies import back_to_memory
from memories import access, actions
from memories.models import Proposal, Review

_ROWS = 30
_TABS = {
    "waiting": "Proposed",
    "changes": "Proposed changes",
    "private": "Private",
    "approved": "Approved",
    "rejected": "Rejected",
    "archived": "Archived",
}
_MEMORIES = {
    "waiting": Q(review=Review.PROPOSED, archived_at=None),
    "private": Q(private=True, archived_at=None),
    "approved": Q(review=Review.APPROVED, private=False, archived_at=None),
    "rejected": Q(review=Review.REJECTED, archived_at=None),
    "archived": Q(archived_at__isnull=False),
}


@login_required
@require_safe
def mine(request: PageRequest) -> HttpResponse:
    tab = params.text(request.GET, "show")
    tab = tab if tab in _TABS else "waiting"
    memories = access.visible(request.actor).filter(author=request.user)
    proposals = access.proposals(request.actor).filter(author=request.user)
    counts = {
        "waiting": memories.filter(_MEMORIES["waiting"], superseded_by=None).count(),
        "changes": proposals.filter(state=Proposal.State.OPEN).count(),
    }
    if tab == "changes":
        shown = proposals.filter(state__in=[Proposal.State.OPEN, Proposal.State.REJECTED])
        page = params.page_of(
            shown.select_related("memory__project").order_by("state", "-pk"), request.GET, _ROWS
        )
        page.rows = [
            {"proposal": one, "changes": changes.between(one.base, one.changes)} for one in page.rows
        ]
    else:
        rows = memories.filter(_MEMORIES[tab]).select_related("project").order_by("-pk")
        page = params.page_of(rows, request.GET, _ROWS)
        successors = access.visible(request.actor).in_bulk([one.superseded_by_id or 0 for one in page.rows])
        page.rows = [{"memory": one, "successor": successors.get(one.superseded_by_id)} for one in page.rows]
    if tab == "rejected":
        counts["rejected_changes"] = proposals.filter(state=Proposal.State.REJECTED).count()
    tabs = [(name, label, counts.get(name)) for name, label in _TABS.items()]
    return render(request, "mine.html", {"tab": tab, "tabs": tabs, "page": page, "counts": counts})


@login_required
@require_POST
def withdraw(request: PageRequest, pk: int) -> HttpResponse:
    return back_to_memory(request, actions.withdraw_proposal(request.actor, pk))
