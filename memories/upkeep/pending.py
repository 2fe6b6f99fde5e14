"""The nightly review of pending work."""

from collections.abc import Iterator

from memories import access
from memories.actions import doubts, store
from memories.actions.commits import CLOCK_SLACK, is_reverted
from memories.actions.reports import Report, settle
from memories.models import Memory, Project, Status, Trust
from memories.models.upkeep import Change, Doubt
from memories.upkeep import pacing
from memories.upkeep.evidence import Evidence, Witnesses, may_prove
from memories.upkeep.proof import Finding, Pending, Verdict, denies, find_proof, read_pending
from memories.upkeep.suggestions import Adviser


def review_pending(report: Report, adviser: Adviser) -> None:
    waiting = access.current(Memory.objects.filter(status=Status.PENDING, raw=False))
    for project in Project.objects.filter(pk__in=waiting.values("project")):
        witnesses = Witnesses(report.actor, project.name)
        for chunk in pacing.chunks(waiting.filter(project=project)):
            for item in chunk:
                _review(report, item, witnesses, adviser)


def _review(report: Report, item: Memory, witnesses: Witnesses, adviser: Adviser) -> None:
    pending = read_pending(item.name, item.description, item.body)
    evidence = witnesses.memories(item) + witnesses.commits(item, pending)
    found = sorted(_findings(item, pending, evidence), key=lambda pair: -pair[1].verdict)
    if not found or found[0][1].verdict < Verdict.DONE:
        found += adviser.proof(item, pending, evidence)
    for witness, finding in found:
        is_done = finding.verdict == Verdict.DONE
        # One question at a time is enough for a person.
        if not is_done and item.doubts.filter(kind=Doubt.Kind.PROOF, settled_at=None).exists():
            return
        if record_finding(item, witness, finding, report):
            return


def _findings(item: Memory, pending: Pending, evidence: list[Evidence]) -> Iterator[tuple[Evidence, Finding]]:
    for witness in evidence:
        finding = find_proof(pending, witness.text, commit=bool(witness.commit))
        if finding.verdict == Verdict.NONE or (witness.commit and is_reverted(witness.commit)):
            continue
        if finding.verdict == Verdict.DONE and (doubt := _reservation(item, pending, witness, evidence)):
            finding = Finding(Verdict.UNCLEAR, finding.quote, doubt)
        yield witness, finding


def _reservation(item: Memory, pending: Pending, witness: Evidence, evidence: list[Evidence]) -> str:
    if witness.memory and witness.memory.raw:
        return "Nobody has reviewed its source."
    if witness.memory and witness.memory.trust == Trust.STALE:
        return "Its source is stale."
    if witness.date < item.modified - CLOCK_SLACK:
        return "The item was edited after that, and left pending."
    if any(
        other.date >= witness.date and denies(pending, other.text) for other in evidence if other != witness
    ):
        return "Something later says otherwise."
    return ""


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
