"""Folders with namesakes, renames, deletions and edits on both sides, imported in any order of files."""

import itertools
import os
import random

import pytest

from connectors.importing import reading, storing
from memories import access, actions
from memories.models import Batch, Memory, Proposal, Revision
from tests.connectors.importing.samples import write, zipped

FOLDERS = ("shop", "shop/api", "shop/web", "blog")
NAMES = ("setup.md", "index.md", "deploy.md", "AGENTS.md")
PATHS = [f"{folder}/{name}" for folder in FOLDERS for name in NAMES]
SEEDS = range(int(os.environ.get("IMPORT_SEEDS", 6)))


class World:
    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), itertools.count()
        self.files = {path: self.lines() for path in self.random.sample(PATHS, 6)}
        self.written_here = []

    def line(self):
        words = ("".join(self.random.choices("abcdefghiklmnoprstu", k=6)) for _ in range(4))
        return f"Fact {next(self.numbers)} {' '.join(words)}."

    def lines(self):
        return [self.line() for _ in range(self.random.randint(1, 4))]

    def change_the_source(self):
        path, other = self.random.sample(list(self.files), 2)
        free = self.random.choice([one for one in PATHS if one not in self.files])
        lines = self.files[path]
        at = self.random.randrange(len(lines))
        change = self.random.choice(
            ("add", "copy", "rename", "rename and edit", "delete", "swap", "edit", "insert")
        )
        if "edit" in change:
            lines[at] = self.line()
        if change == "insert":
            lines.insert(at, self.line())
        elif change == "swap":
            self.files[path], self.files[other] = self.files[other], lines
        elif change in ("add", "copy"):
            self.files[free] = self.lines() if change == "add" else list(lines)
        elif change.startswith("rename"):
            self.files[free] = self.files.pop(path)
        elif change == "delete" and len(self.files) > 3:
            del self.files[path]

    def edit_here(self, person):
        memory = self.random.choice(list(access.served(person.actor).order_by("pk")))
        lines = memory.body.split("\n")
        self.written_here.append(self.line())
        lines.insert(self.random.randint(0, len(lines)), self.written_here[-1])
        actions.update_memory(person.actor, memory.pk, {"body": "\n".join(lines)})

    def save(self, top, as_zip):
        texts = {path: "\n\n".join(lines) + "\n" for path, lines in self.files.items()}
        if as_zip:
            name = f"notes ({next(self.numbers)}).zip"
            return write(top, {name: zipped(texts)}) / name
        for file in top.glob("notes/**/*.md"):
            file.unlink()
        return write(top / "notes", texts)


def stored():
    return [model.objects.count() for model in (Memory, Revision, Proposal, Batch)]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_line_is_lost_and_a_second_import_changes_nothing(
    bring, reviewer, writer, teammate, tmp_path, monkeypatch, seed
):
    world = World(seed)
    importer, as_zip = (reviewer, writer)[seed % 2], seed % 3 == 2
    monkeypatch.setattr(reading, "reading_order", lambda planned: world.random.random())
    monkeypatch.setattr(reading, "_CHUNK_ENTRIES", 4)
    monkeypatch.setattr(storing, "_CHUNK", 3)
    for _ in range(3):
        path = world.save(tmp_path, as_zip)
        report = bring(importer, path)
        before = stored()

        again = bring(importer, path)

        assert again.counts.keys() <= {"duplicate", "skipped"}, again.outcomes
        assert stored() == before
        assert "failed" not in report.counts, report.outcomes
        # A reviewer approves what is plain, and leaves open what overlaps an edit or asks for archiving.
        for memory in access.awaiting_review(reviewer.actor):
            actions.approve_memory(reviewer.actor, memory.pk)
        waiting = Proposal.objects.filter(state="open", kind="edit")
        for proposal in waiting.exclude(reason__contains="also changed here"):
            actions.approve_proposal(reviewer.actor, proposal.pk)
        served = "\n".join(access.served(teammate.actor).values_list("body", flat=True))
        asked = "\n".join(proposal.changes.get("body", "") for proposal in waiting)
        lines = [line for lines in world.files.values() for line in lines]
        assert [line for line in lines if line not in served + asked] == []
        assert [line for line in world.written_here if line not in served] == []
        # What the source no longer says is before a reviewer, unless an edit here holds it in place.
        in_force = access.served(teammate.actor).exclude(proposals__in=Proposal.objects.filter(state="open"))
        current = {*lines, *world.written_here, ""}
        stale = [line for memory in in_force for line in memory.body.split("\n") if line not in current]
        assert as_zip or stale == []
        for _ in range(world.random.randint(1, 3)):
            world.change_the_source()
        for _ in range(world.random.randint(0, 2)):
            world.edit_here(reviewer)
