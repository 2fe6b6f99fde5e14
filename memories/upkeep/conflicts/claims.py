"""What a note claims: for each clause a subject, and the values or the yes or no that it gives it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from memories import names
from memories.upkeep import prose
from memories.upkeep.conflicts import lexicon
from memories.upkeep.conflicts.values import AMOUNTS, LITERAL, Value, read_value
from memories.upkeep.prose import stem

_MOST_SENTENCES = 60
_MOST_WORDS = 24
_SHORT_NOTE_SENTENCES = 3
_CLAUSES = re.compile(
    r";|\s[-–—]+\s|,? (?:and|but|mas) (?=the |it |its |never |always |o |a )|, (?:and|but|so) "
)
_REASON = re.compile(
    r"\s(?:because|since|so that|so we|due to|as of|instead of|rather than|which|otherwise|porque|pois|desde|"
    r"em vez de|last (?:week|month|year)|this (?:week|month|year)|from now on|going forward)\b.*|"
    r", (?:or|not|never|no|as|e\.g|ou|nao|nunca|it|up from|down from)\b.*"
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^\W*(?:note|update|rule|fact|correction|important|reminder|decision|fyi|nota|regra)\W*:\s", ""),
        (r"`([^`=]+ [^`=]+)`", lambda found: LITERAL + "_".join(prose.words(found[1]))),
        (r"\s?==?\s?|:\s", " is "),
        (r"\btim(?:es?|ing)[ -]out(?: after)?\b", "timeout_after"),
        (r"\b(?:at most|up to|no more than|no maximo)\b", "maximum"),
        (r"\b(?:at least|no minimo|pelo menos)\b", "minimum"),
        (r"\b(?:deleted|purged|removed) after\b", "kept"),
        (r"\b(?:turned|switched|is|are) off\b", "is disabled"),
        (r"\b(?:turned|switched) on\b|\b(?:is|are) on(?=\W*$| by default| in | for )", "is enabled"),
        (r"\b(?:was|were|has been|have been|foi) (?=(?:" + "|".join(sorted(lexicon.CHANGED)) + r")\b)", ""),
        (r"\bfrom \S*\d\S*(?: \w+)? (?=to \S*\d)", ""),
        (r"\bused to\b", "was"),
    )
]
_TITLE_FILLER = prose.stems("""
    note notes guide howto info fact rule old new first second third one two other copy updated current latest
    setup configuration settings overview details policy nota guia
