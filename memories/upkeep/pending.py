"""The nightly review of pending work."""

from collections.abc import Iterator

from memories import access
from memories.actions import pacing
from memories.actions.commits import is_reverted
from memories.actions.finished_work import record_finding
from memories.actions.reports import Report
from memories.evidence import CLOCK_SLACK, Evidence, Witnesses
from memories.models import Memory, Project, Status, Trust
from memories.models.upkeep import Doubt
from memories.progress.proof import Finding, Pending, Verdict, denies, find_proof, read_pending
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
