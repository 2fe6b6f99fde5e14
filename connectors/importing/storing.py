"""Stores an import's documents as one batch, through the same actions as every other write."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from connectors.formats.documents import Document
from connectors.importing import matching
from connectors.importing.report import CHANGED, DUPLICATE, FAILED, NEW, SKIPPED, Outcome, printable
from memories import access, actions, drafts, fields, limits, lookup, snapshots
from memories.actions import Result, Written
from memories.actor import READ, WRITE, Actor
from memories.errors import Invalid, Refusal
from memories.models import Batch, Memory, Project, Review, Trust
from memories.models.memory import SHARED

SOURCE = "import"

# Other writers get their turn between transactions.
_CHUNK = 100
# A bad value in any other field is dropped with a warning, rather than costing the whole memory.
_ESSENTIAL = {"name", "body", "private"}
_RESULTS = {
    Result.CREATED: (NEW, ""),
    Result.REVISED: (CHANGED, "the source differs from the stored text"),
    Result.PROPOSED: (CHANGED, "the source differs from the approved text"),
    Result.UNCHANGED: (DUPLICATE, "the same text is already stored"),
    Result.REJECTED_BEFORE: (SKIPPED, "a reviewer rejected this text before"),
}


class Importer:
    """A dry run takes the same path as a real one, and rolls each transaction back."""

    def __init__(
        self, actor: Actor, label: str, *, dry_run: bool = False, batch: Batch | None = None
    ) -> None:
        access.require(actor, WRITE)
        self._actor, self._dry_run = actor.via(SOURCE), dry_run
        self._label = printable(label, limits.LABEL_CHARS)
        self._projects: dict[str, tuple[Project, bool]] = {}
        self.batch = batch
        # Memories whose source was edited before, where that edit still waits for review.
        self._proposed = set(drafts.open_edits(actor).filter(source=SOURCE).values_list("memory", flat=True))

    def store(self, documents: Sequence[Document]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for start in range(0, len(documents), _CHUNK):
            steps = self._steps(documents[start : start + _CHUNK])
            while len(chunk := self._commit(steps)) == _CHUNK:
                outcomes += chunk
            outcomes += chunk
        return outcomes

    def _commit(self, steps: Iterator[Outcome]) -> list[Outcome]:
        self._projects.clear()
        with actions.writing():
            batch = self.batch or actions.start_batch(self._actor, self._label)
            self._actor = self._actor.within(batch)
            chunk = list(islice(steps, _CHUNK))
            if self._dry_run or not any(outcome.result in (NEW, CHANGED) for outcome in chunk):
                transaction.set_rollback(True)  # Also takes back a batch or a project that stayed empty.
            else:
                self.batch = batch
        return chunk

    def _project(self, name: str) -> tuple[Project, bool]:
        """The project, and whether the importer reviews it."""
        if name not in self._projects:
            project = actions.ensure_project(self._actor, name)
            self._projects[name] = project, access.can_review(self._actor, project)
        return self._projects[name]

    def _within_reach(self) -> QuerySet[Memory]:
        """What an entry can be the source of. A token that may only write must find these too."""
        reading = replace(self._actor, scopes=self._actor.scopes | {READ})
        return access.visible(reading).filter(SHARED | Q(author=self._actor.user.pk))

    def _steps(self, documents: Sequence[Document]) -> Iterator[Outcome]:
        earlier: dict[tuple[int, str], list[Memory]] = defaultdict(list)
        imported = self._within_reach().filter(matching.imported_from(doc.key for doc in documents))
        # What an undone import made is archived, and a new import may bring it again.
        for memory in imported.exclude(archived_at__isnull=False, batch__undone_at__isnull=False):
            earlier[memory.project_id, memory.origin_key[: matching.DOCUMENT_CHARS]].append(memory)
        for document in documents:
            source = printable(document.source)
            try:
                project, _ = self._project(document.project)
            except Refusal as refusal:
                yield Outcome(source, FAILED, refusal.message, printable(document.project))
                continue
            matches = matching.match(document, earlier[project.pk, matching.document_prefix(document.key)])
            for pair in matches.pairs:
                outcome = Outcome(source, FAILED, project=project.name)
                outcome.warnings = [printable(warning) for warning in pair.entry.warnings]
                try:
                    self._store(document, pair, outcome)
                except Refusal as refusal:
                    outcome.result, outcome.reason = FAILED, refusal.message
                yield outcome
            for memory in matches.gone if READ in self._actor.scopes else ():
                why = "no longer in the source; the memory is kept"
                yield Outcome(source, SKIPPED, why, project.name, memory.name, memory.pk)

    def _store(self, document: Document, pair: matching.Pair, outcome: Outcome) -> None:
        known = pair.memory
        if known:
            outcome.name, outcome.id = known.name, known.pk
            is_same = known.origin_key == pair.key
            if known.archived or (is_same and not known.is_live):
                outcome.result = SKIPPED
                outcome.reason = f"imported before, and then {'archived' if known.archived else 'rejected'}"
                return
            if is_same and known.pk not in self._proposed:
                outcome.result, outcome.reason = DUPLICATE, "unchanged since the last import"
                return
        project, is_reviewer = self._project(document.project)
        given = {"origin": document.origin, "origin_key": pair.key, **pair.entry.fields}
        values = _allowed(given, is_reviewer, outcome.warnings)
        written = self._write(project, values, known, f"Imported from {outcome.source}")
        outcome.result, outcome.reason = _RESULTS[written.result]
        if document.successor:
            self._supersede(written.memory, document.successor, outcome)
        outcome.name = written.memory.name
        outcome.id = None if self._dry_run and outcome.result == NEW else written.memory.pk
        is_proposed = written.result == Result.PROPOSED or written.memory.review == Review.PROPOSED
        outcome.waits_for_review = is_proposed and outcome.result in (NEW, CHANGED)

    def _write(self, project: Project, values: dict[str, Any], known: Memory | None, reason: str) -> Written:
        name = values.get("name")
        target = known or (self._called(project, name, values.get("private", False)) if name else None)
        if target and target.is_shared and values.get("private"):
            # Private words never revise what the team sees.
            if target.body.strip() == values["body"].strip():
                return Written(target, Result.UNCHANGED)
            target = None
        if target:
            return self._revise(target, values, reason, renames=known is not None)
        values["project"] = project.name
        written = actions.create_memory(self._actor, values, reason=reason)
        if not name and any(trigger not in written.memory.triggers for trigger in values.get("triggers", ())):
            # The same rule, for other files. It takes a name of its own to stand beside the first.
            own_name = f"{written.memory.name[:100]}-{values['origin_key'][-6:]}"
            return actions.create_memory(self._actor, {**values, "name": own_name}, reason=reason)
        return written

    def _called(self, project: Project, name: str, private: bool) -> Memory | None:
        """The memory of this name. Where a private one shares it with the team's, the one of the kind asked for."""
        found = lookup.in_project(self._actor, project, name, or_slug=True)
        if found and found.private and not private:
            return access.name_holders(self._actor, project).filter(SHARED, name=found.name).first() or found
        return found

    def _revise(self, memory: Memory, values: dict[str, Any], reason: str, *, renames: bool) -> Written:
        # Who may see a memory is decided here, and a file can only narrow it.
        changes = {name: value for name, value in values.items() if name not in ("review", "private")}
        if values.get("private"):
            changes["private"] = True
        # A name that was changed here stands, until the source changes its own.
        if not renames or matching.same_place(memory.origin_key, values["origin_key"]):
            changes.pop("name", None)
        if not changes.get("description") and changes["body"] == memory.body:
            changes.pop("description", None)
        differing = snapshots.differences(snapshots.snapshot(memory), changes)
        if not differing.keys() - matching.INCIDENTAL:
            if memory.pk not in self._proposed:
                return Written(memory, Result.UNCHANGED)
            changes |= {name: getattr(memory, name) for name in matching.INCIDENTAL}
        return actions.update_memory(self._actor, memory.pk, changes, reason=reason)

    def _supersede(self, memory: Memory, successor: dict[str, str], outcome: Outcome) -> None:
        if memory.superseded_by_id and outcome.result == DUPLICATE:
            return
        try:
            project, _ = self._project(successor["project"])
            if successor["name"]:
                found = self._called(project, successor["name"], private=False)
            else:
                holders = access.name_holders(self._actor, project)
                found = lookup.own_first(holders.filter(matching.imported_from([successor["key"]])))
            if found:
                written = actions.supersede_memory(
                    self._actor, memory.pk, found.pk, reason="As in its source"
                )
                if written.result != Result.UNCHANGED and outcome.result == DUPLICATE:
                    outcome.result, outcome.reason = CHANGED, "the source says that it is superseded"
            elif not self._dry_run:
                outcome.warnings.append("its successor was not imported")
        except Refusal as refusal:
            outcome.warnings.append(f"it was not linked to its successor: {refusal.message}")


def _allowed(given: dict[str, Any], is_reviewer: bool, warnings: list[str]) -> dict[str, Any]:
    """The fields that are well formed and that this importer may set. Each other one adds a warning."""
    given.pop("project", None)
    try:
        cleaned = fields.clean(given, required=("body",))
    except Invalid as invalid:
        problems = invalid.details["fields"]
        if _ESSENTIAL & problems.keys():
            raise
        warnings += [f"left out '{name}', which {why}" for name, why in problems.items()]
        cleaned = fields.clean({name: value for name, value in given.items() if name not in problems})
    values = {name: value for name, value in cleaned.values.items() if value is not None}
    if cleaned.masked:
        warnings.append(f"masked: {', '.join(sorted(cleaned.masked))}")
    if not is_reviewer:
        if values.pop("review", Review.PROPOSED) != Review.PROPOSED and not values.get("private"):
            warnings.append("dropped 'review', which only a reviewer can set")
        if values.get("trust") == Trust.VERIFIED:
            del values["trust"]
            warnings.append("dropped 'trust: verified', which only a reviewer can set")
    return values
