"""The record of which memory each entry of each imported file became."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from connectors.formats import addresses
from connectors.formats.documents import Document, body_digest, text_of
from connectors.importing import pairing
from connectors.importing.pairing import Pair
from connectors.models.imports import FollowedSource, ImportedEntry
from memories import access, actions
from memories.actor import READ, Actor
from memories.models import Memory, Project, Revision
from memories.models.memory import SHARED

_PER_QUERY = 500


def _within_reach(actor: Actor) -> QuerySet[Memory]:
    """The memories that this actor's import may update. A token that cannot read must find them too."""
    return access.visible(replace(actor, scopes=actor.scopes | {READ})).filter(
        SHARED | Q(author=actor.user.pk)
    )


def rows(actor: Actor, fed: FollowedSource | None = None) -> QuerySet[ImportedEntry]:
    """`fed` is the source that the actor feeds, whose rejected memories must not come back either."""
    reach = Q(Exists(_within_reach(actor).filter(pk=OuterRef("memory"))))
    if fed:
        reach |= Q(followed=fed, memory__project=fed.project_id, memory__private=False)
    last_action = Revision.objects.filter(memory=OuterRef("memory")).order_by("-version").values("action")[:1]
    # What was archived because its import was undone, or its file deleted, may come again.
    may_return = Q(is_gone=True) | Q(memory__batch__undone_at__isnull=False) | Q(last_action="undone")
    return (
        ImportedEntry.objects.alias(last_action=Subquery(last_action))
        .filter(reach)
        .filter(Q(memory__archived_at=None) | ~may_return)
    )


def as_imported(memory: Memory, key: str) -> dict[str, Any] | None:
    """The memory as the import with this `origin_key` left it, if its history still says."""
    revision = memory.revisions.filter(snapshot__origin_key=key).order_by("version").first()
    return revision.snapshot if revision else None


def adopt(actor: Actor) -> None:
    """Add a row for each imported memory without one: those of release 1.0, and those rebuilt from the mirror."""
    imported = _within_reach(actor).filter(origin_key__range=(pairing.PREFIX, f"{pairing.PREFIX}z"))
    strays = imported.filter(~Exists(ImportedEntry.objects.filter(memory=OuterRef("pk"))))
    ids = iter(list(strays.values_list("pk", flat=True)))
    while some := list(islice(ids, _PER_QUERY)):
        with actions.writing():
            ImportedEntry.objects.bulk_create(map(row_for, strays.filter(pk__in=some)))


def row_for(memory: Memory) -> ImportedEntry:
    then = (as_imported(memory, memory.origin_key) if memory.version > 1 else None) or {}
    project = access.project_named(then["project"]) if then else None
    origin = then.get("origin", memory.origin)
    # A record in a database or a JSON list is identified by its key, not by the file that it came in.
    is_file = not origin.partition("#")[0].lower().endswith((".json", ".jsonl", ".ndjson", ".db"))
    return ImportedEntry(
        memory=memory,
        project_id=project.pk if project else memory.project_id,
        address=addresses.of_origin(origin) if is_file else "",
        document=memory.origin_key[: pairing.DOCUMENT_CHARS],
        slot=pairing.slot_of(memory.origin_key),
        digest=body_digest(then.get("body", memory.body)),
    )


