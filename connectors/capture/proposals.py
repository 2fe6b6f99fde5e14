"""Finds the proposal in what an agent wrote: a matter of design, and not the next step of the work."""

from .cues import commitment, exchange, speech
from .moves import is_question
from .words import BULLET, fold, is_informative, is_specific, numbers, sentences, subject

PROPOSAL_CHARS = 700
_ENOUGH = 3.0


def is_chore(sentence: str) -> bool:
    """By its first verb: "freeze the split and fix the seed" is a design."""
    chore, design = exchange.CHORE.search(fold(sentence)), exchange.DESIGN.search(fold(sentence))
    return bool(chore and not (design and design.end() <= chore.start()))


def proposal_in(text: str, reply: str = "", enough: float = _ENOUGH) -> str:
    """The sentence that proposes, with those around it that give its reason and its values."""
    parts = sentences(text)[-40:]
    scores = [_weigh(parts, index, reply) for index in range(len(parts))]
    if not scores or max(scores) < enough:
        return ""
    best = max(range(len(parts)), key=lambda index: (scores[index], index))
    start, end = best, best + 1
    while end < len(parts) and (end - best < 3 or BULLET.match(parts[end])) and _continues(parts[end]):
        end += 1
    while start > 0 and best - start < 2 and _continues(parts[start - 1]):
        start -= 1
    while start < best and len(" ".join(parts[start:end])) > PROPOSAL_CHARS:
        start += 1
    return " ".join(parts[start:end]).replace("**", "")


def _continues(sentence: str) -> bool:
    is_aside = is_question(sentence) or sentence.startswith("#") or exchange.ALTERNATIVE.match(fold(sentence))
    return len(subject(sentence)) + is_specific(sentence) > 1 and not is_aside and not is_chore(sentence)


def _how_plainly_it_proposes(parts: list[str], index: int, reply: str) -> float:
    folded = fold(parts[index])
    if exchange.RECOMMENDATION.search(folded):
        return 2.0
    if exchange.CHOSEN_BY_AGENT.search(folded) and exchange.ENDORSEMENT.search(fold(reply)):
        return 2.0
    repeats_its_value = len(reply.split()) <= 4 and numbers(reply) & numbers(folded)  # "OK, 21."
    if exchange.POSSIBILITY.search(folded) or (repeats_its_value and not exchange.REPORT.match(folded)):
        return 1.0
    if not exchange.DESIGN.search(folded) or exchange.REPORT.match(folded):
        return 0
    # "What do you think?" after it, or "do it" in reply, shows that a plain statement was a proposal.
    questions = [later for later in parts[index + 1 :] if is_question(later)]
    if questions:
        return (
            1.0
            if len(subject(questions[0])) <= 1 and not exchange.OTHER_ERRAND.search(fold(questions[0]))
            else 0
        )
    return 0.5 if exchange.GO_AHEAD.search(fold(reply)) else 0


def _weigh(parts: list[str], index: int, reply: str) -> float:
    sentence = " ".join(parts[index : index + 4]) if parts[index].endswith(":") else parts[index]
    folded = fold(sentence)
    score = _how_plainly_it_proposes(parts, index, reply)
    if not score or not is_informative(sentence):
        return 0
    if commitment.STANDING.search(folded) and sentence.endswith("?"):
        return _ENOUGH + 1  # "Should I run the linter before every commit?"
    if is_chore(parts[index]):
        return 0
    around = fold(" ".join(parts[max(index - 1, 0) : index + 2]))
    score += (
        bool(exchange.DESIGN.search(folded)) + is_specific(sentence) + 0.5 * (len(subject(sentence)) >= 6)
    )
    score += 0.5 * (len(numbers(sentence)) > 1)
    score += bool(commitment.REASON.search(around) or exchange.CONSEQUENCE.search(around))
    score += bool(subject(reply) & subject(sentence) or numbers(reply) & numbers(sentence))
    return score - 1.5 * bool(speech.SMALL_DETAIL.search(folded) or exchange.IN_PASSING.search(folded))
