"""A memory's page, its history, and who was served it."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from hippocampus.web import changes, params
from hippocampus.web.memory import linking
from hippocampus.web.middleware import PageRequest
from hippocampus.web.params import Slice
from hippocampus.web.upkeep.cards import memory_panel
from memories import access, drafts, field_values, fingerprints, links
from memories.actor import Actor
from memories.models import DeliveryMode, Memory, Proposal, Revision, Status, Trust

_RELATED = 30


def _history(actor: Actor, memory: Memory, values: QueryDict, size: int) -> Slice:
    """Each revision that the actor may read, newest first, with what it changed and how it differs from today."""
    revisions = access.history(actor, memory).select_related("actor").order_by("-version")
    page = params.page_of(revisions, values, size)
    before_all = revisions.filter(version__lt=page.rows[-1].version).first() if page.next else None
    page.rows = [
        {
            "revision": revision,
            "changes": changes.between(earlier.snapshot, revision.snapshot) if earlier else None,
            "text_differs": bool(_restorable(memory, revision, field_values.TEXT)),
            "rest_differs": bool(_restorable(memory, revision, field_values.BESIDES_TEXT)),
        }
        for revision, earlier in zip(page.rows, [*page.rows[1:], before_all], strict=False)
    ]
    return page


def _restorable(memory: Memory, revision: Revision, names: Sequence[str]) -> list[changes.Change]:
    earlier = {name: value for name, value in revision.snapshot.items() if name in names}
    return changes.between(field_values.snapshot(memory), earlier)


def _deliveries(memory: Memory, values: QueryDict, size: int) -> Slice:
    return params.page_of(memory.deliveries.select_related("user").order_by("-created", "-pk"), values, size)


def _relatives(actor: Actor, memory: Memory) -> dict[str, Any]:
    visible = access.visible(actor).select_related("project")
    return {
        "successor": visible.filter(pk=memory.superseded_by_id).first() if memory.superseded_by_id else None,
        "replaced": visible.filter(superseded_by=memory)[:_RELATED],
        "sources": visible.filter(derived=memory)[:_RELATED],
    }


def _open_proposals(actor: Actor, memory: Memory) -> list[dict[str, Any]]:
    waiting = (
        access.proposals(actor).filter(memory=memory, state=Proposal.State.OPEN).select_related("author")
    )
    return [
        {"proposal": one, "changes": changes.between(one.base, one.changes)} for one in waiting[:_RELATED]
    ]


@login_required
@require_safe
def show(request: PageRequest, pk: int) -> HttpResponse:
    actor = request.actor
    memory = access.get_memory(actor, pk)
    targets, backlinks = links.targets(actor, memory), links.backlinks(actor, memory)
    can_write = access.can_write(actor, memory.project)
    can_review = access.can_review(actor, memory.project)
    can_change = can_write and not memory.archived
    linked = [*targets.values(), *backlinks]
    seen = drafts.one_as_seen_by(actor, memory)
    if seen.draft:
        linked += links.targets(actor, seen).values()
    context = {
        "memory": memory,
        "fingerprint": fingerprints.of(drafts.to_edit(actor, memory) if seen.draft else memory),
        "can_write": can_write,
        "can_change": can_change,
        "can_review": can_review,
        "statuses": [
            status for status in Status.values if status != Status.SUPERSEDED or memory.status == status
        ],
        # Verifying takes a date, and has its own form.
        "trusts": [trust for trust in Trust.values if trust != Trust.VERIFIED],
        "delivery_modes": DeliveryMode.choices,
        "targets": targets.items(),
        "backlinks": backlinks[:_RELATED],
        "more_backlinks": max(len(backlinks) - _RELATED, 0),
        "suggestions": linking.suggestions(actor, memory, linked) if can_change and memory.is_live else [],
        "proposals": _open_proposals(actor, memory),
        "history": _history(actor, memory, QueryDict(), 5),
        "deliveries": _deliveries(memory, QueryDict(), 8),
        "upkeep_panel": memory_panel(request, memory),
        **_relatives(actor, memory),
    }
    return render(request, "memory/page.html", context)


@login_required
@require_safe
def history(request: PageRequest, pk: int) -> HttpResponse:
    memory = access.get_memory(request.actor, pk)
    can_change = access.can_write(request.actor, memory.project) and not memory.archived
    context = {
        "memory": memory,
        "fingerprint": fingerprints.of(memory),
        "can_change": can_change,
        "history": _history(request.actor, memory, request.GET, 20),
    }
    return render(request, "memory/history_page.html", context)


@login_required
@require_safe
def version(request: PageRequest, pk: int, version: int) -> HttpResponse:
    """What restoring all of an earlier version would change."""
    memory = access.writable_memory(request.actor, pk)
    restorable = _restorable(
        memory, access.get_revision(request.actor, memory, version), field_values.CONTENT
    )
    return render(
        request, "memory/version_page.html", {"memory": memory, "version": version, "changes": restorable}
    )


@login_required
@require_safe
def served(request: PageRequest, pk: int) -> HttpResponse:
    memory = access.get_memory(request.actor, pk)
    context = {"memory": memory, "deliveries": _deliveries(memory, request.GET, 100)}
    return render(request, "memory/served_page.html", context)
