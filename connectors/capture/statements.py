"""Weighs what a person states: does it outlast the task at hand?

No single phrase decides. A passage collects evidence from its own wording, from its place in the
dialogue, and from how the agent took it, and is kept when the evidence adds up.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from .cues import commitment, exchange, reactions, speech
from .findings import Kind
from .moves import DECLARATION, is_committal, is_request, main_clause, moves
from .proposals import proposal_in
from .words import BULLET, fold, is_about_work, is_informative, is_specific, sentences, subject

ENOUGH = 3.0
_ANNOUNCED = 2.0  # For each point after "A few rules:".
_SENTENCES_IN_A_PASSAGE = 5
_SUPPORT = {
    commitment.SCOPE: 1.0,
    commitment.CONTRAST: 0.5,
    commitment.NOTICE: 1.0,
    commitment.AUTHORITY: 0.5,
}
_DOUBTS = {
    speech.FOR_NOW: 2.0,
    speech.SMALL_DETAIL: 2.0,
    speech.BUG_REPORT: 2.0,
    speech.PERSONAL: 2.0,
    speech.SMALL_TALK: 2.0,
    speech.VENTING: 3.0,
}


@dataclass(frozen=True)
class Setting:
    """Where in the dialogue a turn stands."""

    agent_before: str = ""
    agent_after: str = ""

    @cached_property
    def proposal(self) -> str:
        """What the agent had just proposed, however lightly."""
        return proposal_in(self.agent_before, enough=1)


def lasting_statements(text: str, setting: Setting) -> Iterator[str]:
    """The passages of a person's turn that are worth keeping."""
    carried = 0.0  # What the earlier part of the turn says about the rest.
    for passage in _passages(text):
        kept = [sentence for sentence in passage if is_committal(sentence)]
        if _is_a_heading(passage[0]):
            carried = _ANNOUNCED
        elif _is_worth_keeping(kept, passage, setting, carried) and (statement := trimmed(passage)):
            yield statement
            carried = max(carried, 0.5)
        elif is_request(passage[0]) and carried <= 0:
            carried = -1.0  # What follows a request is mostly its specification.


def _is_worth_keeping(kept: list[str], passage: list[str], setting: Setting, carried: float) -> bool:
    text = " ".join(kept)
    folded = fold(text)
    # To turn a proposal down with a reason, or to narrow it, settles as much as to accept it.
    objects = not carried and _is_an_objection(text) and bool(setting.proposal)
    weights = sorted((weight for sentence in kept for weight in moves(sentence)), reverse=True)
    weights = weights or [1.0] * (objects or carried == _ANNOUNCED)
    if not weights or not is_informative(text):
        return False
    on_topic = (
        objects
        or commitment.MANNER.search(folded)
        or any(map(is_about_work, (text, setting.agent_after[:200])))
    )
    if weights[0] == DECLARATION:
        is_small_talk = speech.SMALL_TALK.search(folded) or (
            commitment.PREFERENCE.search(folded) and speech.FEELING.search(folded)
        )
        return bool(on_topic or not is_small_talk) and not speech.VENTING.search(main_clause(folded))
    score = weights[0] + 0.5 * len(weights[1:2]) + carried + 1.5 * objects - (0 if on_topic else 2.5)
    if not setting.agent_before and weights[0] < 2 and speech.SYMPTOM.search(folded):
        score -= 1.0
    if carried < 0 and speech.ABOUT_THE_TASK.match(folded):
        score -= 1.5
    if any(speech.ONE_OFF.search(fold(sentence)) for sentence in passage if sentence not in kept):
        score -= 1.5
    return (
        score + _weigh_wording(kept) + _weigh_setting(passage, setting, follows_request=carried < 0) >= ENOUGH
    )


def _is_an_objection(text: str) -> bool:
    folded = fold(text)
    objects = exchange.REFUSAL.match(folded) or reactions.OBJECTION.search(folded)
    return bool(objects) and len(subject(text)) >= 2 and not exchange.PUTTING_OFF.search(folded)


