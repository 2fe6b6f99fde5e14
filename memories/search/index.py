"""The search index."""

from memories.models import Memory, Proposal


def index_memory(memory: Memory) -> None: ...


def index_proposal(proposal: Proposal) -> None: ...


def rebuild() -> None: ...


def unindexed_count() -> int:
    return 0
