"""Weighs what a person states: does it outlast the task at hand?

No single phrase decides. A passage collects evidence from its own wording, from its place in the
dialogue, and from how the agent took it, and is kept when the evidence adds up.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from .cues import commitment, exchange, speech
from .findings import Kind
from .words import BULLET, fold, is_about_work, is_specific, sentences, subject

ENOUGH = 3.0
_LONGEST_SENTENCE = 600
_SENTENCES_IN_A_PASSAGE = 5

# Each of these says outright that something lasts.
_DECLARATIONS = (commitment.STANDING, commitment.DECIDED, commitment.PREFERENCE, commitment.REMEMBER)
# What kind of move a sentence is. Only the strongest counts in full, since they overlap.
_MOVES: dict[re.Pattern[str], float] = {
    **dict.fromkeys(_DECLARATIONS, ENOUGH),
    commitment.CEASE: 2.5,
    commitment.HABIT: 2.0,
    commitment.CHOICE: 2.5,
    commitment.GENERIC: 2.0,
    commitment.UNIVERSAL: 2.0,
    commitment.PROHIBITION: 1.5,
    commitment.OBLIGATION: 1.0,
    commitment.DIRECTION: 1.0,
}
_SUPPORT: dict[re.Pattern[str], float] = {
    commitment.SCOPE: 1.0,
    commitment.CONTRAST: 1.0,
    commitment.NOTICE: 1.0,
    commitment.AUTHORITY: 0.5,
}
_DOUBTS: dict[re.Pattern[str], float] = {
    speech.FOR_NOW: 1.5,
    speech.SMALL_DETAIL: 1.5,
    speech.BUG_REPORT: 1.5,
}


@dataclass(frozen=True)
class Setting:
    """Where in the dialogue a turn stands."""

    agent_before: str = ""
    agent_after: str = ""


def is_question(sentence: str) -> bool:
    folded = fold(sentence)
    asks = folded.rstrip("!) ").endswith("?") or (speech.QUESTION.match(folded) and not folded.endswith("."))
    return bool(asks) and not speech.POLITE_REQUEST.search(folded)


def is_joke(text: str) -> bool:
    folded = fold(text)
    if speech.IRONY.search(folded):
        return True
    # People also laugh at the agent's mistake while correcting it in earnest.
    in_earnest = commitment.CORRECTION.match(folded) or re.search(r"\b(?:seriously|serio)\b", folded)
    reckless = speech.RECKLESS.search(folded) and not re.search(
        r"\b(?:not|never|nao|nunca)\b(?! write| run)", folded
    )
    return bool(reckless or (speech.LAUGHTER.search(folded) and not in_earnest))


@lru_cache(maxsize=512)
def is_committal(sentence: str) -> bool:
    folded = fold(sentence)
    if len(sentence) > _LONGEST_SENTENCE or is_question(sentence):
        return False
    if speech.ONE_OFF.search(_main_clause(folded)) and not commitment.STANDING.search(folded):
        return False
    return not any(
        pattern.search(_main_clause(folded)) for pattern in (speech.HEDGE, speech.HEARSAY, speech.DICTATION)
    )


def _main_clause(folded: str) -> str:
    """A reason may tell of the past, of doubts or of failures without weakening what it supports."""
    starts = [
        found.start() for cue in (commitment.REASON, commitment.EXPLANATION) if (found := cue.search(folded))
    ]
    for start in sorted(starts):
        if any(move.search(folded[:start]) for move in _MOVES):
            return folded[:start]
    return folded


@lru_cache(maxsize=64)
def _moves(sentence: str) -> list[float]:
    folded = speech.ROUTINE.sub(" ", fold(sentence))
    weights = [weight for move, weight in _MOVES.items() if move.search(folded)]
    if speech.TASK.match(folded) and max(weights, default=0) < ENOUGH:
        return [min(weight, 1.0) for weight in weights[:1]]
    return weights


def weigh(passage: list[str], setting: Setting) -> float:
    kept = [sentence for sentence in passage if is_committal(sentence)]
    text = " ".join(kept)
    if not subject(text):
        return 0
    folded = fold(". ".join(sentence.rstrip(".") for sentence in kept))
    moves = sorted((weight for sentence in kept for weight in _moves(sentence)), reverse=True)
    score = sum(moves[:1]) + 0.5 * len(moves[1:3])
    on_topic = is_about_work(text) or is_about_work(setting.agent_after[:200])
    if moves and moves[0] >= ENOUGH and on_topic:
        return score
    score -= (0 if on_topic else 2.0) + (0 if moves else 0.5)
    score += sum(weight for pattern, weight in _SUPPORT.items() if pattern.search(folded))
    score += 1.5 if commitment.REASON.search(folded) else 1.0 if commitment.EXPLANATION.search(folded) else 0
    score += 0.5 * is_specific(text) + 1.0 * bool(exchange.RETRACTION.search(folded))
    score += 0.5 * bool(moves and not speech.PARTICULAR.search(_main_clause(folded)))
    score -= sum(weight for pattern, weight in _DOUBTS.items() if pattern.search(_main_clause(folded)))
    if any(speech.ONE_OFF.search(fold(sentence)) for sentence in passage if sentence not in kept):
        score -= 1.0
    return score + _weigh_setting(passage, setting)


def _weigh_setting(passage: list[str], setting: Setting) -> float:
    opening, reply = fold(passage[0]), fold(setting.agent_after[:300])
    score = 0.0
    if speech.TASK.match(opening):
        score -= 1.0  # What follows a request is mostly its specification.
    elif setting.agent_before and commitment.CORRECTION.match(opening):
        score += 1.0
    elif subject(setting.agent_before) & subject(" ".join(passage)):
        score += 0.5  # It takes up what the agent just did.
    if commitment.TAKEN_AS_STANDING.search(reply):
        score += 1.5
    elif commitment.TAKEN_ON_BOARD.match(reply):
        score += 0.5
    return score


def _passages(text: str) -> Iterator[list[str]]:
    """Runs of sentences on one point. Once one has made a move, a new line or an "also" starts another."""
    passage: list[str] = []
    for line in text.splitlines():
        for position, sentence in enumerate(sentences(line)):
            starts_a_point = position == 0 or exchange.NEW_POINT.match(fold(sentence))
            made_a_move = any(max(_moves(said), default=0) > 1 for said in passage)
            moves_on = made_a_move and starts_a_point and (_moves(sentence) or BULLET.match(sentence))
            if moves_on or len(passage) == _SENTENCES_IN_A_PASSAGE:
                yield passage
                passage = []
            passage.append(sentence)
    if passage:
        yield passage


def lasting_statements(text: str, setting: Setting) -> Iterator[str]:
    """The passages of a person's turn that are worth keeping."""
    # "A few rules:" or "Before you start," speaks for each point that follows it.
    announced = 0.0
    for passage in _passages(text):
        score = weigh(passage, setting)
        if score + announced >= ENOUGH and (statement := trimmed(passage)):
            yield statement
            announced = 1.5


def trimmed(passage: list[str]) -> str:
    """Without the questions, requests and pleasantries around the point."""
    needed = [
        index
        for index, sentence in enumerate(passage)
        if is_committal(sentence)
        and is_informative(sentence)
        and (_moves(sentence) or not speech.TASK.match(fold(sentence)))
    ]
    if not needed:
        return ""
    text = " ".join(passage[needed[0] : needed[-1] + 1])
    return text[bullet.end() :] if (bullet := BULLET.match(text)) else text


def is_informative(text: str) -> bool:
    return bool(subject(text)) or is_specific(text)


def kind_of(statement: str) -> Kind:
    folded = fold(statement)
    if commitment.PREFERENCE.search(folded) or commitment.CEASE.search(folded):
        return "preference"
    chooses = commitment.DECIDED.search(folded) or commitment.CHOICE.search(folded)
    return "decision" if chooses and not commitment.STANDING.search(folded) else "rule"
