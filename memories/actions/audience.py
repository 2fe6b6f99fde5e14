"""The two times that revisions gain readers. Both reveal only text that the new readers now see anyway."""

from django.db.models import F

from memories import field_values
from memories.models import Project, Proposal, Revision
from memories.models.audience import Readers


def follow_approval(approval: Revision) -> None:
    """If the memory was approved as it stood, the team also sees the version in which it was proposed."""
    before = Revision.objects.filter(
        memory=approval.memory_id, version=approval.version - 1, readers_then=Readers.REVIEWERS, reason=""
    )
    proposed = before.values_list("snapshot", flat=True).first()
    if proposed and field_values.differences(approval.snapshot, proposed).keys() <= {"review", "shelved_at"}:
        before.update(readers_then=Readers.TEAM)


def follow_opening(project: Project) -> None:
    """Each memory's current version becomes open to all. Older ones stay with those who were members."""
    here = {"project_then": project, "restricted_then": True}
    Revision.objects.filter(**here, version=F("memory__version")).update(restricted_then=False)
    waiting = Proposal.objects.filter(**here, memory__project=project, state=Proposal.State.OPEN)
    waiting.update(restricted_then=False)
