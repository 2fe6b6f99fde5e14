"""What people say of a memory, a doubt or a conflict."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web.middleware import PageRequest
from hippocampus.web.review.replies import decided
from hippocampus.web.upkeep import cards
from memories.actions import Result, conflicts, doubts, outcomes
from memories.errors import Invalid
from memories.models.upkeep import Doubt
from memories.upkeep import visibility


def ids_in(form: QueryDict, name: str) -> list[int]:
    given = " ".join(form.getlist(name)).split()
    if not all(word.isascii() and word.isdecimal() and len(word) < 19 for word in given):
        raise Invalid(f"'{name}' must be an id.")
    return [int(word) for word in given]


@login_required
@require_POST
def outcome(request: PageRequest, memory_id: int) -> HttpResponse:
    if request.POST.get("good") not in ("true", "false"):
        raise Invalid("Say whether it was helpful or wrong.")
    good = request.POST["good"] == "true"
    memory = outcomes.report_outcome(request.actor, memory_id, good, note=request.POST.get("note", "")).memory
    effect = "It is out of recall until it is corrected or confirmed." if memory.wrong else ""
    messages.success(request, f"Recorded as {'helpful' if good else 'wrong'}. {effect}")
    return redirect(memory)


@login_required
@require_POST
def verify(request: PageRequest, memory_id: int) -> HttpResponse:
    memory = doubts.verify_memory(request.actor, memory_id, request.POST.get("recheck_on")).memory
    messages.success(request, f"Verified, to be checked again on {memory.recheck_on}.")
    return redirect(memory)


@login_required
@require_POST
def answer(request: PageRequest, doubt_id: int) -> HttpResponse:
    given = request.POST.get("answer", "")
    doubt = visibility.get_doubt(request.actor, doubt_id)
    if doubt.settled_at:
        return decided(request, "Already answered.")
    is_proof = doubt.kind == Doubt.Kind.PROOF
    written = doubts.answer_doubt(request.actor, doubt_id, given)
    done = {
        doubts.CONFIRM: "Still pending" if is_proof else "Confirmed",
        doubts.CLOSE: "Resolved",
        doubts.RETIRE: "Proposed to archive" if written.result == Result.PROPOSED else "Archived",
    }
    text = f"{done[given]}: {written.memory.name}."
    if not request.htmx:
        messages.success(request, text)
        return redirect(written.memory)
    can_undo = visibility.may_decide(request.actor, written.memory)
    return decided(request, text, undo_url=reverse("doubt-reopen", args=[doubt_id]) if can_undo else "")


@login_required
@require_POST
def unanswer(request: PageRequest, doubt_id: int) -> HttpResponse:
    doubts.reopen_doubt(request.actor, doubt_id)
    doubt = visibility.get_doubt(request.actor, doubt_id)
    return HttpResponse(cards.doubt_card(request, doubt, True)) if request.htmx else redirect(doubt.memory)


@login_required
@require_safe
def conflict(request: PageRequest, conflict_id: int) -> HttpResponse:
    found = visibility.get_conflict(request.actor, conflict_id)
    decides = all(visibility.may_decide(request.actor, side) for side in (found.first, found.second))
    return render(
        request, "upkeep/conflict.html", {"card": cards.conflict_card(request, found, decides=decides)}
    )


@login_required
@require_POST
def settle(request: PageRequest, conflict_id: int) -> HttpResponse:
    if visibility.get_conflict(request.actor, conflict_id).settled_at:
        return decided(request, "Already settled.")
    keep = None if request.POST.get("keep") == "both" else next(iter(ids_in(request.POST, "keep")), 0)
    body = request.POST.get("body", "").replace("\r\n", "\n")
    if "body" in request.POST and not body.strip():
        raise Invalid("The merged text is empty.")
    revisions = conflicts.settle_conflict(request.actor, conflict_id, keep=keep, body=body)
    found = visibility.get_conflict(request.actor, conflict_id)
    kept = found.first if keep == found.first_id else found.second
    text = "Kept both." if keep is None else f"{'Merged into' if body else 'Kept'} {kept.name}."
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
