"""The small forms on a memory's page. Each calls one action and returns to the page."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from hippocampus.web import params
from hippocampus.web.memory.replies import back_to_memory
from hippocampus.web.middleware import PageRequest
from memories import access, actions, lookup


@login_required
@require_POST
def mark(request: PageRequest, pk: int) -> HttpResponse:
    status, note = params.text(request.POST, "status"), params.text(request.POST, "note")
    return back_to_memory(request, actions.mark_memory(request.actor, pk, status, note), f"Marked {status}.")


@login_required
@require_POST
def set_trust(request: PageRequest, pk: int) -> HttpResponse:
    trust = params.text(request.POST, "trust")
    written = actions.update_memory(request.actor, pk, {"trust": trust, "recheck_on": None})
    return back_to_memory(request, written, f"Marked {trust}.")


@login_required
@require_POST
def supersede(request: PageRequest, pk: int) -> HttpResponse:
    actor, name = request.actor, params.text(request.POST, "by")
    project = access.writable_memory(actor, pk).project
    successor = lookup.in_project(actor, project, name) or lookup.by_name(actor, name, exact=True)
    return back_to_memory(request, actions.supersede_memory(actor, pk, successor.pk), "Superseded.")


@login_required
@require_POST
def archive(request: PageRequest, pk: int) -> HttpResponse:
    return back_to_memory(request, actions.archive_memory(request.actor, pk), "Archived.")


@login_required
@require_POST
def restore(request: PageRequest, pk: int) -> HttpResponse:
    written = actions.restore_memory(request.actor, pk, name=params.text(request.POST, "name"))
    return back_to_memory(request, written, "Restored.")


@login_required
@require_POST
def revert(request: PageRequest, pk: int, version: int) -> HttpResponse:
    written = actions.revert_memory(request.actor, pk, version)
    return back_to_memory(request, written, f"Restored the text of version {version}.")
