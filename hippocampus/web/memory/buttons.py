"""The small forms on a memory's page. Each calls one action and returns to the page."""

from hippocampus.web import params
from hippocampus.web.middleware import PageRequest
from hippocampus.web.replies import button, shown
from memories import access, actions, lookup
from memories.actions import Written


@button
def mark(request: PageRequest, pk: int) -> Written:
    status, note = params.text(request.POST, "status"), params.text(request.POST, "note")
    return actions.mark_memory(request.actor, pk, status, note, fingerprint=shown(request))


@button
def set_trust(request: PageRequest, pk: int) -> Written:
    changes = {"trust": params.text(request.POST, "trust"), "recheck_on": None}
    return actions.update_memory(request.actor, pk, changes, fingerprint=shown(request))


@button
def set_delivery(request: PageRequest, pk: int) -> Written:
    changes = {"delivery": params.text(request.POST, "delivery")}
    return actions.update_memory(request.actor, pk, changes, fingerprint=shown(request))


@button
def supersede(request: PageRequest, pk: int) -> Written:
    actor, name = request.actor, params.text(request.POST, "by")
    project = access.writable_memory(actor, pk).project
    successor = lookup.in_project(actor, project, name) or lookup.by_name(actor, name, exact=True)
    return actions.supersede_memory(actor, pk, successor.pk, fingerprint=shown(request))


@button
def archive(request: PageRequest, pk: int) -> Written:
    return actions.archive_memory(request.actor, pk, fingerprint=shown(request))


@button
def restore(request: PageRequest, pk: int) -> Written:
    name = params.text(request.POST, "name")
    return actions.restore_memory(request.actor, pk, name=name, fingerprint=shown(request))


@button
def reopen(request: PageRequest, pk: int) -> Written:
    return actions.reopen_memory(request.actor, pk, fingerprint=shown(request))


@button
def revert(request: PageRequest, pk: int, version: int) -> Written:
    whole = "whole" in request.POST
    return actions.revert_memory(request.actor, pk, version, whole=whole, fingerprint=shown(request))
