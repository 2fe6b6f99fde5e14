"""0.4's review of pending work: its script asks for items with their evidence, and records verdicts."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.urls import path

from api.legacy.base import route
from api.tools import listings
from memories import access, field_values, limits, lookup
from memories.actions import judgements
from memories.actor import WRITE, Actor
from memories.errors import Clash, Invalid, NotFound
from memories.evidence import Evidence, Witnesses, since
from memories.models import Memory, Status
from memories.models.upkeep import Judgement
from memories.progress.proof import Pending, find_proof, read_pending
from memories.search.similarity import shared_wording
from memories.text import prose

_EVIDENCE = 3
_LEAST_SIMILARITY = 0.15
_EXCERPT_CHARS = 1_200
_BODY_CHARS, _BODY_START = 6_000, 2_400


def _evidence_for(actor: Actor) -> Callable[[Memory], list[Evidence]]:
    witnesses = cache(lambda project: Witnesses(actor, project))

    def evidence(item: Memory) -> list[Evidence]:
        pending = _pending(item)
        found = [
            (find_proof(pending, one.text).verdict, _similarity(item, one), one)
            for one in witnesses(item.project.name).memories(item)
            if one.memory and not one.memory.raw
        ]
        found.sort(key=lambda row: row[:2], reverse=True)
        return [one for verdict, similarity, one in found if verdict or similarity >= _LEAST_SIMILARITY][
            :_EVIDENCE
        ]

    return evidence


def _pending(item: Memory) -> Pending:
    return read_pending(item.name, item.description, item.body)


def _similarity(item: Memory, witness: Evidence) -> float:
    return round(shared_wording(f"{item.description}\n{item.body[:4_000]}", witness.text[:4_000]), 3)


def _present_evidence(item: Memory, witness: Evidence) -> dict[str, Any]:
    memory = witness.memory
    assert memory
    excerpt = witness.text
    if len(excerpt) > _EXCERPT_CHARS:
        excerpt = prose.one_line(excerpt)
        quote = find_proof(_pending(item), witness.text).quote
        excerpt = excerpt[max(excerpt.find(quote[:100]) - 200, 0) :][:_EXCERPT_CHARS]
    return {
        "name": memory.name,
        "project": memory.project.name,
        "modified": field_values.plain(memory.modified),
        "status": memory.status,
        "similarity": _similarity(item, witness),
        "excerpt": excerpt,
    }


def _present(item: Memory, evidence: list[Evidence]) -> dict[str, Any]:
    body = item.body
    if len(body) > _BODY_CHARS:
        body = f"{body[:_BODY_START]}\n[…]\n{body[_BODY_START - _BODY_CHARS :]}"
    return {
        "name": item.name,
        "project": item.project.name,
        "description": item.description,
        "since": f"{since(item):%Y-%m-%d}",
        "last_note": listings.last_note(item),
        "body": body,
        "evidence": [_present_evidence(item, witness) for witness in evidence],
    }


def review(actor: Actor, project: str = "", changed_only: bool = False) -> dict[str, Any]:
    judged = (
        dict(Judgement.objects.filter(user=actor.user).values_list("memory", "digest"))
        if changed_only
        else {}
    )
    evidence_for = _evidence_for(actor)
    found = ((item, evidence_for(item)) for item in listings.pending_oldest_first(actor, project))
    changed = (pair for pair in found if judged.get(pair[0].pk) != judgements.digest_of(*pair))
    return {"items": [_present(*pair) for pair in changed]}


def record(actor: Actor, items: list[dict] | None = None) -> dict[str, Any]:
    access.require(actor, WRITE)
    if len(items or []) > 10 * limits.BATCH:
        raise Invalid(f"'items' has more than {10 * limits.BATCH:,} verdicts.")
    evidence_for = _evidence_for(actor)
    recorded = 0
    for given in items or []:
        name, project, verdict, reason, quote = (
            _text(given.get(field)) for field in ("name", "project", "verdict", "reason", "quote")
        )
        try:
            item = lookup.by_name(actor, name, project, exact=True)
        except (NotFound, Clash):
            continue
        if item.status == Status.PENDING and access.can_write(actor, item.project):
            verdict = verdict if verdict in judgements.VERDICTS else "unsure"
            judgements.record_judgement(actor, item, evidence_for(item), verdict, reason, quote)
            recorded += 1
    return {"ok": True, "recorded": recorded}


def _text(value: Any) -> str:
    """A model wrote these fields, and 0.4 takes whatever it wrote."""
    text = value[: limits.DESCRIPTION_CHARS] if isinstance(value, str) else ""
    return text.replace("\0", "").encode(errors="replace").decode()


urlpatterns = [path("review", route(POST=review)), path("review/record", route(POST=record))]
