"""What a pending memory asks for: a verb, and the words that say to what. No Django."""

import re
from dataclasses import dataclass

from memories.text import prose
from memories.text.stemming import stem, stems
from memories.text.stopwords import FUNCTION_WORDS, vocabulary

# Verbs that can stand for one another when work is reported. A verb may be in several families.
_FAMILIES = [
    stems(family)
    for family in (
        "fix repair resolve solve patch correct address corrigir consertar resolver arrumar solucionar",
        "upgrade update bump migrate move atualizar migrar subir",
        "migrate move switch port convert transfer migrar mover trocar converter transferir",
        "rotate renew replace reissue regenerate change swap rotacionar renovar trocar substituir alterar",
        "remove delete drop purge clean decommission retire remover apagar excluir deletar limpar",
        "disable deactivate stop shut decommission revoke desativar desabilitar desligar revogar",
        "enable activate ativar habilitar ligar",
        "add create implement write build introduce set configure install provision make adicionar criar "
        "implementar escrever configurar instalar incluir",
        "deploy release ship publish launch roll implantar publicar lancar subir",
        "increase raise bump extend grow expand aumentar ampliar",
        "decrease lower reduce cut shrink diminuir reduzir baixar",
        "rename renomear",
        "restart reboot reiniciar",
        "send email tell notify enviar mandar avisar",
        "document write documentar escrever",
        "check verify confirm test validate audit review verificar confirmar testar validar revisar conferir",
        "investigate diagnose find investigar descobrir",
        "refactor rewrite split rework refatorar reescrever",
        "pay buy order purchase pagar comprar",
        "merge", "backfill", "restore restaurar", "rebuild", "reindex", "run executar rodar", "cancel cancelar",
        "encrypt", "archive arquivar", "pin", "sign assinar", "turn", "finish complete terminar concluir finalizar",
    )
]  # fmt: skip
VERBS = frozenset().union(*_FAMILIES)
REPAIRS = _FAMILIES[0]

