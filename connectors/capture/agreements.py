"""Decisions made over several turns: one side proposes or asks, and the person agrees, picks or answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from connectors.formats.transcripts import Turn

from .cues import commitment, exchange, speech
from .findings import Finding
from .moves import is_committal, is_question
from .own_words import own_words, without_code
from .proposals import PROPOSAL_CHARS, is_chore, proposal_in
from .words import (
    clip,
    fold,
    is_about_work,
    is_informative,
    is_specific,
    names,
    numbers,
    sentences,
    subject,
    values,
)

_EXCHANGES_BACK = 4
_OPTION = re.compile(
    r"^\s*(?:\*\*)?\(?(?:[1-4]|[A-Da-d])[.)]\s|^\s*[-*•]\s|(?:\*\*)?\b(?:Option|Approach|Opção|"
    r"Opcao) [1-4A-D]\b[:.) ]|(?<=[:;,.] )(?:or |ou )?\(?[1-4a-dA-D]\) ",
    re.MULTILINE,
)


@dataclass(frozen=True)
class _Offer:
    """An earlier turn that may hold a proposal, and what led to it."""

    text: str
    preceding: Sequence[Turn]
    is_latest: bool

    def last(self, role: str) -> str:
        texts = (own_words(turn.text) for turn in reversed(self.preceding) if turn.role == role)
        return next(filter(is_informative, texts), "")


def agreement(reply: str, earlier: Sequence[Turn]) -> Finding | None:
    """What the person's reply settles, if it settles anything."""
    said = " ".join(sentence for sentence in sentences(reply)[:4] if not is_question(sentence))
    folded = fold(said)
    if not said or exchange.PUTTING_OFF.search(fold(sentences(said)[0])) or speech.ONE_OFF.search(folded):
        return None
    for offer in _open_offers(reply, earlier):
        if settled := _picked_option(said, offer) or _accepted_proposal(said, reply, offer):
            return (
                _finding(settled, said, offer) if is_about_work(f"{settled} {offer.last('user')}") else None
            )
        if offer.is_latest and (question := _answered_question(said, offer.text)):
            return Finding("decision", f"{said} (Asked: “{question}”)", said, _background(offer, said))
    return None


def _open_offers(reply: str, earlier: Sequence[Turn]) -> list[_Offer]:
    """Newest first. An offer stays open while the person only asks about it, or when they name it again."""
    dialogue = [turn for turn in earlier if turn.role != "tool"]
    requests = [(index, own_words(turn.text)) for index, turn in enumerate(dialogue) if turn.role == "user"]
    offers: list[_Offer] = []
    for index in range(len(dialogue) - 1, -1, -1):
        later = [text for position, text in requests if position > index]
        if len(later) > _EXCHANGES_BACK:
            break
        turn = dialogue[index]
        text = without_code(turn.text) if turn.role == "assistant" else own_words(turn.text)
        if turn.role == "user" and not (exchange.POSSIBILITY.search(fold(text)) and _is_tentative(text)):
            continue
        if all(map(_is_tentative, later)) or names(reply) & names(text):
            offers.append(_Offer(text, dialogue[:index], is_latest=index == len(dialogue) - 1))
    return offers


def _is_tentative(text: str) -> bool:
    return any(not is_committal(sentence) for sentence in sentences(text))


def _picked_option(said: str, offer: _Offer) -> str:
    marks = list(_OPTION.finditer(offer.text))
    folded = fold(said)
    if len(marks) < 2 or (
        not exchange.ASKS_FOR_A_CHOICE.search(fold(offer.text)) and "opt" not in fold(offer.text)
    ):
        options = _spoken_alternatives(offer.text)
    else:
        ends = [mark.start() for mark in marks[1:]] + [len(offer.text)]
        options = [_option_text(offer.text[mark.end() : end]) for mark, end in zip(marks, ends, strict=True)]
    for option, ordinal in zip(options, exchange.ORDINALS, strict=False):
        if ordinal.search(folded) and not is_chore(f"i {option}"):
            return option
    if len(marks) < 2 or exchange.REFUSAL.match(folded) or speech.TASK.match(folded):
        return ""
    # Picked by name: the reply's first clause shares words with one option only.
    first_clause = subject(re.split(r"[,.;] ", said.removeprefix("ok, "))[0])
    named = [option for option in options if first_clause & subject(clip(option, 60))]
    return named[0] if len(named) == 1 and len(first_clause) <= 4 and not is_chore(f"i {named[0]}") else ""


