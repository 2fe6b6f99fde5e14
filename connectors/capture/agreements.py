"""Decisions made over several turns: one side proposes or asks, and the person agrees, picks or answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from connectors.formats.transcripts import Turn

from .cues import commitment, exchange, reactions, speech
from .findings import Finding
from .moves import faulted_clauses, is_committal, is_question, is_request
from .options import answered_question, narrowed, picked_option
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
_REPLY_CHARS = 1_000
_WORDS_IN_AN_ECHO = 4  # "Redis, then."
_ASSENTS = (
    exchange.YES,
    exchange.OKAY,
    exchange.GO_AHEAD,
    exchange.ENDORSEMENT,
    commitment.DECIDED,
    commitment.CHOICE,
)
_DOUBTS = (exchange.FAULT, exchange.RESERVATION, exchange.THANKS, speech.HEDGE, speech.BUG_REPORT)


@dataclass(frozen=True)
class _Offer:
    """An earlier turn that may hold a proposal, and what led to it."""

    text: str
    preceding: Sequence[Turn]
    is_latest: bool

    def last(self, role: str) -> str:
        texts = (own_words(turn.text) for turn in reversed(self.preceding) if turn.role == role)
        return next(filter(is_informative, texts), "")


def agreement(reply: str, earlier: Sequence[Turn], following: Turn) -> Finding | None:
    """What the person's reply settles, if it settles anything. `following` is what the agent did next."""
    said = " ".join(sentence for sentence in sentences(reply)[:4] if not is_question(sentence))[:_REPLY_CHARS]
    folded = fold(said)
    if not said or _puts_off(said) or speech.ONE_OFF.search(folded):
        return None
    assents = any(cue.search(folded) for cue in _ASSENTS)
    if is_request(said) and not assents:
        return None
    acted_on = bool(following.files or reactions.GETS_TO_WORK.match(fold(following.text[:80])))
    may_accept = assents or len(said.split()) <= _WORDS_IN_AN_ECHO or (acted_on and _raises_nothing(said))
    for offer in _open_offers(reply, earlier):
        settled = picked_option(said, offer.text)
        if not settled and may_accept:
            settled = _accepted_proposal(said, reply, offer, acted_on=acted_on)
        if not settled and acted_on and said == reply and not is_request(said):
            settled = _carried_out(said, offer.text, following.text)
        if settled:
            return (
                _finding(settled, said, offer) if is_about_work(f"{settled} {offer.last('user')}") else None
            )
        if offer.is_latest and (question := answered_question(said, offer.text, acted_on=acted_on)):
            return Finding("decision", f"{said} (Asked: “{question}”)", said, _background(offer, said))
        if offer.is_latest and _asks_for_an_errand(offer.text) and not is_informative(said):
            break  # The "yes" was to running the tests.
    return None


def _carried_out(said: str, text: str, report: str) -> str:
    """The proposal that the agent went on to carry out, which shows how it understood the reply."""
    folded = fold(said)
    objects = (
        exchange.FAULT.search(folded) or exchange.REFUSAL.match(folded) or reactions.OBJECTION.search(folded)
    )
    if (
        (objects and not exchange.PERMISSION.search(folded))
        or speech.HEDGE.search(folded)
        or len(subject(said)) > 4
    ):
        return ""
    done = clip(report, 200)
    proposal = proposal_in(text, f"{said} {done}")
    if not proposal or names(said) - names(text) or numbers(said) - numbers(text):
        return ""
    is_it = (
        (names(done) & names(proposal))
        or numbers(done) & numbers(proposal)
        or len((subject(done) | names(said)) & subject(proposal)) >= 2
    )
    if not (is_it or (not subject(done) and subject(said) <= subject(text))):
        return ""
    return narrowed(proposal, done)


def _raises_nothing(said: str) -> bool:
    folded = fold(said)
    # "Good idea, pin it" repeats the proposal; "pin it" alone may be an order of its own.
    gives_an_order = commitment.DIRECTION.search(folded) and not exchange.OKAY.match(folded)
    is_bare = len(subject(said)) <= 2 and not is_about_work(said)
    return is_bare and not gives_an_order and not any(cue.search(folded) for cue in _DOUBTS)


def _puts_off(said: str) -> bool:
    return bool(
        exchange.PUTTING_OFF.search(fold(said)) or exchange.INDIFFERENCE.search(fold(sentences(said)[0]))
    )


def _asks_for_an_errand(text: str) -> bool:
    last = "".join(sentences(text[-300:])[-1:])
    return last.endswith("?") and is_chore(last) and bool(exchange.OTHER_ERRAND.search(fold(last)))


