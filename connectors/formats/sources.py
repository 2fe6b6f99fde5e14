"""The files of an import, from a folder or an archive. Limits are checked here, before anything is read."""

import datetime as dt
import hashlib
import os
import posixpath
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from connectors.formats import addresses, encodings
from connectors.formats.documents import Omission, PastLimit, Unreadable, failure

MIB = 1024 * 1024
TEXT_BYTES = 4 * MIB
UNPACKED_BYTES = 2048 * MIB
FILES = 100_000
ARCHIVE_DEPTH = 3
# Text compresses about tenfold, and a zip bomb a thousandfold. A small member is not checked.
PACKING_RATIO = 500
_SMALL_BYTES = 16 * MIB

READ_ERRORS = (OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error, NotImplementedError)

_IGNORED_FOLDERS = {"node_modules", "__pycache__", "__macosx", "site-packages", "venv"}
_HIDDEN_FOLDERS_TO_READ = {".agents", ".claude", ".clinerules", ".cursor", ".github", ".hippo", ".windsurf"}
_MEDIA = {".png", ".jpg", ".jpeg", ".webp", ".gif", ".wav", ".mp3", ".mp4", ".pdf", ".dat", ".html"}


@dataclass
class Source:
    path: str  # Inside the import, with forward slashes.
    size: int
    opener: Callable[[], IO[bytes]]
    origin: str
    modified: str = ""
    local: Path | None = None
    # How many bytes a streaming reader has taken, for the progress bar.
    position: int = 0
    # The code page of a file that is not Unicode, as it was named or as `text` guessed it.
    encoding: str = ""
    guessed_encoding: str = ""
    ignored_by_git: bool = False

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def suffix(self) -> str:
        return posixpath.splitext(self.path)[1].lower()

    @property
    def folders(self) -> list[str]:
        return self.path.split("/")[:-1]

    def head(self, size: int = 65_536) -> bytes:
        with self.opener() as stream:
            return stream.read(size)

    def text(self) -> str:
        """The whole file, with its line ends as they are."""
        if self.size > TEXT_BYTES:
            raise PastLimit(f"has {self.size:,} bytes; the limit for a text file is {TEXT_BYTES // MIB} MB")
        text, self.guessed_encoding = encodings.decode(self.head(TEXT_BYTES), self.encoding)
        return text


@dataclass
class Tree:
    """Open it with `open_tree`. `root` is the folder on disk that an `@path` import must stay within."""

    name: str
    stack: ExitStack
    root: Path | None = None
    is_single_file: bool = False
    sources: dict[str, Source] = field(default_factory=dict)
    hidden_folders: set[str] = field(default_factory=set)
    omissions: list[Omission] = field(default_factory=list)
    unpacked: int = 0
    # What comes before each file's path in its address.
    address: str = ""
    # It is a part of a repository, or all of one, whatever files it holds.
    in_repository: bool = False
    # The folders that lead to it from its repository's root.
    above: tuple[str, ...] = ()
    # An archive's media, which are never unpacked.
    attachments: list[str] = field(default_factory=list)

    def add(self, source: Source) -> None:
        if len(self.sources) >= FILES:
            raise PastLimit(f"holds more than the limit of {FILES:,} files")
        self.sources[source.path] = source


def cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    if isinstance(error, zipfile.BadZipFile | zlib.error | EOFError | NotImplementedError):
        return f"the archive is damaged or cut short ({error})"
    return str(error)


def local_source(file: Path, path: str, origin: str) -> Source:
    status = file.stat()
    modified = dt.datetime.fromtimestamp(int(status.st_mtime), dt.UTC).isoformat()
    return Source(path, status.st_size, lambda: file.open("rb"), origin, modified, file)


def open_tree(path: Path, stack: ExitStack, *, upload_name: str = "") -> Tree:
    """List a folder, an archive or one file. An upload is known by its name, and has no neighbours."""
    name = upload_name or path.name
    tree = Tree(name, stack)
    try:
        if path.is_dir():
            tree.root = path.resolve()
            tree.address = addresses.of_folder(tree.root)
            tree.in_repository = _in_repository(tree.root.parent)
            _add_folder(tree, path, path.resolve())
            return tree
        if not path.is_file():
            raise Unreadable("is not a regular file" if path.exists() else "does not exist")
        source = local_source(path, name, upload_name or str(path))
        if source.suffix == ".zip" or source.head(4) == b"PK\x03\x04":
            _add_archive(tree, stack.enter_context(path.open("rb")), "", source.origin, 1)
            _drop_wrapper(tree)
            tree.address = addresses.of_archive(name, _checksum(path))
            return tree
    except READ_ERRORS as error:
        kind = PastLimit if isinstance(error, PastLimit) else Unreadable
        raise kind(f"{name}: {cause(error)}") from None
    if upload_name:
        source.local, source.modified = None, ""
        tree.address = addresses.of_archive(name, _checksum(path))
    else:
        tree.root = path.parent.resolve()
        tree.address, tree.in_repository = addresses.of_folder(tree.root), _in_repository(tree.root)
    tree.is_single_file = True
    tree.add(source)
    return tree


def repository_root(folder: Path) -> Path | None:
    return next((place for place in (folder, *folder.parents) if (place / ".git").exists()), None)


def _in_repository(folder: Path) -> bool:
    """A home folder or a ~/.claude that is kept in git makes no repository of all that lies in it."""
    root = repository_root(folder)
    return root is not None and root != Path.home().resolve() and root.name != ".claude"


def _checksum(file: Path) -> str:
    """A hash of the file's end, where a zip lists every member with that member's own checksum."""
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - TEXT_BYTES))
        return hashlib.sha256(stream.read()).hexdigest()[:12]


