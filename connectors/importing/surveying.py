"""Compares an import's listing with what earlier imports stored."""

import posixpath
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice

from django.db.models import Q, QuerySet

from connectors.formats import addresses
from connectors.importing import pairing
from connectors.importing.listing import FILES, Listing, Survey
from connectors.models.imports import ImportedEntry
from memories import access

_SAMPLE = 500
# Two repositories may well share a file or two, from a template.
_SAME_REPOSITORY_FILES = 3


@dataclass
class _File:
    address: str
    digests: set[str]
    is_inherited: bool = True


def survey(reach: QuerySet[ImportedEntry], listing: Listing) -> Survey:
    in_projects = Q(
        project__in=[project for name in listing.projects if (project := access.project_named(name))]
    )
    rows = reach if listing.in_any_project else reach.filter(in_projects)
    known = _files(rows, listing.root)
    found = Survey(unknown=[path for path in listing.files if path not in known])
    if not listing.is_whole:
        found.is_one_note = any(
            rows.filter(
                address=addresses.join(listing.root, path),
                document=pairing.document_prefix(f"note:{path}"),
                memory__archived_at=None,
            ).exists()
            for path in islice(listing.files, 1)
        )
    absent = {path: file for path, file in known.items() if path not in listing.files and listing.is_whole}
    _follow_renames(listing, found, absent)
    left = [path for path in found.unknown if path not in found.moved]
    if left and 2 * len(left) >= len(listing.files):
        elsewhere = rows if listing.root.startswith(addresses.ARCHIVE) else reach.filter(in_projects)
        absent = _from_a_copy(elsewhere, listing, left, found) | absent
        _follow_renames(listing, found, absent)
    found.missing = {path: file.address for path, file in absent.items()}
    found.inherited = [path for path, file in absent.items() if file.is_inherited]
    return found


def _files(rows: QuerySet[ImportedEntry], root: str) -> dict[str, _File]:
    files: dict[str, _File] = {}
    below = rows.filter(address__startswith=f"{root}/").annotate(is_new=~Q(imprints={}))
    for address, digest, is_new in below.values_list("address", "digest", "is_new").order_by("pk"):
        if address.startswith(f"{root}/"):  # SQLite's LIKE ignores letter case.
            file = files.setdefault(address[len(root) + 1 :], _File(address, set()))
            file.digests.add(digest)
            file.is_inherited &= not is_new
    return files


def _follow_renames(listing: Listing, found: Survey, absent: dict[str, _File]) -> None:
    """A new file that holds the text of an absent one is that file. It is taken out of `absent`."""
    holders = defaultdict(list)
    for path, file in absent.items():
        holders[min(file.digests)].append(path)
    for keeps_name in (True, False):
        for path in found.unknown:
            for old in holders[listing.files[path]] if path not in found.moved else ():
                if old in absent and (not keeps_name or posixpath.basename(old) == posixpath.basename(path)):
                    found.moved[path] = absent.pop(old).address
                    break


def _from_a_copy(
    rows: QuerySet[ImportedEntry], listing: Listing, left: list[str], found: Survey
) -> dict[str, _File]:
    """Looks for this folder at another address, and returns the files that it had there and has no more."""
    name, is_archive = addresses.name_of(listing.root), listing.root.startswith(addresses.ARCHIVE)
    sample = {path: listing.files[path] for path in islice(left, _SAMPLE)}
    root, same = _likeliest_root(rows, listing.root, sample)
    earlier = _files(rows, root) if root else {}
    has_name = bool(root) and addresses.name_of(root) == name
    least = _SAME_REPOSITORY_FILES if addresses.are_two_repositories(root, listing.root) else 1
    # Half of the files make it the same folder if it has the same name, and more than half if not.
    if same < least or 2 * same + has_name <= min(len(sample), len(earlier)):
        root, has_name = _namesake(rows, listing, left) if is_archive else "", False
        earlier = _files(rows, root) if root else {}
    for path in left:
        if file := earlier.get(path):
            is_sure = listing.files[path] in file.digests or (has_name and is_archive)
            (found.moved if is_sure else found.copied)[path] = file.address
    absent = {path: file for path, file in earlier.items() if path not in listing.files and listing.is_whole}
    if not has_name:  # It may be a partial copy, so the files that it lacks were not deleted.
        _follow_renames(listing, found, absent)
    return absent if has_name else {}


def _likeliest_root(rows: QuerySet[ImportedEntry], own_root: str, sample: dict[str, str]) -> tuple[str, int]:
    """The other folder that has the most of these texts at the same paths, and how many."""
    paths = defaultdict(list)
    for path, digest in sample.items():
        paths[digest].append(path)
    holders = rows.filter(digest__in=list(paths)).order_by("-pk").values_list("address", "digest")
    votes = Counter(
        address.removesuffix(f"/{path}")
        for address, digest in dict.fromkeys(holders[:FILES])
        for path in paths[digest]
        # A subfolder with the same files is not where this folder used to be.
        if address.endswith(f"/{path}") and not address.startswith(f"{own_root}/")
    )
    return votes.most_common(1)[0] if votes else ("", 0)


def _namesake(rows: QuerySet[ImportedEntry], listing: Listing, left: list[str]) -> str:
    """The earlier upload of this name that has the most of these paths."""
    wanted = set(left)
    uploads = rows.filter(address__startswith=listing.root.rpartition(":")[0] + ":").order_by("-pk")
    votes: Counter[str] = Counter()
    for address in dict.fromkeys(uploads.values_list("address", flat=True)[:FILES]):
        steps = address.split("/")
        # Release 1.0 kept the folder that was zipped in the address.
        for depth in (1, 2):
            votes["/".join(steps[:depth])] += "/".join(steps[depth:]) in wanted
    del votes[listing.root]
    return next((root for root, count in votes.most_common(1) if count), "")
