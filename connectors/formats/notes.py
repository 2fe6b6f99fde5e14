"""Notes, one memory a file: Claude Code's, Hippocampus 0.4's, Obsidian's, and our own mirror and export."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from connectors.formats import prose, splitting
from connectors.formats.documents import Document, Entry, Item, Omission, Unreadable, body_digest, summary
from connectors.formats.sources import Source
from memories import field_table, frontmatter, limits
from memories.field_table import STATUS_ALIASES, Kind, Use
from memories.redaction import mask

DEFAULT_PROJECT = "general"
EXPORT_VERSION = 1
MARKDOWN_SUFFIXES = (".md", ".markdown")

_TYPES = ("project", "reference", "feedback", "user")
_STATUSES = {status: status for status in STATUS_ALIASES.values()} | STATUS_ALIASES
_NOTE_KEYS = {"name", "description", "type", "status", "node_type"}
_READ_LOOSELY = ("name", "description", "type", "status", "tags")
_PASSED_ON = [
    name for name in field_table.names(Use.EXPORT) if name not in (*_READ_LOOSELY, "project", "body")
]
_DATES = field_table.names(Use.EXPORT, Kind.DAY, Kind.TIME)
_SYNONYMS = {"status_em": "status_at", "tag": "tags"}
FIELDS = (*_PASSED_ON, *_READ_LOOSELY, *_SYNONYMS, "title")
_DRIVE_PREFIX = re.compile(r"^[A-Za-z]--(?=.)")
_INLINE_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
_VAULT_LINK = re.compile(r"\[\[((?:[^\[\]\n|#/]{1,200}/){0,10})([^\[\]\n|#/]{1,200}?)(?:\.md)?(?=\\?[|#\]])")
# A line of MEMORY.md that opens with a note's file: `- [Deploy](deploy.md) — how we ship`.
_INDEX_LINE = re.compile(
    r"[\s*+_`|-]*+(?:\d+[.)] )?(?:\[[^\]]*\]\(<?([^)>#]+\.md)[^)]*\)|\[\[([^\]|#]+)[^\]]*\]\]"
    r"|([\w./-]+\.md)(?=[*_`]*\s*(?:$|[:|—–-])))"
)


class Vault:
    """`paths` are those of all its files, and `above` the folders that lead from its top to the import."""

    def __init__(self, paths: Iterable[str], above: tuple[str, ...] = ()) -> None:
        self.above = above
        folders = defaultdict(list)
        for path in paths:
            folder, slash, name = path.rpartition("/")
            if name.lower().endswith(".md"):
                folders[name[:-3].lower()].append(folder + slash)
        # Each name, in lower case, that several notes have, and their folders with a closing slash.
        self.namesakes = {stem: found for stem, found in folders.items() if found[1:]}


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


def is_named_note(text: str) -> bool:
    """Written by an agent or by a Hippocampus as one memory, wherever it lies."""
    header = frontmatter.split(text)[0]
    return "node_type" in header or ("name" in header and bool({"type", "description"} & header.keys()))


def read(source: Source, vault: Vault | None = None, *, in_vault: bool = False) -> Iterator[Item]:
    vault = vault or (Vault(()) if in_vault else None)
    header, body = frontmatter.split(source.text())
    steps = [*(vault.above if vault else ()), *source.path.rpartition(".")[0].split("/")]
    if vault:
        body = _vault_body(header, body, "".join(f"{name}/" for name in steps[:-1]), vault)
    if reason := why_left_out(header):
        yield Omission(source.path, reason)
    elif not body.strip() and not header.get("description"):
        yield Omission(source.path, "the note is empty", emptied=True)
    elif len(body) > limits.BODY_CHARS and "name" not in header:
        yield from read_sections(source)
    else:
        entry = _entry(source.path, header, body)
        if source.modified:
            entry.fields.setdefault("modified", source.modified)
        own = header if _is_ours(header) else {}
        if not own:
            is_ambiguous = vault and steps[-1].lower() in vault.namesakes
            entry.other_names = ["/".join(steps[at:]) for at in range(len(steps))][
                0 if is_ambiguous else -1 :
            ]
            entry.other_names += aliases(header)
        if not own and not vault:
            name_unread(entry, header)
        yield Document(
            source.path,
            f"note:{source.name}",
            source.origin,
            [entry],
            project=words(own.get("project")),
            ref=words(own.get("uid") or own.get("id")),
            successor_ref=words(own.get("superseded_by")),
            path="" if own else source.path,
        )


def name_unread(entry: Entry, header: Mapping[str, Any], *, also_read: Collection[str] = ()) -> None:
    if unread := [key for key, value in header.items() if value and key not in (*FIELDS, *also_read)]:
        entry.warnings.append(f"left out of its front matter: {', '.join(unread)[:200]}")


def aliases(header: Mapping[str, Any]) -> list[str]:
    value = header.get("aliases") or header.get("alias") or []
    return (
        [words(name) for name in value] if isinstance(value, list) else frontmatter.split_commas(words(value))
    )


def _vault_body(header: dict[str, Any], body: str, folder: str, vault: Vault) -> str:
    """The body with the note's properties below it, where search and links find them. Adds its #tags to `header`."""
    header["tags"] = _tags(header.get("tags")) + _INLINE_TAG.findall(splitting.without_code(body))
    for key, known in (("type", _TYPES), ("status", _STATUSES)):
        if key in header and words(header[key]).lower() not in known:  # A vault's own, such as `type: book`.
            header[f"{key} "] = header.pop(key)
    properties = [
        f"- {key.strip()}: {', '.join(map(words, value)) if isinstance(value, list) else words(value)}"
        for key, value in header.items()
        if value and key not in FIELDS and not _is_ours(header)
    ]
    if properties:
        body = "\n".join([splitting.unix_lines(body).rstrip(), "", "## Properties", "", *properties])

    def relinked(link: re.Match[str]) -> str:
        # Here the part before a slash would mean a project, so it stays only where it tells two notes apart.
        if not (folders := vault.namesakes.get(link[2].lower())):
            return f"[[{link[2]}"
        # Obsidian takes a bare name for the note at the top of the vault, or else for the one in this folder.
        is_beside = folder in folders and "" not in folders
        return f"[[{link[1] or folder * is_beside}{link[2]}"

    return _VAULT_LINK.sub(relinked, body)