def is_read(folder: str) -> bool:
    folder = folder.lower()
    return folder in _HIDDEN_FOLDERS_TO_READ or not (folder.startswith(".") or folder in _IGNORED_FOLDERS)


def _walk(tree: Tree, top: Path) -> Iterator[Path]:
    def note(error: OSError) -> None:
        tree.omissions.append(failure(os.path.relpath(error.filename, top), cause(error)))

    for folder, folders, files in os.walk(top, onerror=note):
        here = Path(folder)
        if here == top:
            tree.hidden_folders = {name.lower() for name in folders + files if name.startswith(".")}
        folders[:] = sorted(filter(is_read, folders))
        for name in folders:
            if (here / name).is_symlink():
                path = (here / name).relative_to(top).as_posix()
                tree.omissions.append(Omission(path, "a link to a folder; import that folder by itself"))
        yield from (here / name for name in sorted(files))


def _add_folder(tree: Tree, top: Path, root: Path) -> None:
    for file in _walk(tree, top):
        path = os.fsencode(file.relative_to(top).as_posix()).decode(errors="replace")
        try:
            if file.is_symlink() and not Path(os.path.realpath(file, strict=True)).is_relative_to(root):
                tree.omissions.append(Omission(path, "a link that leads out of the folder"))
            elif file.suffix.lower() == ".zip" and file.is_file():
                _add_archive_in_folder(tree, file, path)
            elif file.is_file():
                tree.add(local_source(file, path, f"{top}/{path}"))
        except OSError as error:
            tree.omissions.append(failure(path, cause(error)))


def _add_archive_in_folder(tree: Tree, file: Path, path: str) -> None:
    inner = Tree(path, tree.stack)
    try:
        _add_archive(inner, tree.stack.enter_context(file.open("rb")), f"{path[:-4]}/", str(file), 1)
    except READ_ERRORS as error:
        tree.omissions.append(failure(path, cause(error)))
        return
    tree.omissions += inner.omissions
    tree.attachments += inner.attachments
    for source in inner.sources.values():
        tree.add(source)


def _add_archive(tree: Tree, stream: IO[bytes], prefix: str, origin: str, depth: int) -> None:
    if depth > ARCHIVE_DEPTH:
        raise PastLimit(f"its archives are nested past the limit of {ARCHIVE_DEPTH} levels")
    archive = tree.stack.enter_context(zipfile.ZipFile(stream))
    if len(archive.infolist()) > FILES:
        raise PastLimit(f"holds more than the limit of {FILES:,} files")
    for member, path in _members(tree, archive, prefix):
        address = f"{origin}/{path}"
        if not path.lower().endswith(".zip"):
            tree.add(Source(prefix + path, member.file_size, partial(archive.open, member), address))
            continue
        # Seeking in a packed stream starts it over each time, so an inner archive is unpacked first.
        copy = tree.stack.enter_context(tempfile.SpooledTemporaryFile(65_536))  # noqa: SIM115
        try:
            with archive.open(member) as packed:
                shutil.copyfileobj(packed, copy)
            _add_archive(tree, copy, f"{prefix}{path[:-4]}/", address, depth + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            tree.omissions.append(failure(prefix + path, cause(error)))


def _members(tree: Tree, archive: zipfile.ZipFile, prefix: str) -> list[tuple[zipfile.ZipInfo, str]]:
    """The members worth reading. `zipfile` never gives more bytes than a member declares."""
    members = []
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        path = PurePosixPath(_member_name(member))
        if member.file_size > max(_SMALL_BYTES, member.compress_size * PACKING_RATIO):
            raise PastLimit(f"{path} unpacks to more than the limit of {PACKING_RATIO} times its size")
        tree.hidden_folders.update(part.lower() for part in path.parts[:2] if part.startswith("."))
        if problem := _problem(member, path):
            tree.omissions.append(failure(f"{prefix}{path}", problem))
        elif not _is_wanted(member, path):
            continue
        elif path.suffix.lower() in _MEDIA or path.match("Files_*.zip") or member.external_attr >> 28 == 0xA:
            tree.attachments.append(f"{prefix}{path}")
        else:
            tree.unpacked += member.file_size
            members.append((member, str(path)))
    if tree.unpacked > UNPACKED_BYTES:
        raise PastLimit(f"unpacks to more than the limit of {UNPACKED_BYTES // MIB:,} MB")
    return members


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):  # Already read from a field that holds it in Unicode.
            name = encodings.member_name(name.encode("cp437"))
    return name.replace("\\", "/")


def _problem(member: zipfile.ZipInfo, path: PurePosixPath) -> str:
    if path.is_absolute() or ".." in path.parts:
        return "its path leads out of the archive"
    if member.flag_bits & 1:
        return "it is encrypted; unpack the archive and import the folder"
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "it is not packed with deflate; unpack the archive and import the folder"
    return ""


def _is_wanted(member: zipfile.ZipInfo, path: PurePosixPath) -> bool:
    return not member.filename.endswith(("/", "\\")) and all(map(is_read, path.parts[:-1]))


def _drop_wrapper(tree: Tree) -> None:
    """Zipping a folder puts its name in front of every path, where it would pass for a project."""
    tops = {path.partition("/")[0] if "/" in path else "" for path in tree.sources}
    top = tops.pop() if len(tops) == 1 else ""
    is_wrapper = top == PurePosixPath(tree.name).stem or any(path.count("/") > 1 for path in tree.sources)
    if top and is_wrapper and not top.startswith("."):
        for source in tree.sources.values():
            source.path = source.path.partition("/")[2]
        tree.name = top
        tree.sources = {source.path: source for source in tree.sources.values()}