def _open_offers(reply: str, earlier: Sequence[Turn]) -> Iterator[_Offer]:
    """Newest first. An offer stays open while the person discusses it, or when they name it again."""
    dialogue = [turn for turn in earlier if turn.role != "tool"]
    exchanges, is_open = 0, True
    for index in range(len(dialogue) - 1, -1, -1):
        turn = dialogue[index]
        text = without_code(turn.text) if turn.role == "assistant" else own_words(turn.text)
        is_an_offer = turn.role == "assistant" or exchange.SUGGESTION.search(fold(text))
        if is_an_offer and (is_open or names(reply) & names(text)):
            yield _Offer(text, dialogue[:index], is_latest=index == len(dialogue) - 1)
        if turn.role == "user":
            exchanges, is_open = exchanges + 1, is_open and not _ends_the_discussion(text)
        if exchanges > _EXCHANGES_BACK or not (is_open or names(reply)):
            return


def _ends_the_discussion(text: str) -> bool:
    folded = fold(text)
    if not text or is_request(text) or exchange.REFUSAL.match(folded) or _puts_off(text):
        return True
    decides = (exchange.GO_AHEAD, commitment.DECIDED, commitment.CHOICE, commitment.STANDING)
    assents = exchange.YES.match(folded) or exchange.OKAY.match(folded)
    is_settled = any(cue.search(folded) for cue in decides) or (
        assents and not exchange.RESERVATION.search(folded)
    )
    return bool(is_settled) and all(map(is_committal, sentences(text)))


def _accepted_proposal(said: str, reply: str, offer: _Offer, *, acted_on: bool) -> str:
    folded, last = fold(said), sentences(reply)[-1]
    proposal = "" if exchange.REFUSAL.match(folded) else proposal_in(offer.text, said)
    if not proposal or _names_something_else(said, proposal):
        return ""
    shared_words = len(subject(said) & subject(proposal))
    restates = shared_words >= 2 or names(said) & names(proposal) or numbers(said) & numbers(proposal)
    if _asks_for_an_errand(offer.text) and not (restates or exchange.ENDORSEMENT.search(folded)):
        return ""
    if exchange.ENDORSEMENT.search(folded) or exchange.GO_AHEAD.search(folded):
        return proposal
    if (
        exchange.FAULT.search(folded)
        and not acted_on
        and not exchange.RESERVATION.search(folded)
        and not restates
    ):
        return ""  # "Yes, I know. We have no time for that."
    if is_question(last) and (subject(last) & subject(proposal) or exchange.RESERVATION.search(fold(last))):
        return ""  # "OK, but what would that cost?"
    chooses = commitment.DECIDED.search(folded) or commitment.CHOICE.search(folded)
    is_an_echo = len(said.split()) <= _WORDS_IN_AN_ECHO and not exchange.FAULT.search(folded)
    # Whatever its words, a short reply that raises nothing and sets the agent to work was a yes.
    is_a_nod = acted_on and said == reply and _raises_nothing(said)
    if exchange.YES.match(folded) or is_a_nod or (restates and (chooses or is_an_echo)):
        return proposal
    # A bare "ok" may only mean "I heard you": it counts when the agent was waiting for it.
    was_awaited = offer.text.rstrip().endswith("?") or exchange.RECOMMENDATION.search(fold(proposal))
    is_thanks = exchange.THANKS.search(folded) and not offer.text.rstrip().endswith("?")
    return (
        proposal
        if exchange.OKAY.match(folded) and (restates or (was_awaited and offer.is_latest and not is_thanks))
        else ""
    )


def _names_something_else(said: str, proposal: str) -> bool:
    """A reply such as "OK, but use Postgres instead" is a choice of its own."""
    folded = fold(said)
    chooses = commitment.CONTRAST.search(folded) or commitment.DECIDED.search(folded)
    if names(said) - names(proposal) and any(
        names(clause) & names(proposal) for clause in faulted_clauses(said)
    ):
        return not exchange.YES.match(folded) and not exchange.GO_AHEAD.search(folded)
    return bool(chooses and names(said) and not names(said) & names(proposal) and not values(said))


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
    is_an_alternative = any(exchange.ALTERNATIVE.match(fold(part)) for part in sentences(offer.text))
    if request and not is_an_alternative and not _ends_the_discussion(request):
        earlier_proposal = proposal_in(offer.last("assistant"), request, enough=2)
        if earlier_proposal not in settled:
            return (f"It amends the agent's “{clip(earlier_proposal, 400)}”, after “{clip(request, 240)}”",)
    return (f"It came up over: “{clip(request, 240)}”",) if subject(request) - subject(settled) else ()
