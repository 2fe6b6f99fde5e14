"""From files to the documents that the server stores."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath

from connectors.formats import (
    addresses,
    chatgpt,
    claude,
    detection,
    encodings,
    hippo,
    lists,
    notes,
    pages,
    records,
    rules,
    tables,
)
from connectors.formats.conversations import ChatItem, Conversation
from connectors.formats.documents import Document, Entry, Item, Omission, Unreadable, body_digest, failure
from connectors.formats.sources import READ_ERRORS, Source, Tree, cause, is_read
from connectors.importing.chats import ChatReader, plainly_said
from connectors.importing.layout import Layout, Planned, reading_order
from connectors.importing.listing import Listing
from connectors.importing.report import Outcome, Report
from memories import limits, names

DOCUMENT_ENTRIES = 5_000
_STREAMED = (*detection.CHAT_FORMATS, "hippo", "json", "jsonl")
_CHUNK_ENTRIES = 200
_CHUNK_CHARS = 1_000_000
# What the listing read of an import up to this size is kept, and not read a second time.
_KEPT_BYTES = 8_000_000


class Reading:
    """Iterate it once. `project` overrides every other; `home_project` takes what has none of its own.

    With `follows`, the project is no reason to store again what an earlier import put in another one.
    """

    def __init__(
        self,
        tree: Tree,
        *,
        format: str = "",
        project: str = "",
        home_project: str = notes.DEFAULT_PROJECT,
        may_be_empty: bool = False,
        follows: bool = False,
        chats: ChatReader = plainly_said,
    ) -> None:
        self._chats = chats
        self._tree, self._project, self._follows = tree, project, follows
        self.name, self.is_empty = tree.name, not (tree.sources or tree.omissions)
        self._layout = Layout(tree, format, home_project)
        plan = [*tree.omissions, *self._layout.plan()]
        self._omissions = [step for step in plan if isinstance(step, Omission)]
        self._planned = sorted((step for step in plan if isinstance(step, Planned)), key=reading_order)
        if not plan and not may_be_empty:
            raise Unreadable(f"{tree.name}: it holds no file in a format that can be imported")
        self.formats = sorted({step.format for step in self._planned})
        # What else a chat export holds is its account's details and its attachments.
        if set(self.formats).isdisjoint(detection.CHAT_FORMATS):
            paths = {step.source.path for step in self._planned} | {step.source for step in self._omissions}
            self._omissions += self._layout.unread(paths)
        self._file_names = {source.name for source in tree.sources.values()}
        self.total_bytes = sum(step.source.size for step in self._planned)
        self._emptied: set[str] = set()
        self._rewind()

    def _rewind(self) -> None:
        self._done_bytes = 0
        self._current: Source | None = None
        # Each item, and the bytes that came before it.
        self._kept: list[tuple[Item, int]] = []
        self._read_paths: set[str] = set()
        self._names: dict[tuple[str, str, bool], tuple[str, str]] = {}
        self._texts: dict[tuple[str, str], str] = {}

    @property
    def fraction(self) -> float:
        position = self._current.position if self._current else 0
        return min(1.0, (self._done_bytes + position) / max(self.total_bytes, 1))

    def listing(self) -> Listing:
        """Reads the files that are known by their address, which chat exports and stores are not."""
        root = addresses.storable(self._tree.address)
        listed = Listing(root, {}, [], not self._project or self._follows, not self._tree.is_single_file)
        projects = {self._project} if self._project else set()
        steps = [step for step in self._planned if step.format not in _STREAMED]
        keeps = len(steps) == len(self._planned) and self.total_bytes <= _KEPT_BYTES
        for item in self._items(steps):
            if keeps:
                self._kept.append((item, self._done_bytes))
            if isinstance(item, Omission):
                self._emptied.update([item.source] if item.emptied else [])
            elif item.address.startswith(f"{root}/"):
                digests = (body_digest(entry.fields["body"]) for entry in item.entries)
                listed.files[item.address[len(root) + 1 :]] = min(digests)
                projects.add(item.project)
        listed.projects = sorted(projects)
        if not keeps:
            self._rewind()
        self._done_bytes = 0
        return listed

    def keep_whole(self) -> None:
        """Read a single file as an import of its folder did, rather than by section."""
        self._rewind()
        for step in self._planned:
            step.format = self._layout.as_in_its_folder(step)

    def is_gone(self, path: str, *, if_emptied: bool) -> bool:
        """Of a file that gives no memory now. One that is there but was not read, or could not be, is not gone."""
        if path in self._tree.sources:
            return if_emptied and path in self._emptied
        unread = (omission.source for omission in self._tree.omissions)
        if len(path) + len(self._tree.address) + 1 >= addresses.CHARS or any(
            path.startswith((f"{name}/", f"{name.removesuffix('.zip')}/")) or path == name for name in unread
        ):
            return False
        if self._tree.root is None:
            return all(map(is_read, path.split("/")[:-1]))
        return not os.path.lexists(self._tree.root / path)

    def emptied(self, path: str, address: str) -> Document:
        """What is sent for a file that is gone."""
        anywhere = not self._project or self._follows
        return Document(path, "", "", [], self._project, address=address, in_any_project=anywhere, perhaps=[])

    def __iter__(self) -> Iterator[Item]:
        yield from self._omissions
        known: dict[str, dict[str, str]] = {}
        superseded: dict[str, Document] = {}
        for item in self._again() if self._kept else self._items(self._planned):
            if isinstance(item, Document) and item.ref:
                name = item.entries[0].fields.get("name", "")
                known[item.ref] = {
                    "project": item.project,
                    "name": name,
                    "key": item.key,
                    "address": item.address,
                }
                if item.successor_ref and superseded.setdefault(item.ref, item) is item:
                    continue
            yield item
        # A successor must be stored before the memory that points to it.
        while superseded:
            chain = [superseded.pop(next(iter(superseded)))]
            while chain[-1].successor_ref in superseded:
                chain.append(superseded.pop(chain[-1].successor_ref))
            for document in reversed(chain):
                document.successor = known.get(document.successor_ref) or self._elsewhere(document)
                yield document

    def _again(self) -> Iterator[Item]:
        for item, done_bytes in self._kept:
            self._done_bytes = done_bytes
            yield item
        self._done_bytes = self.total_bytes

    def _elsewhere(self, document: Document) -> dict[str, str] | None:
        """A successor that a decision record links to, and that an earlier import may have stored."""
        if not document.successor_ref.startswith("path:"):
            return None
        address = addresses.join(self._tree.address, document.successor_ref.removeprefix("path:"))
        return {"project": document.project, "name": "", "key": "", "address": address}

    def _items(self, steps: list[Planned]) -> Iterator[Item]:
        for step in steps:
            self._current = step.source
            is_empty = step.source.path not in self._read_paths
            try:
                for found in self._read(step.source, step.format):
                    is_empty = False
                    for item in (
                        self._chats(found, step.format) if isinstance(found, Conversation) else [found]
                    ):
                        yield from self._settled(item, step) if isinstance(item, Document) else [item]
                if is_empty:
                    yield Omission(step.source.path, "it holds nothing", emptied=True)
            except READ_ERRORS as error:
                yield failure(step.source.path, cause(error))
            self._current = None
            self._done_bytes += step.source.size

    def _read(self, source: Source, kind: str) -> Iterator[ChatItem]:
        if source.path in self._read_paths:
            return iter(())
        if kind in detection.RULE_FORMATS:
            imports, by_section = kind in ("claude-md", "gemini"), self._layout.is_repository
            return rules.read(
                source, self._tree, self._read_paths, follow_imports=imports, by_section=by_section
            )
        if kind == "notes" and notes.is_index(source):
            return notes.read_index(source, None if self._tree.is_single_file else self._file_names)
        if kind in detection.CHAT_FORMATS and not detection.looks_like_json(source):
            return lists.read(source, private=True)
        if kind in detection.CHAT_FORMATS and detection.alone(source) == "json":
            kind = "json"
        readers: dict[str, Callable[[Source], Iterator[ChatItem]]] = {
            "notes": notes.read,
            "obsidian": lambda source: notes.read(source, self._layout.vault),
            "document": partial(pages.read, log=self._layout.log),
            "csv": partial(tables.read, needs_text_column=not self._tree.is_single_file),
            "hippo": partial(hippo.read, tree=self._tree),
            "chatgpt": chatgpt.read,
            "claude": claude.read,
            "markdown": notes.read_sections,
            "text": lists.read,
            "json": records.read_array,
            "jsonl": records.read_lines,
        }
        return readers[kind](source)

    def _settled(self, document: Document, step: Planned) -> Iterator[Item]:
        """The document with its project, and without what this import has read before."""
        # Release 1.0 did not read hippo-memory's projects. A table's rows may be in several at once.
        is_default = step.format == "hippo" or not (document.project or step.format == "csv")
        document.in_any_project = is_default and (not self._project or self._follows)
        document.project = self._project or document.project or step.project
        document.address = document.path and addresses.join(self._tree.address, document.path)
        if step.source.guessed_encoding and document.entries:
            entry = document.entries[0]
            entry.warnings.append(encodings.warning(step.source.guessed_encoding, entry.fields["body"]))
        if not document.entries:
            yield Omission(document.source, "it holds no text", emptied=True)
        elif len(document.entries) > DOCUMENT_ENTRIES:
            yield failure(
                document.source, f"it splits into more than the limit of {DOCUMENT_ENTRIES:,} memories"
            )
        else:
            fresh = []
            for entry in document.entries:
                if first := self._first_seen(document, entry):
                    yield Omission(document.source, f"the same text as in {first}", "duplicate", emptied=True)
                else:
                    fresh.append(entry)
            document.entries = fresh
            if fresh:
                yield document

    def _first_seen(self, document: Document, entry: Entry) -> str:
        """Where an entry's text was read before, if it was. A name that another file took is made distinct."""
        fields, project = entry.fields, names.fold(document.project)
        digest = names.text_digest(fields["body"])
        if "name" not in fields:
            key = (project, f"{digest}{fields.get('private')}{fields.get('triggers')}")
            first = "" if document.ref else self._texts.get(key, "")
            self._texts.setdefault(key, document.source)
            return first
        # In an export, a private memory may share its name with one of the team's.
        is_own = bool(document.ref) and str(fields.get("private")).lower() == "true"
        first, first_digest = self._names.setdefault(
            (project, fields["name"], is_own), (document.source, digest)
        )
        if first == document.source:
            return ""
        if first_digest == digest:
            return first
        place = str(PurePosixPath(document.source).with_suffix(""))
        fields["name"] = distinct_name(fields["name"], place)
        # A file may have a memory already, which keeps its name. So for a file the server says what was renamed.
        if not document.path:  # Without a path, the next import finds it by its name.
            entry.slot = fields["name"]
            entry.warnings.append(f"{first} has the same name, so this one was renamed")
        return ""


def distinct_name(name: str, place: str) -> str:
    return f"{name[: limits.NAME_CHARS - 83]} ({place[-80:]})"


def in_chunks(reading: Reading, report: Report) -> Iterator[list[Document]]:
    """The documents, a request's worth at a time. What the readers leave out goes straight to the report."""
    chunk: list[Document] = []
    entries = chars = 0
    due = time.monotonic() + 1
    for item in reading:
        if isinstance(item, Omission):
            report.add(Outcome.of(item))
        else:
            size = sum(len(entry.fields["body"]) for entry in item.entries)
            if chunk and (entries + len(item.entries) > _CHUNK_ENTRIES or chars + size > _CHUNK_CHARS):
                yield chunk
                chunk, entries, chars = [], 0, 0
            chunk.append(item)
            entries, chars = entries + len(item.entries), chars + size
        if time.monotonic() > due:
            yield []  # Slow reading with little to store must still move the progress bar.
            due = time.monotonic() + 1
    yield chunk
