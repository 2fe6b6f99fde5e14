"""What waits for a reviewer, and in which order."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from django.db.models import Count, Min, Q, QuerySet

from hippocampus.web.upkeep import cards as upkeep
from memories import access, fingerprints, waiting
from memories.actor import Actor, once_per_actor
from memories.errors import Invalid
from memories.models import Batch, Memory, Project, Proposal
from memories.search.labels import written_by
from memories.sql import fetch, sql_of

# One page knows of this many proposals, and so one bulk decision takes at most as many.
MOST_LISTED = 1_000
_KEY = re.compile(r"([mp])([0-9]{1,18})v([0-9]{1,9})(?::([mpv0-9.]{1,200}))?")
KINDS = {"new": "New memories", "change": "Proposed changes", "upkeep": "From upkeep"}
ORDERS = {"used": "Most used first", "oldest": "Oldest first", "newest": "Newest first"}


class Key(NamedTuple):
    """Names a card: `m12v3` is the new memory 12 at version 3, and `p5v0` the proposed revision 5.

    The version of a supersession is its successor's. `fingerprint` is of all that the card showed.
    """

    kind: str
    pk: int
    version: int
    fingerprint: str = ""

    def __str__(self) -> str:
        return f"{self.kind}{self.pk}v{self.version}"

    @property
    def item(self) -> str:
        """How a selection names it."""
        return f"{self}:{self.fingerprint}" if self.fingerprint else str(self)

    @property
    def is_new(self) -> bool:
        return self.kind == "m"

    @classmethod
    def of(cls, memory: Memory, proposal: Proposal | None = None, successor: Memory | None = None) -> Self:
        if proposal is None:
            return cls("m", memory.pk, memory.version)
        version = successor.version if successor else 0
        return cls("p", proposal.pk, version, fingerprints.of(memory, proposal, successor))

    @classmethod
    def parse(cls, text: str) -> Self:
        if match := _KEY.fullmatch(text):
            return cls(match[1], int(match[2]), int(match[3]), match[4] or "")
        raise Invalid("That does not name a proposal. Reload the page.")

    @classmethod
    def parse_all(cls, texts: Iterable[str]) -> list[Self]:
        words = dict.fromkeys(word for text in texts for word in text.split())
        if len(words) > MOST_LISTED:
            raise Invalid(f"That names {len(words):,} proposals; the limit is {MOST_LISTED:,}.")
        return [cls.parse(word) for word in words]


@dataclass(frozen=True)
class Filters:
    project: Project | None = None
    batch: Batch | None = None
    author: str = ""
    source: str = ""
    kind: str = ""


class Counts(NamedTuple):
    new: int
    changes: int
    conflicts: int
    doubts: int


@once_per_actor
def _counting(actor: Actor) -> tuple[str, list[Any]]:
    """Every page asks, and building these queries costs ten times more than running them."""
    parts: list[str] = []
    values: list[Any] = []
    for rows in (*_waiting(actor, Filters()), *upkeep.in_queue(actor, None)):
        sql, params = sql_of(rows.values("pk"))
        parts.append(f"(SELECT COUNT(*) FROM ({sql}) AS waiting)" if sql else "0")
        values += params
    return f"SELECT {', '.join(parts)}", values


def counts(actor: Actor) -> Counts:
    [row] = fetch(*_counting(actor))
    return Counts(*row)


def count(actor: Actor) -> int:
    """Proposals, and what upkeep could not settle."""
    return sum(counts(actor))


@once_per_actor
def _unfiltered(actor: Actor) -> tuple[QuerySet[Memory], QuerySet[Proposal]]:
    """Only to be filtered further: these are kept, so they must never hold rows."""
    return waiting.new_memories(actor), access.proposals_awaiting_review(actor)


def _waiting(actor: Actor, filters: Filters) -> tuple[QuerySet[Memory], QuerySet[Proposal]]:
    given = {"source": filters.source, "batch": filters.batch}
    conditions = Q(**{name: value for name, value in given.items() if value})
    if filters.author:
        conditions &= written_by(filters.author)
    new, changes = _unfiltered(actor)
    new, changes = new.filter(conditions), changes.filter(conditions)
    if filters.project:
        new, changes = new.filter(project=filters.project), changes.filter(memory__project=filters.project)
    return (
        new if filters.kind in ("", "new") else new.none(),
        changes if filters.kind in ("", "change") else changes.none(),
    )


def keys(actor: Actor, filters: Filters, order: str = "used") -> list[Key]:
    new, changes = _waiting(actor, filters)
    ordering = {"oldest": ["created"], "newest": ["-created"]}.get(order, ["-served_count", "created"])
    counted = changes.annotate(served_count=Count("deliveries")).order_by(*ordering)
    revisions = list(
        counted.values_list(
            "served_count", "created", "pk", "memory", "memory__version", "changes__superseded_by"
        )[:MOST_LISTED]
    )
    named = access.visible(actor).filter(pk__in=[row[-1] for row in revisions if row[-1]])
    successors = named.only("version").in_bulk()
    memories = new.order_by(*ordering).values_list("served_count", "created", "pk", "version")[:MOST_LISTED]
    rows = [(served, created, Key("m", pk, version)) for served, created, pk, version in memories]
    rows += [
        (served, created, Key.of(Memory(pk=memory, version=version), Proposal(pk=pk), successors.get(by)))
        for served, created, pk, memory, version, by in revisions
    ]
    rows.sort(key=lambda row: row[1], reverse=order == "newest")
    if order not in ("oldest", "newest"):
        rows.sort(key=lambda row: -row[0])
    return [key for _, _, key in rows[:MOST_LISTED]]


class Summary:
    """How the proposals divide among projects, authors, sources and batches."""

    def __init__(self, actor: Actor, filters: Filters) -> None:
        new, changes = _waiting(actor, filters)
        groups: list[tuple[Any, ...]] = [
            group
            for rows, project in ((new, "project__name"), (changes, "memory__project__name"))
            for group in rows.values_list(project, "author__username", "source", "batch").annotate(
                Count("pk"), Min("created")
            )
        ]
        self.projects, self.authors, self.sources, self._batches = (Counter[Any]() for _ in range(4))
        for project, author, source, batch, size, _ in groups:
            self.projects[project] += size
            self.authors[author] += size
            self.sources[source] += size
            self._batches[batch] += size
        self.total = self.projects.total()
        self.oldest: dt.datetime | None = min((group[-1] for group in groups), default=None)

    def largest_batches(self, limit: int = 4) -> list[tuple[Batch, int]]:
        sizes = [(pk, size) for pk, size in self._batches.most_common(limit + 1) if pk and size > 1][:limit]
        batches = Batch.objects.select_related("author").in_bulk([pk for pk, _ in sizes])
        return [(batches[pk], size) for pk, size in sizes]
