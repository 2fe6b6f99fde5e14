"""The queue as a whole: its page, and decisions on many proposals at once."""

from collections import Counter
from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web import params
from hippocampus.web.middleware import PageRequest
from hippocampus.web.review import cards, decisions, queue
from hippocampus.web.review.queue import Filters, Key, Summary
from hippocampus.web.upkeep import cards as upkeep
from memories import access, actions
from memories.actions import BatchReport
from memories.actions.batches import batch_fingerprint
from memories.errors import Invalid

CARDS = 20
# Even behind a full page of proposals, this many of upkeep's cards show.
_UPKEEP_CARDS = 5
_NAMED_SKIPS = 10


def _filters(request: PageRequest) -> Filters:
    project, batch = params.text(request.GET, "project"), params.number(request.GET, "batch", 0)
    kind = params.text(request.GET, "kind")
    return Filters(
        project=access.get_project(request.actor, project) if project else None,
        batch=actions.get_batch(request.actor, batch) if batch else None,
        author=params.text(request.GET, "author"),
        source=params.text(request.GET, "source"),
        kind=kind if kind in queue.KINDS else "",
    )


def _options(counts: Counter[str], chosen: str) -> list[tuple[str, str]]:
    return [(name, f"{name} ({counts[name]})") for name in sorted({*counts, chosen} - {""}, key=str.casefold)]


def _selects(whole: Summary, filters: Filters) -> list[dict[str, Any]]:
    project = filters.project.name if filters.project else ""
    return [
        {"name": "project", "chosen": project, "options": _options(whole.projects, project)},
        {"name": "author", "chosen": filters.author, "options": _options(whole.authors, filters.author)},
        {"name": "source", "chosen": filters.source, "options": _options(whole.sources, filters.source)},
        {"name": "kind", "chosen": filters.kind, "options": list(queue.KINDS.items())},
    ]


def _upkeep(request: PageRequest, filters: Filters, proposals: int) -> dict[str, Any]:
    """Conflicts and stale notes, which have no author, source or batch to filter by."""
    if filters.kind not in ("", "upkeep") or filters.author or filters.source or filters.batch:
        return {}
    counts = queue.counts(request.actor)
    total = counts.conflicts + counts.doubts
    if total and filters.project:
        total = upkeep.count(request.actor, filters.project)
    shown = upkeep.cards(request, filters.project, max(CARDS - proposals, _UPKEEP_CARDS)) if total else []
    return {"upkeep_total": total, "upkeep_cards": shown}


def _page(request: PageRequest, **context: Any) -> HttpResponse:
    actor, filters, order = request.actor, _filters(request), params.text(request.GET, "order")
    whole = Summary(actor, Filters())
    summary = whole if filters == Filters() else Summary(actor, filters)
    skip = params.number(request.GET, "skip", 0)
    keys = queue.keys(actor, filters, order)[skip:]
    found = _upkeep(request, filters, len(keys))
    context |= {
        "filters": filters,
        "is_filtered": summary is not whole,
        "selects": _selects(whole, filters),
        "orders": queue.ORDERS,
        "order": order,
        "summary": summary,
        "cards": cards.load(actor, keys[:CARDS]),
        "rest": [key.item for key in keys[CARDS:]],
        **found,
        "has_more": summary.total > len(keys)
        or found.get("upkeep_total", 0) > len(found.get("upkeep_cards", ())),
        "cards_at_once": CARDS,
        "next_skip": skip + CARDS,
        "batch_mark": batch_fingerprint(actor, filters.batch) if filters.batch else "",
        "is_reviewer": bool(whole.total) or actor.user.is_admin or access.reviewed_projects(actor).exists(),
    }
    return render(request, "review/queue.html" if request.htmx else "review/page.html", context)


@login_required
@require_safe
def page(request: PageRequest) -> HttpResponse:
    return _page(request)


@login_required
@require_safe
def more(request: PageRequest) -> HttpResponse:
    keys = Key.parse_all(request.GET.getlist("items"))[:CARDS]
    return render(request, "review/slots.html", {"cards": cards.load(request.actor, keys)})


@login_required
@require_safe
def count(request: PageRequest) -> HttpResponse:
    return render(request, "parts/review_count.html")


def _skips(report: BatchReport) -> list[str]:
    named = [f"{name}: {why}" if name else why for name, why in report.skipped[:_NAMED_SKIPS]]
    others = len(report.skipped) - len(named)
    return named + [f"{others} more were left as they are."] * bool(others)


def _reported(request: PageRequest, text: str, report: BatchReport, receipts: str = "") -> HttpResponse:
    if request.htmx:
        return _page(request, outcome=text, skipped=_skips(report), receipts=receipts)
    messages.success(request, text)
    for line in _skips(report):
        messages.warning(request, line)
    return redirect(f"/review/?{request.GET.urlencode()}")


@login_required
@require_POST
def decide_many(request: PageRequest, decision: str) -> HttpResponse:
    keys = Key.parse_all(request.POST.getlist("items"))
    if not keys:
        raise Invalid("Select at least one proposal first.")
    reject = partial(decisions.reject, reason=params.text(request.POST, "reason"))
    verb, decide = ("Approved", decisions.approve) if decision == "approve" else ("Rejected", reject)
    report, receipts = decisions.decide_each(request.actor, keys, decide)
    return _reported(request, f"{verb} {report.done:,} of {len(keys):,}.", report, " ".join(receipts))


@login_required
@require_POST
def undo_many(request: PageRequest) -> HttpResponse:
    report = decisions.take_back_each(request.actor, params.text(request.POST, "receipts").split())
    return _reported(request, f"Put {report.done:,} back in the queue.", report)


@login_required
@require_POST
def approve_batch(request: PageRequest, pk: int) -> HttpResponse:
    # A form that names nothing must match nothing.
    report = actions.approve_batch(request.actor, pk, fingerprint=params.text(request.POST, "mark") or "none")
    return _reported(request, f"Approved {report.done:,} of the batch.", report)


@login_required
@require_POST
def undo_batch(request: PageRequest, pk: int) -> HttpResponse:
    report = actions.undo_batch(request.actor, pk)
    return _reported(request, f"Undid {report.done:,} of the batch's changes.", report)
