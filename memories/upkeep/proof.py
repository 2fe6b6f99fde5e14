"""Whether a text says, in one sentence, that a pending item was done. No Django, and no model.

Closing the wrong item loses work, so whatever is short of plain goes to a person as unclear.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

from memories.upkeep import prose
from memories.upkeep.prose import Sentence, stem, stems, vocabulary
from memories.upkeep.tasks import VERBS, Pending, Task, read_pending, things_in

__all__ = ["Finding", "Pending", "Verdict", "check_quote", "denies", "find_proof", "read_pending"]

_FINISHED = vocabulary("""
    done finished completed complete resolved shipped landed merged deployed released succeeded delivered
    feito feita feitos feitas fiz fizemos concluido concluida concluidos concluidas conclui concluimos concluiu
    finalizado finalizada finalizei finalizamos terminado terminada terminei terminamos terminou pronto pronta
    resolvido resolvida entregue realizado realizada
""")
_NOT_DONE = vocabulary("""
    not never nobody none nothing neither nor cannot unable failed fails forgot forgotten refused without instead
    tried trying attempted attempt postponed deferred delayed cancelled canceled abandoned skipped blocked false
    will would shall should must may might could can going gonna plan plans planned planning intend want wants
    need needs needed todo wip pending scheduled tomorrow soon next later being getting let hope expect expected
    if unless once when whenever until whether assuming suppose supposed ensure sure asked ask asks waiting awaiting
    nao nunca ninguem nada nem sem falhou tentei tentamos tentou esqueci adiado adiada cancelado cancelada
    vai vamos vou vao sera serao seria deve devem devemos deveria precisa precisam precisamos falta pretendo plano
    planejado planejada agendado agendada amanha proxima proximo sendo pendente caso quando seja aguardando
""")
_STILL_OPEN = vocabulary("not never still yet failed nao nunca ainda falhou")
_NOT_YET = re.compile(
    r"\b(?:to (?:be|get|have)|yet to|about to|assim que|(?:se|apos|depois que) (?:o|a|os|as)\b|ser \w+[ai]d[oa]|"
    r"(?:after|before|as soon as)\b.*\b(?:is|are|has been|have been)|(?:check|verify|confirm) that)\b"
    r"|^\W*no\b(?= \w+ (?:was|has))"
)
_DOUBT = vocabulary("""
    maybe perhaps probably possibly apparently supposedly reportedly allegedly seems seem appears think thought
    believe guess assume assumed claims claimed heard partly partially partial half halfway mostly most some almost
    nearly started began begun starting temporarily previously originally usually normally always every first only
    talvez provavelmente aparentemente parece acho creio parcialmente parte metade quase alguns algumas maioria
    comecei comecamos iniciado iniciada temporariamente geralmente sempre apenas
""")
_IN_PART = re.compile(
    r"\b\d+ (?:of|out of|de|dos|das) (?:the )?\d+\b|\b\d\d?%|\b(?:last year|years? ago|ano passado|so far)\b"
)
_TAKEN_BACK = re.compile(
    r"\b(?:revert\w*|roll(?:ed|ing)? (?:\w+ )?back|rollback|undone|undid|backed out|reopened|did ?n.?t work|"
    r"did not work|desfeit[oa]|desfiz\w*|reabert[oa])\b"
)
_CLAUSES = re.compile(
    r";|\s[-–—]+\s|,\s+(?=(?:and|so|which|e|entao)\b)|\s(?=(?:because|so that|so the|so it|so we|porque|pois|"
    r"with(?:out| no) |sem |and (?:it|will|no|nothing|we)\b))"
)
_BUT = re.compile(r"\b(?:but|except|however|although|though|apart from|mas|porem|exceto|embora)\b")
# Work about the work: with one of these done, the item itself is not.
_PREPARATION = stems("""
    plan ticket issue draft proposal estimate design rehearsal dry script runbook guide documentation checklist
    review discussion meeting preparation prepare prep request reminder test simulation spike announcement
    plano chamado rascunho proposta estimativa ensaio roteiro reuniao preparar teste
