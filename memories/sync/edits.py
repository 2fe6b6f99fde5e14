"""`sync`: what people changed in the mirror's files comes in as proposals."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction
from django_q.tasks import async_task

from memories import actions, field_values, fields, names
from memories.actions import Result, Written, store
from memories.actor import Actor
from memories.errors import Clash, Refusal
from memories.mirror import files, paths, writer
from memories.mirror.files import MirrorFile
from memories.models import Memory, Trust
from memories.redaction import mask

logger = logging.getLogger(__name__)

SOURCE = "mirror"
_INDEX_FILES = ("memory.md", "readme.md")
# Who may see a memory is decided in the app, by someone who is signed in.
_NOT_BY_EDIT = ("review", "private")


@dataclass
class SyncReport:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def problem(self, path: Path, cause: object) -> None:
        self.problems.append(mask(f"{paths.relative(path)}: {cause}"))


def readable_files(report: SyncReport, *folders: str) -> Iterator[MirrorFile]:
    for path in paths.files_under(*folders):
        try:
            file = files.read(path)
        except FileNotFoundError:
            continue
        except (OSError, ValueError) as error:
            report.problem(path, error)
            continue
        if file.uid or (path.name.lower() not in _INDEX_FILES and file.body.strip()):
            yield file


def given_in(file: MirrorFile) -> dict[str, Any]:
    """The file's fields. A note written by hand takes its name and project from its place."""
    folder = file.path.parent
    place = {
        "name": file.path.stem,
        "project": "general" if folder == paths.absolute(paths.TEAM) else folder.name,
    }
    stated = {name: value for name, value in file.header.items() if name in fields.WRITABLE}
    given = place | {name: value for name, value in stated.items() if value != "" or name == "description"}
    if isinstance(given.get("tags"), str):
        given["tags"] = names.split_tags(given["tags"])
    return given | {"body": file.body}


def set_apart(file: MirrorFile) -> None:
    """Keep a file that has been taken in, out of the mirror's way and with its secrets masked."""
    with writer.locked():
        if file.path.exists():
            kept = writer.move_to(paths.TAKEN, file.path)
            kept.write_bytes(mask(files.read_text(kept)).encode())


def _lines(text: str) -> list[str]:
    # Editors change line endings and the last newline on their own.
    return text.strip().splitlines()


def _proposable(file: MirrorFile, base: dict[str, Any], report: SyncReport) -> dict[str, Any]:
    changes = field_values.differences(base, fields.clean(given_in(file)).values)
    if _lines(file.body) == _lines(base.get("body", "")):
        changes.pop("body", None)
    refused = [name for name in _NOT_BY_EDIT if name in changes]
    refused += ["trust"] if changes.get("trust") == Trust.VERIFIED else []
    if refused:
        report.problem(file.path, f"left out {', '.join(refused)}: only a reviewer sets that, in the app")
    return {name: value for name, value in changes.items() if name not in refused}


def _take_edit(actor: Actor, file: MirrorFile, memory: Memory, report: SyncReport) -> Written:
    seen = memory.revisions.filter(version=file.version).first()
    changes = _proposable(file, seen.snapshot if seen else field_values.snapshot(memory), report)
    edit = partial(actions.update_memory, actor, memory.pk, changes)
    reason = f"Edited in {file.path.name}"
    try:
        return edit(version=file.version if seen else None, merge=True, reason=reason)
    except Clash as clash:
        if clash.code != "edits_overlap" or not memory.is_shared:
            raise
    # A reviewer sees the file's text against the current one, and decides.
    return edit(reason=f"{reason}, from version {file.version}")


def _take(actor: Actor, file: MirrorFile, report: SyncReport) -> Written:
    identity = {"uid": file.uid} if file.uid else {"mirror_path": paths.relative(file.path)}
    if memory := Memory.objects.filter(**identity).first():
        return _take_edit(actor, file, memory, report)
    if file.uid:
        raise Clash("the database does not hold this memory; `hippocampus sync --full` brings it back")
    if paths.relative(file.path).startswith(paths.AUTHORS):
        raise Clash(f"a new note goes in {paths.TEAM}/<project>/, or comes in with `hippocampus import`")
    given = _proposable(file, {"private": False, "review": "proposed"}, report)
    return actions.save_memory(actor, given, reason=f"Added as {file.path.name}")


def _take_in(*folders: str) -> SyncReport:
    report = SyncReport()
    actor = Actor.job(SOURCE, proposing=True)
    for file in readable_files(report, *folders):
        if writer.holds_nothing_new(file):
            continue
        try:
            with store.writing():
                # Registered first, so the file is out of the way before the mirror follows this write.
                transaction.on_commit(partial(set_apart, file))
                written = _take(actor, file, report)
                store.touch_memory(written.memory)
        except (Refusal, OSError) as error:
            report.problem(file.path, error)
        else:
            report.counts[Result.PROPOSED if written.result == Result.CREATED else written.result] += 1
    return report


def sync() -> SyncReport:
    """A deleted file deletes nothing: it is written again."""
    report = _take_in(paths.SET_ASIDE, paths.TEAM, paths.AUTHORS)
    writer.repair()
    return report


def take_in_later(**signal: object) -> None:
    async_task("memories.sync.edits.take_in_set_aside")


def take_in_set_aside() -> None:
    for problem in _take_in(paths.SET_ASIDE).problems:
        logger.warning("Could not take in %s", problem)
