"""A person's choice when an agent asks for one: among listed options, or in answer to an open question."""

import re

from .cues import commitment, exchange, speech
from .moves import is_question, is_request
from .proposals import is_chore
from .words import clip, fold, is_about_work, is_informative, is_specific, numbers, sentences, subject

_OPTION = re.compile(
    r"^\s*(?:\*\*|#+ )?\(?(?:[1-4]|[A-Da-d])[.)]\s|(?:\*\*)?\b(?:Option|Approach|Opção|"
    r"Opcao) [1-4A-D]\b[:.) ]|(?<=[:;,.] )(?:or |ou )?\(?[1-4a-dA-D]\) ",
    re.MULTILINE,
)
_BULLET = re.compile(r"^[-*•]\s", re.MULTILINE)
_WORDS_IN_A_NAME = 4


def picked_option(said: str, text: str) -> str:
    folded = fold(said)
    if exchange.REFUSAL.match(folded):
        return ""
    place = _place(folded)
    if (
        place is None
        and not subject(said) & subject(text)
        and (exchange.GO_AHEAD.search(folded) or exchange.YES.match(folded))
    ):
        # "Fine" after "I'd pick the second".
        advice = (part for part in map(fold, sentences(text)[-3:]) if exchange.RECOMMENDATION.search(part))
        place = _place(next(advice, ""))
    picked = _named(said, text) if place is None else (_listed(text) or _spoken(text))[place : place + 1]
    return picked[0] if len(picked) == 1 and not is_chore(f"i {picked[0]}") else ""


def narrowed(proposal: str, done: str) -> str:
    """Of a proposal to do this or that, the half that was done."""
    halves = _spoken(proposal)
    shared = [len(subject(half) & subject(done)) + len(numbers(half) & numbers(done)) for half in halves]
    if len(set(shared)) < 2:
        return proposal
    chosen = halves[shared.index(max(shared))]
    return f"{proposal.partition(halves[0])[0]}{chosen}" if halves[0] in proposal else chosen


def _place(folded: str) -> int | None:
    return next((index for index, ordinal in enumerate(exchange.ORDINALS) if ordinal.search(folded)), None)


def _named(said: str, text: str) -> list[str]:
    """The options that the reply's first clause names, if naming one is all that it does."""
    clause = next((clause for clause in re.split(r"[,.;] ", said) if subject(clause)), "")
    if (
        not 0 < len(subject(clause)) <= _WORDS_IN_A_NAME
        or is_request(said)
        or exchange.FAULT.search(fold(clause))
    ):
        return []
    return [option for option in _listed(text) if subject(clause) & subject(clip(option, 60))]


def _listed(text: str) -> list[str]:
    marks = list(_OPTION.finditer(text))
    marks = marks if len(marks) > 1 else list(_BULLET.finditer(text))
    if len(marks) < 2 or not exchange.LAYS_OUT_OPTIONS.search(fold(text)):
        return []
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    options = [text[mark.end() : end].strip().split("\n\n")[0] for mark, end in zip(marks, ends, strict=True)]
    told = (
        " ".join(part for part in sentences(option) if not is_question(part)) or option for option in options
    )
    return [option.replace("**", "").strip("—–-: ") for option in told]


def _spoken(text: str) -> list[str]:
    """The two halves of "we could do this, or that"."""
    parts = sentences(text)
    for index in range(len(parts) - 1, -1, -1):
        if index and exchange.ALTERNATIVE.match(fold(parts[index])):
            return parts[index - 1 : index + 1]
        halves = re.split(r",? (?:or|ou) ", parts[index].rstrip("?."))
        if len(halves) == 2 and exchange.DESIGN.search(fold(parts[index])):
            return halves
    return []


def answered_question(said: str, text: str, *, acted_on: bool) -> str:
    """The question, if it asked for a choice that lasts and the reply makes one."""
    question = " ".join(sentence for sentence in sentences(text[-600:])[-3:] if sentence.endswith("?"))
    if question and len(subject(question)) <= 1:  # "Which do you prefer?"
        question = " ".join(sentences(text[-600:])[-2:])
    asked, folded = fold(question), fold(said)
    if not exchange.ASKS_FOR_A_CHOICE.search(asked) or is_request(said) or not is_informative(said):
        return ""
    if is_chore(question) or speech.SMALL_DETAIL.search(asked) or speech.BUG_REPORT.search(folded):
        return ""
    if exchange.ASKS_FOR_A_FACT.search(asked) or not is_about_work(f"{question} {said}"):
        return ""
    has_reason = commitment.REASON.search(folded) or commitment.EXPLANATION.search(folded)
    answers = subject(said) & subject(text) or is_specific(said)
    is_weighty = (answers and (has_reason or is_specific(f"{said} {question}"))) or (
        acted_on and len(subject(question)) >= 3
    )
    return clip(question, 300) if is_weighty else ""
