"""Keeps the index in step with memories. Words are indexed at once; `indexer` adds the vectors."""

import hashlib
import logging

from django.db import transaction
from django.db.models import Q, QuerySet

from memories import drafts, embedding
from memories.models import Memory, Proposal
from memories.models.index import Calibration, Document, Section
from memories.search import texts
from memories.search.backends import backend
from memories.search.changes import KEPT_CHANGES as KEPT_CHANGES
from memories.search.changes import announce
from memories.sql import execute, fetch

logger = logging.getLogger(__name__)

# Raise it when terms or sections are made differently: `upgrade()` then indexes stored memories again.
FORMAT = 2
FORMAT_MARK = f"{FORMAT}:"
_CHUNK = 200


def index_memory(memory: Memory) -> None:
    """Call it inside the transaction of any change to a memory: search learns of changes only here."""
    known = fetch("SELECT proposal_id, id, digest FROM memories_document WHERE memory_id = %s", [memory.pk])
    documents = {proposal_id: (document_id, digest) for proposal_id, document_id, digest in known}
    _put(memory, documents.pop(None, None))
    # A proposed revision shows the memory's own values in the fields that it leaves alone.
    for proposal in Proposal.objects.filter(pk__in=documents) if documents else ():
        _put(drafts.with_proposal(memory, proposal), documents[proposal.pk])
    announce(memory.pk)


def index_proposal(proposal: Proposal) -> None:
    if proposal.kind != Proposal.Kind.EDIT:
        return
    documents = Document.objects.filter(proposal=proposal)
    if proposal.state == Proposal.State.OPEN:
        _put(drafts.with_proposal(proposal.memory, proposal), documents.values_list("pk", "digest").first())
    else:
        _drop(documents)
    announce(proposal.memory_id)


def forget(memory: Memory) -> None:
    """Call it before a memory's row is deleted."""
    _drop(memory.documents.all())
    announce(memory.pk)


def compact() -> None:
    """After a purge: leave nothing of the dropped terms in the index's files."""
    backend().compact()


def rebuild() -> None:
    """Index every memory again. Sections whose text is unchanged keep their vectors."""
    with transaction.atomic():
        backend().drop()
        backend().create()
        Document.objects.update(digest="")
        _drop(Document.objects.exclude(proposal=None).exclude(proposal__state=Proposal.State.OPEN))
        ids = list(Memory.objects.order_by("pk").values_list("pk", flat=True))
        for start in range(0, len(ids), _CHUNK):
            chunk = Memory.objects.filter(pk__in=ids[start : start + _CHUNK])
            for memory in chunk.order_by("pk"):
                index_memory(memory)
        for proposal in Proposal.objects.filter(state=Proposal.State.OPEN, document=None):
            index_proposal(proposal)


def upgrade() -> None:
    """Index again what another release indexed. It goes on where it was interrupted, and keeps the vectors."""
    outdated = Document.objects.exclude(digest__startswith=FORMAT_MARK)
    ids = sorted(set(outdated.values_list("memory", flat=True)))
    if ids:
        logger.info("Indexing %s memories again for this release.", f"{len(ids):,}")
    for start in range(0, len(ids), _CHUNK):
        with transaction.atomic():
            for memory in Memory.objects.filter(pk__in=ids[start : start + _CHUNK]):
                index_memory(memory)


def waiting_sections(model: int) -> QuerySet[Section]:
    # Two ranges, since no index serves `<>`.
    return Section.objects.filter(Q(model__lt=model) | Q(model__gt=model))


def unindexed_count() -> int:
    """How many memories still wait for a vector. None does while there is no model to wait for."""
    if embedder := embedding.get_embedder():
        model = Calibration.objects.filter(key=embedder.key).values_list("pk", flat=True).first()
        waiting = waiting_sections(model) if model else Section.objects.all()
    elif embedding.status()["vectors"] == "loading":
        waiting = Section.objects.filter(model=Section.NOT_EMBEDDED)
    else:
        return 0
    # Asked for DISTINCT, SQLite would walk the whole table, vectors and all.
    return len(set(waiting.values_list("document", flat=True)))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _put(memory: Memory, known: tuple[int, str] | None) -> None:
    sitting = texts.sitting(memory)
    parts = [sitting, memory.modified, memory.name, memory.description, memory.tags, memory.status_note]
    whole = FORMAT_MARK + digest(repr([*parts, memory.body]))[len(FORMAT_MARK) :]
    if known and known[1] == whole:
        return
    terms = texts.weighted_terms(memory)
    if known:
        document_id = known[0]
        Document.objects.filter(pk=document_id).update(digest=whole, length=len(terms), sitting=sitting)
    else:
        [(document_id,)] = fetch(
            """INSERT INTO memories_document(memory_id, proposal_id, digest, length, sitting)
            VALUES (%s, %s, %s, %s, %s) RETURNING id""",
            [memory.pk, memory.draft and memory.draft.pk, whole, len(terms), sitting],
        )
    backend().put_terms(document_id, terms)
    _put_sections(memory, document_id, is_new=not known)


def _put_sections(memory: Memory, document_id: int, *, is_new: bool) -> None:
    """If any changed, all are made afresh, each with the vector of this memory's section of the same text."""
    keys = [digest(text) for text in texts.section_texts(memory)]
    stored = "SELECT digest FROM memories_section WHERE document_id = %s ORDER BY position"
    if not is_new and keys == [key for (key,) in fetch(stored, [document_id])]:
        return
    embedded = {}
    if memory.draft or not is_new:
        siblings = Section.objects.filter(document__memory=memory.pk).exclude(model=Section.NOT_EMBEDDED)
        embedded = {row[0]: row[1:] for row in siblings.values_list("digest", "model", "bits", "vector")}
        Section.objects.filter(document=document_id).delete()
    for position, key in enumerate(keys):
        execute(
            """INSERT INTO memories_section(document_id, position, digest, model, bits, vector)
            VALUES (%s, %s, %s, %s, %s, %s)""",
            [document_id, position, key, *embedded.get(key, (Section.NOT_EMBEDDED, b"", b""))],
        )


def _drop(documents: QuerySet[Document]) -> None:
    for document_id in documents.values_list("pk", flat=True):
        backend().drop_terms(document_id)
    documents.delete()
