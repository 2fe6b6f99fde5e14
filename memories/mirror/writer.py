"""Keeping the files in step with the database, without ever writing over a person's edit."""

import fcntl
import logging
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from django.utils import timezone

from memories.mirror import files, paths
from memories.models import Memory, Project
from memories.names import fold
from memories.signals import edit_set_aside

logger = logging.getLogger(__name__)

_CHUNK = 200


@contextmanager
def locked() -> Iterator[None]:
    """One writer at a time, across threads and processes. Each reads its rows under the lock, so the newest wins."""
    with paths.absolute("mirror.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Outside the team's folder, so that a crash leaves nothing there for git to pick up.
    temporary = paths.absolute("mirror.tmp")
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with os.fdopen(descriptor, "wb") as file:
        file.write(text.encode())
    temporary.replace(path)


def holds_nothing_new(file: files.MirrorFile) -> bool:
    """We wrote it, nobody has touched it, and the database holds all that it says."""
    if file.is_edited or file.uid is None:
        return False
    return Memory.objects.filter(uid=file.uid, version__gte=file.version).exists()


def _is_ours(path: Path) -> bool:
    try:
        file = files.read(path)
    except ValueError:
        return False
    if not file.header and not file.body:
        return True  # What a power cut leaves of a file.
    return holds_nothing_new(file)


def move_to(folder: str, path: Path) -> Path:
    """Move a file under `folder`, keeping its project's folder and its name."""
    batch = f"{timezone.now():%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:6]}"
    target = paths.absolute(folder) / batch / path.parent.name / path.name
    target.parent.mkdir(parents=True, exist_ok=True)
    path.replace(target)
    _drop_empty_folder(path.parent)
    return target


def _drop_empty_folder(folder: Path) -> None:
    # A restricted project's name must not linger in the team's folder.
    if folder != paths.absolute(paths.TEAM):
        with suppress(OSError):
            folder.rmdir()


def drop_empty_folders() -> None:
    """An author's folder is named after them, so it must not outlast their files."""
    with locked():
        for folder in sorted(paths.absolute(paths.AUTHORS).rglob("*/"), reverse=True):
            _drop_empty_folder(folder)


def _set_aside(path: Path) -> None:
    target = move_to(paths.SET_ASIDE, path)
    logger.warning("%s was edited by hand. The edit is kept in %s, and becomes a proposal.", path, target)
    edit_set_aside.send(None)


def _vacate(path: Path) -> None:
    if not path.exists():
        return
    holder = Memory.objects.filter(mirror_key=fold(paths.relative(path))).values_list(
        "mirror_path", flat=True
    )
    if holder.first() == paths.relative(path):
        return
    if _is_ours(path):
        path.unlink()
        _drop_empty_folder(path.parent)
    else:
        _set_aside(path)


def _write_memories(ids: list[int]) -> None:
    for start in range(0, len(ids), _CHUNK):
        with locked():
            for memory in files.for_rendering(Memory.objects.filter(pk__in=ids[start : start + _CHUNK])):
                path = paths.absolute(memory.mirror_path)
                if path.exists() and not _is_ours(path):
                    _set_aside(path)
                _write(path, files.render(memory))


def _write_projects(projects: Iterable[Project]) -> None:
    with locked():
        for project in projects:
            _write(paths.absolute(paths.project_file(project)), files.render_project(project))


def drop_project_file(path: str) -> None:
    with locked():
        paths.absolute(path).unlink(missing_ok=True)


def update(memories: Mapping[int, set[str]], project_ids: set[int], **signal: object) -> None:
    """Follow a commit. `memories` maps each changed id to the paths that it has left."""
    if project_ids:
        _write_projects(Project.objects.filter(pk__in=project_ids))
    # Left paths go first: on a file system that ignores case, `a.md` renamed to `A.md` is one file.
    if left := set().union(*memories.values()):
        with locked():
            for path in left:
                _vacate(paths.absolute(path))
    _write_memories(list(memories))


def repair() -> list[Path]:
    """Finish what a crash or a full disk cut short. Returns the files that only `sync` can account for."""
    current = set()
    unaccounted: list[Path] = []
    known = {row[0]: row[1:] for row in Memory.objects.values_list("uid", "pk", "version", "mirror_path")}
    for path in paths.files_under(paths.TEAM, paths.AUTHORS):
        try:
            file = files.read(path)
        except (OSError, ValueError):
            unaccounted.append(path)
            continue
        _, version, home = known.get(file.uid, (None, -1, ""))  # type: ignore[arg-type]
        if paths.relative(path) == home and file.version >= version:
            current.add(file.uid)
        if file.is_edited or file.version > version:
            unaccounted.append(path)
        elif paths.relative(path) != home:
            with locked():
                _vacate(path)
    _write_memories([pk for uid, (pk, _, _) in known.items() if uid not in current])
    _write_projects(Project.objects.all())
    return [path for path in unaccounted if path.exists() and not _is_ours(path)]
