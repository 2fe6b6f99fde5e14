"""What people say of a memory, a doubt or a conflict."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web import changes, overlaps
from hippocampus.web.middleware import PageRequest
from hippocampus.web.replies import back_to_memory, button, decided, shown, told
from hippocampus.web.upkeep import cards
from memories import access, field_values
from memories.actions import Written, conflicts, doubts, outcomes
from memories.errors import Clash, Invalid
from memories.fingerprints import Seen
from memories.models import Conflict, Revision


def ids_in(form: QueryDict, name: str) -> list[int]:
    given = " ".join(form.getlist(name)).split()
    if not all(word.isascii() and word.isdecimal() and len(word) < 19 for word in given):
        raise Invalid(f"'{name}' must be an id.")
    return [int(word) for word in given]


@login_required
@require_POST
def outcome(request: PageRequest, memory_id: int) -> HttpResponse:
    said = {"true": "helpful", "false": "wrong", "irrelevant": "irrelevant"}.get(request.POST.get("good", ""))
    if not said:
        raise Invalid("Say whether it was helpful, irrelevant or wrong.")
    note = request.POST.get("note", "")
    memory = outcomes.report_outcome(
        request.actor, memory_id, said == "helpful", note=note, irrelevant=said == "irrelevant"
    ).memory
    effect = "It is out of recall until it is corrected or confirmed." if memory.wrong else ""
    messages.success(request, f"Recorded as {said}. {effect}")
    return redirect(memory)


@button
def verify(request: PageRequest, memory_id: int) -> Written:
    day = request.POST.get("recheck_on")
    return doubts.verify_memory(request.actor, memory_id, day, fingerprint=shown(request))


@login_required
@require_POST
def answer(request: PageRequest, doubt_id: int) -> HttpResponse:
    given, fingerprint = request.POST.get("answer", ""), shown(request)
    doubt = access.get_doubt(request.actor, doubt_id)
    if doubt.settled_at:
        return decided(request, "Already answered.")
    try:
        written = doubts.answer_doubt(request.actor, doubt_id, given, fingerprint=fingerprint)
    except Clash as clash:
        if not request.htmx:
            raise
        decides = access.may_decide(request.actor, doubt.memory)
        return HttpResponse(cards.doubt_card(request, doubt, decides, problem=clash.message))
    if not request.htmx:
        return back_to_memory(request, written)
    text = written.done or f"{written.memory.name}: {told(written)}"
    can_undo = access.may_decide(request.actor, written.memory)
    return decided(request, text, undo_url=reverse("doubt-reopen", args=[doubt_id]) if can_undo else "")


@login_required
@require_POST
def unanswer(request: PageRequest, doubt_id: int) -> HttpResponse:
    doubts.reopen_doubt(request.actor, doubt_id)
    doubt = access.get_doubt(request.actor, doubt_id)
    return HttpResponse(cards.doubt_card(request, doubt, True)) if request.htmx else redirect(doubt.memory)


@login_required
@require_safe
def conflict(request: PageRequest, conflict_id: int) -> HttpResponse:
    found = access.get_conflict(request.actor, conflict_id)
    decides = all(access.may_decide(request.actor, side) for side in (found.first, found.second))
    return render(
        request, "upkeep/conflict.html", {"card": cards.conflict_card(request, found, decides=decides)}
    )


def _conflict_again(request: PageRequest, conflict_id: int, clash: Clash, merged: str) -> HttpResponse:
    """The card as it is now, with the merged text that was not saved."""
    found = access.get_conflict(request.actor, conflict_id)
    seen = Seen.read(request.actor, shown(request))
    meanwhile = []
    for side in (found.first, found.second):
        current = field_values.snapshot(side)
        was = seen.values(side) or current
        meanwhile += changes.between(was, current)
        if merged and was["body"] != current["body"]:
            merged = overlaps.join({"body": merged}, was, current).values["body"]
    card = cards.conflict_card(
        request, found, decides=True, problem=clash.message, meanwhile=meanwhile, merged=merged
    )
    if request.htmx:
        return HttpResponse(card)
    return render(request, "upkeep/conflict.html", {"card": card}, status=clash.status)


def _settled(found: Conflict, keep: int | None, revisions: list[Revision]) -> str:
    if keep is None:
        return "Kept both."
    kept, dropped = (found.first, found.second) if keep == found.first_id else (found.second, found.first)
    verb = "Merged into" if found.settlement == conflicts.MERGED else "Kept"
    approved = ", and approved it" if any(one.action == "approved" for one in revisions) else ""
    fate = dropped.status if dropped.is_live else dropped.review
    return f"{verb} “{kept.name}”{approved}. “{dropped.name}” is {fate}, and all its text leaves search."


@login_required
@require_POST
def settle(request: PageRequest, conflict_id: int) -> HttpResponse:
    if access.get_conflict(request.actor, conflict_id).settled_at:
        if "body" in request.POST:
            # As a toast, which leaves the merged text on the page.
            raise Clash("The conflict was settled meanwhile, so your text was not saved.")
        return decided(request, "Already settled.")
    keep = None if request.POST.get("keep") == "both" else next(iter(ids_in(request.POST, "keep")), 0)
    body = request.POST.get("body", "").replace("\r\n", "\n")
    if "body" in request.POST and not body.strip():
        raise Invalid("The merged text is empty.")
    if overlaps.is_unsettled(body):
        raise Invalid(overlaps.SETTLE_FIRST)
    fingerprint, widen = shown(request), "widen" in request.POST
    try:
        revisions = conflicts.settle_conflict(
            request.actor, conflict_id, keep=keep, body=body, fingerprint=fingerprint, widen=widen
        )
    except Clash as clash:
        return _conflict_again(request, conflict_id, clash, body)
    text = _settled(access.get_conflict(request.actor, conflict_id), keep, revisions)
    undo_fields = {"revisions": " ".join(str(revision.pk) for revision in revisions)}
    return decided(
        request, text, undo_url=reverse("conflict-reopen", args=[conflict_id]), undo_fields=undo_fields
    )


@login_required
@require_POST
def unsettle(request: PageRequest, conflict_id: int) -> HttpResponse:
    found = conflicts.reopen_conflict(request.actor, conflict_id, ids_in(request.POST, "revisions"))
    if not request.htmx:
        return redirect("conflict", conflict_id)
    return HttpResponse(cards.conflict_card(request, found, decides=True))
