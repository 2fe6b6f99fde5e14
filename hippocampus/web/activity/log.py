"""The audit log: revisions, proposed revisions and team events, merged by time."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from memories import access
from memories.actor import Actor
from memories.errors import Invalid
from memories.models import Event, Memory, Project, Proposal, Revision, User

PAGE = 50
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_MICROSECOND = dt.timedelta(microseconds=1)
_OF_THE_MEMORY = ("memory__name", "memory__project__name")
_ASKED = {"edit": "an edit of", "supersede": "superseding", "archive": "archiving"}
_VERBS = {
    "created": "saved",
    "undone": "undid a change to",
    "marked": "set the status of",
    "outcome": "reported an outcome of",
    "source erased": "erased the source of",
    "went stale": "marked as stale",
}


@dataclass
class Entry:
    who: User
    did: str
    project: Project | None
    memory: Memory | None = None
    reason: str = ""
    source: str = ""
    agent: str = ""


class Place(NamedTuple):
    """Where an entry stands in the log. Many can share one time, so the time alone cannot end a page."""

    when: dt.datetime
    stream: int
    pk: int

    def __str__(self) -> str:
        return f"{(self.when - _EPOCH) // _MICROSECOND}.{self.stream}.{self.pk}"

    @classmethod
    def parse(cls, text: str) -> "Place":
        try:
            microseconds, stream, pk = map(int, text.split("."))
            return cls(_EPOCH + microseconds * _MICROSECOND, stream, pk)
        except (ValueError, OverflowError):
            raise Invalid("'before' is not a place in the log.") from None


class _Stream(NamedTuple):
    kind: str
    rows: QuerySet[Any]
    time: str
    person: str
    project: str
    entry: Callable[[Any], Entry]


def _revised(row: Revision) -> Entry:
    verb = _VERBS.get(row.action, row.action)
    return Entry(row.actor, verb, row.memory.project, row.memory, row.reason, row.source, row.agent)


def _proposed(row: Proposal) -> Entry:
    did = f"proposed {_ASKED[row.kind]}"
    return Entry(row.author, did, row.memory.project, row.memory, row.reason, row.source, row.agent)


def _turned_down(row: Proposal) -> Entry:
    assert row.decided_by
    return Entry(
        row.decided_by, f"rejected {_ASKED[row.kind]}", row.memory.project, row.memory, row.review_note
    )


def _happened(row: Event) -> Entry:
    return Entry(row.actor, row.text, row.project, source=row.source)


def _streams(actor: Actor) -> list[_Stream]:
    revisions = access.revisions(actor).select_related("actor", "memory__project")
    revisions = revisions.only("action", "created", "reason", "source", "agent", "actor", *_OF_THE_MEMORY)
    proposals = access.proposals(actor).select_related("author", "decided_by", "memory__project")
    proposals = proposals.defer("changes", "base", "memory__body")
    rejected = proposals.filter(state=Proposal.State.REJECTED, decided_by__isnull=False)
    events = access.events(actor).select_related("actor", "project")
    return [
        _Stream("team", events, "created", "actor", "project", _happened),
        _Stream("memories", revisions, "created", "actor", "memory__project", _revised),
        _Stream("memories", proposals, "created", "author", "memory__project", _proposed),
        _Stream("memories", rejected, "decided_at", "decided_by", "memory__project", _turned_down),
    ]


def _earlier(place: Place, stream: int, time: str) -> Q:
    if stream == place.stream:
        return Q(**{f"{time}__lte": place.when}) & ~Q(**{time: place.when, "pk__gte": place.pk})
    return Q(**{f"{time}__{'lte' if stream < place.stream else 'lt'}": place.when})


def page(
    actor: Actor, *, project: Project | None, person: str, kind: str, before: Place | None
) -> tuple[list[tuple[Place, Entry]], Place | None]:
    """The newest entries, and the place from which the next page goes on."""
    found = []
    for number, stream in enumerate(_streams(actor)):
        if kind and kind != stream.kind:
            continue
        rows = stream.rows
        if project:
            rows = rows.filter(**{stream.project: project})
        if person:
            rows = rows.filter(**{f"{stream.person}__username": person})
        if before:
            rows = rows.filter(_earlier(before, number, stream.time))
        for row in rows.order_by(f"-{stream.time}", "-pk")[: PAGE + 1]:
            found.append((Place(getattr(row, stream.time), number, row.pk), stream.entry(row)))
    found.sort(key=lambda placed: placed[0], reverse=True)
    return found[:PAGE], found[PAGE - 1][0] if len(found) > PAGE else None
