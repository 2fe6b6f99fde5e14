"""Where the mirror's files go. Paths are relative to the data folder."""

import os
from pathlib import Path

from django.conf import settings

from memories.models import Memory, Project
from memories.names import file_name, fold
from memories.sql import fetch

# Approved, non-raw memories of open projects, and nothing else: this folder can go into git.
TEAM = "memories"
AUTHORS = "private/authors"
PROJECTS = "private/projects"
# Files that were edited by hand and stood in the way of a write. They wait here for `sync`.
SET_ASIDE = "private/edits/waiting"
TAKEN = "private/edits/taken"


def absolute(path: str) -> Path:
    return Path(settings.DATA_DIR) / path


def relative(path: Path) -> str:
    return path.relative_to(settings.DATA_DIR).as_posix()


def files_under(*folders: str) -> list[Path]:
    """The Markdown files, without links to elsewhere and without hidden folders such as `.git`."""
    found = []
    for folder in map(absolute, folders):
        for parent, subfolders, file_names in os.walk(folder):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            named = (
                Path(parent, name) for name in file_names if name.lower().endswith(".md") and name[0] != "."
            )
            found += [path for path in named if not path.is_symlink()]
    return sorted(found)


def project_file(project: Project) -> str:
    return f"{PROJECTS}/{file_name(project.name)}.json"


def _is_taken(key: str) -> bool:
    # Plain SQL: it runs for every write.
    return bool(fetch("SELECT 1 FROM memories_memory WHERE mirror_key = %s", [key]))


def place(memory: Memory) -> None:
    """Give the memory a path that no other memory has, even on a file system that ignores case."""
    is_teams = memory.is_shared and memory.is_live and not memory.raw and not memory.project.restricted
    folder = TEAM if is_teams else f"{AUTHORS}/{file_name(memory.author.username)}"
    stem = f"{folder}/{file_name(memory.project.name)}/{file_name(memory.name)}"
    plain, distinct = f"{stem}.md", f"{stem}~{memory.uid.hex[:12]}.md"
    if memory.is_live and memory.mirror_path in (plain, distinct):
        return
    is_free = memory.is_live and not _is_taken(fold(plain))
    memory.mirror_path = (
        plain if is_free or (memory.is_live and memory.mirror_key == fold(plain)) else distinct
    )
    memory.mirror_key = fold(memory.mirror_path)
