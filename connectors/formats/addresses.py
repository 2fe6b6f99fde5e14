"""Where an imported file is, in words that stay the same from one import to the next.

In a repository it is the remote and the path (`github.com/acme/shop/docs/setup.md`), so every clone agrees.
Elsewhere on a disk it is the absolute path. An archive or an upload lies nowhere: its address holds a checksum,
and the server tells by the files in it whether it is a later version of an earlier one.
"""

import hashlib
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

ARCHIVE = "archive:"
# PostgreSQL indexes no more than 2,700 bytes.
CHARS = 600

_AT_A_FORGE = re.compile(r"https://(.+?)/blob/HEAD/(.+)")
_COPY_NUMBER = re.compile(r" ?\(\d+\)$")


def of_folder(folder: Path) -> str:
    return folder.as_posix().rstrip("/")


def of_archive(name: str, checksum: str = "") -> str:
    """A browser saves a second download as `handbook (1).zip`, which is the same name."""
    stem = _COPY_NUMBER.sub("", posixpath.splitext(name)[0]).lower().replace(":", " ")
    return f"{ARCHIVE}{stem[:100]}:{checksum}"


def join(root: str, path: str) -> str:
    return storable(posixpath.normpath(f"{root}/{path}"))


def storable(address: str) -> str:
    address = address.encode(errors="replace").decode().replace("\0", "?")
    if len(address) <= CHARS:
        return address
    return address[: CHARS - 16] + hashlib.sha256(address.encode()).hexdigest()[:16]


def name_of(root: str) -> str:
    """What a person calls the folder or the archive."""
    return root.split(":")[1] if root.startswith(ARCHIVE) else posixpath.basename(root).lower()


def of_origin(origin: str) -> str:
    """The address of a file that is known only by a memory's `origin`."""
    origin = re.sub(r"#L\d+$", "", origin)
    if linked := _AT_A_FORGE.fullmatch(origin):
        return join(linked[1], unquote(linked[2]))
    origin = origin.replace("\\", "/")
    if packed := re.match(r"(.*?\.zip)/(.+)", origin, re.IGNORECASE):
        return join(of_archive(posixpath.basename(packed[1])), packed[2])
    return storable(origin) if "/" in origin else join(of_archive(origin), origin)


def is_in_a_repository(address: str) -> bool:
    return bool(address) and not re.match(rf"/|[A-Za-z]:/|{ARCHIVE}", address)


def are_two_repositories(first: str, second: str) -> bool:
    """Whether two files with the same relative path come from different repositories, or folders of one."""
    return is_in_a_repository(first) and is_in_a_repository(second) and first != second
