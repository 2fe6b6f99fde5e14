"""Which files of a folder are read, in what format, and for which project."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from connectors.formats import decisions, detection, notes, rules
from connectors.formats.documents import Omission, failure
from connectors.formats.sources import READ_ERRORS, Source, Tree, cause, is_read

_BY_ITSELF = "import it by itself to have it"
_CHANGELOG = r"changelogs?|release[-_ ]?notes?"
_BOILERPLATE = re.compile(
    rf"({_CHANGELOG}|changes|history|news|(third[-_]party[-_])?(licen[cs]es?|notices?)|copying"
    r"|code[-_]of[-_]conduct|authors|contributors|maintainers|([^-_]*[-_]){0,3}template([-_](bare|minimal))*)",
    re.IGNORECASE,
)
# In docs/, `security.md` is the team's own page.
_BOILERPLATE_AT_TOP = ("SECURITY.md", "SUPPORT.md", "FUNDING.md")
# And `docs/chat/history.md` is no changelog.
_SUBJECTS_FURTHER_DOWN = ("changes", "history", "news")
_NOT_THE_TEAMS = {
    "vendor",
    "third_party",
    "third-party",
    "testdata",
    "fixtures",
    "__fixtures__",
    "__snapshots__",
}
_LANGUAGE = re.compile(r"[a-z]{2}([-_][A-Za-z]{2,4})?")
_TRANSLATIONS = ("i18n", "l10n", "locales", "translations")
_DOCUMENT_FOLDERS = {"doc", "docs", "documentation", "adr", "adrs", "decisions", "rfcs"}
_PROSE = ("notes", "text")
_NO_CODE = (*detection.MARKDOWN_SUFFIXES, ".txt", ".mdc", ".json", "")
_OTHER_DOCUMENTS = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".rst", ".adoc", ".org", ".xlsx")
_NAMED_ONE_BY_ONE = 20


@dataclass
class Planned:
    source: Source
    format: str
    project: str


class Layout:
    def __init__(self, tree: Tree, forced: str, home_project: str) -> None:
        self._tree, self._forced, self._home = tree, forced, home_project
        self.log = decisions.Log(tree)
        sources = tree.sources.values()
        self._vault = _vault_around(tree)
        self._is_whole_vault = forced == "obsidian" or ".obsidian" in tree.hidden_folders
        # Someone may have opened a repository with Obsidian, and its docs/ are documents all the same.
        is_part = bool(self._vault) and not (tree.is_single_file or tree.in_repository)
        self._is_vault = self._is_whole_vault or is_part
        self._is_agent_memory = any(notes.is_index(source) for source in sources)
        are_notes = self._is_vault or (self._is_agent_memory and tree.name == "memory")
        self.is_repository = not are_notes and (tree.in_repository or self._holds_a_repository())
        # An export may be unpacked inside a clone. Any other JSON there is the code's own, whatever its keys.
        self._is_export = any(re.fullmatch(r"(conversations|memories)[^/]*\.json", s.path) for s in sources)
        self._stores = tuple(s.path.removesuffix(s.name) for s in sources if s.name == "hippo.db")

    @cached_property
    def vault(self) -> notes.Vault:
        """All of it, even if only a part is imported, so that a note's links read the same either way."""
        if not (self._vault and self._tree.root):
            return notes.Vault(self._tree.sources)
        paths: list[str] = []
        for folder, folders, files in os.walk(self._vault):
            folders[:] = filter(is_read, folders)
            paths += [Path(folder, name).relative_to(self._vault).as_posix() for name in files]
        return notes.Vault(paths, self._tree.root.relative_to(self._vault).parts)

    def _holds_a_repository(self) -> bool:
        """A folder of notes may be kept in git too, but then it holds neither code nor a folder of documents."""
        # A repository that was downloaded as a zip has no .git.
        marks = {".git"} if self._tree.root else {".git", ".github", ".gitignore"}
        return bool(marks & self._tree.hidden_folders) and any(
            source.suffix not in _NO_CODE
            or source.name.lower() in ("package.json", "claude.md", "agents.md")
            or source.path.partition("/")[0].lower() in _DOCUMENT_FOLDERS
            for source in self._tree.sources.values()
            if not source.name.startswith(".")
        )

    def plan(self) -> Iterator[Planned | Omission]:
        for source in self._tree.sources.values():
            try:
                if detection.is_manifest(source):
                    yield self._manifest(source)
                elif self._tree.is_single_file:
                    kind = self._forced or self._as_document(source, detection.alone(source))
                    yield Planned(source, kind, self._project(source, kind))
                elif found := self._among_others(source):
                    yield found
            except READ_ERRORS as error:
                yield failure(source.path, cause(error))

    def as_in_its_folder(self, planned: Planned) -> str:
        if self._forced or planned.format not in (*_PROSE, "markdown"):
            return planned.format
        return "obsidian" if self._vault else "notes"

    def _manifest(self, source: Source) -> Omission:
        reason = "it only lists an export's zips: download each from its link there, and import the folder with them"
        return Omission(source.path, reason, "failed" if len(self._tree.sources) == 1 else "skipped")

    def unread(self, planned: set[str]) -> Iterator[Omission]:
        """The files in no format that is read. Many of one kind, such as a repository's code, share a line."""
        by_suffix = defaultdict(list)
        for path in (*self._tree.sources, *self._tree.attachments):
            is_hidden = PurePosixPath(path).name.startswith(".") or path.startswith(self._stores)
            if path not in planned and not is_hidden:
                by_suffix[PurePosixPath(path).suffix.lower()].append(path)
        together = {}
        for suffix, paths in by_suffix.items():
            if suffix in _OTHER_DOCUMENTS:
                yield from (Omission(path, "not read; save it as Markdown to have it") for path in paths)
            elif suffix in detection.MARKDOWN_SUFFIXES:
                yield from (Omission(path, f"it belongs to a tool; {_BY_ITSELF}") for path in paths)
            elif self.is_repository or len(paths) > _NAMED_ONE_BY_ONE:
                together[f"*{suffix}" if suffix else "without a suffix"] = len(paths)
            else:
                yield from (Omission(path, "not in a format that is read") for path in paths)
        if together:
            kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(together).most_common())
            yield Omission(
                f"{sum(together.values()):,} other files", f"not in a format that is read: {kinds}"
            )

    def _among_others(self, source: Source) -> Planned | Omission | None:
        any_case = not self._is_vault and not (self.is_repository and self._lies_deep(source))
        kind = detection.among_others(source, any_case=any_case)
        if self.is_repository and source.suffix == ".mdx":
            kind = "notes"
        if kind is None or (source.path.startswith(self._stores) and kind != "hippo"):
            return None
        is_data = kind == "csv" or (kind in detection.CHAT_FORMATS and not self._is_export)
        if is_data and self.is_repository and not self._forced:
            return None
        if reason := self._why_left_out(source, kind):
            return Omission(source.path, f"{reason}; {_BY_ITSELF}")
        if self._forced and kind != self._forced:
            if kind not in _PROSE or self._forced not in (*_PROSE, "markdown", "document", "obsidian"):
                return Omission(source.path, f"not in the format '{self._forced}'")
            kind = self._forced
        if kind == "notes" and self._is_vault:
            kind = "obsidian"
        kind = kind if self._forced else self._as_document(source, kind)
        if kind == "document" and (record := self.log.record(source)) and record.is_template:
            return Omission(source.path, f"boilerplate; {_BY_ITSELF}")
        return Planned(source, kind, self._project(source, kind))

    def _lies_deep(self, source: Source) -> bool:
        return bool(source.folders) or bool(source.local and not (source.local.parent / ".git").exists())

    def _why_left_out(self, source: Source, kind: str) -> str:
        stem = PurePosixPath(source.name).stem
        if self.is_repository and _NOT_THE_TEAMS.intersection(source.folders):
            return "another project's file, or test data"
        if kind not in _PROSE:
            return ""
        if source.name == "README.md" or (self.is_repository and stem.lower() == "readme"):
            return "it describes the folder"
        if (
            kind == "text"
            and not self._forced
            and (self.is_repository or self._is_agent_memory or self._is_vault)
        ):
            return "not a Markdown note"
        if not self.is_repository:
            return "a template" if self._is_vault and source.path.lower().startswith("templates/") else ""
        if self._is_translation(source):
            return "a translation"
        if source.name == "SKILL.md":
            return "a skill, which agents load by themselves"
        if any(
            re.fullmatch(_CHANGELOG, folder.partition(".")[0], re.IGNORECASE) for folder in source.folders
        ):
            return "a part of a changelog"
        is_subject = stem in _SUBJECTS_FURTHER_DOWN and len((*self._tree.above, *source.folders)) > 1
        if (_BOILERPLATE.fullmatch(stem) and not is_subject) or source.path in _BOILERPLATE_AT_TOP:
            return "" if self._is_real_record(source) else "boilerplate"
        return "git ignores it" if source.ignored_by_git else ""

    def _is_translation(self, source: Source) -> bool:
        """`i18n/de/setup.md`, or `docs/de/setup.md` beside `docs/en/setup.md`."""
        steps = source.path.split("/")
        return any(
            (at and steps[at - 1] in _TRANSLATIONS)
            or "/".join([*steps[:at], "en", *steps[at + 1 :]]) in self._tree.sources
            for at, folder in enumerate(source.folders)
            if _LANGUAGE.fullmatch(folder) and not folder.startswith("en")
        )

    def _is_real_record(self, source: Source) -> bool:
        """`0007-use-a-template.md` decides something, and `0000-template.md` does not."""
        return (
            len(re.split("[-_]", source.name)) > 3
            and source.name[0].isdecimal()
            and "0000" not in source.name
        )

    def _as_document(self, source: Source, kind: str) -> str:
        if kind not in (*_PROSE, "markdown") or notes.is_index(source):
            return kind
        if source.suffix not in (*detection.MARKDOWN_SUFFIXES, ".mdx") and kind == "text":
            return kind
        if self.is_repository and not notes.is_named_note(detection.opening(source)):
            return "document"
        return "document" if self.log.record(source) else kind

    def _project(self, source: Source, kind: str) -> str:
        if kind == "obsidian" and self._is_whole_vault and not self._tree.is_single_file:
            return PurePosixPath(self._tree.name).name.removesuffix(".zip")
        if kind not in (*_PROSE, "markdown", "document", "csv", "obsidian") or self.is_repository:
            return self._home
        if source.folders:
            return notes.project_of(source.path)
        # Claude Code keeps a repository's notes in projects/<repository>/memory.
        above = source.local.parts[-4:-1] if source.local else ()
        if above[::2] == ("projects", "memory"):
            return notes.project_of(f"{above[1]}/{source.name}")
        return self._home if self._tree.is_single_file else notes.DEFAULT_PROJECT


def _vault_around(tree: Tree) -> Path | None:
    """A repository or a hidden folder, such as ~/.claude, is no part of a vault that it lies in."""
    for folder in (tree.root, *tree.root.parents) if tree.root else ():
        if os.path.isdir(folder / ".obsidian"):  # noqa: PTH112 (it does not raise where it may not look)
            return folder
        if folder.name.startswith(".") or os.path.lexists(folder / ".git"):
            break
    return None


def reading_order(planned: Planned) -> tuple[bool, bool]:
    """Instruction files first, since they claim the files they import; the team's before personal ones."""
    return planned.format not in detection.RULE_FORMATS, rules.is_personal(planned.source)
