"""Sentences and words of English and Portuguese notes, as the rules of upkeep read them. No Django."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import Stemmer

# A longer one is a log line or a blob, and would only slow the rules down.
LONGEST_SENTENCE = 600

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(
    r"(?:(?<![\w-])--?(?=[^\W\d])|(?<![\w/.])[~.]?/)?\w++(?:[-./:@#]{1,3}\w++|,\d{3}(?!\d))*+(?:%|\+\+)?"
)
_CONTRACTION = re.compile(
    r"\b(?:can['’]?t|cannot|won['’]t|shan['’]t)\b|n['’]t\b|['’](?:ll|s|ve|re|d|m)\b", re.IGNORECASE
)
_EXPANDED = {
    "can't": "can not",
    "cant": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shan't": "shall not",
}
_EXPANDED |= {"n't": " not", "'ll": " will", "'d": " would", "'ve": " have", "'re": " are"}
_MARKER = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+•]|\d{1,3}[.)])\s+)?(?:\[(?P<box>[ xX])\]\s*)?")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bex\.)\s+|(?<=[。！？])")
_STEMMERS = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("portuguese", 0)
_stemming = threading.Lock()


class Sentence(NamedTuple):
    # Verbatim, but for line breaks.
    text: str
    # The nearest heading above it, or the line ending in a colon that opens its list.
    heading: str = ""
    # Whether its checkbox is ticked; None without one.
    ticked: bool | None = None


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = vocabulary("""
    a an the this that these those our my your their its his her we i you they it he she us them me there here
    is are was were be been being am has have had having do does did of in on at to for from with by as into onto
    and or so than then also too just very really please via per over up out off about which who what where
    o os um uma uns umas este esta estes estas esse essa esses essas isso isto nosso nossa nossos nossas seu sua
    eu nos voce ele ela eles elas se e sao foi foram ser sido era eram estao estava tem temos ter ha de da das dos
    em na nas ao aos para pra por pelo pela pelos pelas com como ou que tambem muito ja num numa
""")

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


def fold(text: str) -> str:
    """Lower case, without accents."""
    return (
        text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    )


def words_as_written(text: str) -> list[str]:
    """`node-07`, `--force` and `3.12` stay whole, and `isn't` gives `is` and `not`."""
    expanded = _CONTRACTION.sub(lambda found: _EXPANDED.get(found[0].lower().replace("’", "'"), ""), text)
    return _WORD.findall(unicodedata.normalize("NFKC", expanded))


def words(text: str) -> list[str]:
    return words_as_written(fold(text))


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


def has_digit(word: str) -> bool:
    return not word.isalpha() and any(map(str.isdigit, word))


def is_portuguese(text: str) -> bool:
    found = words(text)
    portuguese = sum(word in _PORTUGUESE_SIGNS for word in found) + bool(re.search("[ãõçéáíóúêâ]", text))
    return portuguese > sum(word in _ENGLISH_SIGNS for word in found)


_PORTUGUESE_SIGNS = vocabulary(
    "o os de da das dos em na nas para com que um uma foi nao sao por pelo pela nunca sempre usa"
)
_ENGLISH_SIGNS = vocabulary(
    "the is are was were of in on at to for with and not it we has have from never always"
)


def one_line(text: str) -> str:
    return " ".join(text.split())


def sentences(text: str) -> Iterator[Sentence]:
    """The prose of a Markdown text. Code blocks are left out."""
    for block in _blocks(text):
        for piece in _SENTENCE_END.split(block.text):
            if piece and len(piece) <= LONGEST_SENTENCE:
                yield block._replace(text=piece)


def _blocks(text: str) -> Iterator[Sentence]:
    """Paragraphs and list items, each with its wrapped lines joined."""
    title = opener = ""
    fenced = False
    block: Sentence | None = None
    for raw in [*text.splitlines(), ""]:
        line = raw.strip()
        is_fence = line.startswith(("```", "~~~"))
        fenced ^= is_fence
        marker = _MARKER.match(line)
        assert marker
        is_prose = bool(line) and not (fenced or is_fence or re.match(r"#{1,6}\s", line))
        if block and is_prose and not marker[0] and _wraps(block.text, line):
            block = block._replace(text=f"{block.text} {one_line(line)}")
            continue
        if block:
            yield block
            opener = block.text if block.text.rstrip("*").endswith(":") else opener
            block = None
        if is_prose:
            opener = opener if marker[0] else ""
            ticked = marker["box"] != " " if marker["box"] else None
            block = Sentence(one_line(line[marker.end() :]), opener or title, ticked)
        elif line.startswith("#") and not fenced:
            title, opener = line.lstrip("# "), ""


def _wraps(above: str, line: str) -> bool:
    """Whether a line goes on with the one above, rather than being an entry of its own."""
    if len(above) > LONGEST_SENTENCE or line.startswith("|") or re.match(r"[\w .-]{1,40}(?::\s|=)", line):
        return False
    return (
        line[0].islower() or len(above) >= 60 or above.rpartition(" ")[2].lower() in FUNCTION_WORDS | {"not"}
    )
