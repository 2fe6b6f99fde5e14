"""Decision records, in the shapes of Nygard, MADR and log4brains: their status, date and successor."""

import posixpath
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from connectors.formats import notes, prose, splitting
from connectors.formats.documents import Document, text_of
from connectors.formats.sources import READ_ERRORS, Source, Tree
from memories.text import tables

TAG = "decision"
KEYS = ("status", "date", "superseded by", "superseded-by", "superseded_by", "supersedes")

_IN_PART = ("partly", "partially")
_IN_FORCE = ("accepted", "approved", "adopted", "active", "decided", "implemented", "final", "done")
_UNDECIDED = ("proposed", "draft", "pending", "on hold", "open", "deferred", "postponed", "tbd")
_NOT_IN_FORCE = ("superseded", "superceded", "replaced", "rejected", "deprecated", "withdrawn", "obsolete")
_STATUSES = {
    **dict.fromkeys((*_IN_FORCE, *_IN_PART, "amended"), "active"),
    **dict.fromkeys((*_UNDECIDED, "review", "in review", "under review"), "pending"),
    **dict.fromkeys((*_NOT_IN_FORCE, "abandoned", "declined", "not accepted"), "superseded"),
}
_STAGES = ("pending", "active", "superseded")
_STATUS_WORD = re.compile(rf"\b({'|'.join(_STATUSES)})\b", re.IGNORECASE)
# A further status stands alone or has a date: "2021-03-04: Accepted", but not "Replaced the old parser".
_FURTHER_STATUS = re.compile(rf"[\W\d_]*{_STATUS_WORD.pattern}(?! (?!(?:by|on|in|as)\b)[a-z])", re.IGNORECASE)
# What a template leaves behind, and what was struck out: `- [ ] Rejected`, `Superseded by: N/A`.
_UNFILLED = re.compile(
    r"<!--.*?-->|~~.*?~~|(?:[-*+] )?\[ \][^\n\[]*|^[ *_-]*\w+ by[*_]*:[^\n\d\[]*$", re.MULTILINE
)
_PARTLY = re.compile(r"\b(?:partly|partially|in part|parts? of)\b", re.IGNORECASE)
_FOLDER = re.compile(r"(?:^|[/_-])(?:adrs?|decisions?|rfcs?)(?:[/_-]|\d)", re.IGNORECASE)
_FILE_NUMBER = re.compile(r"(?:[A-Za-z]+[-_ ]?){0,3}?(\d{1,8})(?!\d)")
_DECISION = re.compile(r"[\d. ]*(?:the )?(?:decisions?(?: outcome)?|outcome)\W*", re.IGNORECASE)
_STAND_IN = re.compile(r"[\d. ]*(?:the )?(?:proposal|proposed solution|summary|what)\W*", re.IGNORECASE)
_SIGNS = re.compile(r"^[\s#>*_|-]{0,12}(?:status|(?:the )?decision)", re.IGNORECASE | re.MULTILINE)
# `Status: accepted`, with or without a bullet and bold, as a table's row, or beside other fields on its line.
# A bold label needs no colon.
_FIELD = re.compile(
    r"(?:^|[|·•])[ \t>#*_|+-]{0,8}(status|date|super[sc]eded[ -]by|super[sc]edes)"
    r"(?:[*_ ]{0,40}[:|][*_:| ]{0,80}|\*\*\s{1,4})(?=(.*))",
    re.IGNORECASE | re.MULTILINE,
)
_NEXT_FIELD = re.compile(r" [|·•] [*_]*\w[\w ]{0,20}[*_]*:")
_TABLE = re.compile(r"^(\|.*)\n[-|: ]+\n(\|.*)", re.MULTILINE)
_STATUS_HEADING = re.compile(r"^#{2,6} status:.*", re.IGNORECASE | re.MULTILINE)
_SUCCESSOR = re.compile(r"(?:super[sc]eded|replaced|deprecated)[*_]* (?:by:?|(?=\[))(.*)", re.IGNORECASE)
_PREDECESSOR = re.compile(r"^[\s>*_-]{0,8}super[sc]edes:?(.*)", re.IGNORECASE | re.MULTILINE)
# MADR has these at its end, under "Links".
_LINKED = re.compile(r"^[-*+] +(super[sc]ede[sd](?: by)?:? \[.*)", re.IGNORECASE | re.MULTILINE)
_NEXT_MENTION = re.compile(r"\n|(?:,| and) (?=\[|[A-Z]+[- ]?\d|0\d\d)")
_NUMBERED_TITLE = re.compile(r"^(?:(?:[A-Z]+-)?ADR[-\s]?\d+\s*[.:–—-]?|\d+[.:])\s+")


