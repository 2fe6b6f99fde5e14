"""Stores an import's documents as one batch."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from django.db import transaction

from connectors.formats import addresses
from connectors.formats.documents import Document
from connectors.importing import following, ledger, namesakes, pairing, surveying
from connectors.importing.ledger import Ledger
from connectors.importing.listing import Listing, Survey
from connectors.importing.pairing import Pair
from connectors.importing.report import CHANGED, DUPLICATE, FAILED, SKIPPED, Outcome, printable
from connectors.importing.scribe import SOURCE, Scribe
from connectors.models.imports import FollowedSource, ImportedEntry
from memories import access, actions, limits, lookup
from memories.actions import Result
from memories.actor import READ, WRITE, Actor
from memories.errors import Refusal
from memories.models import Batch, Memory, Project, Status

__all__ = ["SOURCE", "Importer"]

# Other writers get their turn between transactions.
_CHUNK = 100


class Importer:
    """A dry run takes the same path as a real one, and rolls each transaction back."""

    def __init__(
        self,
        actor: Actor,
        label: str,
        *,
        dry_run: bool = False,
        batch: Batch | None = None,
        followed: FollowedSource | None = None,
    ) -> None:
        access.require(actor, WRITE)
        self._actor, self._dry_run, self._followed = actor.via(SOURCE), dry_run, followed
        self._label = printable(label, limits.LABEL_CHARS)
        self.batch = batch
        self._fed = followed if followed and following.is_trusted(actor, followed) else None
        self._scribe = Scribe(self._actor, fed=self._fed, dry_run=dry_run)
        self._reach = ledger.rows(actor, self._fed)
        ledger.adopt(actor)

    def survey(self, listing: Listing) -> Survey:
        return surveying.survey(self._reach, listing)

    def store(self, documents: Sequence[Document]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for start in range(0, len(documents), _CHUNK):
            steps = self._steps(documents[start : start + _CHUNK])
            while len(chunk := self._commit(steps)) == _CHUNK:
                outcomes += chunk
            outcomes += chunk
        return outcomes

    def _commit(self, steps: Iterator[Outcome]) -> list[Outcome]:
        with actions.writing():
            batch = self.batch or actions.start_batch(self._actor, self._label)
            self._scribe.begin(batch)
            chunk = list(islice(steps, _CHUNK))
            if self._dry_run:
                transaction.set_rollback(True)
            elif self.batch or batch.revisions.exists() or batch.proposals.exists():
                self.batch = batch
            else:
                batch.delete()
        return chunk

    def _steps(self, documents: Sequence[Document]) -> Iterator[Outcome]:
        work = [(document, pairing.pairs_of(document)) for document in map(_addressed, documents)]
        book = Ledger(self._reach, work)
        for document, pairs in work:
            label = printable(document.source)
            if self._followed and not following.covers(self._followed, document):
                yield Outcome(label, SKIPPED, "it is no part of the followed source")
                continue
            project = self._scribe.project_named(document.project)
            earlier = book.earlier(document, pairs, project)
            remarks = _keep_together(document, project, earlier)
            gone = pairing.match(document, pairs, earlier)
            replaced: dict[int, ImportedEntry] = {}
            for pair in pairs:
                outcome = Outcome(label, FAILED, project=printable(document.project))
                outcome.warnings = [printable(warning) for warning in (*pair.entry.warnings, *remarks)]
                if _attempt(outcome, partial(self._write, document, pair, book, outcome)):
                    replaced |= {row.pk: row for row in pair.fragments}
                # A write may check the entry twice, as when it finds that it must revise rather than create.
                outcome.warnings = list(dict.fromkeys(outcome.warnings))
                yield outcome
            for row in (*replaced.values(), *gone):
                outcome = Outcome(label, SKIPPED, "", row.memory.project.name, row.memory.name, row.memory_id)
                retire = partial(self._scribe.retire, row, book, outcome, is_replaced=row.pk in replaced)
                if _attempt(outcome, retire) or outcome.result == FAILED:
                    yield (
                        outcome
                        if READ in self._actor.scopes
                        else Outcome(label, outcome.result, outcome.reason)
                    )
        if self._fed:
            self._scribe.withdraw_copies(self._fed, [document.address for document, _ in work])

    def _write(self, document: Document, pair: Pair, book: Ledger, outcome: Outcome) -> bool:
        memory = self._scribe.write(document, pair, book, outcome)
        if memory and memory.is_live and document.successor:
            is_unlinked = memory.status == Status.SUPERSEDED and not memory.superseded_by_id
            if (
                is_unlinked
                or outcome.result not in (DUPLICATE, SKIPPED)
                or (pair.row and not pair.row.address)
            ):
                self._supersede(memory, document.successor, outcome)
        return True

    def _supersede(self, memory: Memory, successor: dict[str, str], outcome: Outcome) -> None:
        if memory.superseded_by_id and outcome.result == DUPLICATE:
            return
        try:
            if found := self._successor(memory, successor):
                writer = self._scribe.writer(memory.project)
                written = actions.supersede_memory(writer, memory.pk, found.pk, reason="As in its source")
                outcome.waits_for_review |= written.result == Result.PROPOSED
                if written.result in (Result.REVISED, Result.PROPOSED) and outcome.result == DUPLICATE:
                    outcome.result, outcome.reason = CHANGED, "the source says that it is superseded"
            elif not self._dry_run:
                outcome.warnings.append("its successor was not imported")
        except Refusal as refusal:
            outcome.warnings.append(f"it was not linked to its successor: {refusal.message}")

    def _successor(self, memory: Memory, successor: dict[str, str]) -> Memory | None:
        if address := addresses.storable(successor.get("address", "")):
            rows = self._reach.filter(address=address, memory__archived_at=None).select_related("memory")
            return min(
                (row.memory for row in rows),
                key=lambda one: one.project_id != memory.project_id,
                default=None,
            )
        if not (project := access.find_project(self._actor, successor["project"])):
            return None
        if successor["name"]:
            return namesakes.called(self._actor, project, successor["name"], private=False)
        holders = access.name_holders(self._actor, project)
        return lookup.own_first(holders.filter(pairing.imported_from([successor["key"]])))


def _addressed(document: Document) -> Document:
    document.address = addresses.storable(document.address)
    document.formerly = addresses.storable(document.formerly)
    document.perhaps = document.perhaps and list(map(addresses.storable, document.perhaps))
    return document


def _keep_together(document: Document, project: Project | None, earlier: list[ImportedEntry]) -> list[str]:
    """Moving memories to another project changes who reads them, so an import never does it."""
    if not (document.entries and earlier) or (project and project.pk == earlier[0].project_id):
        return []
    document.project = earlier[0].memory.project.name
    return ["it stays in the project that it was first imported into"]


def _attempt(outcome: Outcome, step: Callable[[], bool]) -> bool:
    """One that is refused leaves nothing behind, not even a new project, and stops no other."""
    try:
        with actions.writing():
            return step()
    except Refusal as refusal:
        outcome.result, outcome.reason = FAILED, refusal.message
        return False
