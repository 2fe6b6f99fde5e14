"""Whether one clause reports a task as done."""

import re
from enum import IntEnum
from itertools import pairwise

from memories.progress.tasks import VERBS, Pending, Task, things_in
from memories.text import prose
from memories.text.stemming import ENVIRONMENTS, PAST_OF, stem, stems
from memories.text.stopwords import vocabulary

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
    wish goal
    if unless once when whenever until whether assuming suppose supposed ensure sure asked ask asks waiting awaiting
    nao nunca ninguem nada nem sem falhou tentei tentamos tentou esqueci adiado adiada cancelado cancelada
    vai vamos vou vao sera serao seria deve devem devemos deveria precisa precisam precisamos falta pretendo plano
    planejado planejada agendado agendada amanha proxima proximo sendo pendente caso quando seja aguardando
""")
_NOT_YET = re.compile(
    r"^\W*(?:did|has|have|was|were|is|are) (?:we|you|the|any\w+|some\w+)\b|\bfar from\b|: no\W*$|"
    r"\b(?:to (?:be|get|have)|yet to|about to|assim que|(?:se|apos|depois que) (?:o|a|os|as)\b|ser \w+[ai]d[oa]|"
    r"(?:after|before|as soon as)\b.*\b(?:is|are|has been|have been)|(?:check|verify|confirm) that)\b"
    r"|^\W*no\b(?= \w+ (?:was|has))"
)
_DOUBT = vocabulary("""
    maybe perhaps probably possibly apparently supposedly reportedly allegedly seems seem appears think thought
    believe guess assume assumed claims claimed heard partly partially partial half halfway mostly most some almost
    wrongly falsely
    nearly started began begun starting temporarily previously originally usually normally always every first only
    talvez provavelmente aparentemente parece acho creio parcialmente parte metade quase alguns algumas maioria
    comecei comecamos iniciado iniciada temporariamente geralmente sempre apenas
""")
_IN_PART = re.compile(
    r"\b\d+ (?:of|out of|de|dos|das) (?:the )?\d+\b|\b\d\d?%|\b(?:last year|years? ago|ano passado|so far)\b"
)
# "Wrote the plan to rotate the key" does not say that the key was rotated.
_PREPARATION = stems("""
    plan ticket issue draft proposal estimate design rehearsal dry script runbook guide documentation checklist
    review discussion meeting preparation prepare prep request reminder test simulation spike announcement
    plano chamado rascunho proposta estimativa ensaio roteiro reuniao preparar teste