class Ledger:
    """The rows that some documents may concern, read in a few queries and kept true as the import goes on."""

    def __init__(self, reach: QuerySet[ImportedEntry], work: Sequence[tuple[Document, list[Pair]]]) -> None:
        self._reach = reach.select_related("memory__project")
        self._rows: dict[int, ImportedEntry] = {}
        self._memories: dict[int, Memory] = {}
        self._found: dict[tuple[str, str], list[ImportedEntry]] = defaultdict(list)
        self._asked: set[tuple[str, str]] = set()
        self._load("address", (document.address for document, _ in work))
        self._load("document", (pairing.document_prefix(doc.key) for doc, _ in work if not doc.address))
        unknown = (pairs for document, pairs in work if not self._found["address", document.address])
        self._load("digest", (pair.digest for pairs in unknown for pair in pairs))

    def _load(self, column: str, values: Iterable[str]) -> None:
        wanted = iter({value for value in values if value and (column, value) not in self._asked})
        while some := list(islice(wanted, _PER_QUERY)):
            self._asked.update((column, value) for value in some)
            for found in self._reach.filter(**{f"{column}__in": some}).order_by("pk"):
                row = self._rows.setdefault(found.pk, found)
                row.memory = self._memories.setdefault(row.memory_id, row.memory)
                self._found[column, getattr(found, column)].append(row)

    def _with(self, column: str, value: str) -> list[ImportedEntry]:
        self._load(column, [value])
        return [row for row in self._found[column, value] if getattr(row, column) == value]

    def earlier(self, document: Document, pairs: list[Pair], project: Project | None) -> list[ImportedEntry]:
        """What was imported from this document before: at its address, or else where it was then."""

        def usable(
            found: list[ImportedEntry], anywhere: bool = document.in_any_project
        ) -> list[ImportedEntry]:
            here = [row for row in found if project and row.project_id == project.pk]
            return here or (found if anywhere else [])

        namesakes = pairing.document_prefix(document.key)
        if not document.address:
            found = self._with("document", namesakes)
            if is_known_by_name(document):
                # An exported note and the file that it came from may share a file name, but not a row.
                found = [row for row in found if not (row.address and row.memory.is_live)]
            return of_one_record(document, pairs, usable(found))
        for address in (document.address, addresses.of_origin(document.origin), document.formerly):
            # Unrelated uploads may share a name, so the name alone counts only for a 1.0 client.
            is_telling = not address.startswith(addresses.ARCHIVE) or address in (
                document.address,
                document.formerly,
            )
            if (is_telling or document.perhaps is None) and (found := usable(self._with("address", address))):
                return found
        self._load("address", document.perhaps or ())
        files = [
            found for address in document.perhaps or () if (found := usable(self._with("address", address)))
        ]
        if files and (found := pairing.likeliest_file(pairs, files)):
            return found
        if document.perhaps is None or sum(len(pair.entry.parts) or 1 for pair in pairs) > 1:
            return _of_a_copy(document, pairs, usable(self._with("document", namesakes), anywhere=False))
        return []

    def twins(self, pair: Pair, project: Project | None) -> list[ImportedEntry]:
        """The rows of other files that gave this very text."""
        found = self._with("digest", pair.digest)
        return [row for row in found if project and row.project_id == project.pk and row.slot == pair.slot]

    def knows(self, digests: Sequence[str], project_id: int) -> bool:
        self._load("digest", digests)
        return all(any(row.project_id == project_id for row in self._with("digest", one)) for one in digests)

    def is_shared(self, row: ImportedEntry) -> bool:
        """Whether another file gave the same memory, and still holds its text."""
        others = ImportedEntry.objects.filter(memory=row.memory_id, is_gone=False).exclude(address="")
        return bool(row.address) and others.exclude(pk=row.pk).exists()


def _digests(pairs: list[Pair]) -> set[str]:
    return {digest for pair in pairs for digest in (pair.digest, *pair.entry.parts)}


def _of_a_copy(document: Document, pairs: list[Pair], namesakes: list[ImportedEntry]) -> list[ImportedEntry]:
    """Two folders may both have a CLAUDE.md. One at another address is this one if half of it is the same."""
    digests = _digests(pairs)
    others = [row for row in namesakes if not addresses.are_two_repositories(row.address, document.address)]
    for address, shared in Counter(row.address for row in others if row.digest in digests).most_common(1):
        file = [row for row in others if row.address == address]
        if address and 2 * shared >= max(len(pairs), len(file)):
            return file
    return []


def of_one_record(document: Document, pairs: list[Pair], found: list[ImportedEntry]) -> list[ImportedEntry]:
    """The earlier rows of a record that has no file path, such as a line of JSON.

    A name in our own export identifies a memory in any file. Another tool's id does so only within its file.
    """
    if is_known_by_name(document):
        return [row for row in found if row.slot in {pair.slot for pair in pairs}]
    digests = _digests(pairs)
    files = [row.memory.origin.rpartition("#")[0] or row.memory.origin for row in found]
    shared = Counter(file for file, row in zip(files, found, strict=True) if row.digest in digests)
    same = {document.origin, *(file for file, count in shared.items() if 2 * count >= len(pairs))}
    return [row for file, row in zip(files, found, strict=True) if file in same or row.digest in digests]


def is_known_by_name(document: Document) -> bool:
    """An export, the mirror, or a JSON record that names its memory."""
    return not document.address and document.key.startswith(("note:", "record:"))


def exported_key(document: Document, pair: Pair) -> str:
    """The `origin_key` of an exported memory that was itself imported. With it, its first source finds it again."""
    key = text_of(pair.entry.fields.get("origin_key"))
    return key if pairing.is_key(key) and is_known_by_name(document) else ""
