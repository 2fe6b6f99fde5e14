"""One card of the queue: showing it, deciding it, and taking the decision back."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web import changes, overlaps, params, replies
from hippocampus.web.memory.forms import TextForm
from hippocampus.web.middleware import PageRequest
from hippocampus.web.replies import decided
from hippocampus.web.review import cards, decisions
from hippocampus.web.review.cards import Card
from hippocampus.web.review.neighbours import neighbours
from hippocampus.web.review.queue import Key
from memories import actions, fingerprints
from memories.actions import Written
from memories.actor import Actor
from memories.errors import Clash, Invalid, NotFound, Refusal
from memories.fingerprints import Seen
from memories.models import Memory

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
    if card.kind == "new":
        context |= {"key": card.key, "neighbours": neighbours(request.actor, card.memory)}
    return render(
        request, "review/single.html", {"card": card, **context}, status=refusal.status if refusal else 200
    )


def _as_posted(request: PageRequest, key: Key) -> Key:
    """With the fingerprints of the form: the card's, and that of any memory shown beside it."""
    return key._replace(fingerprint=replies.shown(request))


def _decided(request: PageRequest, key: Key, written: Written) -> HttpResponse:
    receipt = decisions.receipt(written)
    undo_url = f"/review/{key}/undo/" if receipt else ""
    text = f"{written.done} {written.warning}".strip()
    return decided(request, text, undo_url=undo_url, undo_fields={"receipt": receipt})


def _decision(decide: Callable[[PageRequest, Key], Written]) -> Callable[..., HttpResponse]:
    """A view that decides a card, or shows it again with the reason why not."""

    @login_required
    @require_POST
    @wraps(decide)
    def view(request: PageRequest, key: Key) -> HttpResponse:
        try:
            written = decide(request, _as_posted(request, key))
        except (Clash, Invalid) as refusal:
            return _show(request, key, refusal)
        return _decided(request, key, written)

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
    context = {"card": card, "key": key, "neighbours": found, "query": query}
    return render(request, "review/neighbours.html", context)


@_decision
def approve(request: PageRequest, key: Key) -> Written:
    return decisions.approve(request.actor, key, widen="widen" in request.POST)


@_decision
def keep_both(request: PageRequest, key: Key) -> Written:
    return decisions.keep_both(request.actor, key)


@_decision
def reject(request: PageRequest, key: Key) -> Written:
    return decisions.reject(request.actor, key, params.text(request.POST, "reason"))


@_decision
def merge(request: PageRequest, key: Key) -> Written:
    target, shown = params.number(request.POST, "target"), decisions.fingerprint_of(request.actor, key)
    return actions.merge_memory(request.actor, key.pk, target, fingerprint=shown, widen=False)


@_decision
def supersede(request: PageRequest, key: Key) -> Written:
    target, shown = params.number(request.POST, "target"), decisions.fingerprint_of(request.actor, key)
    return actions.approve_memory(request.actor, key.pk, supersedes=target, fingerprint=shown)


def _as_edited(request: PageRequest, key: Key, card: Card) -> Key:
    key = _as_posted(request, key)
    shown = decisions.fingerprint_of(request.actor, key)
    if not key.fingerprint and card.kind == "edit":
        # The form of an earlier release names the memory by its version alone.
        memory = Memory(pk=card.memory.pk, version=params.number(request.POST, "version"))
        shown = fingerprints.joined(shown, fingerprints.of(memory))
    return key._replace(fingerprint=shown)


def _shown_values(actor: Actor, card: Card, key: Key) -> dict[str, Any]:
    """What the card's form held when it was opened."""
    was = card
    if card.kind == "edit" and not key.is_new:
        was = replace(card, proposal=actions.get_proposal(actor, key.pk))
    return was.proposed_values(Seen.read(actor, key.fingerprint).values(card.subject))


@login_required
def edit(request: PageRequest, key: Key) -> HttpResponse:
    actor, card = request.actor, cards.current(request.actor, key)
    # These show as a toast, which leaves the form and the reviewer's text where they are.
    if card is None:
        raise NotFound(_GONE)
    if not card.is_editable:
        raise Clash(card.obstacle or "This card has no text to edit.")
    now = card.proposed_values()
    if request.method != "POST":
        return _show(request, key, form=TextForm.showing(now))
    key = _as_edited(request, key, card)
    shown = _shown_values(actor, card, key)
    form = TextForm.showing(shown, request.POST)
    try:
        # Where the proposal overlaps a later change, the form's value settles it, changed or not.
        edits = form.changes(also=card.proposal.changes if card.proposal and card.pending is None else ())
        if "keep_both" in request.POST:
            written = decisions.keep_both(actor, key, edits)
        else:
            written = decisions.approve(actor, key, edits, widen="widen" in request.POST)
    except (Clash, Invalid) as refusal:
        if refusal.code != "stale_version":
            return _show(request, key, refusal, form=form, fingerprint=key.fingerprint)
        both = TextForm.showing(now | overlaps.join(form.changes(), shown, now).values)
        return _show(request, key, refusal, form=both, meanwhile=changes.between(shown, now))
    return _decided(request, key, written)


@login_required
@require_POST
def undo(request: PageRequest, key: Key) -> HttpResponse:
    decisions.take_back(request.actor, params.text(request.POST, "receipt"))
    return _show(request, key)
