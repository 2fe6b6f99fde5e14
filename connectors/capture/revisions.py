"""Changes of mind: which earlier finding a later turn overrules."""

from collections.abc import Sequence
from dataclasses import dataclass

from .cues import commitment, exchange, speech
from .findings import Finding
from .moves import faulted_clauses, is_committal, moves
from .words import fold, names, numbers, rivals, sentences, subject, values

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


def overruled(
    text: str, standing: Sequence[Standing], turn: int, *, is_finding: bool, agent_before: str
) -> Standing | None:
    """The finding that `text` takes back or replaces. `is_finding`: the text is worth keeping itself."""
    candidates = [old for old in standing if old.finding.kind != "error" and old.turn < turn]
    if not candidates:
        return None
    previous = candidates[-1] if candidates[-1].turn == turn - 1 else None
    if (
        previous
        and not exchange.TAKES_BACK_THE_LAST.search(fold(text))
        and _is_about_something_else(text, previous, agent_before)
    ):
        previous = None
    if any(exchange.RETRACTION.search(fold(part)) and not part.endswith("?") for part in sentences(text)):
        return _taken_back(text, _closest(text, candidates), previous)
    if previous and is_finding and exchange.CATCHES_ONESELF.match(fold(text)):
        return previous
    text = " ".join(filter(is_committal, sentences(text)))
    folded = fold(text)
    if not text or exchange.ADDITION.search(folded) or (speech.TASK.match(folded) and not is_finding):
        return None
    closest = _closest(text, candidates)
    if exchange.SECOND_THOUGHT.search(folded) and offers_a_replacement(text, closest):
        if _closeness(text, closest) >= 2 and _disagrees(text, closest):
            return closest
        if previous and exchange.CHANGES_THE_LAST.search(folded) and not speech.SMALL_DETAIL.search(folded):
            return previous
    if previous and _draws_another_conclusion(text, previous, agent_before):
        return previous
    if displaced := [old for old in candidates if _gives_its_job_to_a_rival(text, old)]:
        return _closest(text, displaced)
    is_at_odds = is_finding and _restates_differently(text, closest)
    return closest if is_at_odds or _abandons(text, closest) or _trades_its_value(text, closest) else None


def _closest(text: str, candidates: Sequence[Standing]) -> Standing:
    return max(candidates, key=lambda old: (_closeness(text, old), old.turn))


def _taken_back(text: str, closest: Standing, previous: Standing | None) -> Standing | None:
    closeness, means_the_last = _closeness(text, closest), exchange.TAKES_BACK_THE_LAST.search(fold(text))
    if closeness >= 2 or (closeness and means_the_last and names(text) and names(closest.text)):
        return closest
    # "Forget the warning" names another subject; "forget that" means the last one.
    points_back = means_the_last or exchange.TAKES_BACK_SOMETHING.search(fold(text))
    return previous if previous and (points_back or _closeness(text, previous)) else None


def _is_about_something_else(text: str, old: Standing, agent_before: str) -> bool:
    """The agent has moved on since, and the person's "that" or "it" may mean the new thing."""
    last = "".join(sentences(agent_before[-400:])[-1:])
    moved_on = last.endswith("?") or len(subject(last) - subject(old.text)) >= 3
    return bool(speech.SMALL_DETAIL.search(fold(text))) or (moved_on and not _closeness(text, old))


def _draws_another_conclusion(text: str, old: Standing, agent_before: str) -> bool:
    """As in "That rules it out. Playwright then", unless it is about something that the agent brought up."""
    folded, chosen = fold(text), names(old.finding.statement)
    concludes = exchange.FAULT.search(folded) and exchange.CONCLUDES.search(folded)
    return bool(
        concludes and chosen and names(text) - chosen and not (names(agent_before) - chosen) & names(text)
    )


def _gives_its_job_to_a_rival(text: str, old: Standing) -> bool:
    """As in "the uploads have to go to S3", after "put the uploads in GCS"."""
    for sentence in sentences(text):
        if rivals(sentence, old.finding.statement) and max(moves(sentence), default=0) >= 1:
            job = (
                subject(sentence)
                - names(sentence)
                - subject(" ".join(rivals(sentence, old.finding.statement)))
            )
            shared = job & subject(old.finding.statement) - names(old.finding.statement)
            if (
                shared
                and len(job - shared) <= len(shared)
                and not any(rivals(part, old.finding.statement) for part in faulted_clauses(sentence))
            ):
                return True
    return False


def _trades_its_value(text: str, old: Standing) -> bool:
    """As in "50 is too few, go to 100": it faults the old number, and gives a new one."""
    before = numbers(old.finding.statement)
    return bool(numbers(text) - before) and any(
        numbers(clause) & before - {"1", "2"} for clause in faulted_clauses(text)
    )


def _abandons(text: str, old: Standing) -> bool:
    """It finds fault with what had been chosen, and chooses something else."""
    folded, chosen = fold(text), names(old.finding.statement)
    # "Don't keep sessions in Redis" leaves the cache there.
    faulted = [
        clause
        for clause in faulted_clauses(text)
        if not (commitment.PROHIBITION.match(fold(clause)) and len(subject(clause) - subject(old.text)) > 1)
    ]
    chooses = (
        commitment.DECIDED.search(folded)
        or commitment.CHOICE.search(folded)
        or commitment.DIRECTION.search(folded)
    )
    finds_fault = any(
        subject(clause) & chosen or len(subject(clause) & subject(old.text)) > 1 for clause in faulted
    )
    return bool(
        (chooses or exchange.CONCLUDES.search(folded))
        and finds_fault
        and (names(text) - chosen or _changes_a_value(text, old))
    )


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
        + bool(rivals(text, old.finding.statement))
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
    plain_new, plain_before = new - names(text), before - names(old.text)
    same_subject = len(new & before) >= 2 and (plain_new <= before or plain_before <= new)
    return same_subject and _disagrees(text, old)
