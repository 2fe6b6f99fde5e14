"""Acting on a sentence which says that pending work was done."""

from memories.actions import doubts, store
from memories.actions.reports import Report, settle
from memories.evidence import Evidence, may_prove
from memories.models import Memory
from memories.models.upkeep import Change, Doubt
from memories.progress.proof import Finding, Verdict


@store.writing()
def record_finding(item: Memory, witness: Evidence, finding: Finding, report: Report | None = None) -> bool:
    """Put a finding before a person or, in a run that has proof, close the item. False if it is nothing new."""
    fresh = Memory.objects.select_related("project").in_bulk(
        [item.pk, witness.memory.pk if witness.memory else 0]
    )
    if any(
        one and (one.pk not in fresh or fresh[one.pk].version != one.version)
        for one in (item, witness.memory)
    ):
        return False
    item = fresh[item.pk]
    if witness.memory and witness.memory != item and not may_prove(fresh[witness.memory.pk], item):
        return False
    teller = "A later memory" if witness.memory else str(witness).capitalize()
    reason = f"{teller} may say that it was done. {finding.doubt}".strip()
    details = {"commit": str(witness.commit)} if witness.commit else {}
    cause = f"{witness.commit or (witness.memory and witness.memory.pk)} {finding.quote}"
    found = {"quote": finding.quote, "source": witness.memory, "details": details}
    closes = report is not None and finding.verdict == Verdict.DONE
    doubt = doubts.raise_doubt(item, Doubt.Kind.PROOF, cause, reason, **found)
    if doubt is None and closes:
        # The same quote may already wait for a person, from a review script.
        doubt = item.doubts.filter(kind=Doubt.Kind.PROOF, quote=finding.quote, settled_at=None).first()
    if doubt and report:
        revision = doubts.close(report.actor, item, doubt) if closes else None
        if closes:
            settle(doubt, doubts.CLOSE, report.actor)
        kind = Change.Kind.CLOSED if closes else Change.Kind.UNCLEAR
        text = f"{witness}: “{finding.quote}” {finding.doubt}".strip()
        report.add(kind, item, text, other=witness.memory, revision=revision, doubt=doubt)
    return doubt is not None
