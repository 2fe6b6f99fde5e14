"""What upkeep adds to the review queue and to a memory's page."""

import datetime as dt
from collections.abc import Callable
from functools import cache
from typing import Any

from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString

from hippocampus.web.middleware import PageRequest
from memories import access, fingerprints, reputation, widening
from memories.actions import doubts
from memories.actor import Actor, once_per_actor
from memories.models import Conflict, Memory, Project, Review
from memories.models.upkeep import Doubt
from memories.sql import Prepared
from memories.text import prose

_SHOWN_ON_MEMORY = 10


Waiting = tuple[QuerySet[Conflict], QuerySet[Doubt]]


@once_per_actor
def _built(actor: Actor) -> Waiting:
    return access.conflicts_waiting_for(actor), access.doubts_waiting_for(actor)


def all_waiting(actor: Actor) -> Waiting:
    """Copies, so that no rows stay with the querysets that are kept."""
    conflicts, found = _built(actor)
    return conflicts.all(), found.all()


@once_per_actor
def _ids(actor: Actor) -> list[Prepared]:
    return [Prepared(rows.values_list("pk")) for rows in _built(actor)]


def oldest_waiting(actor: Actor, limit: int) -> tuple[int, Waiting]:
    """How many wait, and the first of each kind. By id, as compiling the access rule costs more than the rest."""
    conflicts, found = (sorted(pk for (pk,) in ids.rows()) for ids in _ids(actor))
    oldest = Conflict.objects.filter(pk__in=conflicts[:limit]), Doubt.objects.filter(pk__in=found[:limit])
    return len(conflicts) + len(found), oldest


def in_queue(actor: Actor, project: Project | None) -> Waiting:
    conflicts, found = all_waiting(actor)
    # A proposal that waits has a card of its own, which shows the note that it conflicts with.
    for side in ("first", "second"):
        conflicts = conflicts.exclude(**{f"{side}__review": Review.PROPOSED, f"{side}__shelved_at": None})
    if project:
        conflicts = conflicts.filter(Q(first__project=project) | Q(second__project=project))
        found = found.filter(memory__project=project)
    return conflicts, found


def count(actor: Actor, project: Project | None = None) -> int:
    return sum(waiting.count() for waiting in in_queue(actor, project))


def cards(request: PageRequest, project: Project | None, limit: int) -> list[SafeString]:
    return cards_of(request, in_queue(request.actor, project), limit)


def cards_of(request: PageRequest, waiting: Waiting, limit: int) -> list[SafeString]:
    """Conflicts first, since agents are being given both sides."""
    conflicts, found = waiting
    conflicts = access.with_sides(conflicts).prefetch_related(
        "first__retellings__user", "second__retellings__user"
    )
    widens = cache(access.widens)  # Asked once for each pair of projects rather than for each card.
    shown = [
        conflict_card(request, one, decides=True, widens=widens) for one in conflicts.order_by("pk")[:limit]
    ]
    found = found.select_related("memory__project", "memory__author", "source").order_by("pk")
    decides = decider(request.actor)
    return shown + [
        doubt_card(request, doubt, decides(doubt.memory)) for doubt in found[: limit - len(shown)]
    ]


def decider(actor: Actor) -> Callable[[Memory], bool]:
    """`may_decide`, asked once for each project rather than for each card."""
    known: dict[tuple[int, bool], bool] = {}

    def decides(memory: Memory) -> bool:
        key = (memory.project_id, access.owns(actor, memory))
        if key not in known:
            known[key] = access.may_decide(actor, memory)
        return known[key]

    return decides


def _undisputed(conflict: Conflict, side: Memory, other: Memory) -> list[str]:
    """The sentences and lines of one side that the other lacks, and that the conflict is not about."""
    known = f"{prose.one_line(other.body)}\n{conflict.reason}"
    # Line by line, so that code counts too.
    said = [prose.one_line(one.text) for line in side.body.splitlines() for one in prose.sentences(line)]
    return [piece for piece in said if piece not in known] if said[1:] else []


def conflict_card(
    request: PageRequest,
    conflict: Conflict,
    *,
    decides: bool,
    widens: widening.Widens = access.widens,
    **refused: Any,
) -> SafeString:
    first, second = conflict.first, conflict.second
    context = {
        "conflict": conflict,
        "sides": [
            (first, _undisputed(conflict, first, second)),
            (second, _undisputed(conflict, second, first)),
        ],
        "decides": decides,
        "fingerprint": fingerprints.of(first, second),
        "widening": widening.consequence(second, first.project, first.private, widens),
    }
    return render_to_string("upkeep/conflict_card.html", context | refused, request)


def doubt_card(request: PageRequest, doubt: Doubt, decides: bool, problem: str = "") -> SafeString:
    context = {
        "doubt": doubt,
        "problem": problem,
        "memory": doubt.memory,
        "answers": doubts.answers_for(request.actor, doubt, decides),
    }
    return render_to_string("upkeep/doubt_card.html", context, request)


def memory_panel(request: PageRequest, memory: Memory) -> SafeString:
    actor = request.actor
    outcomes = reputation.counted_outcomes(memory)
    conflicts = access.conflicts(actor).filter(Q(first=memory) | Q(second=memory))[:_SHOWN_ON_MEMORY]
    found = access.open_doubts(actor).filter(memory=memory).select_related("memory", "source")
    decides = access.may_decide(actor, memory)
    today = timezone.now().date()
    context = {
        "memory": memory,
        "helpful": sum(outcome.good for outcome in outcomes),
        "wrong": sum(outcome.word == "wrong" for outcome in outcomes),
        "irrelevant": sum(outcome.irrelevant for outcome in outcomes),
        "own": next((outcome for outcome in outcomes if outcome.user_id == actor.user.pk), None),
        "can_report": memory.is_live and access.can_write(actor, memory.project),
        "can_verify": memory.is_live and access.can_review(actor, memory.project),
        "today": today,
        "recheck_on": today + dt.timedelta(days=doubts.RECHECK_DAYS),
        "conflicts": [(one, one.second if one.first_id == memory.pk else one.first) for one in conflicts],
        "doubts": [(one, doubts.answers_for(actor, one, decides)) for one in found[:_SHOWN_ON_MEMORY]],
    }
    return render_to_string("upkeep/memory_panel.html", context, request)
