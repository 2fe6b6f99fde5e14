"""`sync --full`: trust the files, and rebuild every memory and index from them."""

import json
import uuid
from functools import partial
from pathlib import Path

from django.db import transaction

from memories.actions import rebuild, store
from memories.actor import Actor
from memories.errors import Refusal
from memories.mirror import files, paths, project_files, writer
from memories.mirror.files import MirrorFile
from memories.models import Memory
from memories.search import index
from memories.sync.edits import SOURCE, SyncReport, given_in, readable_files, set_apart


def _restore_projects(actor: Actor, report: SyncReport) -> None:
    described = {}
    for path in project_files.all_paths():
        try:
            described[path] = json.loads(files.read_text(path))
        except (OSError, ValueError, RecursionError) as error:
            report.problem(path, error)
    for path, settings in described.items():
        try:
            for problem in rebuild.restore_project(actor, settings):
                report.problem(path, problem)
        except Refusal as refusal:
            report.problem(path, refusal)


def _newest_files(report: SyncReport) -> list[Path]:
    """One file for each memory: a crash in mid-move, or a copy, can leave two."""
    newest: dict[uuid.UUID | Path, tuple[tuple[int, bool], bool, Path]] = {}
    for file in readable_files(report, paths.TEAM, paths.AUTHORS, paths.SET_ASIDE):
        key, rank = file.uid or file.path, (file.version, file.is_edited)
        if key not in newest or rank > newest[key][0]:
            newest[key] = (rank, file.uid is None, file.path)
    # Notes written by hand come last, so that they take no id that a file claims.
    return [path for _, _, path in sorted(newest.values(), key=lambda entry: entry[1:])]


def _restore(actor: Actor, file: MirrorFile, report: SyncReport) -> Memory:
    place = paths.relative(file.path)
    given = {"review": "approved" if place.startswith(f"{paths.TEAM}/") else "proposed"} | given_in(file)
    with store.writing():
        written = rebuild.restore_memory(actor, file, given)
        if file.is_edited or place.startswith(paths.SET_ASIDE):
            transaction.on_commit(partial(set_apart, file))
            store.touch_memory(written.memory)
    report.counts[written.result] += 1
    return written.memory


def rebuild_from_files() -> SyncReport:
    report = SyncReport()
    actor = Actor.job(SOURCE)
    found = _newest_files(report)
    relations: dict[int, tuple[object, object]] = {}
    # One transaction: were it cut short, files would have been rewritten without their relations.
    with store.writing():
        _restore_projects(actor, report)
        for path in found:
            try:
                file = files.read(path)
                memory = _restore(actor, file, report)
            except (OSError, ValueError, Refusal) as error:
                report.problem(path, error)
                continue
            related = (file.header.get("superseded_by"), file.header.get("derived_from"))
            if any(related):
                relations[memory.pk] = related
        rebuild.restore_relations(actor, relations)
    index.rebuild()
    writer.repair()
    return report
