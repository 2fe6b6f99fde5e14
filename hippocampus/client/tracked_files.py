"""What git knows of the files of an import: their repository, their link at its remote, and their last commit."""

import io
import posixpath
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import click

from connectors.formats import addresses
from connectors.formats.documents import Omission
from connectors.formats.sources import Source, Tree, is_read
from hippocampus.client.git import git, git_bytes
from hippocampus.client.repository import Repository

_DATED = ("*.md", "*.mdx", "*.mdc", "*.markdown", "*rules")


def describe(tree: Tree, repository: Repository) -> None:
    """Add it to a tree that was read from a working copy."""
    if not repository.is_git or tree.root is None or not tree.root.is_relative_to(repository.root):
        return
    folder = tree.root.relative_to(repository.root).as_posix()
    if not tree.in_repository and folder != ".":
        return
    tree.address, tree.above = address(repository, folder), PurePosixPath(folder).parts
    with suppress(click.ClickException):  # Without git, the files are still worth having.
        tracked = set(_names(repository, "ls-files", "-z"))
        edited = set(_names(repository, "diff", "--name-only", "-z", "HEAD"))
        ignored = tuple(_names(repository, "ls-files", "-z", "-oi", "--exclude-standard", "--directory"))
        dates = _last_commits(repository, "HEAD", folder)
        for source in tree.sources.values():
            name = posixpath.normpath(f"{folder}/{source.path}")
            source.ignored_by_git = name.startswith(ignored) and not f"{folder}/".startswith(ignored)
            if name in tracked:
                source.origin = _link(repository, name) or source.origin
                source.modified = source.modified if name in edited else dates.get(name, source.modified)


def address(repository: Repository, folder: str) -> str:
    return addresses.join(repository.remote or addresses.of_folder(Path(repository.main_root)), folder)


def committed(repository: Repository, commit: str, path: str, stack: ExitStack) -> Tree:
    """A folder or a file as a commit has it, whatever is checked out. `path` starts at the repository's root."""
    listed = _names(repository, "--literal-pathspecs", "ls-tree", "-rlz", commit, "--", path)
    files = {name: facts.split() for facts, _, name in (line.partition("\t") for line in listed)}
    folder = (posixpath.dirname(path) or ".") if path in files else path
    name = repository.project if path == "." else f"{repository.project}/{path}"
    tree = Tree(
        name, stack, is_single_file=path in files, address=address(repository, folder), in_repository=True
    )
    tree.above = PurePosixPath(folder).parts
    dates = _last_commits(repository, commit, folder)
    blob = cache(partial(git_bytes, repository, "cat-file", "blob"))
    for name, (mode, kind, sha, size) in files.items():
        inside = posixpath.relpath(name, folder)
        if kind != "blob" or not all(map(is_read, inside.split("/")[:-1])):
            continue
        if mode == "120000":
            tree.omissions.append(Omission(inside, "a link to another file"))
            continue
        origin = _link(repository, name) or f"{addresses.of_folder(Path(repository.main_root))}/{name}"
        opener = partial(lambda sha: io.BytesIO(blob(sha) or b""), sha)
        tree.add(Source(inside, int(size), opener, origin, dates.get(name, "")))
    return tree


def _names(repository: Repository, *arguments: str) -> list[str]:
    return list(filter(None, (git(repository, *arguments) or "").split("\0")))


def _link(repository: Repository, name: str) -> str:
    """A teammate can open a tracked file at its remote."""
    is_forge = any(forge in repository.remote.partition("/")[0] for forge in ("github", "gitlab"))
    return f"https://{repository.remote}/blob/HEAD/{quote(name)}" if is_forge else ""


def _last_commits(repository: Repository, commit: str, folder: str) -> dict[str, str]:
    """When each document was last changed."""
    patterns = [f":(icase){posixpath.normpath(f'{folder}/{pattern}')}" for pattern in _DATED]
    options = ("--format=%x01%cI", "--name-only", "--no-renames", "-z")
    dates: dict[str, str] = {}
    date = ""
    for word in _names(repository, "log", *options, commit, "--", *patterns):
        if word.startswith("\x01"):
            date = word[1:]
        else:
            dates.setdefault(word.removeprefix("\n"), date)
    return dates
