"""Decisions made over several turns: one side proposes or asks, and the person agrees, picks or answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from connectors.formats.transcripts import Turn

from .cues import commitment, exchange, speech
from .findings import Finding
from .own_words import own_words, without_code
from .statements import is_committal, is_informative, is_question
from .words import BULLET, clip, fold, is_about_work, is_specific, names, sentences, subject, values

PROPOSAL_CHARS = 700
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
    prompted_by: str
    is_latest: bool


def agreement(reply: str, earlier: Sequence[Turn]) -> Finding | None:
    """What the person's reply settles, if it settles anything."""
    said = " ".join(sentence for sentence in sentences(reply)[:4] if not is_question(sentence))
    folded = fold(said)
    if not said or exchange.PUTTING_OFF.search(fold(sentences(said)[0])) or speech.ONE_OFF.search(folded):
        return None
    for offer in _open_offers(reply, earlier):
        if settled := _picked_option(said, offer) or _accepted_proposal(said, reply, offer):
            return _finding(settled, said, offer) if is_about_work(f"{settled} {offer.prompted_by}") else None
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
            before = [
                request for position, request in requests if position < index and is_informative(request)
            ]
            offers.append(_Offer(text, before[-1] if before else "", is_latest=index == len(dialogue) - 1))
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
        if ordinal.search(folded) and not _is_chore(f"i {option}"):
            return option
    if len(marks) < 2 or exchange.REFUSAL.match(folded) or speech.TASK.match(folded):
        return ""
    # Picked by name: the reply's first clause shares words with one option only.
    first_clause = subject(re.split(r"[,.;] ", said.removeprefix("ok, "))[0])
    named = [option for option in options if first_clause & subject(clip(option, 60))]
    return named[0] if len(named) == 1 and len(first_clause) <= 4 and not _is_chore(f"i {named[0]}") else ""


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


def _is_chore(sentence: str) -> bool:
    return bool(exchange.CHORE.search(fold(sentence)) or speech.SMALL_DETAIL.search(fold(sentence)))


def _accepted_proposal(said: str, reply: str, offer: _Offer) -> str:
    folded = fold(said)
    endorses = bool(exchange.ENDORSEMENT.search(folded))
    if exchange.REFUSAL.match(folded):
        return ""
    proposal = _proposal_in(offer.text, said, already_done=endorses)
    if not proposal or _names_something_else(said, proposal):
        return ""
    if endorses or exchange.GO_AHEAD.search(folded):
        return proposal
    if is_question(sentences(reply)[-1]) and subject(sentences(reply)[-1]) & subject(proposal):
        return ""  # "OK, but what would that cost?"
    restates = len(subject(said) & subject(proposal)) >= 2 or names(said) & names(proposal)
    if commitment.DECIDED.search(folded) and restates:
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
    return bool(chooses and names(said) and not names(said) & names(proposal) and not values(said))


def _proposal_in(text: str, said: str, *, already_done: bool) -> str:
    """The sentence that proposes, with those around it that give its reason and its values."""
    parts = sentences(text)
    scores = [_weigh_proposal(parts, index, said, already_done=already_done) for index in range(len(parts))]
    if not scores or max(scores) < 3:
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
    is_other_offer = re.match(r"(?:alternatively|or|otherwise|option|ou|outra opcao)\b", fold(sentence))
    return is_informative(sentence) and not (is_question(sentence) or _is_chore(sentence) or is_other_offer)


def _weigh_proposal(parts: list[str], index: int, said: str, *, already_done: bool) -> float:
    sentence, folded = parts[index], fold(parts[index])
    asks_next = any(
        is_question(later) and not is_informative(later) for later in parts[index + 1 : index + 3]
    )
    if exchange.RECOMMENDATION.search(folded) or (already_done and exchange.CHOSEN_BY_AGENT.search(folded)):
        score = 2.0
    elif exchange.POSSIBILITY.search(folded) or (asks_next and exchange.DESIGN.search(folded)):
        score = 1.0
    else:
        return 0
    if sentence.endswith(":"):
        sentence = " ".join(parts[index : index + 4])
    if exchange.CHORE.search(folded) or not is_informative(sentence):
        return 0
    around = fold(" ".join(parts[max(index - 1, 0) : index + 2]))
    score += 1.0 * bool(exchange.DESIGN.search(fold(sentence))) + 1.0 * is_specific(sentence)
    score += 1.0 * bool(commitment.REASON.search(around) or re.search(r", (?:which|so|o que|assim) ", around))
    score += 0.5 * (len(subject(sentence)) >= 6) + 1.0 * bool(subject(said) & subject(sentence))
    return score - 1.5 * bool(speech.SMALL_DETAIL.search(folded))


def _answered_question(said: str, text: str) -> str:
    questions = [sentence for sentence in sentences(text)[-3:] if sentence.endswith("?")]
    folded = fold(said)
    if not questions or speech.TASK.match(folded) or not is_informative(said):
        return ""
    question = " ".join(questions)
    asked = fold(question)
    if (
        not exchange.ASKS_FOR_A_CHOICE.search(asked)
        or _is_chore(question)
        or speech.BUG_REPORT.search(folded)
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
    adds_to_it = subject(offer.prompted_by) - subject(settled)
    return (f"It came up over: “{clip(offer.prompted_by, 240)}”",) if adds_to_it else ()
