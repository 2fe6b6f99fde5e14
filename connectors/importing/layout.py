"""Which files of a folder are read, in what format, and for which project."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from connectors.formats import detection, notes, rules
from connectors.formats.documents import Omission, failure
from connectors.formats.sources import READ_ERRORS, Source, Tree, cause

_BOILERPLATE = ("readme", "changelog", "license", "licence", "code_of_conduct")
_PROSE = ("notes", "text")
_PROSE_SUFFIXES = (*detection.MARKDOWN_SUFFIXES, ".txt", ".mdc")


@dataclass
class Planned:
    source: Source
    format: str
    project: str


class Layout:
    def __init__(self, tree: Tree, forced: str, home_project: str) -> None:
        self._tree, self._forced, self._home = tree, forced, home_project
        self._is_vault = forced == "obsidian" or ".obsidian" in tree.hidden_folders
        # A folder of notes may be kept in git too, but then it holds no code.
        self._is_repository = ".git" in tree.hidden_folders and any(
            (source.suffix and source.suffix not in _PROSE_SUFFIXES and source.suffix != ".json")
            or source.name.lower() in ("package.json", "claude.md", "agents.md")
            for source in tree.sources.values()
            if not source.name.startswith(".")
        )
        self._is_agent_memory = any(source.name == "MEMORY.md" for source in tree.sources.values())
        self._stores = tuple(
            s.path.removesuffix(s.name) for s in tree.sources.values() if s.name == "hippo.db"
        )

    def plan(self) -> Iterator[Planned | Omission]:
        for source in self._tree.sources.values():
            try:
                if self._tree.is_single_file:
                    kind = self._forced or detection.alone(source)
                    yield Planned(source, kind, self._project(source, kind))
                elif found := self._among_others(source):
                    yield found
            except READ_ERRORS as error:
                yield failure(source.path, cause(error))

    def _among_others(self, source: Source) -> Planned | Omission | None:
        kind = detection.among_others(source)
        if kind is None or (source.path.startswith(self._stores) and kind != "hippo"):
            return None
        if kind in _PROSE:
            stem = PurePosixPath(source.name).stem.lower()
            if source.name == "README.md" or (self._is_repository and stem in _BOILERPLATE):
                return Omission(source.path, "it describes the folder; import it by itself to have it")
            if (
                kind == "text"
                and not self._forced
                and (self._is_repository or self._is_agent_memory or self._is_vault)
            ):
                return Omission(source.path, "not a Markdown note; import it by itself to have it")
        if self._forced and kind != self._forced:
            if kind not in _PROSE or self._forced not in (*_PROSE, "markdown", "obsidian"):
                return Omission(source.path, f"not in the format '{self._forced}'")
            kind = self._forced
        if kind == "notes" and self._is_vault:
            kind = "obsidian"
        return Planned(source, kind, self._project(source, kind))

    def _project(self, source: Source, kind: str) -> str:
        if kind == "obsidian" and not self._tree.is_single_file:
            return PurePosixPath(self._tree.name).name.removesuffix(".zip")
        if kind not in (*_PROSE, "markdown") or self._is_repository:
            return self._home
        if source.folders:
            return notes.project_of(source.path)
        # Claude Code keeps a repository's notes in projects/<repository>/memory.
        above = source.local.parts[-4:-1] if source.local else ()
        if above[::2] == ("projects", "memory"):
            return notes.project_of(f"{above[1]}/{source.name}")
        return self._home if self._tree.is_single_file else notes.DEFAULT_PROJECT


def reading_order(planned: Planned) -> tuple[bool, bool]:
    """Instruction files first, since they claim the files they import; the team's before personal ones."""
    return planned.format not in detection.RULE_FORMATS, rules.is_personal(planned.source)