def read_sections(source: Source) -> Iterator[Item]:
    """Any Markdown document, a memory for each section."""
    header, found = header_and_sections(source)
    shared = {
        name: value for name, value in entry_of(header, "-").fields.items() if name in ("tags", "private")
    }
    document = Document(source.path, f"sections:{source.path}", source.origin, [], path=source.path)
    yield from add_pieces(document, section_pieces(source, header, found), **shared, delivery="lead")
    for entry in document.entries[:1]:
        name_unread(entry, header)
    yield document


def section_pieces(
    source: Source, header: Mapping[str, Any], found: list[splitting.Section]
) -> list[splitting.Piece]:
    title = words(header.get("title")) or PurePosixPath(source.path).stem
    return list(splitting.by_section([splitting.Section(s.headings or (title,), s.blocks) for s in found]))


def add_pieces(document: Document, pieces: list[splitting.Piece], **fields: Any) -> Iterator[Omission]:
    """Make an entry of each piece, and name those that only point elsewhere."""
    for piece in pieces:
        if all(prose.is_pointer(line, spare_words=1) for line in piece.text.split("\n") if line.strip()) and (
            piece.text.count("](") > 1 and not piece.lead
        ):
            document.passed_over.append(body_digest(piece.body))
            yield Omission(f"{document.source}: line {piece.line}", "a list of links or a table of contents")
        else:
            document.entries.append(piece.entry(document.origin, **fields))


def header_and_sections(source: Source) -> tuple[dict[str, Any], list[splitting.Section]]:
    text = splitting.unix_lines(source.text())
    header, body = frontmatter.split(text)
    return header, splitting.sections(body, first_line=text.count("\n", 0, text.rfind(body)) + 1)


def is_index(source: Source) -> bool:
    return source.name[:-3] == "MEMORY" and source.suffix == ".md"


def read_index(source: Source, beside: Collection[str] | None = None) -> Iterator[Item]:
    """Claude Code's MEMORY.md: most lines point at notes, but the agent also writes facts into it.

    `beside` holds the names of the import's files. A line on a note that is not among them is kept.
    """
    pieces = list(splitting.by_rule(header_and_sections(source)[1]))
    facts = [piece for piece in pieces if not _is_pointer(piece.text, beside)]
    pointers = [piece for piece in pieces if _is_pointer(piece.text, beside)]
    if facts:
        entries = [piece.entry(source.origin) for piece in facts]
        passed_over = [body_digest(piece.body) for piece in pointers]
        yield Document(
            source.path, "index", source.origin, entries, path=source.path, passed_over=passed_over
        )
    if pointers and facts:
        lines = ", ".join(str(piece.line) for piece in pointers)
        yield Omission(f"{source.path}: line {lines}", "an index of the notes beside it")
    elif not facts:
        yield Omission(source.path, "an index of the notes beside it", emptied=True)


def _is_pointer(text: str, beside: Collection[str] | None) -> bool:
    def points(line: str) -> bool:
        if not (link := _INDEX_LINE.match(line)):
            return False
        file = PurePosixPath(link[1] or link[3] or f"{link[2]}.md").name
        return beside is None or file in beside or len(prose.words(line[link.end() :])) < 2

    return all(map(points, filter(str.strip, text.split("\n"))))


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
    entry = Entry({name: given[name] for name in _PASSED_ON if name in given})
    fields = entry.fields
    description = words(given.get("description") or given.get("title"))
    if len(description) > limits.DESCRIPTION_CHARS:
        body, description = f"{description}\n\n{body}".strip(), summary(mask(description))
        entry.warnings.append("the description was too long, and opens the body instead")
    fields["description"] = description
    fields["body"] = body if body.strip() else description
    if not fields["body"].strip():
        raise Unreadable("the note is empty")
    if name := words(given.get("name")).strip():
        fields["name"] = entry.slot = mask(re.sub(r"[\t\r\n]+", " ", name))[: limits.NAME_CHARS].strip()
    if "format_version" in given and str(given.get("private")).lower() == "true":
        entry.slot += " (private)"  # It may share its name with one of the team's.
    if "type" in given:
        word = words(given["type"]).lower()
        fields["type"] = word if word in _TYPES else "project"
        if word == "user":  # A note about the user is personal, unless its file says otherwise.
            fields.setdefault("private", True)
    if "status" in given:
        fields["status"] = _STATUSES.get(words(given["status"]).lower().replace("í", "i"), "active")
    for name in fields.keys() & _DATES:
        if isinstance(fields[name], str) and not re.match(r"\d{4}-\d\d-\d\d", fields[name]):
            fields[name] = prose.day(fields[name]) or fields[name]
    if given.get("tags"):
        fields["tags"] = _tags(given["tags"])
    return entry


def words(value: Any) -> str:
    """A value that should be text, even where its brackets made it read as a list."""
    if isinstance(value, list):
        return f"[{', '.join(map(words, value))}]"
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _tags(value: Any) -> list[str]:
    if isinstance(value, list):
        return [tag for item in value if (tag := words(item).strip())]
    text = words(value)
    return [tag.lstrip("#") for tag in (frontmatter.split_commas(text) if "," in text else text.split())]
