"""Changes of mind: which earlier finding a later turn overrules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .cues import commitment, exchange, speech
from .findings import Finding
from .moves import is_committal
from .words import fold, names, sentences, subject, values

_CHOICES = (
    commitment.DECIDED,
    commitment.CHOICE,
    commitment.DIRECTION,
    commitment.STANDING,
    commitment.HABIT,
    exchange.PERMISSION,
)


@dataclass(frozen=True)
class Standing:
    """A finding that still holds, and the number of the person's turn that made it."""

    finding: Finding
    turn: int

    @property
    def text(self) -> str:
        return " ".join((self.finding.statement, *(part.partition("“")[2] for part in self.finding.context)))


def offers_a_replacement(text: str, old: Standing) -> bool:
    folded = exchange.RETRACTION.sub(" ", fold(text))
    if speech.HEDGE.search(folded):
        return False
    if exchange.GOING_BACK.search(fold(text)):
        return True
    return bool(
        values(text)
        or names(text) - names(old.finding.statement)
        or any(cue.search(folded) for cue in _CHOICES)
    )


def overruled(text: str, standing: Sequence[Standing], turn: int, *, is_finding: bool) -> Standing | None:
    """The finding that `text` takes back or replaces. `is_finding`: the text is worth keeping itself."""
    retracts = any(
        exchange.RETRACTION.search(fold(part)) and not part.endswith("?") for part in sentences(text)
    )
    text = text if retracts else " ".join(filter(is_committal, sentences(text)))
    folded = fold(text)
    reconsiders = bool(exchange.SECOND_THOUGHT.search(folded)) and not exchange.ADDITION.search(folded)
    candidates = [old for old in standing if old.finding.kind != "error" and old.turn < turn]
    if not candidates or not (retracts or reconsiders or is_finding):
        return None
    closest = max(candidates, key=lambda old: (_closeness(text, old), old.turn))
    closeness, latest = _closeness(text, closest), candidates[-1]
    follows_it = latest.turn == turn - 1
    if retracts:
        takes_back = exchange.TAKES_BACK_THE_LAST.search(folded)
        if closeness >= 2 or (closeness and takes_back and names(text) and names(closest.text)):
            return closest
        # "Forget the warning" names another subject; "forget that" means the last one.
        means_the_last = closeness or takes_back
        return latest if follows_it and means_the_last else None
    if reconsiders and not speech.TASK.match(folded) and offers_a_replacement(text, closest):
        if closeness >= 2 and _disagrees(text, closest):
            return closest
        if follows_it and exchange.CHANGES_THE_LAST.search(folded) and not speech.SMALL_DETAIL.search(folded):
            return latest
    is_at_odds = _restates_differently(text, closest) or _abandons(text, closest)
    return closest if is_finding and is_at_odds else None


def _abandons(text: str, old: Standing) -> bool:
    """It finds fault with what had been chosen, and chooses something else."""
    folded, chosen = fold(text), names(old.finding.statement)
    faulted = [clause for clause in re.split(r"[,.;] ", text) if exchange.FAULT.search(fold(clause))]
    chooses = (
        commitment.DECIDED.search(folded)
        or commitment.CHOICE.search(folded)
        or commitment.DIRECTION.search(folded)
    )
    finds_fault = any(
        subject(clause) & chosen or len(subject(clause) & subject(old.text)) > 1 for clause in faulted
    )
    return bool(chooses and finds_fault and (names(text) - chosen or _changes_a_value(text, old)))


def _closeness(text: str, old: Standing) -> int:
    """Shared words count once, shared names twice; so does a value of the same sort."""
    new_values, old_values = values(text), values(old.finding.statement)
    measures = new_values.keys() & old_values.keys()
    quoted = any(new_values[measure] & old_values[measure] for measure in measures)
    return (
        len(subject(text) & subject(old.text))
        + len(names(text) & names(old.text))
        + bool(measures - {""})
        + quoted
    )


def _changes_a_value(text: str, old: Standing) -> bool:
    old_values = values(old.finding.statement)
    return any(
        numbers - old_values[measure] for measure, numbers in values(text).items() if measure in old_values
    )


def _disagrees(text: str, old: Standing) -> bool:
    folded = fold(text)
    turns_against = any(
        cue.search(folded) for cue in (commitment.CONTRAST, commitment.PROHIBITION, exchange.PERMISSION)
    )
    return bool(_changes_a_value(text, old) or names(text) - names(old.text) or turns_against)


def _restates_differently(text: str, old: Standing) -> bool:
    """With no word of regret: the same subject again, with another value or another tool."""
    new, before = subject(text), subject(old.finding.statement)
    if exchange.ADDITION.search(fold(text)):
        return False
    plain_new, plain_before = new - names(text), before - names(old.text)
    same_subject = len(new & before) >= 2 and (plain_new <= before or plain_before <= new)
    return same_subject and _disagrees(text, old)
