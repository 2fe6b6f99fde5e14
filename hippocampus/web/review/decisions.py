"""A reviewer's decision on a card, and the receipt that takes it back."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from hippocampus.web.review import cards
from hippocampus.web.review.queue import MOST_LISTED, Key
from memories import access, actions
from memories.actions import BatchReport, Written
from memories.actor import Actor
from memories.errors import Clash, Invalid
from memories.models import Review

CHANGED = "It changed after it was shown, so nothing was decided. Read it again."
# The revisions that a decision made (`r7.8`), or the proposed revision that it rejected (`p5`).
_RECEIPT = re.compile(r"p[0-9]{1,18}|r[0-9]{1,18}(\.[0-9]{1,18}){0,9}")

Decision = Callable[[Actor, Key], Written]


@actions.writing()
def approve(actor: Actor, key: Key, edits: Mapping[str, Any] | None = None) -> Written:
    if key.is_new:
        return actions.approve_memory(actor, key.pk, version=key.version, edits=edits)
    # Approving a supersession also approves its successor, whose text can have changed.
    successor_id = actions.get_proposal(actor, key.pk).changes.get("superseded_by")
    waiting = access.visible(actor).filter(pk=successor_id, review=Review.PROPOSED)
    if successor_id and waiting.exclude(version=key.version).exists():
        raise Clash(CHANGED, code="stale_version")
    return actions.approve_proposal(actor, key.pk, edits=edits)


def reject(actor: Actor, key: Key, reason: str) -> Written:
    if key.is_new:
        return actions.reject_memory(actor, key.pk, reason=reason, version=key.version)
    return actions.reject_proposal(actor, key.pk, reason=reason)


def receipt(written: Written) -> str:
    if written.revisions:
        return "r" + ".".join(str(revision.pk) for revision in written.revisions)
    return f"p{written.proposal.pk}" if written.proposal else ""


def decide_each(actor: Actor, keys: Sequence[Key], decision: Decision) -> tuple[BatchReport, list[str]]:
    """Those that someone else has decided meanwhile are passed over in silence."""
    names = {card.key[:2]: card.memory.name for card in cards.load(actor, keys)}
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


def take_back(actor: Actor, given: str) -> None:
    if not _RECEIPT.fullmatch(given):
        raise Invalid("There is nothing to undo.")
    ids = [int(number) for number in given[1:].split(".")]
    if given.startswith("p"):
        actions.reopen_proposal(actor, ids[0])
    else:
        actions.undo(actor, ids)


def take_back_each(actor: Actor, receipts: Sequence[str]) -> BatchReport:
    if len(receipts) > MOST_LISTED:
        raise Invalid(f"That names {len(receipts):,} decisions; the limit is {MOST_LISTED:,}.")
    return actions.run_each(("", partial(take_back, actor, given)) for given in reversed(receipts))
