"""The changes that wait for review, as far as those who are served a note may know of them."""

from collections.abc import Sequence

from memories.actor import Actor
from memories.models import Proposal
from memories.sql import fetch, marks

_REMARKS = {
    Proposal.Kind.EDIT.value: "a revision awaits review",
    Proposal.Kind.SUPERSEDE.value: "a replacement awaits review",
}


def waiting_changes(actor: Actor, memory_ids: Sequence[int]) -> dict[int, str]:
    """Memory id -> a remark that a change waits. It tells nothing of a teammate's text."""
    if not memory_ids:
        return {}
    rows = fetch(
        f"""SELECT id, memory_id, kind, author_id FROM memories_proposal
        WHERE state = '{Proposal.State.OPEN}' AND shelved_at IS NULL AND memory_id IN ({marks(memory_ids)})
        ORDER BY kind""",
        memory_ids,
    )
    rows = [row for row in rows if row[2] in _REMARKS]
    if not rows:
        return {}
    others = [row for row in rows if row[3] != actor.user.pk]
    edits = [proposal_id for proposal_id, _, kind, _ in others if kind == Proposal.Kind.EDIT]
    # A new tag or trigger casts no doubt on what a note says.
    retold = Proposal.objects.filter(pk__in=edits, changes__has_any_keys=["body", "description"])
    minor = set(edits) - set(retold.values_list("pk", flat=True)) if edits else set()
    found = {memory_id: _REMARKS[kind] for pk, memory_id, kind, _ in others if pk not in minor}
    if len(others) < len(rows):
        found |= {
            old: f"REPLACED by your memory {new}, which awaits review"
            for old, new in own_replacements(actor).items()
            if old in memory_ids
        }
    return found


def own_replacements(actor: Actor) -> dict[int, int]:
    """The memories that the actor has proposed to supersede, each with its successor."""
    sql = "SELECT id FROM memories_proposal WHERE author_id = %s AND state = %s AND kind = %s"
    ids = fetch(sql, [actor.user.pk, Proposal.State.OPEN.value, Proposal.Kind.SUPERSEDE.value])
    if not ids:
        return {}
    proposed = Proposal.objects.filter(pk__in=[pk for (pk,) in ids]).values_list("memory", "changes")
    return {old: changes["superseded_by"] for old, changes in proposed if changes.get("superseded_by")}
