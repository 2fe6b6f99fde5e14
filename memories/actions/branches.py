"""What was learnt on a branch serves that branch alone, until it merges."""

from django.db.models import QuerySet

from memories import access, fields
from memories.actions import store
from memories.actor import WRITE, Actor
from memories.models import Memory


def branch_memories(actor: Actor, project: str) -> QuerySet[Memory]:
    found = access.find_project(actor, project)
    return access.served(actor).filter(project=found).exclude(branch="") if found else Memory.objects.none()


@store.writing()
def promote_branch(actor: Actor, project: str, branch: str) -> int:
    """Returns how many memories now serve every branch. Their text and review state stay as they are.

    A person promotes the team's memories and their own. A job also promotes every author's own.
    """
    access.require(actor, WRITE)
    branch = fields.clean_field("branch", branch)
    memories = list(branch_memories(actor, project).filter(branch=branch).select_related("project", "author"))
    for memory in memories:
        access.require_writer(actor, memory.project)
        store.apply(actor, memory, {"branch": ""}, action="promoted", reason="Its branch was merged.")
    return len(memories)
