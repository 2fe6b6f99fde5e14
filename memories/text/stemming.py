"""One key for the forms of an English or Portuguese word. It needs PyStemmer, which only the server has.

Search stems by itself, in English only, since its stored terms cannot change unless every note is indexed again.
"""

import re
import threading
from functools import lru_cache

import Stemmer

_STEMMERS = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("portuguese", 0)
_stemming = threading.Lock()

_ENVIRONMENTS = {
    "production": "production prod prd producao",
    "staging": "staging stg preprod pre-prod homologacao homolog uat",
    "development": "development dev desenvolvimento local locally localmente laptop laptops",
    "test": "qa sandbox canary",
}
ENVIRONMENTS = {word: name for name, spellings in _ENVIRONMENTS.items() for word in spellings.split()}

_SPELLINGS = {
    **ENVIRONMENTS,
    **dict.fromkeys(("postgresql", "pg"), "postgres"),
    **dict.fromkeys(("db", "dbs", "banco", "bancos"), "database"),
    **dict.fromkeys(("cert", "certs"), "certificate"),
    **dict.fromkeys(("repo", "repos"), "repository"),
    **dict.fromkeys(("config", "configs"), "configuration"),
    **dict.fromkeys(("doc", "docs"), "documentation"),
    **dict.fromkeys(("deployment", "deployments", "deploys"), "deploy"),
    **dict.fromkeys(("env", "envs"), "environment"),
    **dict.fromkeys(("app", "apps"), "application"),
    **dict.fromkeys(("node.js", "nodejs"), "node"),
    **dict.fromkeys(("max", "maximo", "maxima"), "maximum"),
    **dict.fromkeys(("creds", "cred"), "credentials"),
    **dict.fromkeys(("deps", "dep"), "dependency"),
    "k8s": "kubernetes",
    "auth": "authentication",
    "mongo": "mongodb",
    "removal": "remove",
    "renewal": "renew",
}
_IRREGULAR = """
    write:wrote,written rewrite:rewrote,rewritten build:built rebuild:rebuilt send:sent make:made run:ran
    rerun:reran buy:bought pay:paid take:took,taken get:got,gotten give:gave,given find:found bring:brought
    go:went,gone keep:kept hold:held tell:told choose:chose,chosen throw:threw,thrown tear:tore,torn spin:spun
    hide:hid,hidden freeze:froze,frozen speed:sped teach:taught leave:left set:set reset:reset put:put cut:cut
    shut:shut split:split escrever:escrito,escrita,escritos,escritas abrir:aberto,aberta pagar:pago,paga
"""
PAST_OF = {
    past: verb
    for entry in _IRREGULAR.split()
    for verb, _, forms in [entry.partition(":")]
    for past in forms.split(",")
}


@lru_cache(maxsize=30_000)
def stem(word: str) -> str:
    """One key for the forms and usual spellings of a folded word, in either language."""
    word = _SPELLINGS.get(word) or PAST_OF.get(word, word)
    if not word.isalpha() or word in _ENVIRONMENTS:
        return word
    word = re.sub("ac(?:ao|oes)$", "ar", word)
    english, portuguese = _STEMMERS
    with _stemming:
        return str(portuguese.stemWord(word if word.endswith("mos") else english.stemWord(word)))


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))
