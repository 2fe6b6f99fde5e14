"""A generated store, written through the actions: 40 projects, links, edits, pending work and deliveries."""

import datetime as dt
import itertools
import random
from typing import Any

from django.utils import timezone

from memories import actions
from memories.actor import READ, WRITE, Actor
from memories.models import Conflict, Memory, User
from memories.models.deliveries import Delivery, Recall

PROJECTS = 40
ONE_WAITS_IN = 30
_SYLLABLES = ["ba", "ce", "di", "fo", "gu", "ka", "lo", "mi", "nu", "pe", "ra", "si", "to", "vu", "ze", "xo"]
WORDS = ["".join(parts) + "n" for parts in itertools.product(_SYLLABLES, repeat=3)]
# As in real text, a few words are everywhere and most are rare.
_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(10, len(WORDS) + 10)))
_CHUNK = 300


def _person(name: str, **roles: Any) -> User:
    return User.objects.filter(username=name).first() or actions.add_user(
        Actor.job("benchmark"), name, **roles
    )


class Store:
    def __init__(self) -> None:
        self.admin = Actor(_person("admin", admin=True))
        self.reviewer = Actor(_person("reviewer", reviews_all=True))
        scopes = frozenset((READ, WRITE))
        self.agents = [
            Actor(_person(f"writer{n}"), scopes, source="mcp", agent="claude-code") for n in range(5)
        ]
        self._chance = random.Random(4)
        actions.configure_project(
            self.admin, actions.ensure_project(self.admin, "restricted"), restricted=True
        )

    def _words(self, count: int) -> str:
        return " ".join(self._chance.choices(WORDS, cum_weights=_WEIGHTS, k=count))

    def _note(self, number: int) -> dict[str, Any]:
        chance = self._chance
        paragraphs = [self._words(chance.randint(15, 40)) + "." for _ in range(chance.randint(1, 4))]
        links = [f"[[note-{chance.randint(0, number)}]]" for _ in range(chance.randint(0, 2))]
        return {
            "project": f"project-{number % PROJECTS}",
            "name": f"note-{number}",
            "description": self._words(8),
            "body": "\n\n".join([*paragraphs, " ".join(links)]),
            "tags": [self._words(1)],
            "status": "pending" if chance.random() < 0.03 else "active",
        }

    @actions.writing()
    def _add(self, numbers: range) -> None:
        """Of the proposals, four in five are new memories and the others edits."""
        chance, waiting = self._chance, len(numbers) // ONE_WAITS_IN
        new, agent = waiting - waiting // 5, chance.choice(self.agents)
        notes = [self._note(number) for number in numbers]
        approved = [written.memory for written in actions.create_memories(self.reviewer, notes[new:])]
        actions.create_memories(agent, notes[:new])
        for memory in chance.sample(approved, waiting - new):
            actions.update_memory(agent, memory.pk, {"body": f"{self._words(5)} {memory.body}"})
        if len(approved) > 1:
            Conflict.objects.create(
                first=approved[0], second=approved[1], reason="They give different ports."
            )
        receivers = [
            {"user": agent.user, "session": f"s{number // 10}", "created": self._in_the_last_month()}
            for number in numbers
        ]
        recalls = Recall.objects.bulk_create(
            Recall(**one, silent=bool(at % 2)) for at, one in enumerate(receivers)
        )
        Delivery.objects.bulk_create(
            Delivery(**one, recall=recall, memory=chance.choice(approved[:20]))
            for one, recall in zip(receivers, recalls, strict=True)
            if not recall.silent
        )

    def _in_the_last_month(self) -> dt.datetime:
        return timezone.now() - dt.timedelta(days=self._chance.uniform(0, 30))

    def grow_to(self, size: int) -> None:
        for start in range(Memory.objects.count(), size, _CHUNK):
            self._add(range(start, min(start + _CHUNK, size)))
