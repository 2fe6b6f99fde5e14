"""A repository's documents. Each stays one memory, which search reads by section."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from connectors.formats import decisions, notes, prose, splitting
from connectors.formats.documents import Document, Entry, Item, Omission, body_digest
from connectors.formats.sources import Source
from memories import frontmatter, limits, names
from memories.redaction import mask

DOCUMENT_TAG = "document"

_OPENING_HEADINGS = re.compile(r"(summary|abstract|tl;?dr)\W*", re.IGNORECASE)
# Google Docs and Notion export pictures so. One would fill several memories with letters that mean nothing.
_EMBEDDED = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{1000,}")
# Where mkdocstrings puts a module's docstrings, with its options.
_STAND_IN = re.compile(r"^::: [\w.]+$(?:\n[ \t].*)*", re.MULTILINE)
_TITLE_CHARS = 100
# Masking can make a text longer.
_PART_CHARS = limits.BODY_CHARS * 9 // 10


def read(source: Source, log: decisions.Log) -> Iterator[Item]:
    header, found = notes.header_and_sections(source)
    body = splitting.unix_lines(frontmatter.split(source.text())[1]).lstrip("\n").rstrip()
    body, pictures = _EMBEDDED.subn("…", body)
    record = log.record(source)
    if reason := "" if record else _why_no_memory(header, found):
        yield Omission(source.path, reason, emptied=True)
        return
    stem = PurePosixPath(source.path).stem
    title = prose.shortened(prose.title(header, found) or stem, _TITLE_CHARS)
    given = {**header, "name": header.get("name") or stem}
    if record:
        given = {name: value for name, value in given.items() if name != "status"}
    entry = notes.entry_of(given, body or "-")
    fields = entry.fields
    fields |= {"body": body or fields["description"], "delivery": fields.get("delivery", "lead")}
    fields["tags"] = [*fields.get("tags", []), decisions.TAG if record else DOCUMENT_TAG]
    document = Document(source.path, f"note:{source.name}", source.origin, [entry], path=source.path)
    if record:
        decisions.describe(document, record, title, log)
    else:
        fields["description"] = prose.titled(
            title, prose.plain(str(header.get("description") or "")) or _point(found)
        )
    notes.name_unread(entry, header, also_read=decisions.KEYS if record else ())
    if pictures:
        entry.warnings.append(f"embedded pictures left out: {pictures}")
    if source.modified:
        fields.setdefault("modified", source.modified)
    fields["description"] = mask(fields["description"])
    entry.other_names.append(stem)
    entry.parts = [body_digest(piece.body) for piece in notes.section_pieces(source, header, found)]
    document.entries = list(_within_limit(entry))
    yield document


def _why_no_memory(header: dict[str, Any], found: list[splitting.Section]) -> str:
    text = _STAND_IN.sub("", "\n".join(block.text for section in found for block in section.blocks))
    if prose.is_link_list(text):
        return "a list of links or a table of contents"
    return "" if any(map(str.isalnum, text)) or header.get("description") else "it holds no text"


def _point(found: list[splitting.Section]) -> str:
    """What its summary says, or else its first paragraph."""
    summaries = [s for s in found if s.headings and _OPENING_HEADINGS.fullmatch(s.headings[-1])]
    return prose.opening([*summaries[:1], *found])


def _within_limit(entry: Entry) -> Iterator[Entry]:
    """A document longer than a memory may be, as a few parts that each begin at a heading."""
    rest = entry.fields["body"]
    if len(rest) <= limits.BODY_CHARS:
        yield entry
        return
    number = 0
    while rest:
        end = len(rest)
        if end > _PART_CHARS:
            breaks = (rest.rfind(mark, _PART_CHARS // 2, _PART_CHARS) for mark in ("\n## ", "\n#", "\n", " "))
            end = next((at for at in breaks if at > 0), _PART_CHARS)
        number += 1
        suffix = f" (part {number})" if number > 1 else ""
        name = names.with_suffix(entry.slot, suffix)
        fields = {
            "name": name,
            "body": rest[:end].rstrip(),
            "description": entry.fields["description"] + suffix,
        }
        warning = f"longer than the {limits.BODY_CHARS:,} characters of one memory, so stored in parts"
        yield Entry(entry.fields | fields, name, [*entry.warnings, warning], entry.parts)
        rest = rest[end:].lstrip("\n")
