"""Whether a text says, in one sentence, that a pending item was done. No Django, and no model.

Closing the wrong item loses work, so anything less than a plain statement goes to a person as unclear.
"""

import re
from dataclasses import dataclass

from memories.progress.completion import Verdict, judge_clause, reports_some_work
from memories.progress.tasks import Pending, Task, read_pending, things_in
from memories.text import prose
from memories.text.prose import Sentence
from memories.text.stopwords import vocabulary

__all__ = ["Finding", "Pending", "Verdict", "check_quote", "denies", "find_proof", "read_pending"]

_STILL_OPEN = vocabulary("not never still yet failed nao nunca ainda falhou")
_TAKEN_BACK = re.compile(
    r"\b(?:revert\w*|roll(?:ed|ing)? (?:\w+ )?back|rollback|undone|undid|backed out|reopened|did ?n.?t work|"
    r"actually,? no|never mind|then \w+ed (?:\w+ )?again|did not work|desfeit[oa]|desfiz\w*|reabert[oa])\b"
)
_CLAUSES = re.compile(
    r";|\s[-–—]+\s|,\s+(?=(?:and|so|which|e|entao)\b)|\s(?=(?:because|so that|so the|so it|so we|porque|pois|"
    r"with(?:out| no) |sem |and (?:it|will|no|nothing|we)\b))"
)
_BUT = re.compile(r"\b(?:but|except|however|although|though|apart from|mas|porem|exceto|embora)\b")
_PLAN_HEADING = re.compile(
    r"\b(?:to ?do|plan\w*|next|goals?|pending|criteria|when|if|example|a fazer|proximos?|pendente\w*)\b"
)
_COMMIT_PREFIX = re.compile(r"^(?!wip|todo|revert|fix:)\w+(?:\([^)]*\))?!?:\s+", re.IGNORECASE)


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    # Whole sentences of the text, verbatim but for line breaks.
    quote: str = ""
    # Why it is not proof.
    doubt: str = ""


_NOTHING = Finding(Verdict.NONE, doubt="It does not say that this was done.")


def find_proof(pending: Pending, text: str, *, commit: bool = False) -> Finding:
    """The best that `text` says of the item. In a `commit` message, a subject such as "Add X" reports work."""
    sentences = list(prose.sentences(text))
    return _judge(pending, sentences, range(len(sentences)), commit)


def check_quote(
    pending: Pending, quote: str, text: str, *, commit: bool = False, vouched: bool = False
) -> Finding:
    """Judge a quote that someone offers, by the whole sentences it is from: a clipped "not" still counts.

    A `vouched` quote, which an LLM takes for proof, is unclear rather than nothing if it reports work
    in other words than the item's.
    """
    sentences = list(prose.sentences(text))
    quote = prose.one_line(quote).strip('"“”')
    if not quote or quote not in prose.one_line(text):
        return Finding(Verdict.NONE, doubt="The quote is not in the text.")
    quoted = [at for at, one in enumerate(sentences) if quote in one.text or one.text.rstrip(".") in quote]
    finding = _judge(pending, sentences, quoted, commit)
    reports = [sentences[at].text for at in quoted if vouched and _reports_work(pending, sentences[at])]
    if reports and not finding.verdict:
        return Finding(Verdict.UNCLEAR, reports[0], "It is in other words than the item's.")
    return finding


def _reports_work(pending: Pending, sentence: Sentence) -> bool:
    return not _is_open(sentence) and reports_some_work(pending, prose.fold(sentence.text))


def _is_open(sentence: Sentence) -> bool:
    """A question, an unticked box, or a line of a plan."""
    in_plan = not sentence.ticked and _PLAN_HEADING.search(prose.fold(sentence.heading))
    return "?" in sentence.text or sentence.ticked is False or bool(in_plan)


def denies(pending: Pending, text: str) -> bool:
    """Whether a text says that the work is still to do, or was taken back."""
    tasks = [task for wordings in pending.tasks for task in wordings]
    for sentence in prose.sentences(text):
        folded = prose.fold(sentence.text)
        words = prose.words(folded)
        things = things_in(words)
        about = [task for task in tasks if task.things <= things]
        names_work = any(task.is_reported_by(thing) for task in about for thing in things)
        is_open = names_work and not _STILL_OPEN.isdisjoint(words)
        if about and (is_open or _TAKEN_BACK.search(folded)):
            return True
    return False


def _judge(pending: Pending, sentences: list[Sentence], among: range | list[int], commit: bool) -> Finding:
    near = [at for at in among if things_in(prose.words(sentences[at].text)) & pending.mentioned]
    findings = [
        max(
            (_sentence(pending, wordings, sentences, at, commit and at == 0) for at in near),
            key=lambda finding: finding.verdict,
            default=_NOTHING,
        )
        for wordings in pending.tasks
    ]
    best = max(findings, key=lambda finding: finding.verdict, default=_NOTHING)
    if best.verdict < Verdict.DONE:
        return best
    if any(finding.verdict < Verdict.DONE for finding in findings):
        return Finding(Verdict.UNCLEAR, best.quote, "The item asks for more than this.")
    return Finding(Verdict.DONE, " … ".join(dict.fromkeys(finding.quote for finding in findings)))


def _sentence(
    pending: Pending, wordings: tuple[Task, ...], sentences: list[Sentence], at: int, is_subject: bool
) -> Finding:
    sentence = sentences[at]
    text = _COMMIT_PREFIX.sub("", sentence.text) if is_subject else sentence.text
    # Folded, the Portuguese for "is" would read as "and".
    text = prose.fold(text.replace(" é ", " são "))
    if _is_open(sentence):
        return _NOTHING
    claim, *reservations = _BUT.split(text)
    clauses = [(clause, bool(reservations)) for clause in _CLAUSES.split(claim)]
    clauses += [(clause, False) for rest in reservations[-1:] for clause in _CLAUSES.split(rest)]
    is_report = is_subject or bool(sentence.ticked)
    verdict, doubt = max(
        _with_reservation(judge_clause(pending, wordings, task, clause, is_report=is_report), reserved)
        for clause, reserved in clauses
        for task in wordings
    )
    if verdict == Verdict.NONE:
        return _NOTHING
    later = prose.fold(" ".join(one.text for one in sentences[at : at + 3]))
    taken_back = _TAKEN_BACK.search(later)
    if taken_back and not things_in(prose.words(taken_back[0])) <= pending.mentioned:
        verdict, doubt = Verdict.UNCLEAR, "It may have been taken back."
    return Finding(verdict, sentence.text, doubt)


def _with_reservation(judged: tuple[Verdict, str], reserved: bool) -> tuple[Verdict, str]:
    return (
        (Verdict.UNCLEAR, "It comes with a reservation.")
        if reserved and judged[0] == Verdict.DONE
        else judged
    )
