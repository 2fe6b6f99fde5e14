"""What each run did, and undoing it."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web.middleware import PageRequest
from hippocampus.web.upkeep import cards
from hippocampus.web.upkeep.decisions import ids_in
from memories import access, actions
from memories.actions.reports import undo_change
from memories.actor import Actor
from memories.models.upkeep import Change, Run
from memories.upkeep import unopened

_CARDS = 20
_UNOPENED = 100


def _summaries(actor: Actor, runs: Iterable[Run]) -> dict[int, list[str]]:
    """Counted from what the actor sees, so that no number tells of a hidden memory."""
    counts = access.changes(actor).filter(run__in=[run.pk for run in runs]).values_list("run", "kind")
    summaries = defaultdict(list)
    for run_id, kind, count in counts.annotate(count=Count("pk")).order_by("kind"):
        summaries[run_id].append(f"{count:,} {Change.Kind(kind).label}")
    return summaries


@login_required
@require_safe
def overview(request: PageRequest) -> HttpResponse:
    runs = access.runs(request.actor).select_related("started_by").order_by("-pk")
    page = Paginator(runs, 30).get_page(request.GET.get("page"))
    summaries = _summaries(request.actor, page)
    count, waiting = cards.oldest_waiting(request.actor, _CARDS)
    context = {
        "page": page,
        "runs": [(run, summaries[run.pk]) for run in page],
        "waiting": count,
        "cards": cards.cards_of(request, waiting, _CARDS),
    }
    return render(request, "upkeep/overview.html", context)


@login_required
@require_safe
def never_opened(request: PageRequest) -> HttpResponse:
    context = {"rows": unopened.often_unopened(request.actor, _UNOPENED), "often": unopened.OFTEN}
    return render(request, "upkeep/unopened.html", context)


@login_required
@require_safe
def report(request: PageRequest, run_id: int) -> HttpResponse:
    run = access.get_run(request.actor, run_id)
    changes = access.changes(request.actor).filter(run=run).select_related("memory__project", "other")
    page = Paginator(changes.order_by("kind", "pk"), 100).get_page(request.GET.get("page"))
    decides = cards.decider(request.actor)
    rows = [(change, not change.undone_at and decides(change.memory)) for change in page]
    context = {
        "run": run,
        "summary": _summaries(request.actor, [run])[run.pk],
        "page": page,
        "rows": rows,
        "undoable": [change.pk for change, can_undo in rows if can_undo],
    }
    return render(request, "upkeep/report.html", context)


@login_required
@require_POST
def undo(request: PageRequest, run_id: int) -> HttpResponse:
    run = access.get_run(request.actor, run_id)
    ids = ids_in(request.POST, "change")
    if len(ids) == 1:
        messages.success(request, f"Undone for {undo_change(request.actor, ids[0]).memory.name}.")
        return redirect(run)
    chosen = access.changes(request.actor).filter(run=run, pk__in=ids[:1_000]).order_by("-pk")
    steps = [
        (name, partial(undo_change, request.actor, pk))
        for pk, name in chosen.values_list("pk", "memory__name")
    ]
    result = actions.run_each(steps)
    messages.success(request, f"Undid {result.done} changes.")
    for name, why in result.skipped[:5]:
        messages.warning(request, f"{name}: {why}")
    return redirect(run)