def _option_text(text: str) -> str:
    lines = text.strip().split("\n\n")[0]
    return (
        " ".join(sentence for sentence in sentences(lines) if not is_question(sentence)).replace("**", "")
        or lines
    )


def _spoken_alternatives(text: str) -> list[str]:
    for sentence in reversed(sentences(text)):
        if len(halves := re.split(r",? (?:or|ou) ", sentence.rstrip("?."))) == 2 and exchange.DESIGN.search(
            fold(sentence)
        ):
            return halves
    return []


def _accepted_proposal(said: str, reply: str, offer: _Offer) -> str:
    folded = fold(said)
    endorses = bool(exchange.ENDORSEMENT.search(folded))
    if exchange.REFUSAL.match(folded):
        return ""
    proposal = proposal_in(offer.text, said)
    if not proposal or _names_something_else(said, proposal):
        return ""
    if endorses or exchange.GO_AHEAD.search(folded):
        return proposal
    if is_question(sentences(reply)[-1]) and subject(sentences(reply)[-1]) & subject(proposal):
        return ""  # "OK, but what would that cost?"
    restates = (
        len(subject(said) & subject(proposal)) >= 2
        or names(said) & names(proposal)
        or numbers(said) & numbers(proposal)
    )
    if restates and (
        commitment.DECIDED.search(folded) or commitment.CHOICE.search(folded) or len(said.split()) <= 4
    ):
        return proposal
    if exchange.YES.match(folded):
        return proposal
    # A bare "ok" may only mean "I heard you": it counts when the agent was waiting for it.
    was_awaited = offer.text.rstrip().endswith("?") or exchange.RECOMMENDATION.search(fold(proposal))
    return proposal if exchange.OKAY.match(folded) and (was_awaited or restates) else ""


def _names_something_else(said: str, proposal: str) -> bool:
    """ "OK, but use Postgres instead" is a choice of its own."""
    folded = fold(said)
    chooses = commitment.CONTRAST.search(folded) or commitment.DECIDED.search(folded)
    faulted = (clause for clause in re.split(r"[,.;] ", said) if exchange.FAULT.search(fold(clause)))
    if names(said) - names(proposal) and any(names(clause) & names(proposal) for clause in faulted):
        return not exchange.YES.match(folded) and not exchange.GO_AHEAD.search(folded)
    return bool(chooses and names(said) and not names(said) & names(proposal) and not values(said))


def _answered_question(said: str, text: str) -> str:
    questions = [sentence for sentence in sentences(text)[-3:] if sentence.endswith("?")]
    folded = fold(said)
    if not questions or speech.TASK.match(folded) or not is_informative(said):
        return ""
    question = " ".join(questions)
    asked = fold(question)
    if (
        not exchange.ASKS_FOR_A_CHOICE.search(asked)
        or is_chore(question)
        or speech.BUG_REPORT.search(folded)
        or speech.SMALL_DETAIL.search(asked)
    ):
        return ""
    if not re.search(
        r"\b(?:should|shall|want|prefer\w*|like|go with|use|uso|usamos|devo|deve\w*|quer|vamos|fica)\b", asked
    ):
        # "Which version are you on?" asks for a fact about the moment, not for a choice.
        return "" if re.search(r"\b(?:you|voce)\b", asked) or not names(said) & names(question) else question
    answers = subject(said) & subject(text) or is_specific(said)
    has_reason = commitment.REASON.search(folded) or commitment.EXPLANATION.search(folded)
    return clip(question, 300) if answers and (has_reason or is_specific(f"{said} {question}")) else ""


def _finding(settled: str, said: str, offer: _Offer) -> Finding:
    settled = clip(settled, PROPOSAL_CHARS)
    if exchange.RESERVATION.search(fold(said)) and is_informative(said):
        statement = f"Agreed, with a change: “{said}” The proposal was: {settled}"
    elif len(subject(said)) >= 2 or is_specific(said):
        statement = f"Agreed: {settled} (“{said}”)"
    else:
        statement = f"Agreed: {settled}"
    return Finding("decision", statement, said, _background(offer, settled))


def _background(offer: _Offer, settled: str) -> tuple[str, ...]:
    """What the decision is about, where its own words leave that out."""
    request = offer.last("user")
    earlier_proposal = proposal_in(offer.last("assistant"), request)
    was_revised = earlier_proposal not in settled and numbers(request) & numbers(earlier_proposal)
    if was_revised:
        return (f"It amends the agent's “{clip(earlier_proposal, 300)}”, after “{clip(request, 160)}”",)
    return (f"It came up over: “{clip(request, 240)}”",) if subject(request) - subject(settled) else ()
