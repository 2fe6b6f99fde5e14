"""Telling a person what became of their change."""

from collections.abc import Callable, Mapping
from functools import wraps

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from hippocampus.web.middleware import PageRequest
from memories import access, fingerprints
from memories.actions import Result, Written
from memories.errors import Clash
from memories.models import Review

_USUAL = {
    Result.CREATED: "Saved.",
    Result.REVISED: "Saved.",
    Result.PROPOSED: "Proposed. The team gets the change once a reviewer approves it.",
    Result.UNCHANGED: "Nothing changed: the memory already says this.",
    Result.REJECTED_BEFORE: "Not proposed: a reviewer has rejected this very change before.",
}
_LEVELS = {Result.UNCHANGED: messages.INFO, Result.REJECTED_BEFORE: messages.WARNING}


def told(written: Written, done: str = "") -> str:
    if done and written.result == Result.REVISED:
        return written.told(done)
    is_proposed = written.result == Result.CREATED and written.memory.review == Review.PROPOSED
    return written.told("Proposed." if is_proposed else _USUAL[written.result])


def back_to_memory(request: PageRequest, written: Written, done: str = "") -> HttpResponse:
    """`done` says more than "Saved.", and is shown only if something was."""
    level = messages.WARNING if written.masked else _LEVELS.get(written.result, messages.SUCCESS)
    messages.add_message(request, level, told(written, done))
    # A reviewer who makes someone's memory private can no longer open it.
    is_visible = access.visible(request.actor).filter(pk=written.memory.pk).exists()
    return redirect(written.memory if is_visible else "/")


def decided(
    request: PageRequest, text: str, *, undo_url: str = "", undo_fields: Mapping[str, object] | None = None
) -> HttpResponse:
    """One line in place of a card of the queue. Undo posts `undo_fields`, and its answer replaces the line."""
    if not request.htmx:
        messages.success(request, text)
        return redirect("/review/")
    context = {"text": text, "undo_url": undo_url, "undo_fields": undo_fields or {}}
    return render(request, "review/decided.html", context)


def shown(request: PageRequest) -> str:
    """The fingerprints that the form carries, as one."""
    return fingerprints.joined(*request.POST.getlist("fingerprint"))


def button(act: Callable[..., Written]) -> Callable[..., HttpResponse]:
    """A view that acts on the memory as its page showed it. If that has changed, the page shows how."""

    @login_required
    @require_POST
    @wraps(act)
    def view(request: PageRequest, *args: int, **named: int) -> HttpResponse:
        try:
            return back_to_memory(request, act(request, *args, **named))
        except Clash as clash:
            if "memory" not in clash.details:
                raise
            messages.error(request, clash.message)
            return redirect("memory", clash.details["memory"])

    return view
