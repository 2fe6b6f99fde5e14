"""Takes one clause apart: what it is about, which values it gives that, and whether it denies them."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import combinations, groupby, pairwise

from memories.text.stemming import ENVIRONMENTS, stem
from memories.upkeep.conflicts import lexicon
from memories.upkeep.conflicts.lexicon import terms_in
from memories.upkeep.conflicts.values import AMOUNTS, LITERAL, Value, read_value

# The role of each word. In "the timeout (SUBJECT) is 30 s (VALUE) for videos (NARROWING) behind the proxy
# (ASIDE) when the queue is full (CONDITION)", all but the value and the aside say what the clause is about.
SUBJECT, NARROWING, CONDITION, ASIDE, VALUE = range(5)
_ARTICLES = ("the", "a", "an", "our", "o", "os")


@dataclass(frozen=True)
class Statement:
    # Stems, with whatever says which one is meant: a host, an environment, a condition.
    subject: frozenset[str]
    # What another note might call the same subject: this one without a word or a phrase that it can spare.
    shorter: frozenset[frozenset[str]]
    # The "warm cache" of "takes 5 minutes with a warm cache".
    aside: frozenset[str]
    values: tuple[Value, ...]
    # Whether its first value shuts out others, as "runs on" does and "fails on" does not.
    is_exclusive: bool
    # "Was raised to 60".
    is_change: bool
    is_denied: bool
    # It has a word such as "always", "never" or "must".
    is_rule: bool
    # The word after "to", which tells "A sends to B" from "B sends to A".
    towards: str
    # Only the rest of the note says what it is about, as with "It runs nightly" or "The timeout is 30 s".
    leans_on_topic: bool


def read_clause(words: list[str], proper: Set[str]) -> Statement:
    """`words` are in lower case and without accents, and `proper` holds those that were capitalised."""
    return _Clause(words, proper).statement()


class _Clause:
    def __init__(self, words: list[str], proper: Set[str]) -> None:
        self.words, self.proper = words, proper
        self.verb = next((at for at in range(len(words)) if self._is_verb(at)), None)
        self.values: list[Value] = []
        self.parts: list[int] = []
        part = SUBJECT
        while (at := len(self.parts)) < len(words):
            part = self._part_from(at, part)
            value, length = read_value(words[at], self._word(at + 1))
            is_given = value and part in (SUBJECT, NARROWING) and self._is_given(at, value)
            self.values += [value] if value and is_given else []
            self.parts += [VALUE if is_given else part] * length
        if not self.values and (found := self._name() or self._order()):
            self.values.append(
                Value(found[1], lexicon.ORDER.get(words[found[0]], words[found[0]]), words[found[0]])
            )
            self.parts[found[0]] = VALUE
        self.value_at = self.parts.index(VALUE) if self.values else len(words)

    def _word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def _in(self, *parts: int) -> frozenset[str]:
        return terms_in(word for word, part in zip(self.words, self.parts, strict=True) if part in parts)

    def _is_verb(self, at: int) -> bool:
        if self.words[at] not in lexicon.VERBS or self._word(at - 1) in _ARTICLES:
            return False
        # "Build agents run Ubuntu" opens with a noun.
        return self.words[at] in lexicon.LINKING or lexicon.LINKING.isdisjoint(self.words[at + 1 : at + 4])

    def _part_from(self, at: int, part: int) -> int:
        word = self.words[at]
        if word in lexicon.CONDITIONS or part == CONDITION:
            return CONDITION
        if at == self.verb or (word == "as" and self._word(at + 1) in _ARTICLES):
            return SUBJECT
        if word in lexicon.ASIDES and self.values and self.values[0].kind in {*AMOUNTS, "host"}:
            return ASIDE
        return NARROWING if word in lexicon.NARROWING and part != ASIDE else part

    def _is_given(self, at: int, value: Value) -> bool:
        """In "shard 3 holds 200 tenants", true of the 200. The 3 only says which shard, and joins the subject."""
        before = self._word(at - 1)
        is_label = value.kind == "number" and stem(before) in lexicon.LABELS and before not in lexicon.VERBS
        is_adjective = value.kind == "period" and terms_in([self._word(at + 1)])
        if is_label or is_adjective or (value.kind not in AMOUNTS and before in ("for", "para")):
            return False
        if self.verb is None:
            # No verb that we know, so only a plain amount counts: "5 minutes", or the 3 of "spawns 3".
            is_counted = before.endswith("s") or before in lexicon.FUNCTION_WORDS or before == "port"
            return at > 0 and value.kind in AMOUNTS and (value.kind != "number" or is_counted)
        if value.kind == "date":
            return 0 < at - self.verb <= 2 and at == len(self.words) - 1
        if at > self.verb or (value.kind == "weekday" and before == "on"):
            return True
        # "Java 21 is required", "db-07 is the primary".
        is_turned = self.words[self.verb] in lexicon.COPULAS and self._word(self.verb + 1) in (
            "the",
            "our",
            "required",
        )
        return is_turned and at == self.verb - 1 and (at == 0 or value.kind == "number")

    def _order(self) -> tuple[int, str] | None:
        """In "run migrations before the deploy", the value is "before"."""
        found = [at for at, word in enumerate(self.words) if word in lexicon.ORDER]
        return (found[0], "order") if len(found) == 1 else None

    def _name(self) -> tuple[int, str] | None:
        """Where a plain word names the one thing that fills a role: "the ORM is Peewee"."""
        if self.verb is None or not lexicon.RULING.isdisjoint(self.words[self.verb :]):
            return None
        verb, head = self.words[self.verb], self.words[: self.verb]
        rest = [at for at in range(self.verb + 1, len(self.words)) if terms_in([self.words[at]])]
        if not rest:
            return None
        first, last = self.words[rest[0]], self.words[rest[-1]]
        if verb in ("use", "uses", "usa", "usamos"):
            has_purpose = self._word(rest[0] + 1) in ("for", "as", "to", "para", "como")
            return (rest[0], "name") if has_purpose and first in self.proper else None
        if (
            verb in lexicon.COPULAS
            and len(rest) == 1
            and self._word(rest[0] - 1) in (verb, "now", *_ARTICLES[::3])
        ):
            is_named = any(
                stem(word) in lexicon.NAMED
                for word, after in pairwise([*head, "of"])
                if after in lexicon.SILENT
            )
            is_name = last in self.proper or (is_named and not _is_description(last))
            return (rest[0], "name") if is_name else None
        way = self.words[self.verb : rest[-1]]
        is_held = not lexicon.HOLDING.isdisjoint(way) and way[-1] in (
            "in",
            "on",
            "by",
            "with",
            "through",
            "via",
            "the",
        )
        return (rest[-1], "name") if is_held and (last in self.proper or "owned" in way) else None

    def _is_exclusive(self) -> bool:
        if not self.values:
            return False
        kind = self.values[0].kind
        # "Can use 8080" leaves room for other ports, and "can have at most 20" for no other limit.
        if not lexicon.PERMITTING.isdisjoint(self.words) and "maximum" not in self.words:
            return False
        if self.values[0].written.startswith(LITERAL):
            return self.verb is not None and self.words[self.verb] in lexicon.COPULAS
        if kind in AMOUNTS or kind in ("order", "name", "date"):
            # "Reached 900" reports one occasion.
            is_past = any(word.endswith(("ed", "ou")) for word in self.words[: self.value_at])
            return self.verb is not None or not is_past
        if self.verb is None or self.value_at < self.verb:
            return kind != "weekday"
        told = [
            word
            for word in self.words[self.verb : self.value_at]
            if word in lexicon.VERBS or terms_in([word])
        ]
        if told[0] in lexicon.COPULAS and kind not in ("weekday", "period"):
            # "Is full on node-07" says nothing against "is full on node-17".
            return told[-1] in lexicon.PLACING or stem(told[-1]) in lexicon.NAMED
        return not lexicon.PLACING.isdisjoint(told)

    def _shorter(self, subject: frozenset[str]) -> Iterator[frozenset[str]]:
        """The subject without one of its words if it has four or more, or without one or two opening phrases."""
        kept = self._in(NARROWING, CONDITION) | lexicon.QUALIFIERS | ENVIRONMENTS.keys()
        spare = {term for term in subject - kept if term.isalpha()}
        if len(subject) > 3:
            # The last word of "invoice worker" says what it is, unlike the verb of "the API returns".
            heads = (
                word
                for before, word in pairwise(self.words)
                if terms_in([before]) and word not in lexicon.VERBS
            )
            yield from (subject - {term} for term in spare - terms_in(heads))
        is_term = [bool(terms_in([word])) for word in self.words[: self.value_at]]
        phrases = [list(group) for holds, group in groupby(range(len(is_term)), is_term.__getitem__) if holds]
        # The phrase next to the value says what it is, and in "backups of X" the backups are the subject.
        leading = [
            terms_in(self.words[at] for at in phrase)
            for phrase in (phrases[:-1] if self.values else [])
            if self._word(phrase[-1] + 1) not in ("of", "that", "for", "de", "do", "da", "que")
        ]
        leading = [phrase for phrase in leading if phrase <= spare][:3]
        for dropped in (*combinations(leading, 1), *combinations(leading, 2)):
            if len((rest := subject.difference(*dropped)) - lexicon.PROPERTIES) >= 2:
                yield rest

    def statement(self) -> Statement:
        words = self.words
        aside = self._in(ASIDE) - terms_in(lexicon.ASIDES.intersection(words))
        subject = self._in(SUBJECT, NARROWING, CONDITION) | (aside & ENVIRONMENTS.keys())
        # Beside its product's name, the word "database" adds nothing.
        subject -= {stem("database")} if subject & lexicon.DATABASES else set()
        is_denied = sum(word in lexicon.DENYING for word in words) % 2 == 1
        is_exclusive = self._is_exclusive()
        is_rule = (words[0] == "do" and is_denied) or not lexicon.RULING.isdisjoint(words)
        after_to = words[len(words) - words[::-1].index("to") :] if "to" in words and not self.values else []
        return Statement(
            subject=subject,
            shorter=frozenset(self._shorter(subject) if is_exclusive or is_rule else ()),
            aside=aside,
            values=tuple(self.values),
            is_exclusive=is_exclusive,
            is_change=not lexicon.CHANGED.isdisjoint(words),
            is_denied=is_denied,
            is_rule=is_rule,
            towards=next((min(found) for word in after_to if (found := terms_in([word]))), ""),
            leans_on_topic=words[0] in lexicon.PRONOUNS or subject <= lexicon.PROPERTIES,
        )


def _is_description(word: str) -> bool:
    """The "protected" of "the branch is protected" is no name."""
    return (
        word.endswith(("ed", "ing", "able", "ible", "ive", "ous", "ent", "ado", "ada"))
        or word in lexicon.STATES
    )
