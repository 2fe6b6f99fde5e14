"""Agents' instruction files: CLAUDE.md, AGENTS.md, Cursor's rules and Copilot's instructions."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from connectors.formats import notes, splitting
from connectors.formats.documents import Document, Item, Omission, failure, text_of
from connectors.formats.sources import READ_ERRORS, Source, Tree, cause, local_source
from memories import frontmatter

RULE_TAG = "rule"
IMPORT_HOPS = 4

_GLOB_KEYS = ("globs", "applyto", "paths")
_FOLDER_WIDE = ("claude.md", "claude.local.md", "agents.md", "agents.override.md", ".cursorrules")
_TOOL_FOLDERS = (".claude", ".cursor", ".github")
_IMPORT = re.compile(r"(?<![^\s(])@([\w~./-]{1,300})")
_ONLY_IMPORTS = re.compile(r"(?:[-*+\s]*+@[\w~./-]++)++")


def is_personal(source: Source) -> bool:
    if source.name.lower() == "claude.local.md":
        return True
    return bool(source.local and source.local.parent in (Path.home() / ".claude", Path.home() / ".codex"))


def read(source: Source, tree: Tree, seen: set[str], *, follow_imports: bool) -> Iterator[Item]:
    """The rules of a file and of those it imports. `seen` holds the paths that were read already."""
    waiting = [(source, 0)]
    seen.add(source.path)
    for file, hops in waiting:
        try:
            header, found = notes.header_and_sections(file)
        except READ_ERRORS as error:
            yield failure(file.path, cause(error))
            continue
        pieces = list(splitting.by_rule(found))
        mentions = [name for piece in pieces for name in _mentions(piece)] if follow_imports else []
        for mention in dict.fromkeys(mentions if hops < IMPORT_HOPS else []):
            target = _imported(file, mention, tree)
            if isinstance(target, Omission):
                yield target
            elif target and target.path not in seen:
                seen.add(target.path)
                waiting.append((target, hops + 1))
        pieces = [piece for piece in pieces if not _ONLY_IMPORTS.fullmatch(piece.text)]
        if pieces:
            yield _document(file, pieces, header, scope=source)
        else:
            yield Omission(file.path, "it only imports other files" if mentions else "it holds no rules")


def _document(file: Source, pieces: list[splitting.Piece], header: dict[str, Any], scope: Source) -> Document:
    fields: dict[str, Any] = {"tags": [RULE_TAG]}
    if str(header.get("alwaysapply")).lower() == "true":
        fields["tags"].append("always-apply")
    fields["triggers"] = [{"kind": "file", "pattern": glob} for glob in _globs(header, scope)]
    if is_personal(scope):
        fields["private"] = True
    # Rules with no heading of their own still need to say what they are about.
    if topic := " ".join(text_of(header.get("description")).split())[:200]:
        for piece in pieces:
            piece.headings = piece.headings or (topic,)
    entries = [piece.entry(file.origin, **fields) for piece in pieces]
    return Document(file.path, f"rules:{file.path.lower()}", file.origin, entries)


def _globs(header: dict[str, Any], source: Source) -> list[str]:
    """The files that the rules apply to: those its header names, or else those of its own folder."""
    globs: list[str] = []
    for key in _GLOB_KEYS:
        value = header.get(key)
        for part in value if isinstance(value, list) else [value]:
            globs += frontmatter.split_commas(text_of(part))
    folder = "/".join(
        source.folders[: next((at for at, name in enumerate(source.folders) if name in _TOOL_FOLDERS), None)]
    )
    if not globs and folder and source.name.lower() in _FOLDER_WIDE:
        return [f"{folder}/**"]
    return [glob for glob in globs if glob not in ("null", "~")]


def _mentions(piece: splitting.Piece) -> list[str]:
    return [
        name.rstrip(".") for name in _IMPORT.findall(splitting.without_code(f"{piece.lead}\n{piece.text}"))
    ]


def _imported(importer: Source, mention: str, tree: Tree) -> Source | Omission | None:
    """The file that `@mention` imports. None for a word that names no file, such as a person's handle."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(importer.path), mention))
    label = f"{importer.path}: @{mention}"
    outside = Omission(label, "it lies outside the repository; import that file by itself")
    target = tree.sources.get(path)
    if target is None and importer.local and tree.root:
        file = Path.home() / mention[2:] if mention.startswith("~/") else importer.local.parent / mention
        try:
            if not file.is_file():
                return None
        except OSError:
            return None
        if not file.resolve().is_relative_to(_repository_root(tree.root)):
            return outside
        target = local_source(file, path, str(file.resolve()))
    if target is None:
        return Omission(label, "it is not part of this import") if path.lower().endswith(".md") else None
    if target.suffix not in (".md", ".mdc", ".markdown", ".txt"):
        return Omission(label, "only Markdown and text files are followed")
    return target


def _repository_root(folder: Path) -> Path:
    return next((place for place in (folder, *folder.parents) if (place / ".git").exists()), folder)
