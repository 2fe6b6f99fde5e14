"""The word lists of the rules, in English and Portuguese, in lower case and without accents."""

import re
from collections.abc import Iterable
from functools import lru_cache

from memories.text.prose import has_digit
from memories.text.stemming import ENVIRONMENTS, stem, stems
from memories.text.stopwords import FUNCTION_WORDS, vocabulary

COPULAS = vocabulary("is are be stays remains equals defaults sao ser esta estao fica ficam")
# Verbs that only tie a subject to its value, so that "runs on 16" and "uses 16" say the same.
LINKING = COPULAS | vocabulary("""
    has have get gets use uses used using run runs running need needs require requires hold holds set sets
    configured pinned pin pins lives live located hosted sits stored store stores go goes happen happens start
    starts begins scheduled served reachable available deployed point points targets fixed locked saved based
    tem usa usam use usar usamos roda rodam rode rodar exige requer precisa precisam faca fazer hospedado comeca
""")
# Other verbs that allow one value only: "listens on 80" disagrees with "listens on 8080".
DIRECTING = vocabulary("""
    send sends sent write writes written connect connects deploy deploys publish publishes published push pushed
    listen listens indent indented format formatted built build builds install installed managed owned prefer
    envie envia escuta
""")
# "Was raised to 60" tells how things stand, unlike other talk of the past.
CHANGED = vocabulary("""
    raised lowered increased decreased reduced changed bumped upgraded downgraded moved migrated switched updated
    extended shortened aumentado aumentada reduzido reduzida alterado alterada migrado migrada mudou passou
""")
PLACING = LINKING | DIRECTING | CHANGED
# "Tracked in Sentry" names the one place, as "tested in Chrome" does not.
HOLDING = vocabulary(
    "stored hosted tracked managed owned written handled kept send sends sent runs run lives live"
)
VERBS = (
    LINKING
    | DIRECTING
    | CHANGED
    | vocabulary("""
    must should do does last lasts expire expires keep keeps kept allow allows take takes wait waits retry retries
    timeout_after accepts returns expira expiram dura duram deve devem leva
""")
)

DENYING = vocabulary("""
    not never no avoid forbidden prohibited banned disallowed disabled disable false optional unsafe skip forget
    nao nunca jamais evite proibido proibida desativado desativada desabilitado desabilitada opcional
""")
PERMITTING = vocabulary("can may pode podem")
AFFIRMING = PERMITTING | vocabulary("""
    always must should allowed permitted fine ok okay enabled enable true required mandatory prefer safe
    sempre deve devem permitido permitida ativado ativada habilitado habilitada obrigatorio obrigatoria
""")
# They make a sentence a rule: "always", "never", "must", "forbidden".
RULING = (DENYING | AFFIRMING) - vocabulary(
    "not no nao true false skip forget fine ok okay enable disable can may pode podem"
)

# With one of these a sentence is a story, a guess, or one of several things that hold side by side.
NO_CLAIM = vocabulary("""
    was were had did took ran went said got previously formerly originally yesterday ago will would could might
    maybe perhaps probably plan plans planning consider considering propose proposed want todo try tried
    also support supports include includes affect affects see example e.g i.e between either some sometimes
    i my me foi foram era eram ontem levou vai vamos talvez tambem suporta inclui veja exemplo entre
""")
PRONOUNS = vocabulary("it they this that these those he she its their ele ela eles elas isso")
# A number after one of these is a name and no value: "shard 3", "step 2".
LABELS = stems("""
    issue ticket pr bug note fact item step phase stage sprint line row page runbook incident error status code
    shard worker tier case customer tenant user team room floor rule memory entry chapter section option number
    job task batch build run round attempt group zone rack partition slot server host service project
    chamado passo etapa linha erro cliente nota regra
""")
# What follows one of these narrows the claim: "for uploads", "when the queue is full".
NARROWING = vocabulary("for in on per during at to within inside para em na nas durante por")
CONDITIONS = vocabulary("if when whenever while unless only except until without quando exceto apenas sem")
# After the value, these open a remark on it: "takes 5 minutes with a warm cache".
ASIDES = vocabulary(
    "before after with behind via by as according following through from antes depois apos com"
)
ORDER = {"before": "before", "after": "after", "antes": "before", "depois": "after", "apos": "after"}
# Never dropped from a subject: the "test database" is not the "database".
QUALIFIERS = stems("""
    test testing ci old legacy internal external public private admin primary secondary replica read write
    connect idle soft hard total free paid mobile web backup first second minimum limit timeout port lifetime
    every teste antigo interno externo
""")
# Properties that anything may have: with only these, the subject is in the note's title.
PROPERTIES = stems("timeout port lifetime limit minimum retry every interval delay memory owner name replica")
DATABASES = stems("postgres mysql mongodb")
# The "slow" of "the cluster is slow" is no name of a cluster.
STATES = vocabulary(
    "slow fast down up full empty busy ready stale old healthy large small big public private"
)
# Properties whose value is a name: "the default branch is trunk".
NAMED = stems("""
    branch owner level region name format timezone zone language provider channel bucket namespace command
    strategy algorithm license encoding prefix user maintainer lead contact host server cluster queue image
    responsavel dono regiao nome formato canal comando servidor
""")
# Words that are left out of a subject.
SILENT = (FUNCTION_WORDS | LINKING | CHANGED | DENYING | AFFIRMING | NARROWING) | vocabulary("""
    now currently today still again all each any exactly about around roughly approximately typically usually
    longer anymore value setting size count number amount version versions level host hostname server servers
    machine address ip long items url
    service services instance instances environment default rate times time utc note remember
    important rule fyi update correction actually make sure ever new current pipeline job process system team
    agora atualmente ainda todo toda todos todas cada valor tamanho numero versao servidor servico ambiente padrao vezes
""")
_SAME = {
    "lifetime": "last lasts expire expiry expiration valid validity ttl keep retain retention "
    "expira dura validade mantido guardado retencao",
    "port": "listen porta escuta",
    "limit": "maximum cap capped allow limite",
    "minimum": "min minimo",
    "timeout": "timeout_after",
    "owner": "owned own",
    "retry": "attempt tentativa",
    "memory": "ram memoria",
}
_SYNONYMS = {stem(word): stem(meaning) for meaning, words in _SAME.items() for word in words.split()}


@lru_cache(maxsize=30_000)
def _terms(word: str) -> tuple[str, ...]:
    is_whole = has_digit(word) or word in ENVIRONMENTS or word.startswith(("-", "timeout_"))
    stemmed = (
        stem(part) for part in ([word] if is_whole else re.split("[-_]", word)) if part and part not in SILENT
    )
    return tuple(_SYNONYMS.get(term, term) for term in stemmed)


def terms_in(words: Iterable[str]) -> frozenset[str]:
    """The stems of these words, without filler, and with one stem for synonyms such as "ttl" and "expiry"."""
    return frozenset(term for word in words for term in _terms(word))
