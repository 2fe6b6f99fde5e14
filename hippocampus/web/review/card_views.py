"""One card of the queue: showing it, deciding it, and taking the decision back."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web import params
from hippocampus.web.memory import overlaps
from hippocampus.web.memory.forms import TextForm
from hippocampus.web.middleware import PageRequest
from hippocampus.web.review import cards, decisions
from hippocampus.web.review.cards import Card
from hippocampus.web.review.neighbours import neighbours
from hippocampus.web.review.queue import Key
from hippocampus.web.review.replies import decided
from memories import actions, snapshots
from memories.actions import Written
from memories.actions.change import require_version
from memories.errors import Clash, Invalid, NotFound, Refusal

_GONE = "This proposal no longer waits: it was decided or withdrawn."


def _show(request: PageRequest, key: Key, refusal: Refusal | None = None, **context: Any) -> HttpResponse:
    """The card as it is now, alone for htmx and otherwise as a page."""
    card = cards.current(request.actor, key)
    if card is None:
        if request.htmx:
            return decided(request, _GONE)
        raise refusal or NotFound(_GONE)
    if refusal:
        context["problem"] = decisions.CHANGED if refusal.code == "stale_version" else refusal.message
    if request.htmx:
        return render(request, "review/card.html", {"card": card, **context})
    if key.is_new:
        context["neighbours"] = neighbours(request.actor, card.memory)
    return render(
        request, "review/single.html", {"card": card, **context}, status=refusal.status if refusal else 200
    )


def _waiting_card(request: PageRequest, key: Key) -> Card:
    if card := cards.current(request.actor, key):
        return card
    raise NotFound(_GONE)


def _decided(request: PageRequest, key: Key, text: str, written: Written) -> HttpResponse:
    receipt = decisions.receipt(written)
    undo_url = f"/review/{key}/undo/" if receipt else ""
    return decided(request, text, undo_url=undo_url, undo_fields={"receipt": receipt})


def _decision(decide: Callable[[PageRequest, Key], tuple[str, Written]]) -> Callable[..., HttpResponse]:
    """A view that decides a card, or shows it again with the reason why not."""

    @login_required
    @require_POST
    @wraps(decide)
    def view(request: PageRequest, key: Key) -> HttpResponse:
        try:
            text, written = decide(request, key)
        except (Clash, Invalid) as refusal:
            return _show(request, key, refusal)
        return _decided(request, key, text, written)

    return view


@login_required
@require_safe
def show(request: PageRequest, key: Key) -> HttpResponse:
    return _show(request, key)


@login_required
@require_safe
def similar(request: PageRequest, key: Key) -> HttpResponse:
    card, query = cards.current(request.actor, key), params.text(request.GET, "q")
    found = neighbours(request.actor, card.memory, query) if card else []
    # The buttons keep the key that the card was shown with, whatever version the memory is at now.
    context = {"card": card, "url": f"/review/{key}/", "neighbours": found, "query": query}
    return render(request, "review/neighbours.html", context)


@_decision
def approve(request: PageRequest, key: Key) -> tuple[str, Written]:
    written = decisions.approve(request.actor, key)
    return f"Approved {'' if key.is_new else 'the change to '}“{written.memory.name}”.", written


@_decision
def reject(request: PageRequest, key: Key) -> tuple[str, Written]:
    written = decisions.reject(request.actor, key, params.text(request.POST, "reason"))
    return f"Rejected {'' if key.is_new else 'the change to '}“{written.memory.name}”.", written


@_decision
def merge(request: PageRequest, key: Key) -> tuple[str, Written]:
    target = params.number(request.POST, "target")
    written = actions.merge_memory(request.actor, key.pk, target, version=key.version)
    return f"Merged into “{written.memory.name}”.", written


@_decision
def supersede(request: PageRequest, key: Key) -> tuple[str, Written]:
    target = params.number(request.POST, "target")
    written = actions.approve_memory(request.actor, key.pk, version=key.version, supersedes=target)
    replaced = written.revisions[0].memory.name if written.revisions else ""
    return f"Approved “{written.memory.name}” in place of “{replaced}”.", written


@login_required
def edit(request: PageRequest, key: Key) -> HttpResponse:
    card = _waiting_card(request, key)
    current = snapshots.snapshot(card.memory)
    if request.method != "POST":
        proposed = (
            overlaps.join(card.proposal.changes, card.proposal.base, current).values if card.proposal else {}
        )
        return _show(request, key, form=TextForm.showing(current | proposed))
    form = TextForm.showing(current, request.POST)
    try:
        # A field that the reviewer has put back as it was must override the proposal too.
        edits = form.changes(also=card.proposal.changes if card.proposal else ())
        with actions.writing():
            card.memory.refresh_from_db()
            require_version(card.memory, params.number(request.POST, "version"))
            written = decisions.approve(request.actor, key, edits)
    except (Clash, Invalid) as refusal:
        return _show(request, key, refusal, form=form)
    return _decided(request, key, f"Edited and approved “{written.memory.name}”.", written)


@login_required
@require_POST
def undo(request: PageRequest, key: Key) -> HttpResponse:
    decisions.take_back(request.actor, params.text(request.POST, "receipt"))
    return _show(request, key)
