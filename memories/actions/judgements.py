"""Verdicts on pending work from Hippocampus 0.4's review script. They close nothing by themselves."""

from collections.abc import Iterable

from django.utils import timezone

from memories import access, fields, names
from memories.actions import store
from memories.actions.finished_work import record_finding
from memories.actor import Actor
from memories.evidence import Evidence, text_of
from memories.models import Memory
from memories.models.upkeep import Doubt, Judgement
from memories.progress.proof import check_quote, read_pending

VERDICTS = ("resolved", "pending", "unsure")


def digest_of(item: Memory, evidence: list[Evidence]) -> str:
    return names.text_digest(repr([text_of(item), item.status_at, *sorted(one.text for one in evidence)]))


@store.writing()
def record_judgement(
    actor: Actor, item: Memory, evidence: list[Evidence], verdict: str, reason: str, quote: str
) -> None:
    """`resolved` stands only with a quote that passes the check, and then goes to the review queue."""
    access.require_writer(actor, item.project)
    if verdict == "resolved":
        pending = read_pending(item.name, item.description, item.body)
        witnesses = [*evidence, Evidence(text_of(item), item.modified, memory=item)]
        checked = [(one, check_quote(pending, quote, one.text, vouched=True)) for one in witnesses]
        witness, finding = max(checked, key=lambda pair: pair[1].verdict)
        if finding.verdict:
            record_finding(item, witness, finding)
        else:
            verdict = "unsure"
    values = {"verdict": verdict, "reason": fields.clean_text("reason", reason), "updated": timezone.now()}
    Judgement.objects.update_or_create(
        memory=item, user=actor.user, defaults={"digest": digest_of(item, evidence), **values}
    )


def looks_done(actor: Actor, memories: Iterable[Memory]) -> dict[int, str]:
    """For each of these pending memories that has one, the checked quote that says it may be done."""
    found = access.open_doubts(actor).filter(kind=Doubt.Kind.PROOF, memory__in=[one.pk for one in memories])
    # Agents read this, and are served nobody's unreviewed words.
    reviewed = found.filter(source__raw=False, source__in=access.served(actor))
    return dict(reviewed.order_by("pk").values_list("memory", "quote"))
