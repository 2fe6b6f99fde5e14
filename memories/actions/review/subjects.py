"""What a decision is about: the memory as it was shown, or the proposals that wait on it."""

from memories import access
from memories.actions import proposals
from memories.actions.change import require_version
from memories.actions.written import Written
from memories.actor import Actor
from memories.errors import Clash, NotFound
from memories.fingerprints import Seen, stale
from memories.models import Memory, Proposal

NAME_ONE = "Send its 'fingerprint', or name the 'proposal'."


def reviewable(actor: Actor, memory_id: int, version: int | None) -> Memory:
    memory = access.reviewable_memory(actor, memory_id)
    require_version(memory, version)
    return memory


def closed_at_this_version(memory: Memory) -> bool:
    """Proposals come and go while the version stays, so a version does not say which one was read."""
    return memory.proposals.filter(decided_at__gt=memory.updated).exists()


def meant_proposals(seen: Seen, memory: Memory, version: int | None) -> list[Proposal]:
    """The open proposals that a decision on the memory as a whole is about."""
    if not memory.is_shared:
        return []
    made = access.proposals(seen.actor).filter(memory=memory).order_by("pk")
    found = list(made.filter(state=Proposal.State.OPEN))
    for shown in made.filter(pk__in=seen.proposals):
        proposals.require_open(shown)
    for proposal in found:
        seen.require_proposal(proposal)
    ids = [proposal.pk for proposal in found]
    if len({proposal.author_id for proposal in found}) > 1:
        raise Clash(
            f"Several people have proposed changes to this memory. Name one as 'proposal': {ids}.",
            code="several_proposals",
            proposals=ids,
        )
    if found and version is not None and not seen and (found[1:] or closed_at_this_version(memory)):
        raise stale(f"Several changes were proposed at version {version}. {NAME_ONE}", proposals=ids)
    return found


def open_proposal(seen: Seen, proposal_id: int) -> Proposal:
    proposal = proposals.get_proposal(seen.actor, proposal_id)
    access.require_reviewer(seen.actor, proposal.memory.project)
    proposals.require_open(proposal)
    seen.require_proposal(proposal)
    return proposal


def successor_of(actor: Actor, proposal: Proposal) -> Memory | None:
    """None also where it is hidden from the actor."""
    try:
        successor_id = proposal.changes.get("superseded_by")
        return access.referable_memory(actor, successor_id) if successor_id else None
    except NotFound:
        return None


def together(results: list[Written]) -> Written:
    results[-1].revisions = [revision for written in results for revision in written.revisions]
    results[-1].rejected = [proposal for written in results for proposal in written.rejected]
    return results[-1]