_ASKS = re.compile(
    r"^\W*(?:todo|to do|to-do|fixme|pending|open|next(?: step)?|action(?: item)?|task|reminder|follow[- ]up|"
    r"pendente|pendencia|tarefa|a fazer)\b\W*[:-]\W*|^\W*todo\b\W*|"
    r"\b(?:needs?|ha(?:ve|s)(?: yet)?|got|ought|remember|forget|plan|want|going|waiting(?: for \w+)?) to\b|"
    r"\b(?:ha(?:s|ve)|is|are|was|were) ?(?:still )?n[o']t (?:yet )?(?:been )?(?=\w+ed\b)|\bainda nao (?:foi|foram)\b|"
    r"\b(?:must|should|needs?|please|falta|faltam|precisa(?:mos|m)?(?: de)?|e preciso|e necessario|"
    r"(?:temos|tem) (?:que|de)|deve(?:mos|m)?|lembrar de)\b"
)
_ASIDE = re.compile(
    r"[;(]|\s[-–—]+\s|:\s|,\s(?:it|they|we|as|the|so)\b|\b(?:because|since|so that|so|before|after|once|when|until|"
    r"which|otherwise|ahead of|by (?:the )?(?:end|next|\w+day|q\d|\d)|porque|pois|antes|depois|quando|ate|para que)\b"
)
_TIME = vocabulary("""
    today tomorrow yesterday tonight now soon asap still yet finally already successfully next last week month
    sprint quarter morning afternoon evening night monday tuesday wednesday thursday friday saturday sunday
    january february march april june july august september october november december
    hoje amanha ontem agora logo ainda finalmente sucesso semana mes proxima proximo passada manha tarde noite
""")
_FILLER = (
    FUNCTION_WORDS
    | _TIME
    | vocabulary("""
    todo pending open task item someone somebody no not nao old new antigo antiga novo nova version versao down
    after before during using through across against behind within earlier again too depois antes apos durante
    pendente alguem fazer all every each both todos todas ambos cada
""")
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d\S*|\d\d?/\d\d?/\d{2,4}|\d\d?:\d\d")
_SEVERAL = vocabulary("and all every each both e todos todas ambos cada")
_MOST_SENTENCES = 40


@dataclass(frozen=True)
class Task:
    # Empty where the memory only describes a fault.
    verb: str
    # The stems of "staging" and "key" in "Rotate the staging key".
    things: frozenset[str]
    # It lists several objects, so a proof must name every one.
    several: bool
    # Where it ends up: the 16 of "from 14 to 16".
    target: str = ""

    def is_reported_by(self, verb: str) -> bool:
        if not self.verb:
            return verb in REPAIRS
        return verb == self.verb or any(verb in family and self.verb in family for family in _FAMILIES)


@dataclass(frozen=True)
class Pending:
    # All must be done. Each task is a tuple of its wordings, such as the description's and the body's.
    tasks: tuple[tuple[Task, ...], ...]
    # Every stem of the memory.
    mentioned: frozenset[str]


def things_in(words: list[str]) -> frozenset[str]:
    """The stems that say what a clause is about. `rate-limit` gives two, `node-07` one."""
    found: set[str] = set()
    for word in words:
        if prose.has_digit(word):
            found |= set() if _DATE.fullmatch(word) else {re.sub(r"^v(?=\d)", "", word)}
        else:
            found |= {stem(part) for part in re.split("[-_]", word) if part and part not in _FILLER}
    return frozenset(found)


def _target_in(words: list[str]) -> str:
    """The first thing after the last `to`."""
    marks = [at for at, word in enumerate(words) if word in ("to", "para")]
    return (
        next((min(found) for word in words[marks[-1] :] if (found := things_in([word]))), "") if marks else ""
    )


def read_pending(name: str, description: str, body: str) -> Pending:
    sentences = [one for one in prose.sentences(body) if not one.heading.startswith("Status ")][
        :_MOST_SENTENCES
    ]
    title = re.sub(r"(?<=\D)[-_](?=\D)", " ", name)
    asked: list[Task] = []
    for at, sentence in enumerate(sentences):
        if not sentence.ticked and (sentence.ticked is False or _asks(sentence.text)):
            # "We need to rotate it" takes its object from the sentence before.
            asked += _tasks(sentence.text, sentences[at - 1].text if at else description or title)
    summary = _tasks(description, title)
    opening = _tasks(sentences[0].text, title) if sentences else []
    if len(summary) == 1 and summary[0].verb and all(one.ticked is None for one in sentences):
        # The description says what the item is. Other imperatives in its body are steps on the way.
        asked = [task for task in asked if summary[0].is_reported_by(task.verb)]
    tasks: tuple[tuple[Task, ...], ...]
    if len(asked) > 1 or (not asked and len(summary) > 1):
        tasks = tuple((task,) for task in asked or summary)
    else:
        wordings = (
            asked + summary[:1] if asked or any(task.verb for task in summary) else summary + opening[:1]
        )
        named = _tasks(title, "")
        if named and named[0].verb and not any(task.verb for task in wordings):
            wordings += named
        tasks = (tuple(wordings),) if wordings else ()
    return Pending(tasks, things_in(prose.words(f"{title} {description} {body[:20_000]}")))


def _asks(sentence: str) -> bool:
    words = prose.words(sentence)
    return bool(_ASKS.search(prose.fold(sentence)) or (words and _is_order(words)))


def _is_order(words: list[str]) -> bool:
    """It opens with a bare verb: "Rotate the key", and not "Builds fail" or "Deploy is slow"."""
    if len(words) < 2 or words[0].endswith(("s", "ed", "ing", "ion")) or words[0] in FUNCTION_WORDS:
        return False
    if words[1] in ("is", "was", "has", "fails", "of"):
        return False
    return stem(words[0]) in VERBS or (
        words[1] in ("the", "a", "an", "our", "o", "os") and words[0] not in _FILLER
    )


def _tasks(sentence: str, before: str) -> list[Task]:
    text = prose.fold(sentence)
    subject = ""
    cue = None
    while found := _ASKS.search(text):
        cue = found
        subject, text = subject or _ASIDE.split(text[: cue.start()])[-1], text[cue.end() :]
    words = prose.words(next((part for part in _ASIDE.split(text) if part.strip()), ""))
    while words and (words[0] in _FILLER):
        words = words[1:]
    if not words:
        return _tasks(subject, before) if subject.strip() else []
    has_verb = _is_order(words) or (cue is not None and (stem(words[0]) in VERBS or cue[0].endswith(" to")))
    if not has_verb:
        things = things_in(prose.words(subject) + words)
        # "Billing database migration" names its verb as a noun.
        verb = next(
            (stem(word) for word in words if word.endswith(("ion", "cao", "grade")) and stem(word) in VERBS),
            "",
        )
        return [Task(verb, things - {verb}, bool(_SEVERAL & set(words)))] if things - {verb} else []
    tasks = []
    for clause in _by_verb(words):
        things = things_in(prose.words(subject) + clause[1:]) or things_in(words) - VERBS
        if not things or clause[1:2] in (["it"], ["them"], ["this"]):
            things |= things_in(_subject_of(before))
        if things:
            tasks.append(Task(stem(clause[0]), things, bool(_SEVERAL & set(clause)), _target_in(clause)))
    return tasks


def _by_verb(words: list[str]) -> list[list[str]]:
    """ "Rotate the key and update the vault" asks for two things."""
    clauses: list[list[str]] = [[]]
    for at, word in enumerate(words):
        if word in ("and", "then", "e") and clauses[-1] and _is_order(words[at + 1 :]):
            clauses.append([])
        else:
            clauses[-1].append(word)
    return clauses


def _subject_of(sentence: str) -> list[str]:
    """The words before what looks like the sentence's verb."""
    words = prose.words(_ASIDE.split(prose.fold(sentence))[0])
    for at, word in enumerate(words):
        is_verb = word in ("is", "are", "was", "has", "have", "will", "still", "esta", "ainda", "vai")
        follows = words[at + 1] if at + 1 < len(words) else ""
        if at > 1 and (is_verb or (word.endswith("s") and word.isalpha() and follows in _FILLER)):
            return words[:at]
    return words
