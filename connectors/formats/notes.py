"""Notes, one memory a file: Claude Code's, Hippocampus 0.4's, Obsidian's, and our own mirror and export."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from connectors.formats import splitting
from connectors.formats.documents import Document, Entry, Item, Omission, Unreadable, summary
from connectors.formats.sources import Source
from memories import frontmatter, limits
from memories.redaction import mask

DEFAULT_PROJECT = "general"
EXPORT_VERSION = 1

_TYPES = ("project", "reference", "feedback", "user")
_STATUSES = {
    **{status: status for status in ("active", "pending", "resolved", "superseded")},
    "ativa": "active",
    "pendente": "pending",
    "resolvida": "resolved",
    "substituida": "superseded",
}
_NOTE_KEYS = {"name", "description", "type", "status", "node_type"}
_KEPT = ("modified", "status_at", "status_note", "trust", "review", "private", "pinned", "layer", "branch")
_KEPT_TOO = ("triggers", "citations", "recheck_on", "origin", "evidence")
_SYNONYMS = {"status_em": "status_at", "tag": "tags"}
_DRIVE_PREFIX = re.compile(r"^[A-Za-z]--(?=.)")
_INLINE_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
_VAULT_LINK = re.compile(r"\[\[(?:[^\[\]\n|#/]{1,200}/){0,10}([^\[\]\n|#/]{1,200}?)(?:\.md)?(?=[|#\]])")
_INDEX_LINE = re.compile(r"\.md\b|\[\[|\bindex\b|\bíndice\b", re.IGNORECASE)


def project_of(relative_path: str) -> str:
    """The first folder, less a Windows drive prefix."""
    folders = PurePosixPath(relative_path).parts[:-1]
    return _DRIVE_PREFIX.sub("", folders[0]) if folders else DEFAULT_PROJECT


def read_note(relative_path: str, text: str) -> dict[str, Any]:
    """A note's fields, as `save_memory` takes them. A field that the file does not give is left out.

    Raises ValueError for a file with nothing in it.
    """
    relative_path = relative_path.replace("\\", "/")
    header, body = frontmatter.split(text.removeprefix("\ufeff"))
    return {"project": project_of(relative_path), **_entry(relative_path, header, body).fields}


def has_note_header(text: str) -> bool:
    return bool(_NOTE_KEYS & frontmatter.split(text)[0].keys())


def read(source: Source, *, in_vault: bool = False) -> Iterator[Item]:
    header, body = frontmatter.split(source.text())
    if reason := why_left_out(header):
        yield Omission(source.path, reason)
    elif not body.strip() and not header.get("description"):
        yield Omission(source.path, "the note is empty")
    elif len(body) > limits.BODY_CHARS and "name" not in header:
        yield from read_sections(source)
    else:
        if in_vault:
            body = _VAULT_LINK.sub(r"[[\1", body)  # Here, the part before a slash would mean a project.
            header["tags"] = _tags(header.get("tags")) + _INLINE_TAG.findall(splitting.without_code(body))
        entry = _entry(source.path, header, body)
        if source.modified:
            entry.fields.setdefault("modified", source.modified)
        own = header if _is_ours(header) else {}
        yield Document(
            source.path,
            f"note:{source.name}",
            source.origin,
            [entry],
            project=_words(own.get("project")),
            ref=_words(own.get("uid") or own.get("id")),
            successor_ref=_words(own.get("superseded_by")),
        )


def read_sections(source: Source) -> Iterator[Item]:
    """Any Markdown document, a memory for each section."""
    header, found = header_and_sections(source)
    title = _words(header.get("title")) or PurePosixPath(source.path).stem
    shared = {
        name: value for name, value in entry_of(header, "-").fields.items() if name in ("tags", "private")
    }
    for section in found:
        section.headings = section.headings or (title,)
    entries = [piece.entry(source.origin, **shared) for piece in splitting.by_section(found)]
    yield Document(source.path, f"sections:{source.path}", source.origin, entries)


def header_and_sections(source: Source) -> tuple[dict[str, Any], list[splitting.Section]]:
    text = splitting.unix_lines(source.text())
    header, body = frontmatter.split(text)
    return header, splitting.sections(body, first_line=text.count("\n", 0, text.rfind(body)) + 1)


def read_index(source: Source) -> Iterator[Item]:
    """Claude Code's MEMORY.md: most lines point at notes, but the agent also writes facts into it."""
    pieces = splitting.by_rule(splitting.sections(source.text()))
    facts = [piece for piece in pieces if not _is_pointer(piece.text)]
    if facts:
        yield Document(source.path, "index", source.origin, [piece.entry(source.origin) for piece in facts])
    else:
        yield Omission(source.path, "an index of the notes beside it")


