"""Telling a person what became of their change."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from hippocampus.web.middleware import PageRequest
from memories import access
from memories.actions import Result, Written
from memories.models import Review


def back_to_memory(request: PageRequest, written: Written, done: str = "Saved.") -> HttpResponse:
    if written.result == Result.REJECTED_BEFORE:
        messages.warning(
            request, "A reviewer has rejected this very text before, so it stays out of the queue."
        )
    elif written.result == Result.UNCHANGED:
        messages.info(request, "Nothing changed: the memory already says this.")
    elif written.result == Result.PROPOSED:
        messages.success(request, "Proposed. The team gets the change once a reviewer approves it.")
    elif written.result == Result.CREATED and written.memory.review == Review.PROPOSED:
        messages.success(request, "Proposed. Your agents have it now, and the team once it is approved.")
    else:
        messages.success(request, done)
    if written.masked:
        messages.warning(request, f"Secrets were masked: {', '.join(sorted(written.masked))}.")
    # A reviewer who makes someone's memory private can no longer open it.
    is_visible = access.visible(request.actor).filter(pk=written.memory.pk).exists()
    return redirect(written.memory if is_visible else "/")