""")


@dataclass(frozen=True)
class Claim:
    sentence: str
    # Stems, with whatever says which one is meant: a host, an environment, a condition.
    subject: frozenset[str]
    # The part of the subject that narrows it, such as "for uploads".
    narrowing: frozenset[str]
    aside: frozenset[str]
    values: tuple[Value, ...]
    # Whether its first value shuts out others, as "runs on" does and "fails on" does not.
    is_exclusive: bool
    is_denied: bool
    is_rule: bool
    # The word after "to", which tells "A sends to B" from "B sends to A".
    towards: str
    # What the note says it is about, outside this sentence.
    topic: frozenset[str]
    leans_on_topic: bool

    @property
    def is_field(self) -> bool:
        """A line such as "Owner: payments", which many notes can hold, each for its own thing."""
        return bool(re.match(r"[^:=]{1,40}(?::\W|=)", self.sentence))


@dataclass(frozen=True)
class Note:
    claims: tuple[Claim, ...]
    mentioned: frozenset[str]
    sentences: int

    @property
    def is_short(self) -> bool:
        return self.sentences <= _SHORT_NOTE_SENTENCES


def read_note(name: str, description: str, body: str, tags: tuple[str, ...] = ()) -> Note:
    sentences = list(islice(prose.sentences(body), _MOST_SENTENCES))
    # A name made from the opening words says nothing more than they do.
    is_named = not name.startswith(names.name_from_text(description or body))
    title = _terms(prose.words(f"{name if is_named else ''} {description}")) - _TITLE_FILLER
    title |= _terms(prose.words(" ".join(tags))) & prose.ENVIRONMENTS.keys()
    opening = _terms(prose.words(sentences[0].text)) if sentences else frozenset()
    claims = list(_claims(description, title))
    for at, sentence in enumerate(sentences):
        if sentence.ticked is None:
            topic = title | _terms(prose.words(sentence.heading)) | (opening if at else frozenset())
            claims += _claims(sentence.text, topic)
    is_short = len(sentences) <= _SHORT_NOTE_SENTENCES
    kept = [claim for claim in claims if is_short or claim.is_rule or claim.is_exclusive]
    return Note(tuple(kept), title | _terms(prose.words(body[:5_000])), len(sentences))


def _terms(words: list[str]) -> frozenset[str]:
    found = set()
    for word in words:
        is_whole = prose.has_digit(word) or word in prose.ENVIRONMENTS or word.startswith(("-", "timeout_"))
        for part in [word] if is_whole else re.split("[-_]", word):
            if part and part not in lexicon.SILENT:
                found.add(lexicon.SYNONYMS.get(stem(part), stem(part)))
    return frozenset(found)


def _claims(sentence: str, topic: frozenset[str]) -> Iterator[Claim]:
    if not sentence or "?" in sentence or sentence.endswith(":"):
        return
    # Folding would lose "service A", "the US" and the Portuguese for "is".
    text = re.sub(r"(?<=\w )(?:A|US)\b", r"\g<0>_\g<0>x", sentence).replace(" é ", " is ")
    text = re.sub(r"\(([^()]*)\)", _from_brackets, prose.fold(text))
    if prose.is_portuguese(sentence):
        text = re.sub(r"\bno\b(?! m[ai])", "em", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    for clause in _CLAUSES.split(text):
        words = prose.words(_REASON.sub("", clause))
        if 1 < len(words) <= _MOST_WORDS and lexicon.NO_CLAIM.isdisjoint(words):
            claim = _Reading(words).claim(sentence, topic)
            if claim.subject or claim.values:
                yield claim


def _from_brackets(brackets: re.Match[str]) -> str:
    """A word or two in brackets says which one is meant. More is a remark."""
    return brackets[1] if len(brackets[1].split()) <= 2 else ""


class _Reading:
    """Sorts the words of one clause into its subject, its values and an aside."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.verb = next((at for at in range(len(words)) if self._is_verb(at)), None)
        self.values: list[Value] = []
        self.value_at = len(words)
        self.parts: dict[str, list[str]] = {"subject": [], "narrowing": [], "condition": [], "aside": []}
        part, at = "subject", 0
        while at < len(words):
            part = self._part_from(at, part)
            value, length = read_value(words[at], words[at + 1] if at + 1 < len(words) else "")
            if value and part in ("subject", "narrowing") and self._is_given(at, value):
                self.values.append(value)
                self.value_at = min(self.value_at, at)
            else:
                self.parts[part] += words[at : at + length]
            at += length
        if not self.values:
            self._take_name_or_order()

    def _is_verb(self, at: int) -> bool:
        word, before = self.words[at], self.words[at - 1] if at else ""
        if word not in lexicon.VERBS or before in ("the", "a", "an", "our", "o", "os"):
            return False
        # "Build agents run Ubuntu" opens with a noun.
        return word in lexicon.LINKING or lexicon.LINKING.isdisjoint(self.words[at + 1 : at + 4])

    def _part_from(self, at: int, part: str) -> str:
        word = self.words[at]
        if word in lexicon.CONDITIONS or part == "condition":
            return "condition"
        if word in lexicon.ASIDES and self.values and self.values[0].kind in {*AMOUNTS, "host"}:
            return "aside"
        if at == self.verb:
            return "subject"
        return "narrowing" if word in lexicon.NARROWING and part != "aside" else part

    def _is_given(self, at: int, value: Value) -> bool:
        """Whether a value is what the clause says, rather than which thing it speaks of."""
        before = self.words[at - 1] if at else ""
        following = self.words[at + 1 : at + 2]
        if value.kind == "date" or (value.kind == "period" and _terms(following)):
            return False
        if value.kind == "number" and stem(before) in lexicon.LABELS and before not in lexicon.VERBS:
            return False
        if value.kind not in AMOUNTS and before in ("for", "para"):
            return False
        if self.verb is not None and (at > self.verb or (value.kind == "weekday" and before == "on")):
            return True
        if value.kind == "number" and self.verb is not None:
            return "required" in self.words[self.verb : self.verb + 2]
        if self.verb is not None or at == 0 or value.kind not in AMOUNTS:
            return False
        # With a verb that the lexicon lacks, a unit or a counted noun shows an amount.
        return (
            value.kind != "number"
            or before.endswith("s")
            or before in lexicon.FUNCTION_WORDS
            or before == "port"
        )

    def _take_name_or_order(self) -> None:
        if len(order := [word for word in self.words if word in lexicon.ORDER]) == 1:
            self.values.append(Value("order", lexicon.ORDER[order[0]], order[0]))
            self._drop(order)
            return
        if self.verb is None or self.words[self.verb] not in lexicon.COPULAS:
            return
        head, rest = self.words[: self.verb], self.words[self.verb + 1 :]
        if rest[:2] == ["owned", "by"]:
            head, rest = [*head, "owner"], rest[2:]
        ends = [word for word, after in pairwise([*head, "of"]) if after in lexicon.SILENT]
        name = [word for word in rest if word not in lexicon.SILENT]
        is_plain = (lexicon.DENYING | lexicon.AFFIRMING).isdisjoint(rest) and len(name) == 1
        if is_plain and any(stem(word) in lexicon.NAMED for word in ends) and not _is_description(name[0]):
            self.values.append(Value("name", name[0], name[0]))
            self.value_at = self.verb + 1
            self._drop(name)

    def _drop(self, words: list[str]) -> None:
        self.parts = {part: [word for word in held if word not in words] for part, held in self.parts.items()}

    def _is_exclusive(self) -> bool:
        if not self.values:
            return False
        kind = self.values[0].kind
        if kind in AMOUNTS or kind == "order":
            # "Reached 900" reports one occasion.
            told = self.words[: self.value_at]
            return self.verb is not None or not any(word.endswith(("ed", "ou")) for word in told)
        if self.verb is None or self.value_at < self.verb:
            return False
        if kind == "name":
            return self.words[self.verb] in lexicon.COPULAS
        told = [
            word for word in self.words[self.verb : self.value_at] if word in lexicon.VERBS or _terms([word])
        ]
        placing = lexicon.LINKING | lexicon.DIRECTING | lexicon.CHANGED
        if told[0] in lexicon.COPULAS and kind not in ("weekday", "period"):
            # "Is full on node-07" says nothing against "is full on node-17".
            return told[-1] in placing or stem(told[-1]) in lexicon.NAMED
        return not placing.isdisjoint(told)

    def claim(self, sentence: str, topic: frozenset[str]) -> Claim:
        words = self.words
        narrowing = _terms(self.parts["narrowing"] + self.parts["condition"])
        aside = _terms([word for word in self.parts["aside"] if word not in lexicon.ASIDES])
        subject = _terms(self.parts["subject"]) | narrowing | (aside & prose.ENVIRONMENTS.keys())
        # Beside its product's name, the word "database" adds nothing.
        subject -= {stem("database")} if subject & prose.stems("postgres mysql mongodb") else set()
        is_denied = sum(word in lexicon.DENYING for word in words) % 2 == 1
        is_order = words[0] == "do" and is_denied
        towards = [words[at + 1 :] for at, word in enumerate(words) if word == "to" and not self.values]
        return Claim(
            sentence=sentence,
            subject=subject,
            narrowing=narrowing,
            aside=aside,
            values=tuple(self.values),
            is_exclusive=self._is_exclusive(),
            is_denied=is_denied,
            is_rule=is_order or not lexicon.RULING.isdisjoint(words),
            towards=next((min(term) for word in towards[-1] if (term := _terms([word]))), "")
            if towards
            else "",
            topic=topic - subject,
            leans_on_topic=words[0] in lexicon.PRONOUNS or subject <= lexicon.PROPERTIES,
        )


def _is_description(word: str) -> bool:
    """ "The branch is protected" gives no name."""
    states = "slow fast down up full empty busy ready stale old healthy large small big public private stable"
    return word.endswith(("ed", "able", "ible", "ive", "ous", "ent", "ado", "ada")) or word in states.split()
