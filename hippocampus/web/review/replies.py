"""How any card of the queue answers a decision."""

from collections.abc import Mapping

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from hippocampus.web.middleware import PageRequest


def decided(
    request: PageRequest, text: str, *, undo_url: str = "", undo_fields: Mapping[str, object] | None = None
) -> HttpResponse:
    """One line that takes the card's place. Undo posts `undo_fields`, and its answer replaces the line."""
    if not request.htmx:
        messages.success(request, text)
        return redirect("/review/")
    context = {"text": text, "undo_url": undo_url, "undo_fields": undo_fields or {}}
    return render(request, "review/decided.html", context)
