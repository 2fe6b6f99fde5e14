"""Whether two notes disagree. A false alarm marks two true notes as disputed, so in doubt they do not."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from memories.text.stemming import ENVIRONMENTS
from memories.upkeep.conflicts import lexicon
from memories.upkeep.conflicts.claims import Claim, Note
from memories.upkeep.conflicts.reading import Statement
from memories.upkeep.conflicts.values import AMOUNTS, LITERAL, Value

_LONG_NOTE_SENTENCES = 8
# A stance is a number for what a claim says, so that claims which agree need no comparing. "Runs on node-07"
# has the hash of `node-07`. "Never squash commits" is _DENIED. "Always squash commits" has no value: _PLAIN.
_DENIED, _PLAIN = -1, 0


class Disagreement(NamedTuple):
    first: str
    second: str
    # The two values, or that one affirms what the other denies.
    difference: str

    def __str__(self) -> str:
        return f"{self.difference}: “{self.first}” / “{self.second}”"


def disagreement(first: Note, second: Note) -> Disagreement | None:
    for one, other in product(first.claims, second.claims):
        if not _same_subject(one.says, other.says):
            continue
        # In a longer text, "the pod is not ready" describes a case and states nothing.
        are_statements = first.is_short and second.is_short and not (one.is_field or other.is_field)
        difference = _difference(one.says, other.says, are_statements)
        # A note that lists both values, as a table or a history does, disagrees with neither.
        is_listed = difference and (_holds(first, other.says) or _holds(second, one.says))
        if difference and not is_listed and _same_topic(one, other, first, second):
            return Disagreement(one.sentence, other.sentence, difference)
    return None


def filings(note: Note) -> set[tuple[int, int]]:
    """The hash of each claim's subject, with its stance: the note's rows in `Subject`.

    A shortened subject has a negative hash, so that it meets whole subjects and no other shortened one.
    """
    found = set()
    for says in (claim.says for claim in note.claims):
        keys = [_key(says.subject), *(-_key(shorter) for shorter in says.shorter if note.is_short)]
        found |= {(key, _stance(says)) for key in keys}
    return found


def lookups(note: Note) -> dict[int, set[int]]:
    """The hashes under which a note that disagrees would be stored, each with this note's stances."""
    found = defaultdict(set)
    for key, stance in filings(note):
        for rival in {abs(key), -key}:
            found[rival].add(stance)
    return dict(found)


def may_clash(one: int, other: int) -> bool:
    """Whether claims with these stances could disagree: one denies what the other says, or their values differ."""
    return one != other and (_DENIED in (one, other) or _PLAIN not in (one, other))


def _stance(says: Statement) -> int:
    if says.is_denied:
        return _DENIED
    return _key(str(value.key) for value in says.values) if says.is_exclusive else _PLAIN


def _key(words: Iterable[str]) -> int:
    digest = hashlib.blake2b(" ".join(sorted(words)).encode(errors="replace"), digest_size=7).digest()
    return int.from_bytes(digest)


def _same_subject(one: Statement, other: Statement) -> bool:
    return one.subject == other.subject or one.subject in other.shorter or other.subject in one.shorter


def _holds(note: Note, said: Statement) -> bool:
    alike = (claim.says for claim in note.claims if claim.says.subject == said.subject)
    return any(says.is_denied == said.is_denied and _same_values(says, said) for says in alike)


def _same_values(one: Statement, other: Statement) -> bool:
    return len(one.values) == len(other.values) and all(map(Value.agrees_with, one.values, other.values))


def _difference(one: Statement, other: Statement, are_statements: bool) -> str:
    # Each aside may say when its value holds: "with a warm cache", "with a cold cache".
    if one.aside - other.aside and other.aside - one.aside:
        return ""
    if one.is_denied != other.is_denied:
        is_general = one.is_rule or other.is_rule or are_statements
        same_way = one.towards == other.towards or not (one.towards and other.towards)
        is_opposite = is_general and same_way and _same_values(one, other) and one.aside == other.aside
        return "One affirms what the other denies" if is_opposite else ""
    # "Was raised to 60" and "was raised to 90" can both be true.
    if one.is_denied or not (one.is_exclusive and other.is_exclusive) or (one.is_change and other.is_change):
        return ""
    return " against ".join(
        value.written.removeprefix(LITERAL) for value in _differing(one.values, other.values)
    )


def _differing(ours: tuple[Value, ...], theirs: tuple[Value, ...]) -> tuple[Value, ...]:
    """The two values that disagree, if any do.

    "Runs at 02:00 on Monday" disagrees with "at 03:00 on Monday", and not with "at 03:00 on Friday".
    """
    kinds = {ours[0].kind, theirs[0].kind}
    if (
        len(ours) == len(theirs) == 1
        and len(kinds) == 2
        and "name" in kinds
        and not kinds & {*AMOUNTS, "order", "date"}
    ):
        # One side names a product that the lexicon knows, and the other one that it does not.
        return () if ours[0].written == theirs[0].written else ours + theirs
    differing: tuple[Value, ...] = ()
    for kind in dict.fromkeys(value.kind for value in ours + theirs):
        left, right = ([value for value in side if value.kind == kind] for side in (ours, theirs))
        if not (left and right):
            if kind not in AMOUNTS:
                return ()
        elif not any(value.agrees_with(other) for value in left for other in right):
            if not (kinds == {kind} or kind in AMOUNTS) or (differing and differing[0].kind not in AMOUNTS):
                return ()
            differing = differing or (left[0], right[0])
    return differing


def _same_topic(one: Claim, other: Claim, first: Note, second: Note) -> bool:
    """Whether the notes are about one thing. "The timeout is 30 s" under two titles may mean two timeouts."""
    places = [topic & ENVIRONMENTS.keys() for topic in (one.topic, other.topic)]
    if all(places) and places[0].isdisjoint(places[1]):
        return False
    stand_alone = first.sentences == second.sentences == 1
    named = len(one.says.subject & other.says.subject - lexicon.PROPERTIES)
    if any(
        claim.says.leans_on_topic or (claim.is_field and named < 3 and not stand_alone)
        for claim in (one, other)
    ):
        is_nested = one.topic <= other.topic or other.topic <= one.topic
        # Two longer notes that name no topic have not named the same one.
        return is_nested if stand_alone else bool(one.topic) and one.topic == other.topic
    ours, theirs = one.topic - second.mentioned, other.topic - first.mentioned
    if stand_alone or not (ours or theirs) or (not (ours and theirs) and (first.is_short or second.is_short)):
        return True
    # Titles such as "mail deploy" and "search deploy" follow one pattern, and name two different things.
    are_siblings = len(one.topic & other.topic) >= min(len(ours), len(theirs))
    is_long = min(first.sentences, second.sentences) > _LONG_NOTE_SENTENCES
    return not are_siblings and named >= (3 if is_long else 1 if first.is_short and second.is_short else 2)
