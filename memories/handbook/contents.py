"""One project's handbook, as one reader may see it."""

import datetime as dt
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from django.core.cache.backends.locmem import LocMemCache
from django.db.models import Count, Q
from django.db.models.functions import Left

from memories import access, limits, names
from memories.actor import Actor
from memories.handbook.entries import SECTIONS, Entry, read_entries
from memories.handbook.topics import find_topics
from memories.models import Memory, Project, Retelling, Revision, Status
from memories.models.memory import SHARED
from memories.search.labels import tag_key
from memories.search.scope import project_ids

EVERY_PROJECT, NO_TOPIC = "In every project", "Other"
_SHOWN = (
    *("name", "description", "author__username", "modified", "status_note"),
    *("pinned", "private", "review", "status", "trust", "wrong", "branch"),
)
# A change to any note makes new topics at once. Vectors arrive later, and count within the hour.
_known_topics = LocMemCache("topics", {"TIMEOUT": 3_600, "OPTIONS": {"MAX_ENTRIES": 40}})


class Section(NamedTuple):
    key: str
    title: str
    total: int
    entries: list[Entry]

    @property
    def groups(self) -> list[tuple[str, list[Entry]]]:
        """Decisions by month, and the rest by topic."""
        groups = defaultdict(list)
        for entry in self.entries:
            groups[f"{entry.modified:%B %Y}" if self.key == "decisions" else entry.topic].append(entry)
        if self.key == "decisions":
            return list(groups.items())
        return sorted(groups.items(), key=lambda group: _topic_order(group[0], len(group[1])))


def _topic_order(topic: str, size: int) -> tuple[bool, bool, int, str]:
    return topic != EVERY_PROJECT, topic == NO_TOPIC, -size, topic


class Handbook:
    """The project's notes, and the rules of `team`. `shared_only` leaves out what only the actor is served."""

    def __init__(self, actor: Actor, project: Project, *, shared_only: bool = False) -> None:
        self.project = project
        self._served = access.served(actor).filter(SHARED if shared_only else Q(), raw=False)
        projects = [project.pk, *project_ids([names.TEAM_PROJECT])]
        self._here = self._served.filter(project__in=projects)
        self._by_id = {
            pk: entry
            for pk, entry in read_entries(self._here).items()
            if entry.project_id == project.pk or (entry.successor or entry).section == "rules"
        }
        self.entries = [entry for entry in self._by_id.values() if not entry.successor]
        self._retellings = Retelling.objects.filter(memory__project__in=projects)
        for entry, count in self._retold(Q()):
            entry.retold = count
        # A dispute with a note that the export leaves out is left out with it.
        for pair in access.conflicts(actor).filter(first__project=project).values_list("first", "second"):
            if all(pk in self._by_id for pk in pair):
                for pk in pair:
                    self._by_id[pk].is_disputed = True
        topics = self._topics()
        for entry in self.entries:
            entry.topic = topics.get(entry.pk, NO_TOPIC) if entry.project_id == project.pk else EVERY_PROJECT

    def _retold(self, when: Q) -> list[tuple[Entry, int]]:
        counts = self._retellings.filter(when).values_list("memory").annotate(count=Count("pk"))
        return [(self._by_id[pk], count) for pk, count in counts.order_by("-count") if pk in self._by_id]

    def _topics(self) -> dict[int, str]:
        # Keyed by the very notes, so that nobody is shown a topic named after a note they may not see.
        versions = [(one.pk, one.version) for one in self._by_id.values()]
        key = hashlib.sha256(repr((self.project.key, self.project.created, versions)).encode()).hexdigest()
        memories = self._served.filter(project=self.project)
        return (
            _known_topics.get_or_set(key, lambda: find_topics(memories, len(versions), self.project.name))
            or {}
        )

    @cached_property
    def topics(self) -> list[tuple[str, int]]:
        counts = Counter(entry.topic for entry in self.entries)
        return sorted(counts.items(), key=lambda item: _topic_order(*item))

    def sections(self, *, topic: str = "", tag: str = "", part: slice = slice(None)) -> list[Section]:
        """Those that hold anything, each cut to `part`: pinned, retold and helpful notes first, then the newest.

        Decisions go by date alone.
        """
        held = defaultdict(list)
        for entry in self.entries:
            if topic in ("", entry.topic) and (not tag or tag_key(tag) in map(tag_key, entry.tags)):
                held[entry.section].append(entry)
        for key in held.keys() - {"decisions"}:
            held[key].sort(key=attrgetter("pinned", "retold", "strength"), reverse=True)
        return [Section(key, SECTIONS[key], len(held[key]), held[key][part]) for key in SECTIONS if held[key]]

    def news(self, since: dt.datetime, most: int) -> list[Section]:
        """What is new, reversed and told again. A note is new to the team when it is approved."""
        approvals = Revision.objects.filter(action="approved", created__gt=since, proposal=None)
        approved = set(approvals.values_list("memory", flat=True))
        new, changed = approved | self._ids(created__gt=since), self._ids(modified__gt=since)
        superseded = self._ids(status=Status.SUPERSEDED, status_at__gt=since)
        for entry in self.entries:
            entry.is_new = entry.pk in new
        reversed_ = [entry for entry in self._by_id.values() if entry.pk in superseded]
        successors = {entry.successor.pk for entry in reversed_ if entry.successor}
        current = [one for one in self.entries if one.section != "closed" and one.pk not in successors]
        found = {
            "Reversed": reversed_,
            "Told again": [entry for entry, _ in self._retold(Q(created__gt=since))],
            "New": [entry for entry in current if entry.is_new],
            "Changed": [entry for entry in current if entry.pk in changed and not entry.is_new],
        }
        return [
            Section(names.fold(title), title, len(all_), all_[:most]) for title, all_ in found.items() if all_
        ]

    def _ids(self, **conditions: object) -> set[int]:
        return set(self._here.filter(**conditions).order_by().values_list("pk", flat=True))

    def load(self, sections: Iterable[Section], body_chars: int = limits.BODY_CHARS) -> None:
        """Give `memory` to the entries of these sections, and to what they replaced or were replaced by."""
        wanted = {
            one.pk: one
            for section in sections
            for entry in section.entries
            for one in (entry, entry.successor or entry, *entry.replaced)
        }
        memories = Memory.objects.filter(pk__in=wanted).select_related("author").only(*_SHOWN)
        for memory in memories.annotate(opening=Left("body", body_chars)):
            memory.body = memory.opening
            wanted[memory.pk].memory = memory