@dataclass
class Record:
    path: str
    status: str  # In the record's own words.
    date: str
    decision: str
    successor: str  # The words that name it.
    predecessors: list[str]
    is_template: bool

    @property
    def word(self) -> str:
        """Its status word. Of several, such as "Proposed" and "Accepted", the latest in a record's life counts."""
        lines = [prose.plain(line) for line in self.status.split("\n") if not _PREDECESSOR.match(line)]
        first, *further = re.split(r"[\n,;→]|->", "\n".join(lines).strip())
        matches = (_STATUS_WORD.search(first[:40]), *map(_FURTHER_STATUS.match, further))
        found = [match[1].lower() for match in matches if match]
        if any(_PARTLY.search(line) and _SUCCESSOR.search(line) for line in lines):
            return _IN_PART[0]
        return max(found, key=lambda word: _STAGES.index(_STATUSES[word]), default="")


class Log:
    """The decision records of an import, which name one another by link or by number."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._records: dict[str, Record | None] = {}
        self._replacing: dict[str, dict[str, str]] = {}
        self._folders: dict[str, list[Source]] = defaultdict(list)
        for source in tree.sources.values():
            if source.suffix in notes.MARKDOWN_SUFFIXES:
                self._folders[posixpath.dirname(source.path)].append(source)

    def record(self, source: Source) -> Record | None:
        """None for a file that is no decision record."""
        if source.path not in self._records:
            self._records[source.path] = None
            with suppress(*READ_ERRORS):  # Its reader names the cause.
                if _SIGNS.search(splitting.unix_lines(text := source.text())) and not notes.is_named_note(
                    text
                ):
                    self._records[source.path] = _record(source, *notes.header_and_sections(source))
        return self._records[source.path]

    def successor(self, record: Record) -> str:
        """The path of the record that replaces this one, whichever of the two says so."""
        folder = posixpath.dirname(record.path)
        if folder not in self._replacing:
            self._replacing[folder] = {
                self._named(other, mention): other.path
                for other in map(self.record, self._folders[folder])
                if other and _STATUSES.get(other.word) == "active"
                for mention in other.predecessors
            }
        if record.word in _IN_PART:
            return ""
        return self._named(record, record.successor) or self._replacing[folder].get(record.path, "")

    def _named(self, record: Record, mention: str) -> str:
        if not mention:
            return ""
        folder = posixpath.dirname(record.path)
        others = [source for source in self._folders[folder] if source.path != record.path]
        if file := re.search(r"([^\s()<>\[\]\"']{1,300}\.md)\b", mention[:1_000]):
            path = posixpath.normpath(posixpath.join(folder, unquote(file[1])))
            if path in self._tree.sources:
                return path
            if namesake := next((s for s in others if s.name == posixpath.basename(path)), None):
                return namesake.path
        if number := re.match(r"\D{0,30}(\d{1,8})\b(?!\.\d)", prose.plain(mention)):
            numbered = [s.path for s in others if _number(s.name) == int(number[1])]
            if len(numbered) == 1:
                return numbered[0]
        return path if file and "://" not in file[1] else ""


def _number(name: str) -> int | None:
    return int(match[1]) if (match := _FILE_NUMBER.match(name)) else None


def _under(found: list[splitting.Section], heading: re.Pattern[str]) -> list[splitting.Section]:
    return [s for s in found if any(heading.fullmatch(prose.plain(title)) for title in s.headings)]


def _text(found: list[splitting.Section]) -> str:
    blocks = (block for section in found for block in section.blocks if "code" not in block.kind)
    return "\n".join(block.text for block in blocks if block.kind != "fence")


def _fields(text: str) -> dict[str, str]:
    """The `Status:` and `Date:` of a record's opening lines."""
    columns: list[str] = []
    for table in _TABLE.findall(text):
        titles, cells = ([cell.strip("*_ ") for cell in tables.cells(row)] for row in table)
        # A header such as `| Status | Draft |` holds a value itself, and titles no columns.
        if not any(_STATUS_WORD.fullmatch(title) or re.search(r"\d", title) for title in titles):
            columns += map(": ".join, zip(titles, cells, strict=False))
    fields: dict[str, str] = {}
    for name, value in _FIELD.findall("\n".join([*columns, text])):
        name = name.lower().replace("-", " ").replace("perc", "pers")
        fields.setdefault(name, _NEXT_FIELD.split(value)[0].strip(" |*_"))
    return fields


