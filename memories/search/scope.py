"""The documents that one search may look at. Ranking, and every statistic it uses, sees only these."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from memories import access, drafts, names
from memories.actor import Actor
from memories.models import Memory, Proposal
from memories.search import catalogue, labels, texts
from memories.search.terms import readable
from memories.sql import fetch, marks


@dataclass(frozen=True)
class Filters:
    """An empty value filters nothing."""

    projects: Sequence[str] = ()
    # Leaves out the memories of every other branch. The default branch is "".
    branch: str | None = None
    raw: bool | None = None
    shared: bool | None = None
    type: str = ""
    status: str = ""
    trust: str = ""
    tag: str = ""
    author: str = ""


def project_ids(project_names: Iterable[str]) -> list[int]:
    """The projects with these names or aliases, whoever may see them."""
    keys = [names.fold(readable(name).strip()) for name in project_names]
    if not keys:
        return []
    found = fetch(
        f"""SELECT id FROM memories_project WHERE key IN ({marks(keys)})
        UNION SELECT project_id FROM memories_projectalias WHERE key IN ({marks(keys)})""",
        keys * 2,
    )
    return [project_id for (project_id,) in found]


class Scope:
    def __init__(self, actor: Actor, filters: Filters) -> None:
        self.actor = actor
        self._reader = catalogue.reader_for(actor)
        mark = catalogue.latest_mark()
        self.documents = catalogue.catalogue(mark)
        self.postings = catalogue.postings(mark)
        memories = self.documents.memory
        self.allowed = self._reader.served(mark, memories.max() + 1)[memories] & self._own_text()
        self._narrow(filters)
        self.size = int(np.count_nonzero(self.allowed))
        self.mean_length = max(int(self.documents.length.sum(where=self.allowed)), 1) / max(self.size, 1)

    def _own_text(self) -> np.ndarray:
        """One document for each memory: the actor's proposed revision if there is one, else the approved."""
        documents = self.documents
        approved = documents.drafter == 0
        own = documents.drafter == self.actor.user.pk
        if self.actor.is_job or not own.any():
            return approved
        return own | approved & ~np.isin(documents.memory, documents.memory[own])

    def _narrow(self, filters: Filters) -> None:
        documents = self.documents
        if filters.projects:
            self.allowed &= self.in_projects(project_ids(filters.projects))
        if filters.branch is not None:
            self.allowed &= (documents.branch == 0) | (documents.branch == texts.label(filters.branch))
        if filters.raw is not None:
            self.allowed &= documents.raw == filters.raw
        if filters.shared is not None:
            self.allowed &= documents.shared == filters.shared
        given = {
            name: readable(getattr(filters, name)) for name in ("type", "status", "trust", "tag", "author")
        }
        if any(given.values()):
            matching = access.served(self.actor).filter(labels.matching(**given)).values_list("pk", flat=True)
            self.allowed &= np.isin(documents.memory, list(matching))

    def in_projects(self, ids: Sequence[int]) -> np.ndarray:
        projects = self.documents.project
        return projects == ids[0] if len(ids) == 1 else np.isin(projects, ids)

    def document_of(self, memory_id: int) -> int | None:
        found = np.flatnonzero((self.documents.memory == memory_id) & self.allowed)
        return int(found[0]) if len(found) else None

    def load(self, document_ids: Sequence[int]) -> dict[int, Memory]:
        """Each document's memory as the actor sees it, in the order given."""
        ids = list(document_ids)
        memory_ids = self.documents.memory[ids].tolist()
        proposal_ids = self.documents.proposal[ids].tolist()
        memories = self._reader.load(memory_ids)
        edits: dict[int, Proposal] = (
            drafts.open_edits(self.actor).in_bulk(proposal_ids) if any(proposal_ids) else {}
        )
        return {
            document_id: drafts.with_proposal(memory, edits[proposal_id]) if proposal_id in edits else memory
            for document_id, memory_id, proposal_id in zip(ids, memory_ids, proposal_ids, strict=True)
            if (memory := memories.get(memory_id))
        }
