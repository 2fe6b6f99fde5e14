"""The later memories and commits that may say what became of a pending item."""

import datetime as dt
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from memories import names
from memories.actor import Actor
from memories.models import Memory, Status
from memories.models.upkeep import Commit
from memories.progress.proof import Pending
from memories.progress.tasks import things_in
from memories.search.fusion import best
from memories.search.scope import Filters, Scope
from memories.search.words import Words
from memories.text import prose

# A laptop's clock and the server's differ, and a commit's date has no fraction of a second.
CLOCK_SLACK = dt.timedelta(minutes=2)
_CANDIDATES = 40
_MOST = 8
_LATEST_COMMITS = 10_000
_READ_CHARS = 20_000


@dataclass(frozen=True)
class Evidence:
    text: str
    date: dt.datetime
    memory: Memory | None = None
    commit: Commit | None = None

    def __str__(self) -> str:
        return str(self.commit or self.memory)


def since(item: Memory) -> dt.datetime:
    return item.status_at or item.modified


def may_prove(witness: Memory, item: Memory) -> bool:
    """It is later, holds today, and is served to everyone whom the item is."""
    is_later = (witness.modified, witness.pk) > (since(item), item.pk) and witness.pk != item.pk
    holds = witness.is_live and witness.status in (Status.ACTIVE, Status.RESOLVED) and not witness.wrong
    same_author = witness.author_id == item.author_id
    is_seen = witness.is_shared or (same_author and not item.is_shared and witness.private <= item.private)
    is_near = witness.project_id == item.project_id or (
        witness.project.key == names.TEAM_PROJECT and not witness.project.restricted
    )
    return is_later and holds and is_seen and is_near and witness.branch in ("", item.branch)


def text_of(memory: Memory) -> str:
    return f"{memory.description}\n\n{memory.body[:_READ_CHARS]}".strip()


class Witnesses:
    """What the actor sees of one project, searched by its words, so that it needs no model."""

    def __init__(self, actor: Actor, project: str) -> None:
        self._scope = Scope(actor, Filters(projects=[project, names.TEAM_PROJECT]))
        # Other pending items resemble this one most, and prove nothing.
        pending = Memory.objects.filter(status=Status.PENDING).values_list("pk", flat=True)
        self._scope.allowed &= ~np.isin(self._scope.documents.memory, list(pending))
        self._commits: list[Commit] | None = None
        self._commits_with: dict[str, list[int]] = defaultdict(list)

    def memories(self, item: Memory) -> list[Evidence]:
        """The likeliest first."""
        words = Words(self._scope, f"{item.description}\n{item.body[:1_000]}", most_terms=24)
        likeliest = sorted(best(words.shares, _CANDIDATES), key=lambda at: -words.shares[at])
        ids = self._scope.documents.memory[likeliest].tolist()
        # The approved text, whatever the actor has proposed for it.
        found = Memory.objects.filter(modified__gte=since(item)).select_related("project").in_bulk(ids)
        usable = [found[pk] for pk in ids if pk in found and may_prove(found[pk], item)]
        return [Evidence(text_of(memory), memory.modified, memory=memory) for memory in usable[:_MOST]]

    def commits(self, item: Memory, pending: Pending) -> list[Evidence]:
        if self._commits is None:
            self._commits = list(item.project.commits.order_by("-date")[:_LATEST_COMMITS])
            for at, commit in enumerate(self._commits):
                for thing in things_in(prose.words(commit.message)):
                    self._commits_with[thing].append(at)
        things = {thing for wordings in pending.tasks for task in wordings for thing in task.things}
        shared = Counter(at for thing in things for at in self._commits_with.get(thing, ()))
        ranked = (self._commits[at] for at, _ in shared.most_common())
        later = [commit for commit in ranked if commit.date >= since(item) - CLOCK_SLACK]
        return [Evidence(commit.message, commit.date, commit=commit) for commit in later[:_MOST]]