def _record(source: Source, header: dict[str, Any], found: list[splitting.Section]) -> Record | None:
    top = [section for section in found[:2] if len(section.headings) < 2]
    status_section = _under(found, re.compile(r"status\W*", re.IGNORECASE))[:1]
    # A heading with nothing under it is in no section.
    headings = _STATUS_HEADING.findall(splitting.without_code(splitting.unix_lines(source.text())))
    fields = _fields("\n".join([_text(top + status_section)[:5_000], *headings[:1]]))
    fields |= {re.sub("[_-]", " ", key): notes.words(header[key]) for key in KEYS if header.get(key)}
    status = _UNFILLED.sub("", (fields.get("status") or _text(status_section))[:1_000]).strip()
    decision = _under(found, _DECISION)
    place = source.local.as_posix()[-len(source.path) - 30 :] if source.local else source.path
    is_filed = bool(_FOLDER.search(place) or re.match(r"\d{3}", source.name))
    has_context = bool(_under(found, re.compile(r"[\d. ]*context\b.*", re.IGNORECASE)))
    has_status = _SUCCESSOR.search(status) or (status and (decision or is_filed))
    if not (has_status or (decision and has_context and is_filed)):
        return None
    banners = [block.text for section in top for block in section.blocks if block.kind == "blockquote"]
    elsewhere = [*banners, *_LINKED.findall(_text(found))]
    said = "\n".join([status, *(text for text in elsewhere if "](" in text and not _PARTLY.search(text))])
    successor = _SUCCESSOR.search(said)
    replaced = "\n".join([*_PREDECESSOR.findall(said), fields.get("supersedes", "")])
    dated = _text(_under(found, re.compile(r"date\W*", re.IGNORECASE)))
    return Record(
        source.path,
        status,
        fields.get("date") or dated[:100],
        prose.opening(decision or _under(found, _STAND_IN), spare_words=0)
        or text_of(header.get("description")),
        successor[1] if successor else fields.get("superseded by", ""),
        [mention for mention in _NEXT_MENTION.split(replaced) if not _PARTLY.search(mention)],
        is_template=status.count("|") > 1 and len(_STATUS_WORD.findall(status)) > 2,
    )


def describe(document: Document, record: Record, title: str, log: Log) -> None:
    """Give a record's memory its decision, status, date and successor."""
    entry = document.entries[0]
    successor = log.successor(record)
    point = prose.titled(_NUMBERED_TITLE.sub("", title), record.decision)
    said = prose.shortened(prose.plain(record.status))
    is_unknown = said and not record.word and not successor
    status = "superseded" if successor else _STATUSES.get(record.word, "active")
    if is_unknown:
        # "Shipped" or "Reverted"? Serving a dropped decision as current is the worse mistake.
        description = f"{said if len(said) <= 40 else 'Status unclear'}: {point}"
        entry.fields |= {"description": description, "status": "pending", "status_note": said}
        entry.warnings.append(f"its status '{said}' is not a known one, such as Accepted, so it is pending")
    elif status == "active":
        description = f"{prose.shortened(said, 40)}: {point}" if record.word in _IN_PART else point
        entry.fields |= {"description": description, "status": status}
    else:
        # An agent may see only the description, which must not read as a decision in force.
        word = "superseded" if successor else record.word
        description = f"{word.upper() if word == 'tbd' else word.capitalize()}: {point}"
        note = (
            said if _STATUSES.get(record.word) == status else f"Superseded by {posixpath.basename(successor)}"
        )
        entry.fields |= {"description": description, "status": status, "status_note": note}
    in_name = re.match(r"(\d{4})-?(\d\d)-?(\d\d)\b", posixpath.basename(record.path))
    if day := prose.day(record.date) or (in_name and prose.day(" ".join(in_name.groups()))):
        entry.fields["modified"] = day
    elif any(map(str.isdecimal, record.date)):
        entry.warnings.append(
            f"its date '{prose.shortened(record.date, 40)}' is unclear; write it as 2026-05-04"
        )
    document.ref = f"path:{record.path}"
    if successor:
        document.successor_ref = f"path:{successor}"
    elif status == "superseded" and any(map(str.isdecimal, record.successor)):
        entry.warnings.append("its successor is not part of this import")
