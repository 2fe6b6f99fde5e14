"""Turns one entry of an import into a write, through the same actions as every other."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

from connectors.formats.documents import Document, body_digest
from connectors.importing import imprints, ledger, namesakes
from connectors.importing.entry_values import allowed, comparable, imprint_of, turns_private
from connectors.importing.ledger import Ledger
from connectors.importing.pairing import DOCUMENT_CHARS, Pair
from connectors.importing.report import CHANGED, DUPLICATE, NEW, SKIPPED, Outcome
from connectors.models.imports import FollowedSource, ImportedEntry
from memories import access, actions, drafts, field_values
from memories.actions import Result, Written, imported
from memories.actions.create import create_in
from memories.actor import Actor
from memories.models import Batch, DeliveryMode, Memory, Project, Proposal, Review

SOURCE = "import"

# Release 1.0 misread these fields, so they are corrected even where the file is unchanged. Those that it did
# not read at all, such as a document's description, wait for the file's next change.
_WORTH_CORRECTING = {"body", "status", "triggers"}
# A followed repository's changes skip review, so its files may not set these.
_NOT_FED = ("review", "trust", "pinned", "branch", "session")
_KEPT_IMPRINTS = 5
_RESULTS = {
    Result.CREATED: (NEW, ""),
    Result.REVISED: (CHANGED, "the source differs from the stored text"),
    Result.PROPOSED: (CHANGED, "the source differs from the approved text"),
    Result.UNCHANGED: (DUPLICATE, "the same text is already stored"),
    Result.REJECTED_BEFORE: (SKIPPED, "a reviewer rejected this text before"),
}


class Scribe:
    """`fed` is a followed source that the actor is trusted to feed. Its changes need no review."""

    def __init__(self, actor: Actor, *, fed: FollowedSource | None = None, dry_run: bool = False) -> None:
        self.actor, self._fed, self._dry_run = actor, fed, dry_run
        # A service account cannot skip review, so the server writes for it: a reviewer approved the source.
        self._server = Actor.job(SOURCE).via(SOURCE, actor.user.username) if fed else None
        authors = filter(None, [actor, self._server])
        self._drafted = {
            pk for author in authors for pk in drafts.open_edits(author).values_list("memory", flat=True)
        }

    def begin(self, batch: Batch) -> None:
        """Call it as each transaction opens. Projects and roles are looked up once in it, not for each entry."""
        self.actor = self.actor.within(batch)
        self._projects: dict[str, Project | None] = {}
        self._can_write = cache(partial(access.can_write, self.actor))
        self._can_review = cache(partial(access.can_review, self.actor))

    def project_named(self, name: str) -> Project | None:
        self._projects[name] = self._projects.get(name) or access.project_named(name)
        return self._projects[name]

    def _is_fed(self, project_id: int) -> bool:
        return bool(self._fed and self._fed.project_id == project_id)

    def writer(self, project: Project) -> Actor:
        if self._server and self._is_fed(project.pk) and not self._can_review(project):
            return self._server.within(self.actor.batch) if self.actor.batch else self._server
        return self.actor

    def write(self, document: Document, pair: Pair, book: Ledger, outcome: Outcome) -> Memory | None:
        """Bring the entry's memory in step with it, and say in `outcome` what that took."""
        if pair.row is None and pair.fragments and self._stays_in_fragments(document, pair, book, outcome):
            return None
        if pair.row is None and document.address:
            pair.row = self._as_twin(pair, book.twins(pair, self.project_named(document.project)))
        row = pair.row
        if row is None:
            return self._create(document, pair, outcome)
        memory = row.memory
        _name(outcome, memory)
        is_same = self._is_unchanged(row, pair)
        if memory.archived or (is_same and not memory.is_live):
            outcome.result = SKIPPED
            outcome.reason = f"imported before, and then {'archived' if memory.archived else 'rejected'}"
        elif is_same:
            outcome.result, outcome.reason = DUPLICATE, "unchanged since the last import"
            self._follow_move(document, pair, row, outcome)
            self._make_a_lead(pair, memory, outcome)
        elif book.is_shared(row) or (self._fed and memory.source != SOURCE) or turns_private(pair, memory):
            self._let_go(row)
            return self._create(document, pair, outcome)
        else:
            return self._revise(document, pair, row, outcome)
        if turns_private(pair, memory):
            outcome.warnings.append(
                "its file says that it is private, but the team has it; a reviewer can hide it"
            )
        self._enter(row, document, pair)
        return memory

    # Reading the ledger

    def _draft(self, memory: Memory) -> Proposal | None:
        """The importer's own waiting edit, which a further change builds on."""
        if memory.pk not in self._drafted:
            return None
        writer = self.writer(memory.project)
        draft = drafts.open_edits(writer).filter(memory=memory).first()
        is_followed = draft and (
            "origin_key" in draft.changes or not access.skips_review(writer, memory.project)
        )
        return draft if is_followed else None

    def _with_imprint(self, row: ImportedEntry) -> tuple[dict[str, Any], imprints.Imprint]:
        """The memory's fields with the importer's proposed edit, and the imprint of the file that they came from."""
        draft = self._draft(row.memory)
        here = field_values.snapshot(row.memory) | (draft.changes if draft else {})
        key = here["origin_key"]
        return here, row.imprints.get(key) or imprints.of(
            (key and ledger.as_imported(row.memory, key)) or here
        )

    def _is_unchanged(self, row: ImportedEntry, pair: Pair) -> bool:
        here, base = self._with_imprint(row)
        if base.get("key", here["origin_key"]) == pair.key and not self._awaits_approval(row.memory):
            return True
        values = comparable(pair, allowed(dict(pair.entry.fields), True, []))
        if "key" in base:
            return not imprints.differing(
                base, values | imprints.dropped(base, values)
            ) and not self._awaits_approval(row.memory)
        worth = imprints.differing(base, values) - {"name"}
        if self._fed is None and row.address:
            worth &= _WORTH_CORRECTING
        return not worth and (row.slot == pair.slot or not pair.is_named or "(" in here["name"])

    def _awaits_approval(self, memory: Memory) -> bool:
        """Whether it still waits for review from before a reviewer approved its source."""
        return self._is_fed(memory.project_id) and memory.review == Review.PROPOSED

    def _as_twin(self, pair: Pair, twins: list[ImportedEntry]) -> ImportedEntry | None:
        """A second row for the memory that another file gave with just this content."""
        for twin in sorted(twins, key=lambda twin: not twin.memory.is_live):
            is_private = bool(allowed(dict(pair.entry.fields), True, []).get("private"))
            if is_private == twin.memory.private and self._is_unchanged(twin, pair):
                return ImportedEntry(
                    memory=twin.memory, project_id=twin.project_id, imprints=dict(twin.imprints)
                )
        return None

    def _stays_in_fragments(self, document: Document, pair: Pair, book: Ledger, outcome: Outcome) -> bool:
        """Whether to keep the small memories that an earlier import cut this entry into.

        People may have edited, pinned or rejected them, so they stay until their text changes.
        """
        first = pair.fragments[0]
        is_covered = {row.digest for row in pair.fragments} <= set(pair.entry.parts)
        if self._fed or not is_covered or not book.knows(pair.entry.parts, first.project_id):
            return False
        for row in pair.fragments:
            self._save(row, address=document.address)
            self._make_a_lead(pair, row.memory, outcome)
        _name(outcome, first.memory)
        outcome.result, outcome.reason = DUPLICATE, "unchanged since an import that stored it in parts"
        pair.fragments = []
        return True

    # Keeping the ledger

    def _save(self, row: ImportedEntry, **values: Any) -> None:
        if row.followed_id and not self._fed and row.followed and row.followed.is_approved:
            # The row decides which memory the repository's next, unreviewed change rewrites.
            # So only those who are trusted to feed it may change the row.
            return
        if row.pk is None or any(getattr(row, name) != value for name, value in values.items()):
            for name, value in values.items():
                setattr(row, name, value)
            if not self._dry_run:
                row.save()

    def _enter(self, row: ImportedEntry, document: Document, pair: Pair, **values: Any) -> None:
        memory = row.memory
        if row.is_gone:
            writer = self.writer(memory.project)
            asked = memory.proposals.filter(author=writer.user, source=SOURCE, kind=Proposal.Kind.ARCHIVE)
            for proposal in asked.filter(state=Proposal.State.OPEN):
                actions.withdraw_proposal(writer, proposal.pk)
        if self._is_fed(memory.project_id):
            values["followed_id"] = self._fed and self._fed.pk
        own_names = [name for name in pair.entry.other_names if name != memory.name]
        if own_names and self._can_write(memory.project):
            imported.add_other_names(self.actor, memory, own_names)
        place = {"address": document.address or row.address, "document": pair.key[:DOCUMENT_CHARS]}
        self._save(row, **place, slot=pair.slot, digest=pair.digest, is_gone=False, **values)

    def _let_go(self, row: ImportedEntry) -> None:
        """The memory is no longer this file's. The row stays, or `adopt` would enter it again."""
        self._save(row, address="", document="", digest="")

    # Writing

    def _values(self, document: Document, pair: Pair, project: Project, outcome: Outcome) -> dict[str, Any]:
        key = ledger.exported_key(document, pair) or pair.key
        given = {"origin": document.origin, **pair.entry.fields, "origin_key": key}
        if self._fed:
            given = {name: value for name, value in given.items() if name not in _NOT_FED}
        return allowed(given, self._can_review(project), outcome.warnings)

    def _create(self, document: Document, pair: Pair, outcome: Outcome) -> Memory:
        project = self.project_named(document.project)
        if not (project and self._can_write(project)):
            project = actions.ensure_project(self.actor, document.project)  # Makes it, or refuses.
        values, outcome.project = self._values(document, pair, project, outcome), project.name
        pair.row = None
        holder = (
            namesakes.called(self.actor, project, values["name"], bool(values.get("private")))
            if pair.is_named
            else None
        )
        if holder and namesakes.is_its_memory(self.actor, holder, document, values):
            row = ImportedEntry(memory=holder, project=project, slot=pair.slot)
            # Nothing says what the source held before, so all that differs counts as the source's edit.
            here, _ = self._with_imprint(row)
            return self._revise(
                document, pair, row, outcome, base=imprints.of(here | {"name": pair.entry.slot})
            )
        imprint = imprint_of(pair, values)
        if pair.is_named:
            values["name"] = namesakes.free_name(self.actor, project, document, pair, values, outcome)
        writer, reason = self.actor if values.get("private") else self.writer(project), _reason(outcome)
        written = create_in(writer, project, values, reason=reason)
        if not pair.is_named and any(
            one not in written.memory.triggers for one in values.get("triggers", ())
        ):
            # The same rule, for other files. It takes a name of its own to stand beside the first.
            values["name"] = f"{written.memory.name[:100]}-{pair.key[-6:]}"
            written = create_in(writer, project, values, reason=reason)
        row = ImportedEntry(memory=written.memory, project=project)
        self._enter(row, document, pair, imprints={written.memory.origin_key: imprint})
        if written.result == Result.CREATED and ledger.exported_key(document, pair):
            self._save(ledger.row_for(written.memory))
        return self._tell(written, outcome)

    def _revise(
        self,
        document: Document,
        pair: Pair,
        row: ImportedEntry,
        outcome: Outcome,
        base: imprints.Imprint | None = None,
    ) -> Memory:
        memory, pair.row = row.memory, row
        access.require_writer(self.actor, memory.project)
        values = self._values(document, pair, memory.project, outcome)
        here, known = self._with_imprint(row)
        base, source = base or known, comparable(pair, values)
        if "key" in base:
            source |= imprints.dropped(base, source)
        elif not source.get("description") and source["body"] == here["body"]:
            source.pop("description", None)
        joined = imprints.join(base, here, source)
        if joined.overlaps and not memory.is_shared:
            self._let_go(row)
            outcome.warnings.append(f"it was also edited here, so '{memory.name}' is kept beside it")
            return self._create(document, pair, outcome)
        changes = joined.changes
        if "name" in changes:
            changes["name"] = namesakes.free_name(self.actor, memory.project, document, pair, values, outcome)
        if values.get("private") and not memory.private and not memory.is_shared:
            changes["private"] = True
        key, written = here["origin_key"], Written(memory, Result.UNCHANGED)
        if field_values.differences(here, changes):
            key = values["origin_key"]
            changes |= {name: values[name] for name in imprints.INCIDENTAL if name in values}
            written = self._edit(memory, here, changes, joined.overlaps, outcome)
        if self._awaits_approval(memory):
            written = self._approve(written, source)
        row.memory = written.memory
        kept = dict(list(row.imprints.items())[-_KEPT_IMPRINTS:])
        if memory.origin_key in row.imprints:
            kept[memory.origin_key] = row.imprints[memory.origin_key]
        self._enter(row, document, pair, imprints=kept | {key: imprint_of(pair, values)})
        self._tell(written, outcome)
        if outcome.result == CHANGED and joined.overlaps:
            outcome.reason = f"its {' and '.join(joined.overlaps)} also changed here, so a reviewer decides"
        elif outcome.result == CHANGED and joined.keeps_edits:
            outcome.reason = "the source's edit is joined with the one made here"
        elif outcome.result == CHANGED and joined.changes.keys() - imprints.INCIDENTAL == {"name"}:
            outcome.reason = f"renamed from '{here['name']}'"
        return written.memory

    def _edit(
        self,
        memory: Memory,
        here: dict[str, Any],
        changes: dict[str, Any],
        overlaps: list[str],
        outcome: Outcome,
    ) -> Written:
        writer, draft, reason = self.writer(memory.project), self._draft(memory), _reason(outcome)
        approved = field_values.snapshot(memory)
        if draft and not field_values.differences(approved, here | changes).keys() - {*imprints.INCIDENTAL}:
            # The source took its edit back.
            changes |= {name: approved[name] for name in imprints.INCIDENTAL}
        if overlaps:
            reason += f". Its {' and '.join(overlaps)} also changed here, and approving takes the source's."
        if overlaps or draft:
            self._drafted.add(memory.pk)
            return imported.propose_edit(writer, memory.pk, changes, reason=reason)
        if writer is not self.actor:
            for earlier in drafts.open_edits(self.actor).filter(memory=memory, source=SOURCE):
                actions.withdraw_proposal(self.actor, earlier.pk)
        written = actions.update_memory(writer, memory.pk, changes, reason=reason)
        if written.proposal:
            self._drafted.add(memory.pk)
        return written

    def _approve(self, written: Written, source: dict[str, Any]) -> Written:
        """Approve the memory only if it equals its file: nobody has reviewed an edit made in Hippocampus."""
        memory = written.memory
        differing = field_values.differences(field_values.snapshot(memory), source)
        if differing.keys() - {"name", *imprints.INCIDENTAL}:
            return written
        return written if memory.pinned else actions.approve_memory(self.writer(memory.project), memory.pk)

    def _follow_move(self, document: Document, pair: Pair, row: ImportedEntry, outcome: Outcome) -> None:
        """A link to a repository's file breaks when the file moves. Mending it is worth no reviewer's time."""
        memory, origin = row.memory, pair.entry.fields.get("origin", document.origin)
        if (
            row.pk
            and row.address != document.address
            and str(origin).startswith("https://")
            and origin != memory.origin
            and (written := self._edit_unreviewed(memory, {"origin": origin}, outcome))
        ):
            self._tell(written, outcome)
            outcome.reason = "its file was moved"

    def _make_a_lead(self, pair: Pair, memory: Memory, outcome: Outcome) -> None:
        """Release 1.0 had no leads, so its documents become one now, unless a person wants them whole."""
        if (
            pair.entry.fields.get("delivery") == DeliveryMode.LEAD
            and memory.delivery == DeliveryMode.AUTO
            and memory.is_live
            and not memory.pinned
            and not memory.revisions.filter(snapshot__delivery=DeliveryMode.LEAD).exists()
            and self._edit_unreviewed(memory, {"delivery": DeliveryMode.LEAD}, outcome)
        ):
            outcome.warnings.append("agents now get one line for it, as for any document")

    def _edit_unreviewed(self, memory: Memory, changes: dict[str, Any], outcome: Outcome) -> Written | None:
        """Make the change only if it would not go to a reviewer."""
        writer = self.writer(memory.project)
        if access.owns(writer, memory) or access.skips_review(writer, memory.project):
            return actions.update_memory(writer, memory.pk, changes, reason=_reason(outcome))
        return None

    def _tell(self, written: Written, outcome: Outcome) -> Memory:
        outcome.result, outcome.reason = _RESULTS[written.result]
        outcome.name = written.memory.name
        outcome.id = None if self._dry_run and outcome.result == NEW else written.memory.pk
        is_proposed = written.result == Result.PROPOSED or written.memory.review == Review.PROPOSED
        outcome.waits_for_review = is_proposed and outcome.result in (NEW, CHANGED)
        return written.memory

    def retire(
        self, row: ImportedEntry, book: Ledger, outcome: Outcome, *, is_replaced: bool = False
    ) -> bool:
        """Archive, or propose to archive, a memory whose text has left its file or joined a larger memory.

        Returns whether the report should mention it.
        """
        memory, why = row.memory, "now part of a larger memory" if is_replaced else "no longer in the source"
        if not memory.is_live or book.is_shared(row):
            self._let_go(row)
            return False
        writer, reason = self.writer(memory.project), f"{outcome.source}: {why}"
        here, base = self._with_imprint(row)
        is_untouched = not memory.pinned and "body" not in imprints.differing(base, {"body": here["body"]})
        is_fed = self._is_fed(memory.project_id) and (row.followed_id or self._can_review(memory.project))
        may_archive = access.owns(writer, memory) or access.skips_review(writer, memory.project)
        if is_untouched and may_archive and (is_fed or is_replaced):
            actions.archive_memory(writer, memory.pk, reason=reason)
            outcome.result, outcome.reason = CHANGED, f"{why}, so it was archived"
        elif not memory.is_shared or not self._can_write(memory.project):
            outcome.reason = f"{why}; the memory is kept"
            return True
        else:
            asked = memory.proposals.filter(kind=Proposal.Kind.ARCHIVE, source=SOURCE).order_by("-pk").first()
            if row.is_gone and asked and asked.state == Proposal.State.REJECTED:
                outcome.reason = f"{why}; a reviewer chose to keep the memory"
                return True
            outcome.reason = f"{why}; a reviewer is asked whether to archive it"
            if not (asked and asked.state == Proposal.State.OPEN):
                result = imported.propose_archiving(writer, memory.pk, reason=reason).result
                outcome.waits_for_review = result == Result.PROPOSED
        self._save(row, is_gone=True)
        return True

    def withdraw_copies(self, source: FollowedSource, addresses: list[str]) -> None:
        """Archive what others proposed from files that the source has now given to the team.

        Those would be cards that nobody needs, and their authors would be served a text that never follows.
        """
        rows = ImportedEntry.objects.filter(
            memory__project=source.project_id, memory__private=False, memory__archived_at=None
        )
        given = rows.filter(followed=source, address__in=addresses, memory__review=Review.APPROVED)
        copies = rows.filter(
            followed=None, address__in=given.values("address"), memory__review=Review.PROPOSED
        )
        server = replace(Actor.job(SOURCE), batch=self.actor.batch)
        for row in copies.select_related("memory"):
            if row.memory.source == SOURCE and row.digest == body_digest(row.memory.body):
                actions.archive_memory(server, row.memory_id, reason=f"The team now has it from {source}")
                self._save(row, is_gone=True)


def _name(outcome: Outcome, memory: Memory) -> None:
    outcome.project, outcome.name, outcome.id = memory.project.name, memory.name, memory.pk


def _reason(outcome: Outcome) -> str:
    return f"Imported from {outcome.source}"
