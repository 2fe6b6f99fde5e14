"""Cuts a note into clauses, and keeps those that state something. `reading` then takes each apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from memories import names
from memories.text import prose
from memories.text.stemming import ENVIRONMENTS, stems
from memories.upkeep.conflicts import lexicon
from memories.upkeep.conflicts.lexicon import terms_in
from memories.upkeep.conflicts.reading import Statement, read_clause
from memories.upkeep.conflicts.values import LITERAL

_MOST_SENTENCES = 60
_MOST_WORDS = 24
_SHORT_NOTE_SENTENCES = 3
_CLAUSES = re.compile(
    r";|\s[-–—]+\s|,? (?:and|but|mas) (?=the |it |its |never |always |o |a )|, (?:and|but|so) "
)
# What is cut off a clause: the "because it is slow" of "Never use X because it is slow".
_REASON = re.compile(
    r"\s(?:because|since|so that|so we|due to|as of|instead of|rather than|which|otherwise|porque|pois|desde|"
    r"em vez de|(?:after )?(?:last|this) (?:week|month|year)|from now on|going forward)\b.*|"
    r", (?:or|not|never|no|as|e\.g|ou|nao|nunca|it|up from|down from)\b.*"
)
# After a whole statement, and not after "In production" or "If it fails", a comma starts a remark.
_REMARK = re.compile(
    r"^(?!\W*(?:in|on|at|for|if|when|with|during|after|before|em|se|quando)\b)"
    r"((?:[^\s,]+ ){3,}[^\s,]+), (?:the|we|you|they|this|that) .*"
)
# Many ways to say a thing become the one that `reading` knows: "port: 80" becomes "port is 80".
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (
            r"^\W*(?:note|update|rule|fact|correction|important|reminder|decision|fyi|heads.up|nota|regra)\W*[:,]\s",
            "",
        ),
        (r"`([^`=]+ [^`=]+)`", lambda found: LITERAL + "_".join(prose.words(found[1]))),
        (r"\s?==?\s?|:\s", " is "),
        (r"\btim(?:es?|ing)[ -]out(?: after)?\b", "timeout_after"),
        (r"\b(?:at most|up to|no more than|no maximo)\b", "maximum"),
        (r"\b(?:at least|no minimo|pelo menos)\b", "minimum"),
        (r"\b(?:deleted|purged|removed) after\b", "kept"),
        (r"\b(?:turned|switched|is|are|be) off\b", "is disabled"),
        (r"\b(?:turned|switched) on\b|\b(?:is|are) on(?=\W*$| by default| in | for )", "is enabled"),
        (r"\b(?:was|were|has been|have been|foi) (?=(?:" + "|".join(sorted(lexicon.CHANGED)) + r")\b)", ""),
        (r"\bfrom \S*\d\S*(?: \w+)? (?=to \S*\d)", ""),
        (r"\b(?:kicks? off|(?:is|are) taken|(?:can )?(?:be found|find)|ends? up)\b", "runs"),
        (r"^keep (?=\S+ (?:pinned|at|on)\b)", ""),
        (r"\bused to\b", "was"),
    )
]
# Sentences about where a note comes from are skipped, since any two notes differ there: one that names a commit
# or an issue's number, a line such as "Date: 2025-03-01", and a line that is only a link.
_PROVENANCE = re.compile(
    r"(?<![\w.-])(?:(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,64}|\d{12}|#\d+)(?![\w-])|"
    r"^\W*\w+\W*:\W*\d{4}-\d\d-\d\d\W*$|^(?:[^:\[]{1,40}: )?\[[^\]]*\]\([^)]*\)\W*$|^<?https?://\S+$"
)
_TITLE_FILLER = stems("""
    note notes guide howto info fact rule old new first second third one two other copy updated current latest
    setup configuration settings overview details policy nota guia
""")


@dataclass(frozen=True)
class Claim:
    sentence: str
    says: Statement
    # The stems of the note's title, heading and first sentence, without those of the subject.
    topic: frozenset[str]

    @property
    def is_field(self) -> bool:
        """A line such as "Owner: payments", which many notes can hold, each for its own thing."""
        return bool(re.match(r"[^:=]{1,40}(?::\W|=)", self.sentence))


@dataclass(frozen=True)
class Note:
    claims: tuple[Claim, ...]
    # The stems of its title and its body.
    mentioned: frozenset[str]
    sentences: int

    @property
    def is_short(self) -> bool:
        return self.sentences <= _SHORT_NOTE_SENTENCES


def read_note(name: str, description: str, body: str, tags: tuple[str, ...] = ()) -> Note:
    sentences = list(islice(prose.sentences(body), _MOST_SENTENCES))
    is_short = len(sentences) <= _SHORT_NOTE_SENTENCES
    # A note saved without a name is named after its opening words, which is no title.
    is_named = not name.startswith(names.name_from_text((description or body)[:90]))
    title = _about(f"{name if is_named else ''} {description}") - _TITLE_FILLER
    title |= _about(" ".join(tags)) & ENVIRONMENTS.keys()
    opening = _about(sentences[0].text) if sentences else frozenset()
    claims = [Claim(description, says, title - says.subject) for says in _statements(description)]
    for at, sentence in enumerate(sentences):
        for says in _statements(sentence.text) if sentence.ticked is None else ():
            if is_short or says.is_rule or says.is_exclusive:
                topic = title | _about(sentence.heading) | (opening if at else frozenset())
                claims.append(Claim(sentence.text, says, topic - says.subject))
    return Note(tuple(claims), title | _about(body[:5_000]) if claims else title, len(sentences))


def _folded(text: str) -> str:
    # Without case and accents, "service A", "the US" and the Portuguese "é" would read as filler words.
    return prose.fold(re.sub(r"(?<=\w )(?:A|US)\b", r"\g<0>\g<0>x", text).replace(" é ", " is "))


def _about(text: str) -> frozenset[str]:
    return terms_in(prose.words_as_written(_folded(text)))


def _statements(sentence: str) -> Iterator[Statement]:
    if (
        not sentence
        or "?" in sentence
        or sentence.startswith("|")
        or sentence.endswith(":")
        or _PROVENANCE.search(sentence)
    ):
        return
    text = re.sub(r"\(([^()]*)\)", _from_brackets, _folded(sentence))
    if " no " in f" {text}" and prose.is_portuguese(sentence):
        text = re.sub(r"\bno\b(?! m[ai])", "em", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    proper = {prose.fold(word) for word in re.findall(r"(?<=[\w`] )`?([A-Z]\w+)", sentence)}
    for clause in _CLAUSES.split(text):
        words = prose.words_as_written(_REMARK.sub(r"\1", _REASON.sub("", clause)))
        if 1 < len(words) <= _MOST_WORDS and lexicon.NO_CLAIM.isdisjoint(words):
            says = read_clause(words, proper)
            if says.subject or says.values:
                yield says


def _from_brackets(brackets: re.Match[str]) -> str:
    """Keeps the "staging" of "the database (staging)". More than two words are a remark, and go."""
    return brackets[1] if len(brackets[1].split()) <= 2 else ""