""")
_PLAN_HEADING = re.compile(
    r"\b(?:to ?do|plan\w*|next|goals?|pending|criteria|when|if|example|a fazer|proximos?|pendente\w*)\b"
)
_PORTUGUESE_PAST = re.compile(r"\w{2,}(?:[ai]d[oa]s?|ou|ei|[aei]mos|[aei]ram|eu|iu|[^aeiou]i)$")
_COMMIT_PREFIX = re.compile(r"^(?!wip|todo|revert|fix:)\w+(?:\([^)]*\))?!?:\s+", re.IGNORECASE)


class Verdict(IntEnum):
    NONE = 0
    UNCLEAR = 1
    DONE = 2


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
    text = prose.fold(sentence.text)
    words = prose.words(text)
    things = things_in(words)
    is_report = any(_is_past(word) or word in _FINISHED for word in words) and _NOT_DONE.isdisjoint(words)
    shapes = {_shape(thing) for thing in pending.mentioned - things if _is_mark(thing)}
    is_other = any(_is_mark(thing) and _shape(thing) in shapes for thing in things - pending.mentioned)
    is_open = _is_open(sentence) or _NOT_YET.search(text)
    return is_report and bool(things & pending.mentioned - VERBS) and not (is_other or is_open)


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
    text = prose.fold(_COMMIT_PREFIX.sub("", sentence.text) if is_subject else sentence.text)
    if _is_open(sentence):
        return _NOTHING
    claim, *reservations = _BUT.split(text)
    clauses = [(clause, bool(reservations)) for clause in _CLAUSES.split(claim)]
    clauses += [(clause, False) for rest in reservations[-1:] for clause in _CLAUSES.split(rest)]
    is_report = is_subject or bool(sentence.ticked)
    verdict, doubt = max(
        _with_reservation(_clause(pending, wordings, task, clause, is_report), reserved)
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


def _clause(
    pending: Pending, wordings: tuple[Task, ...], task: Task, clause: str, is_report: bool
) -> tuple[Verdict, str]:
    words = prose.words(clause)
    things = things_in(words)
    # A word of the task itself, as in "the failed jobs", is no cue.
    cues = {word for word in words if stem(word) not in task.things}
    covered = len(task.things & things) / len(task.things)
    if covered < 0.5 or cues & _NOT_DONE or _NOT_YET.search(clause):
        return Verdict.NONE, ""
    # Whatever names a host, a version or an environment in any wording of the task.
    marks = {thing for wording in wordings for thing in wording.things if _is_mark(thing)}
    missing = (task.things | marks) - things - _left_behind(task, marks)
    added = things - pending.mentioned - VERBS - {stem(word) for word in cues & _FINISHED}
    if any(
        _shape(mark) == _shape(other)
        for mark in filter(_is_mark, missing)
        for other in filter(_is_mark, added)
    ):
        return Verdict.NONE, ""
    reported = _reported(task, words, is_report)
    if reported == Verdict.NONE:
        return Verdict.NONE, ""
    doubts = {
        "It does not name the same work.": reported == Verdict.UNCLEAR,
        "It is hedged, or about a part.": cues & _DOUBT or _IN_PART.search(clause),
        "It may be about preparing the work.": (things - task.things - {task.verb}) & _PREPARATION,
        "It names another environment.": added & (set(prose.ENVIRONMENTS.values()) - {"production"}),
        "It goes the other way.": _is_reversed(task, clause),
        "It leaves out part of what the item names.": missing
        and (added or task.several or covered < 0.66 or any(map(_is_mark, missing))),
    }
    doubt = next((why for why, applies in doubts.items() if applies), "")
    return (Verdict.UNCLEAR, doubt) if doubt else (Verdict.DONE, "")


def _reported(task: Task, words: list[str], is_report: bool) -> Verdict:
    """Whether the clause's verb is the task's, in a form that says it is over."""
    past = [word for word in words if _is_past(word)] + words[:1] * is_report
    if any(task.is_reported_by(stem(word)) for word in past):
        return Verdict.DONE
    if _FINISHED.intersection(words):
        others = {stem(word) for word in words if word not in _FINISHED} & VERBS - task.things
        return Verdict.DONE if not others or any(map(task.is_reported_by, others)) else Verdict.UNCLEAR
    is_result = {"now", "agora"} & set(words) or (not task.verb and any(stem(word) in VERBS for word in past))
    return Verdict.UNCLEAR if is_result else Verdict.NONE


def _is_reversed(task: Task, clause: str) -> bool:
    way = re.search(r"\b(?:from|d[eoa])\b(.*)\b(?:to|para)\b(.*)", clause)
    return bool(way and task.target in things_in(prose.words(way[1])) - things_in(prose.words(way[2])))


def _is_past(word: str) -> bool:
    return word.endswith("ed") or word in prose.PAST_OF or bool(_PORTUGUESE_PAST.match(word))


def _left_behind(task: Task, marks: set[str]) -> set[str]:
    """The 14 of "from 14 to 16", which a report need not repeat."""
    if not prose.has_digit(task.target):
        return set()
    return {mark for mark in marks if _shape(mark) == _shape(task.target)} - {task.target}


def _is_mark(thing: str) -> bool:
    return prose.has_digit(thing) or thing in prose.ENVIRONMENTS


def _shape(mark: str) -> str:
    return "environment" if mark in prose.ENVIRONMENTS else re.sub(r"[\d.]+", "0", mark)
