"""Agents' instruction files: CLAUDE.md, AGENTS.md, Cursor's rules and Copilot's instructions."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from connectors.formats import notes, prose, splitting
from connectors.formats.documents import Document, Item, Omission, body_digest, failure, text_of
from connectors.formats.sources import READ_ERRORS, Source, Tree, cause, local_source, repository_root
from memories import frontmatter

RULE_TAG = "rule"
IMPORT_HOPS = 4

_GLOB_KEYS = ("globs", "applyto", "paths")
_FOLDER_WIDE = (
    "claude.md",
    "claude.local.md",
    "agents.md",
    "agents.override.md",
    "gemini.md",
    ".cursorrules",
)
_TOOL_FOLDERS = (".agents", ".claude", ".clinerules", ".cursor", ".windsurf")
_HOMES = (".claude", ".codex", ".gemini")
_IMPORT = re.compile(r"(?<![^\s(])@([\w~./-]{1,300})")
_HOLDS_BLOCKS = re.compile(r"^(?:\||\d+[.)] )|:\n\n", re.MULTILINE)
_ONLY_IMPORTS = re.compile(r"(?>(?:[-*+\s]*+@[\w~./-]++)+)")


def is_personal(source: Source) -> bool:
    if source.name.lower() == "claude.local.md":
        return True
    folder = source.local and source.local.parent
    return bool(folder and folder.name in _HOMES and folder.parent == Path.home())


def read(
    source: Source, tree: Tree, seen: set[str], *, follow_imports: bool, by_section: bool = False
) -> Iterator[Item]:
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
        if whole := [p for p in _pieces(found, by_section) if not _ONLY_IMPORTS.fullmatch(p.text)]:
            yield from _document(file, whole, pieces, header, source, tree)
        else:
            reason = "it only imports other files" if mentions else "it holds no rules"
            yield Omission(file.path, reason, emptied=True)


def _pieces(found: list[splitting.Section], by_section: bool) -> Iterator[splitting.Piece]:
    for section in found:
        if by_section and section.headings:
            yield from splitting.by_section([section])
        elif by_section or section.headings:
            yield from splitting.by_rule([section], keeps=lambda block: by_section or _needs_heading(block))
        else:
            yield from splitting.by_rule([section])


def _needs_heading(block: splitting.Block) -> bool:
    """Only whole sentences stand alone. "`cmd/`: entry points" or "no globals" is part of what its heading says."""
    firsts = (item.text.partition("\n")[0][2:].strip() for item in block.items)
    return not all(line[:1].isalpha() and line.endswith((".", "!", "。")) for line in firsts)


def _document(
    file: Source,
    pieces: list[splitting.Piece],
    finest: list[splitting.Piece],
    header: dict[str, Any],
    scope: Source,
    tree: Tree,
) -> Iterator[Item]:
    fields: dict[str, Any] = {"tags": [RULE_TAG]}
    if str(header.get("alwaysapply")).lower() == "true" or header.get("trigger") == "always_on":
        fields["tags"].append("always-apply")
    fields["triggers"] = [{"kind": "file", "pattern": glob} for glob in _globs(header, scope, tree)]
    if is_personal(scope):
        fields["private"] = True
    # Rules with no heading of their own still need to say what they are about.
    if topic := " ".join(text_of(header.get("description")).split())[:200]:
        for piece in (*pieces, *finest):
            piece.headings = piece.headings or (topic,)
    if file.modified:
        fields["modified"] = file.modified
    document = Document(file.path, f"rules:{file.path.lower()}", file.origin, [], path=file.path)
    starts = [piece.line for piece in pieces]
    parts: list[list[str]] = [[] for _ in pieces]
    for part in finest:
        if not _ONLY_IMPORTS.fullmatch(part.text):
            parts[max(bisect_right(starts, part.line) - 1, 0)].append(body_digest(part.body))
    for piece, digests in zip(pieces, parts, strict=True):
        if left_out := list(notes.add_pieces(document, [piece], **fields)):
            document.passed_over += digests
            yield from left_out
        else:
            document.entries[-1].parts = digests
            if len(digests) > 1 or _HOLDS_BLOCKS.search(piece.text):
                document.entries[-1].fields["description"] = (
                    _description(piece) or piece.entry("").fields["description"]
                )
    yield document


def _description(piece: splitting.Piece) -> str:
    """A description for a piece with a list, a table or code, which would read badly as one line."""
    point = prose.opening(splitting.sections(piece.text))
    return prose.titled(prose.plain(piece.headings[-1]), point) if piece.headings else prose.shortened(point)


def _globs(header: dict[str, Any], source: Source, tree: Tree) -> list[str]:
    """The files that the rules apply to: those its header names, or else those of its own folder."""
    globs: list[str] = []
    for key in _GLOB_KEYS:
        value = header.get(key)
        for part in value if isinstance(value, list) else [value]:
            globs += frontmatter.split_commas(text_of(part))
    folder = "/".join(takewhile(lambda name: name not in _TOOL_FOLDERS, (*tree.above, *source.folders)))
    # Only its subfolders, such as workflows, are a scope.
    folder = folder.removesuffix(".github").rstrip("/")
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
        if not file.resolve().is_relative_to(repository_root(tree.root) or tree.root):
            return outside
        target = local_source(file, path, str(file.resolve()))
    if target is None:
        return Omission(label, "it is not part of this import") if path.lower().endswith(".md") else None
    if target.suffix not in (".md", ".mdc", ".markdown", ".txt"):
        return Omission(label, "only Markdown and text files are followed")
    return target
