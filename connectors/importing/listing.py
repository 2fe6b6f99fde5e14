"""An import's files seen as a whole, before any is stored. Only so can a rename be told from a deletion."""

import posixpath
from dataclasses import dataclass, field

from connectors.formats.documents import Document

FILES = 50_000
# The most missing files that one new file is compared with.
_COMPARED = 50


@dataclass
class Listing:
    root: str
    # For each file that gives memories: its address below `root`, and the least `body_digest` among them.
    files: dict[str, str]
    projects: list[str]
    # As in `Document`.
    in_any_project: bool = False
    # False for a file that is imported by itself, whose neighbours are not missing.
    is_whole: bool = True


@dataclass
class Survey:
    """How a listing differs from earlier imports. The keys are its paths, and the values addresses."""

    # The files that are not known at their address.
    unknown: list[str] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)
    # Where the same path was in what looks like an earlier copy of the folder.
    copied: dict[str, str] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    # The missing files that only release 1.0 imported. They may still exist: it read kinds that are now skipped.
    inherited: list[str] = field(default_factory=list)
    # The file that is imported by itself is already one note, from an import of its folder.
    is_one_note: bool = False


class Hints:
    """Tells each document of an import what the survey found of it."""

    def __init__(self, root: str, survey: Survey) -> None:
        self._root, self._survey, self._unknown = root, survey, set(survey.unknown)
        self._by_name: dict[str, list[str]] = {}
        for path, address in survey.missing.items():
            self._by_name.setdefault(posixpath.basename(path), []).append(address)
        self._missing = list(survey.missing.values())[:_COMPARED]

    def add_to(self, document: Document) -> None:
        path = document.address.removeprefix(f"{self._root}/")
        document.formerly, document.perhaps = self._survey.moved.get(path, ""), []
        if path in self._unknown and not document.formerly:
            likeliest = [self._survey.copied.get(path, ""), *self._by_name.get(posixpath.basename(path), ())]
            document.perhaps = list(dict.fromkeys(filter(None, [*likeliest, *self._missing])))[:_COMPARED]
