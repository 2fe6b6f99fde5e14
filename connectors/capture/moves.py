"""What a sentence does in a dialogue: asks, jokes, requests work, or commits its speaker to something."""

import re
from functools import lru_cache

from .cues import commitment, exchange, reactions, speech
from .words import BULLET, fold, is_about_work, sentences, subject

DECLARATION = 3.0  # The weight of a move that says outright that something lasts.
_ASSERTION = 1.5
_LONGEST_SENTENCE = 600
_WEIGHTS = {
    commitment.STANDING: DECLARATION,
    commitment.DECIDED: DECLARATION,
    commitment.PREFERENCE: DECLARATION,
    commitment.REMEMBER: DECLARATION,
    commitment.CEASE: 2.5,
    commitment.CHOICE: 2.5,
    commitment.BAN: 2.5,
    commitment.NECESSITY: 2.0,
    commitment.HABIT: 2.0,
    commitment.GENERIC: 2.0,
    commitment.UNIVERSAL: 2.0,
    commitment.MANNER: 2.0,
    commitment.PROHIBITION: 1.5,
    commitment.WHOLE_PROJECT: 1.5,
    commitment.OBLIGATION: 1.0,
    commitment.DIRECTION: 1.0,
    commitment.CONTRAST: 1.0,
}


def is_question(sentence: str) -> bool:
    folded = fold(sentence)
    asks = folded.rstrip("!) ").endswith("?") or (speech.QUESTION.match(folded) and not folded.endswith("."))
    return bool(asks) and not speech.POLITE_REQUEST.search(folded)


def is_request(sentence: str) -> bool:
    return bool(speech.TASK.match(fold(sentence)))


def faulted_clauses(text: str) -> list[str]:
    """The clauses that speak against something."""
    return [clause for clause in re.split(r"[,.;] ", text) if exchange.FAULT.search(fold(clause))]


def without_jokes(text: str) -> str:
    """What a person said in earnest. A joke taints all that came before it, up to an "anyway"."""
    parts = sentences(text)
    jokes = [index for index, part in enumerate(parts) if _is_a_joke(part, is_first=index == 0)]
    if not jokes:
        return text
    rest = parts[jokes[-1] + 1 :]
    start = next(
        (index for index, part in enumerate(rest) if speech.IN_EARNEST.search(fold(part))), len(rest)
    )
    return " ".join(rest[start:])


def _is_a_joke(sentence: str, *, is_first: bool) -> bool:
    folded = fold(sentence)
    if speech.IRONY.search(folded) or (
        speech.RECKLESS.search(folded) and not speech.WARNS_AGAINST.search(folded)
    ):
        return True
    if not speech.LAUGHTER.search(folded) or speech.IN_EARNEST.search(folded):
        return False
    # People also laugh at what the agent said, and then correct it or agree to it in earnest.
    rest = speech.LAUGHTER.sub("", folded).strip(" ,.!")
    reacts = (
        not subject(rest)
        or reactions.CORRECTION.match(rest)
        or exchange.YES.match(rest)
        or exchange.OKAY.match(rest)
    )
    return not (is_first and reacts and speech.LAUGHTER.match(folded))


@lru_cache(maxsize=512)
def is_committal(sentence: str) -> bool:
    """False for a question, a doubt, another's opinion, and what holds for this once."""
    folded = fold(sentence)
    if len(sentence) > _LONGEST_SENTENCE or is_question(sentence):
        return False
    claim = main_clause(folded)
    if speech.ONE_OFF.search(claim) and not commitment.STANDING.search(folded):
        return False
    return not any(cue.search(claim) for cue in (speech.HEDGE, speech.HEARSAY, speech.DICTATION))


@lru_cache(maxsize=64)
def main_clause(folded: str) -> str:
    """A reason may tell of the past, of doubts or of failures without weakening what it supports."""
    reasons = (commitment.REASON.search(folded), commitment.EXPLANATION.search(folded))
    for start in sorted(reason.start() for reason in reasons if reason):
        if any(move.search(folded[:start]) for move in _WEIGHTS):
            return folded[:start]
    return folded


def is_assertion(sentence: str) -> bool:
    """A statement of how things are. Told to an agent in the middle of its work, it is usually a rule."""
    folded = speech.FILLER.sub("", fold(sentence))
    if is_request(sentence) or speech.NO_ASSERTION.match(folded) or commitment.DIRECTION.match(folded):
        return False
    # "The page should list them" asks for a feature.
    return (
        "should" not in folded.partition(",")[0] and len(subject(sentence)) >= 3 and is_about_work(sentence)
    )


@lru_cache(maxsize=64)
def moves(sentence: str) -> tuple[float, ...]:
    """The weight of each committing move that the sentence makes."""
    sentence = re.sub(f"^{BULLET.pattern}", "", sentence)
    folded = speech.ROUTINE.sub(" ", fold(sentence))
    weights = [weight for move, weight in _WEIGHTS.items() if move.search(folded)]
    if is_request(sentence) and DECLARATION not in weights:
        # "Add the column, we keep money in cents": a request may carry a rule along.
        carries_a_rule = any(cue.search(folded) for cue in (commitment.HABIT, commitment.MANNER))
        carries_a_rule = carries_a_rule and not speech.ASKS_TO_BE_TOLD.search(folded)
        return (max(weights) if carries_a_rule else 0.5,) if weights else ()
    if max(weights, default=0) < _ASSERTION and is_assertion(sentence):
        weights.append(_ASSERTION)
    return tuple(weights)
