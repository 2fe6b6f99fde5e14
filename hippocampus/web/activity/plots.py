"""What is counted for each plot, and the size of its bars."""

import datetime as dt
from dataclasses import dataclass
from typing import Any

from django.db.models import CharField, Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Cast, Left
from django.db.models.lookups import In
from django.utils import timezone

from memories import access, waiting
from memories.actor import Actor
from memories.models import Memory, Project, Retelling
from memories.models.deliveries import Delivery, Recall

DAYS = 30
# A label, and the age in days at which the next bar starts.
_AGES = (("Today", 1), ("1–2 days", 3), ("3–6 days", 7), ("1–2 weeks", 21), ("Older", None))
# Django's TruncDate calls back into Python for each row on SQLite.
_DAY = Left(Cast("created", CharField()), 10)


@dataclass
class Plot:
    title: str
    figure: str
    about: str
    values: list[tuple[str, int | None]]
    tone: str = "accent"
    unit: str = ""
    labels_every_bar: bool = False

    @property
    def top(self) -> int:
        return 100 if self.unit == "%" else max((value or 0 for _, value in self.values), default=0)

    def bars(self) -> list[dict[str, Any]]:
        """In hundredths of the plot's width and height."""
        slot, top = 100 / len(self.values), self.top or 1
        return [
            {
                "label": label,
                "value": "no prompts" if value is None else f"{value:,}{self.unit}",
                "x": f"{slot * (place + 0.12):.2f}",
                "width": f"{slot * 0.76:.2f}",
                "height": f"{max(100 * value / top, 2) if value else 0:.1f}",
            }
            for place, (label, value) in enumerate(self.values)
        ]


def _daily(rows: QuerySet[Any], *counts: Count) -> list[tuple[str, list[int]]]:
    """Each of the last days, with the number of its rows and then any further counts."""
    days = [timezone.now().date() - dt.timedelta(days=back) for back in reversed(range(DAYS))]
    recent = rows.filter(created__gte=dt.datetime.combine(days[0], dt.time.min, dt.UTC))
    columns = {f"count_{place}": count for place, count in enumerate((Count("*"), *counts))}
    found = {day: rest for day, *rest in recent.annotate(day=_DAY).values_list("day").annotate(**columns)}
    return [(f"{day.day} {day:%b}", found.get(day.isoformat(), [0] * len(columns))) for day in days]


def _counted(title: str, about: str, rows: QuerySet[Any], tone: str) -> Plot:
    days = _daily(rows)
    return Plot(title, f"{sum(n for _, [n] in days):,}", about, [(day, n) for day, [n] in days], tone)


def _silence(actor: Actor) -> Plot:
    # A prompt has no project, so the team's count would tell a non-admin of work that they may not see.
    everyone = access.is_admin(actor)
    prompts = Recall.objects.filter(kind=Recall.Kind.PROMPT, **({} if everyone else {"user": actor.user}))
    days = _daily(prompts, Count("pk", filter=Q(silent=True)))
    asked, silent = (sum(counts[column] for _, counts in days) for column in (0, 1))
    return Plot(
        "Silent recalls",
        f"{silent / asked:.0%}" if asked else "–",
        f"of {'the team’s' if everyone else 'your'} prompts ({asked:,}) got nothing, across projects",
        [(day, round(100 * part / whole) if whole else None) for day, (whole, part) in days],
        "muted",
        "%",
    )


def _queue_age(actor: Actor, project: Project | None) -> Plot:
    now = timezone.now()
    younger = {
        f"under_{days}": Count("pk", filter=Q(created__gt=now - dt.timedelta(days=days)) if days else None)
        for _, days in _AGES
    }
    memories, changes = waiting.new_memories(actor), access.proposals_awaiting_review(actor)
    if project:
        memories, changes = memories.filter(project=project), changes.filter(memory__project=project)
    both = memories.aggregate(**younger), changes.aggregate(**younger)
    running = [0, *(sum(counts[name] for counts in both) for name in younger)]
    return Plot(
        "The queue’s age",
        f"{running[-1]:,}",
        "proposals for you to review",
        [(label, running[place + 1] - running[place]) for place, (label, _) in enumerate(_AGES)],
        "warn",
        labels_every_bar=True,
    )


def _seen(actor: Actor, project: Project | None) -> QuerySet[Memory]:
    return access.visible(actor).filter(project=project) if project else access.visible(actor)


def of_writing(actor: Actor, project: Project | None) -> list[Plot]:
    approved = access.revisions(actor).filter(action="approved")
    approved = approved.filter(memory__project=project) if project else approved
    retold = Retelling.objects.filter(Exists(_seen(actor, project).filter(pk=OuterRef("memory"))))
    return [
        _counted("Told again", "times a person repeated what a memory says; the aim is none", retold, "bad"),
        _counted("Saved", "new memories", _seen(actor, project).filter(raw=False), "accent"),
        _counted("Approved", "proposals, by reviewers", approved, "good"),
        _queue_age(actor, project),
    ]


def of_recall(actor: Actor, project: Project | None) -> list[Plot]:
    # Adding 0 makes the database go by the dates, instead of looking up each memory's deliveries.
    recalled = Delivery.objects.filter(In(F("memory__pk") + 0, _seen(actor, project).values("pk").query))
    recalled = recalled.filter(Q(whole=True) | Q(opened_at__isnull=False))
    return [
        _counted("Recalled", "memories that agents got whole, or opened", recalled, "info"),
        _silence(actor),
    ]
