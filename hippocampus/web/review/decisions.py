"""A reviewer's decision on a card, and the receipt that takes it back."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from hippocampus.web.review import cards
from hippocampus.web.review.queue import MOST_LISTED, Key
from memories import actions, fingerprints
from memories.actions import BatchReport, Written
from memories.actor import Actor
from memories.errors import Clash, Invalid
from memories.models import Memory, Proposal

CHANGED = "It changed after it was shown, so nothing was decided. Read it again."
# The revisions that a decision made and the proposals that it rejected, as in `r7.8`, `p5` or `r7p5`.
_IDS = r"[0-9]{1,18}(?:\.[0-9]{1,18}){0,199}"
_RECEIPT = re.compile(f"(?:r({_IDS}))?(?:p({_IDS}))?")

Decision = Callable[[Actor, Key], Written]


def fingerprint_of(actor: Actor, key: Key) -> str:
    """What the card showed. A form without a fingerprint is judged by the version in its URL."""
    if key.fingerprint or key.is_new:
        return key.fingerprint or str(key)
    proposal = actions.get_proposal(actor, key.pk)
    successor_id = proposal.changes.get("superseded_by")
    return fingerprints.of(proposal, Memory(pk=successor_id, version=key.version) if successor_id else None)


def approve(actor: Actor, key: Key, edits: Mapping[str, Any] | None = None, widen: bool = False) -> Written:
    shown = fingerprint_of(actor, key)
    if key.is_new:
        return actions.approve_memory(actor, key.pk, edits=edits, fingerprint=shown, widen=widen)
    if "superseded_by" in actions.get_proposal(actor, key.pk).changes:
        return actions.approve_proposal(actor, key.pk, successor_edits=edits, fingerprint=shown, widen=widen)
    return actions.approve_proposal(actor, key.pk, edits=edits, fingerprint=shown, widen=widen)


def keep_both(actor: Actor, key: Key, edits: Mapping[str, Any] | None = None) -> Written:
    new_id = key.pk if key.is_new else actions.get_proposal(actor, key.pk).changes.get("superseded_by", 0)
    return actions.keep_both(actor, new_id, edits=edits, fingerprint=fingerprint_of(actor, key))


def reject(actor: Actor, key: Key, reason: str) -> Written:
    decide = actions.reject_memory if key.is_new else actions.reject_proposal
    return decide(actor, key.pk, reason=reason, fingerprint=fingerprint_of(actor, key))


def receipt(written: Written) -> str:
    parts = (("r", written.revisions), ("p", written.rejected))
    return "".join(letter + ".".join(str(row.pk) for row in rows) for letter, rows in parts if rows)


def decide_each(actor: Actor, keys: Sequence[Key], decision: Decision) -> tuple[BatchReport, list[str]]:
    """Those that someone else has decided meanwhile are passed over in silence."""
    names = {card.key[:2]: card.subject.name for card in cards.load(actor, keys)}
    receipts: list[str] = []

    def decide(key: Key) -> None:
        try:
            receipts.append(receipt(decision(actor, key)))
        except Clash as clash:
            # It may have been approved a moment ago, as the successor of another in the selection.
            if cards.current(actor, key):
                raise (Clash(CHANGED) if clash.code == "stale_version" else clash) from None

    steps = [(names[key[:2]], partial(decide, key)) for key in keys if key[:2] in names]
    return actions.run_each(steps), receipts


@actions.writing()
def take_back(actor: Actor, given: str) -> None:
    match = _RECEIPT.fullmatch(given)
    if not (given and match):
        raise Invalid("There is nothing to undo.")
    revisions, rejected = ([int(pk) for pk in ids.split(".")] if ids else [] for ids in match.groups())
    actions.undo(actor, revisions)
    for pk in rejected:
        if actions.get_proposal(actor, pk).state != Proposal.State.OPEN:
            actions.reopen_proposal(actor, pk)


def take_back_each(actor: Actor, receipts: Sequence[str]) -> BatchReport:
    if len(receipts) > MOST_LISTED:
        raise Invalid(f"That names {len(receipts):,} decisions; the limit is {MOST_LISTED:,}.")
    return actions.run_each(("", partial(take_back, actor, given)) for given in reversed(receipts))