""")
_PORTUGUESE_PAST = re.compile(r"\w{2,}(?:[ai]d[oa]s?|ou|ei|[aei]mos|[aei]ram|eu|iu|[^aeiou]i)$")
# "Is rotated by a cron job" and "was last rotated" describe a routine, and report no new work.
_HABIT = re.compile(
    r"\b(?:is|are) \w+(?:ed|ne) (?:by|with|via|using|through|automatically|on \w+day|each|daily|weekly|monthly)\b|"
    r"\bgets? \w+ed\b|\blast \w+ed\b|\bsao \w+[ai]d[oa]s?\b"
)
_HEARSAY = re.compile(
    r"^(?!.*\b(?:confirm\w*|verified|note|report) that)\W*(?:\w+ ){1,6}(?:that|que) (?:the|we|o|a|os|as)\b"
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(in|on|of|since|\d+) may\b|\buntil(?= \d)", r"\1"),
        (r"\b(?:went live|(?<=is )in place|(?<=are )in place|(?<=now )in place|taken care of)\b", "done"),
    )
]


class Verdict(IntEnum):
    NONE = 0
    UNCLEAR = 1
    DONE = 2


def judge_clause(
    pending: Pending, wordings: tuple[Task, ...], task: Task, clause: str, *, is_report: bool
) -> tuple[Verdict, str]:
    """The verdict on a lower-case clause, and any doubt. With `is_report`, "add X" counts as "added X"."""
    clause = _plain(clause)
    words = prose.words(clause)
    things = things_in(words)
    # If the task is about "the failed jobs", "failed" does not mean that the work failed.
    cues = {word for word in words if stem(word) not in task.things}
    covered = len(task.things & things) / len(task.things)
    if covered < 0.5 or cues & _NOT_DONE or _NOT_YET.search(clause) or _HABIT.search(clause):
        return Verdict.NONE, ""
    # Whatever names a host, a version or an environment in any wording of the task.
    marks = {thing for wording in wordings for thing in wording.things if _is_mark(thing)}
    missing = (task.things | marks) - things - _left_behind(task, marks)
    added = things - pending.mentioned - VERBS - {stem(word) for word in cues & _FINISHED}
    reported = _reported(task, words, is_report)
    if reported == Verdict.NONE or _shapes(missing) & _shapes(added):
        return Verdict.NONE, ""
    is_partial = added or task.several or covered < 0.66 or _shapes(missing)
    doubts = {
        "It does not name the same work.": reported == Verdict.UNCLEAR,
        "It is hedged, or about a part.": cues & _DOUBT or _IN_PART.search(clause) or _HEARSAY.search(clause),
        "It may be about preparing the work.": (things - task.things - {task.verb}) & _PREPARATION,
        "It names another environment.": added & (set(ENVIRONMENTS.values()) - {"production"}),
        "It goes the other way.": _is_reversed(task, clause),
        "It leaves out part of what the item names.": missing and is_partial,
        "It may be about something related.": _is_compound(task, clause, things - pending.mentioned),
    }
    doubt = next((why for why, applies in doubts.items() if applies), "")
    return (Verdict.UNCLEAR, doubt) if doubt else (Verdict.DONE, "")


def reports_some_work(pending: Pending, text: str) -> bool:
    """The loosest reading: it tells of the past, touches the item, and names no other host or version."""
    text = _plain(text)
    words = prose.words(text)
    things = things_in(words)
    is_past = any(_is_past(word) or word in _FINISHED for word in words)
    is_other = _shapes(pending.mentioned - things) & _shapes(things - pending.mentioned)
    is_open = not _NOT_DONE.isdisjoint(words) or _NOT_YET.search(text)
    return is_past and bool(things & pending.mentioned - VERBS) and not (is_other or is_open)


def _plain(clause: str) -> str:
    for pattern, replacement in _REWRITES:
        clause = pattern.sub(replacement, clause)
    return clause


def _reported(task: Task, words: list[str], is_report: bool) -> Verdict:
    """Whether the clause's verb is the task's, in a form that says it is over."""
    past = [at for at, word in enumerate(words) if _is_past(word) or (is_report and at == 0)]
    if own := [at for at in past if task.is_reported_by(stem(words[at]))]:
        return Verdict.DONE if any(_takes(task, words[at + 1 :]) for at in own) else Verdict.UNCLEAR
    verbs = {stem(word) for word in words if word not in _FINISHED} & VERBS - task.things
    if _FINISHED.intersection(words):
        return Verdict.DONE if not verbs or any(map(task.is_reported_by, verbs)) else Verdict.UNCLEAR
    is_result = {"now", "agora"} & set(words) or (verbs and past and not task.verb)
    return Verdict.UNCLEAR if is_result else Verdict.NONE


def _takes(task: Task, following: list[str]) -> bool:
    """Whether the verb's object, if it has one, is the task's."""
    if following[:1] not in (["the"], ["our"], ["some"], ["o"], ["os"]):
        return True
    return not task.things.isdisjoint(things_in(following[:4]))


def _is_compound(task: Task, clause: str, unmentioned: frozenset[str]) -> bool:
    """A word that the item lacks stands right beside one of its own: "Redis client" is not "Redis"."""
    for phrase in re.split(r"[,:()]", clause):
        for pair in pairwise(prose.words(phrase)):
            for own, other in (pair, pair[::-1]):
                is_noun = other.isalpha() and not (
                    _is_past(other) or other.endswith(("ly", "mente")) or other in _FINISHED
                )
                is_foreign = is_noun and stem(other) in unmentioned and not task.is_reported_by(stem(other))
                if is_foreign and not prose.has_digit(own) and things_in([own]) & task.things:
                    return True
    return False


def _is_reversed(task: Task, clause: str) -> bool:
    way = re.search(r"\b(?:from|d[eoa])\b(.*)\b(?:to|para)\b(.*)", clause)
    return bool(way and task.target in things_in(prose.words(way[1])) - things_in(prose.words(way[2])))


def _is_past(word: str) -> bool:
    return word.endswith("ed") or word in PAST_OF or bool(_PORTUGUESE_PAST.match(word))


def _left_behind(task: Task, marks: set[str]) -> set[str]:
    """The 14 of "from 14 to 16", which a report need not repeat."""
    if not prose.has_digit(task.target):
        return set()
    return {mark for mark in marks if _shape(mark) == _shape(task.target)} - {task.target}


def _is_mark(thing: str) -> bool:
    return prose.has_digit(thing) or thing in ENVIRONMENTS


def _shapes(things: frozenset[str]) -> set[str]:
    return {_shape(thing) for thing in things if _is_mark(thing)}


def _shape(mark: str) -> str:
    return "environment" if mark in ENVIRONMENTS else re.sub(r"[\d.]+", "0", mark)