def _weigh_wording(kept: list[str]) -> float:
    folded = fold(". ".join(sentence.rstrip(".") for sentence in kept))
    claim = main_clause(folded)
    score = sum(weight for cue, weight in _SUPPORT.items() if cue.search(folded))
    score -= sum(weight for cue, weight in _DOUBTS.items() if cue.search(claim))
    # A reason counts by its substance: "it's cleaner" says nothing that will matter later.
    reason = commitment.REASON.search(folded) or commitment.EXPLANATION.search(folded)
    if reason and (len(subject(folded[reason.start() :])) >= 2 or commitment.REASON.search(folded)):
        score += 1.0
    elif len(kept) > 1 and any(
        len(subject(sentence)) >= 3 and not is_request(sentence) for sentence in kept[1:]
    ):
        score += 1.0 if max(moves(kept[0]), default=0) >= 2 else 0.5
    score += 0.5 * is_specific(" ".join(kept)) + 0.5 * bool(exchange.RETRACTION.search(folded))
    return score + 0.5 * (not speech.PARTICULAR.search(claim))


def _weigh_setting(passage: list[str], setting: Setting, *, follows_request: bool) -> float:
    opening, before, reply = (
        fold(passage[0]),
        fold(setting.agent_before[-600:]),
        fold(setting.agent_after[:300]),
    )
    score = -1.0 * bool(speech.ONE_PLACE.search(passage[0]))
    reported_a_choice = len(subject(before)) >= 2  # More than "Done."
    if before and not follows_request:
        if reactions.CORRECTION.match(opening) or any(map(reactions.REPROACH.match, map(fold, passage))):
            score += 1.0
        elif reported_a_choice and reactions.AGENT_ACTS.search(before) and not exchange.OKAY.match(opening):
            score += 0.5  # It answers what the agent did with something other than approval.
    if reactions.TAKEN_AS_STANDING.search(reply):
        score += 1.5
    elif reactions.TAKEN_AS_A_PROBLEM.search(reply[:80]):
        score -= 1.0
    elif reported_a_choice and (
        reactions.UNDOES_ITS_WORK.search(reply[:80]) or reactions.CHANGES_COURSE.match(reply)
    ):
        score += 1.0
    elif reactions.TAKEN_ON_BOARD.match(reply) or reactions.CHANGES_COURSE.match(reply):
        score += 0.5
    return score


def _passages(text: str) -> Iterator[list[str]]:
    """Runs of sentences on one point. A request stands alone; a new line or an "also" may part two."""
    passage: list[str] = []
    for line in text.splitlines():
        for position, sentence in enumerate(sentences(line)):
            if passage and _starts_another(passage, sentence, on_a_new_line=position == 0):
                yield passage
                passage = []
            passage.append(sentence)
    if passage:
        yield passage


def _starts_another(passage: list[str], sentence: str, *, on_a_new_line: bool) -> bool:
    if len(passage) == _SENTENCES_IN_A_PASSAGE or BULLET.match(sentence) or _is_a_heading(passage[0]):
        return True
    if not any(map(moves, passage)):
        return is_request(passage[-1]) or is_request(sentence)
    is_a_point = max(moves(sentence), default=0) >= 2 or commitment.PROHIBITION.match(fold(sentence))
    is_set_apart = on_a_new_line or exchange.NEW_POINT.match(fold(sentence))
    return is_request(passage[0]) or bool(is_a_point and is_set_apart)


def _is_a_heading(sentence: str) -> bool:
    return bool(commitment.LIST_OF_RULES.search(fold(sentence))) and len(subject(sentence)) <= 4


def trimmed(passage: list[str]) -> str:
    """Without the questions, requests and pleasantries around the point."""
    needed = [
        index
        for index, sentence in enumerate(passage)
        if is_informative(sentence)
        and (is_committal(sentence) or reactions.REPROACH.match(fold(sentence)))
        and (
            moves(sentence)
            or not is_request(sentence)
            or exchange.POINTS_BACK.search(fold(sentence))
            or index
        )
    ]
    if not needed:
        return ""
    text = " ".join(passage[needed[0] : needed[-1] + 1])
    return text[bullet.end() :] if (bullet := BULLET.match(text)) else text


def kind_of(statement: str) -> Kind:
    folded = fold(statement)
    if commitment.PREFERENCE.search(folded) or commitment.MANNER.search(folded):
        return "preference"
    chooses = commitment.DECIDED.search(folded) or commitment.CHOICE.search(folded)
    return "decision" if chooses and not commitment.STANDING.search(folded) else "rule"