def _is_pointer(text: str) -> bool:
    return all(_INDEX_LINE.search(line) or len(line.split()) < 4 for line in text.split("\n"))


def why_left_out(record: Mapping[str, Any]) -> str:
    """Why a memory from another Hippocampus must not come back as a live one."""
    if str(record.get("format_version", EXPORT_VERSION)).removesuffix(".0") != str(EXPORT_VERSION):
        return "a newer Hippocampus wrote it; upgrade this one"
    if str(record.get("raw")).lower() == "true":
        return "raw Slack or GitHub content, which only its connector stores"
    if record.get("archived_at") or record.get("review") == "rejected":
        return "it was archived or rejected"
    return ""


def _is_ours(header: Mapping[str, Any]) -> bool:
    return "node_type" in header and ("uid" in header or "format_version" in header)


def _entry(path: str, header: dict[str, Any], body: str) -> Entry:
    if not _is_ours(header):  # Our own files hold the body exactly.
        body = splitting.unix_lines(body).lstrip("\n").rstrip()
    return entry_of({**header, "name": header.get("name") or PurePosixPath(path).stem}, body)


def entry_of(record: Mapping[str, Any], body: str) -> Entry:
    """A memory from loosely written fields. The server checks those that pass through unread."""
    given = {_SYNONYMS.get(key, key): value for key, value in record.items() if value not in (None, "")}
    entry = Entry({name: given[name] for name in (*_KEPT, *_KEPT_TOO) if name in given})
    fields = entry.fields
    description = _words(given.get("description") or given.get("title"))
    if len(description) > limits.DESCRIPTION_CHARS:
        body, description = f"{description}\n\n{body}".strip(), summary(mask(description))
        entry.warnings.append("the description was too long, and opens the body instead")
    fields["description"] = description
    fields["body"] = body if body.strip() else description
    if not fields["body"].strip():
        raise Unreadable("the note is empty")
    if name := _words(given.get("name")).strip():
        fields["name"] = entry.slot = mask(re.sub(r"[\t\r\n]+", " ", name))[: limits.NAME_CHARS].strip()
    if "format_version" in given and str(given.get("private")).lower() == "true":
        entry.slot += " (private)"  # It may share its name with one of the team's.
    if "type" in given:
        word = _words(given["type"]).lower()
        fields["type"] = word if word in _TYPES else "project"
        if word == "user":  # A note about the user is personal, unless its file says otherwise.
            fields.setdefault("private", True)
    if "status" in given:
        fields["status"] = _STATUSES.get(_words(given["status"]).lower().replace("í", "i"), "active")
    if given.get("tags"):
        fields["tags"] = _tags(given["tags"])
    return entry


def _words(value: Any) -> str:
    """A value that should be text, even where its brackets made it read as a list."""
    if isinstance(value, list):
        return f"[{', '.join(map(_words, value))}]"
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _tags(value: Any) -> list[str]:
    if isinstance(value, list):
        return [tag for item in value if (tag := _words(item).strip())]
    text = _words(value)
    return [tag.lstrip("#") for tag in (frontmatter.split_commas(text) if "," in text else text.split())]
