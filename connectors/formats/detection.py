"""Tells a file's format from its name, its place and its first bytes."""

import re

from connectors.formats import hippo, notes, tables
from connectors.formats.sources import Source
from memories import frontmatter

FORMATS = {
    "notes": "Claude Code, Hippocampus 0.4 or exported notes",
    "markdown": "Markdown, split at its headings",
    "document": "Documents and decision records, each kept whole",
    "obsidian": "Obsidian vault",
    "claude-md": "CLAUDE.md",
    "agents-md": "AGENTS.md",
    "cursor": "Cursor rules",
    "copilot": "Copilot instructions",
    "gemini": "GEMINI.md",
    "windsurf": "Windsurf rules",
    "cline": "Cline rules",
    "chatgpt": "ChatGPT export or memory list",
    "claude": "Claude export",
    "hippo": "hippo-memory store",
    "text": "Plain text",
    "csv": "CSV, a memory for each row",
    "json": "JSON list of memories",
    "jsonl": "JSON Lines",
}
RULE_FORMATS = ("claude-md", "agents-md", "cursor", "copilot", "gemini", "windsurf", "cline")
CHAT_FORMATS = ("chatgpt", "claude")
MARKDOWN_SUFFIXES = notes.MARKDOWN_SUFFIXES

_BY_NAME = {
    "claude.md": "claude-md",
    "claude.local.md": "claude-md",
    "agents.md": "agents-md",
    "agents.override.md": "agents-md",
    ".cursorrules": "cursor",
    "copilot-instructions.md": "copilot",
    "gemini.md": "gemini",
    ".windsurfrules": "windsurf",
    ".clinerules": "cline",
}
_BY_ENDING = {".mdc": "cursor", ".cursorrules": "cursor", ".instructions.md": "copilot"}
_BY_FOLDER = {
    r"/\.claude/rules/.*\.md$": "claude-md",
    r"/\.cursor/rules/.*\.md$": "cursor",
    r"/\.windsurf/rules(/.*\.md)?$": "windsurf",
    r"/\.clinerules/(?!workflows/|hooks/).*\.(md|txt)$": "cline",
    r"/\.agents/(rules/.*|[^/]*)\.md$": "agents-md",
}
_BY_HEADER = {"globs": "cursor", "alwaysapply": "cursor", "applyto": "copilot"}
_BY_JSON_KEY = {
    "mapping|current_node": "chatgpt",
    "chat_messages|conversations_memory|project_memories|memory_files|prompt_template": "claude",
    "memories|observations": "json",
}
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{"\]])')


def opening(source: Source) -> str:
    head = source.head()
    return head.decode(frontmatter.encoding_of(head), errors="replace")


def looks_like_json(source: Source) -> bool:
    return source.suffix == ".json" or bool(_JSON_START.match(opening(source)))


def rule_format(source: Source) -> str | None:
    """The kind of instruction file that the name or the place says it is."""
    name = source.name.lower()
    place = (source.local.as_posix() if source.local else f"/{source.path}").lower()
    found = _BY_NAME.get(name) or next((kind for end, kind in _BY_ENDING.items() if name.endswith(end)), None)
    if not found:
        return next((kind for folder, kind in _BY_FOLDER.items() if re.search(folder, place)), None)
    # A note may well be called "agents".
    return None if name in _BY_NAME and "name" in frontmatter.split(opening(source))[0] else found


def is_manifest(source: Source) -> bool:
    """What claude.ai sends in place of an export: the links to its zips."""
    text = opening(source) if source.suffix == ".json" else ""
    names_zips = re.search(r'\.zip[?"]', text) and "http" in text
    return bool(
        names_zips and ("manifest" in source.name.lower() or '"export_url"' in text)
    ) and not _json_format(text)


def among_others(source: Source, *, any_case: bool = True) -> str | None:
    """The format of a file in a folder or an archive. None for one that is not imported.

    Without `any_case`, `Claude.md` or `agents.md` is a note on that subject, and no instruction file.
    """
    name = source.name.lower()
    if name.startswith("._"):
        return None
    is_subject = (
        not any_case and name in ("claude.md", "agents.md", "gemini.md") and not source.name[:-3].isupper()
    )
    if not is_subject and (found := rule_format(source)):
        return found
    if name == "hippo.db":
        return "hippo"
    if name.startswith(".") or any(folder.startswith(".") for folder in source.folders):
        return None
    if source.suffix == ".json":
        if name.startswith("conversations") and source.size > 4:
            return _json_format(opening(source)) or "chatgpt"
        return _json_format(opening(source)) or ("json" if name.startswith("memories") else None)
    if source.suffix == ".jsonl":
        # Agents' transcripts lie beside their notes, and are for `capture`.
        text = opening(source)
        return (
            "jsonl"
            if re.match(r'\s*+[^\n]*"(?:body|observations)"\s*:', text) and '"sessionId"' not in text
            else None
        )
    if source.suffix == ".txt":
        return "csv" if tables.opens_with_header(opening(source)) else "text"
    return {".md": "notes", ".markdown": "notes", ".csv": "csv", ".tsv": "csv"}.get(source.suffix)


def alone(source: Source) -> str:
    """The format of a file that was named by itself, whatever it is called."""
    if source.head(len(hippo.SQLITE_MAGIC)) == hippo.SQLITE_MAGIC:
        return "hippo"
    if found := rule_format(source):
        return found
    text = opening(source)
    if source.suffix in tables.SUFFIXES or tables.opens_with_header(text):
        return "csv"
    if source.suffix in (".jsonl", ".ndjson"):
        return "json" if text.lstrip("\ufeff \r\n").startswith("[") else "jsonl"
    if source.suffix not in MARKDOWN_SUFFIXES and looks_like_json(source):
        return _json_format(text) or (
            "chatgpt" if source.name.lower().startswith("conversations") else "json"
        )
    header = frontmatter.split(text)[0]
    if found := next((kind for key, kind in _BY_HEADER.items() if key in header), None):
        return found
    if notes.has_note_header(text) or notes.is_index(source):
        return "notes"
    if re.search(r"(?m)(?:^|\r)(?:#{1,6} |={3,}\s*$)", text):
        return "markdown"
    is_list = re.match(r"\s*(?:[-*+]|\d+[.)]) ", text)
    return "markdown" if source.suffix in MARKDOWN_SUFFIXES and not is_list else "text"


def _json_format(text: str) -> str | None:
    return next((kind for keys, kind in _BY_JSON_KEY.items() if re.search(rf'"(?:{keys})"\s*:', text)), None)
