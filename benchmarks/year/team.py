"""How the team and its agents behave. The shares below are assumptions, not measurements."""

import datetime as dt
from collections import Counter
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.year.world import CHORES, FACTS, SERVICES, TRAP_PROMPTS, TRAPS, Fact, chance
from hippocampus.client import citations
from hippocampus.client.cited_code import WorkingTree
from hippocampus.client.http import Client, ClientError

PROJECT = "shop"
CHANGES_A_WEEK = 2
QUESTIONS_A_WEEK = 10
# Whoever changes a fact writes a note, and of those some also supersede the old one.
WRITES_IT_DOWN, SUPERSEDES = 0.8, 0.4
WRONG_NOTES_A_WEEK = COPIES_A_WEEK = 0.5
NOTICES_WRONG, REPORTS_HELPFUL = 0.7, 0.3
REVIEWER_IS_RIGHT = 0.95


class Team:
    def __init__(self, reviewer: Client, writers: list[Client], code: Path, seed: int) -> None:
        self.reviewer, self.writers, self.code, self.seed = reviewer, writers, code, seed
        self.counts: Counter[str] = Counter()
        self.truth: dict[Fact, str] = {}
        self.notes: dict[int, tuple[Fact, str]] = {}
        self.trap_notes: dict[int, int] = {}
        self.chores: dict[int, tuple[str, tuple[str, ...]]] = {}
        self.done: set[int] = set()
        self.week = 0

    def dice(self, *occasion: object) -> Any:
        return chance(self.seed, self.week, *occasion)

    def save(self, dice: Any, body: str, **fields: Any) -> int:
        """A writer proposes it, and the reviewer approves it the same day without checking it."""
        name = f"note-{dice.getrandbits(40):x}"
        saved = dice.choice(self.writers).post(
            "memories/", {"project": PROJECT, "name": name, "body": body, **fields}
        )
        self.reviewer.post(f"memories/{saved['id']}/approve/")
        return saved["id"]

    def write_note(self, dice: Any, fact: Fact, value: str) -> int:
        service, kind = fact
        is_cited = kind.is_in_code and dice.random() < 0.5 and value == self.truth[fact]
        cited = [citations.cite(f"{service}_{kind.name}.py:1", self.code)] if is_cited else []
        note = self.save(
            dice, dice.choice(kind.wordings).format(service=service, value=value), citations=cited
        )
        self.notes[note] = (fact, value)
        return note

    def is_true(self, note: int) -> bool:
        fact, value = self.notes[note]
        return self.truth[fact] == value

    def set_truth(self, fact: Fact, value: str) -> None:
        self.truth[fact] = value
        (self.code / f"{fact[0]}_{fact[1].name}.py").write_text(f"{fact[0]}_{fact[1].name} = {value!r}\n")

    def begin(self) -> None:
        for at, fact in enumerate(FACTS):
            dice = self.dice("begin", at)
            self.set_truth(fact, dice.choice(fact[1].values))
            note = self.write_note(dice, fact, self.truth[fact])
            if dice.random() < 0.3:
                self.reviewer.post(f"memories/{note}/verify/")

    def other_value(self, dice: Any, fact: Fact) -> str:
        return dice.choice([value for value in fact[1].values if value != self.truth[fact]])

    def change_things(self) -> None:
        for at in range(CHANGES_A_WEEK):
            dice = self.dice("change", at)
            fact = dice.choice(FACTS)
            old, new = self.truth[fact], self.other_value(dice, fact)
            known = [note for note, said in self.notes.items() if said == (fact, old)]
            self.set_truth(fact, new)
            if fact[1].name == "library":
                commit = {
                    "sha": f"{dice.getrandbits(64):016x}",
                    "message": f"Replace {old} with {new} in {fact[0]}",
                }
                self.writers[0].post("commits/", {"project": PROJECT, "commits": [commit]})
            if dice.random() < WRITES_IT_DOWN:
                supersedes = dice.random() < SUPERSEDES
                note = self.write_note(dice, fact, new)
                for earlier in known[-1:] if supersedes else []:
                    self.unless_settled(f"memories/{earlier}/supersede/", {"by": note})
        dice = self.dice("wrong")
        if dice.random() < WRONG_NOTES_A_WEEK:
            fact = dice.choice(FACTS)
            self.write_note(dice, fact, self.other_value(dice, fact))
        dice = self.dice("copy")
        if dice.random() < COPIES_A_WEEK:
            fact = dice.choice(FACTS)
            self.write_note(dice, fact, self.truth[fact])
        tree = WorkingTree(self.code)
        citations.report(
            self.writers[0], tree, PROJECT, list(citations.check(self.writers[0], tree, PROJECT))
        )

    def unless_settled(self, path: str, body: dict[str, Any]) -> None:
        try:
            self.reviewer.post(path, body)
        except ClientError as error:
            if error.status != 409:
                raise

    def recall(self, agent: Client, prompt: str, session: str) -> list[dict[str, Any]]:
        asked = {"prompt": prompt, "session": f"{self.week}-{session}", "current_project": PROJECT}
        return agent.post("recall/", asked)["results"]

    def ask_questions(self, day: int) -> None:
        for at in range(day, QUESTIONS_A_WEEK, 2):
            dice = self.dice("question", at)
            fact, agent = dice.choice(FACTS), dice.choice(self.writers)
            given = self.recall(agent, dice.choice(fact[1].questions).format(service=fact[0]), f"q{at}")
            about = [one for one in given if one["id"] in self.notes and self.notes[one["id"]][0] == fact]
            self.score(fact, given, about)
            roll = dice.random()
            if about and self.is_true(about[0]["id"]):
                if roll < REPORTS_HELPFUL:
                    agent.post(f"memories/{about[0]['id']}/outcome/", {"good": True})
            elif roll < NOTICES_WRONG:
                for one in about[:1]:
                    agent.post(f"memories/{one['id']}/outcome/", {"good": False})
                if not any(self.is_true(one["id"]) for one in about):
                    self.write_note(dice, fact, self.truth[fact])

    def score(self, fact: Fact, given: list[dict[str, Any]], about: list[dict[str, Any]]) -> None:
        is_written = (fact, self.truth[fact]) in self.notes.values()
        is_first = bool(about) and given[0] == about[0] and self.is_true(about[0]["id"])
        unmarked = [one for one in about if one["trust"] != "stale" and not one["disputed_with"]]
        self.counts.update(
            questions=1,
            first=is_first,
            written=is_written,
            superseded=any(one["status"] == "superseded" for one in given),
            outdated=any(not self.is_true(one["id"]) for one in unmarked),
            twice=sum(self.is_true(one["id"]) for one in about) > 1,
        )

    def meet_traps(self) -> None:
        for at in range(2):
            dice = self.dice("trap", at)
            trap = dice.randrange(len(TRAPS))
            error, fix = TRAPS[trap]
            given = self.recall(
                dice.choice(self.writers), dice.choice(TRAP_PROMPTS).format(error=error), f"t{at}"
            )
            is_warned = any(self.trap_notes.get(one["id"]) == trap for one in given)
            if trap in self.trap_notes.values():
                self.counts.update(traps=1, unwarned=not is_warned)
            if not is_warned:
                self.trap_notes[self.save(dice, f"When you see `{error}`, {fix}.", tags=["error"])] = trap

    def do_chores(self) -> None:
        dice = self.dice("chore")
        waiting = [item for item in self.chores if item not in self.done]
        if len(waiting) > 2:
            item = dice.choice(waiting)
            service, reports = self.chores[item]
            self.save(dice, dice.choice(reports).format(service=service))
            self.done.add(item)
        elif chores := list(product(SERVICES, CHORES))[len(self.chores) :]:
            service, (asked, reports) = chores[0]
            self.chores[self.save(dice, asked.format(service=service), status="pending")] = (service, reports)

    def seems_true(self, note: int) -> bool:
        return self.is_true(note) == (self.dice("review", self.notes[note][1]).random() < REVIEWER_IS_RIGHT)

    def review(self) -> None:
        """Once a week the reviewer clears the queue, and looks up the truth of what is in doubt."""
        for conflict in list(self.reviewer.pages("conflicts/")):
            sides = [memory["id"] for memory in conflict["memories"]]
            if (
                self.reviewer.get(f"memories/{sides[0]}/")["status"] == "active"
                and set(sides) <= self.notes.keys()
            ):
                self.counts.update(decisions=1)
                keep = next((side for side in sides if self.seems_true(side)), sides[-1])
                self.unless_settled(f"conflicts/{conflict['id']}/settle/", {"keep": keep})
        for doubt in list(self.reviewer.pages("doubts/")):
            self.counts.update(decisions=1)
            self.answer(doubt["id"], doubt["memory"]["id"])
        for proposal in list(self.reviewer.pages("proposals/")):
            self.counts.update(decisions=1)
            self.unless_settled(f"memories/{proposal['memory']}/approve/", {})

    def answer(self, doubt: int, note: int) -> None:
        if note in self.chores:
            answer = "close" if note in self.done else "confirm"
        else:
            answer = "confirm" if note not in self.notes or self.seems_true(note) else "retire"
        self.unless_settled(f"doubts/{doubt}/answer/", {"answer": answer})
        if answer == "retire":
            fact = self.notes[note][0]
            if (fact, self.truth[fact]) not in self.notes.values():
                self.write_note(self.dice("correct", self.notes[note][1]), fact, self.truth[fact])

    def finish(self) -> Counter[str]:
        pending = {memory["id"] for memory in self.reviewer.pages("memories/", status="pending")}
        closed_early = self.chores.keys() - self.done - pending
        self.counts.update(
            done=len(self.done), left_open=len(self.done & pending), closed_early=len(closed_early)
        )
        return self.counts


def day(week: int, weekday: int) -> dt.datetime:
    return dt.datetime(2026, 1, 5, 9, tzinfo=dt.UTC) + dt.timedelta(weeks=week, days=weekday)
