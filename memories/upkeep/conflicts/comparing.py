"""Whether two notes disagree. A false alarm marks two true notes as disputed, so doubt means no."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memories.upkeep import prose
from memories.upkeep.conflicts import lexicon
from memories.upkeep.conflicts.claims import Claim, Note
from memories.upkeep.conflicts.values import AMOUNTS, LITERAL, Value

# Subjects that share this many words may differ by one more word on one side.
_SHARED_FOR_SLACK = 3
_LONG_NOTE_SENTENCES = 8


class Disagreement(NamedTuple):
    first: str
    second: str
    # The two values, or that one affirms what the other denies.
    difference: str

    def __str__(self) -> str:
        return f"{self.difference}: “{self.first}” / “{self.second}”"


def disagreement(first: Note, second: Note) -> Disagreement | None:
    for one in first.claims:
        for other in second.claims:
            if not (_same_subject(one, other) and (difference := _difference(one, other, first, second))):
                continue
            # A note that lists both values, as a table or a history does, disagrees with neither.
            is_listed = any(_repeats(claim, other) for claim in first.claims) or any(
                _repeats(claim, one) for claim in second.claims
            )
            if not is_listed and _same_topic(one, other, first, second):
                return Disagreement(one.sentence, other.sentence, difference)
    return None


def subject_keys(note: Note) -> set[int]:
    """What to file a note under. A subject less one word is filed as the negative of its key."""
    return {_key(claim.subject) for claim in note.claims} | {-key for key in _shorter_keys(note)}


def rival_keys(note: Note) -> set[int]:
    """Any note that can disagree with this one is filed under one of these."""
    whole = {_key(claim.subject) for claim in note.claims}
    return whole | {-key for key in whole} | set(_shorter_keys(note))


def _key(subject: Iterable[str]) -> int:
    digest = hashlib.blake2b(" ".join(sorted(subject)).encode(errors="replace"), digest_size=7).digest()
    return int.from_bytes(digest)


def _shorter_keys(note: Note) -> Iterator[int]:
    for claim in note.claims if note.is_short else ():
        if claim.is_exclusive or claim.is_rule:
            yield from (_key(claim.subject - {word}) for word in _dispensable(claim))


def _dispensable(claim: Claim) -> set[str]:
    if len(claim.subject) <= _SHARED_FOR_SLACK:
        return set()
    spare = claim.subject - claim.narrowing - lexicon.QUALIFIERS - prose.ENVIRONMENTS.keys()
    return {word for word in spare if word.isalpha()}


def _same_subject(one: Claim, other: Claim) -> bool:
    if one.subject == other.subject:
        return True
    shorter, longer = sorted((one, other), key=lambda claim: len(claim.subject))
    extra = longer.subject - shorter.subject
    return len(extra) == 1 and shorter.subject < longer.subject and extra <= _dispensable(longer)


def _repeats(one: Claim, other: Claim) -> bool:
    return one.subject == other.subject and one.is_denied == other.is_denied and _same_values(one, other)


def _same_values(one: Claim, other: Claim) -> bool:
    return len(one.values) == len(other.values) and all(map(Value.agrees_with, one.values, other.values))


def _difference(one: Claim, other: Claim, first: Note, second: Note) -> str:
    if one.aside and other.aside and one.aside.isdisjoint(other.aside) and _ends_in_scope(one, other):
        return ""
    if one.is_denied != other.is_denied:
        is_general = one.is_rule or other.is_rule or (first.is_short and second.is_short)
        same_way = one.towards == other.towards or not (one.towards and other.towards)
        is_opposite = is_general and same_way and _same_values(one, other) and one.aside == other.aside
        return "One affirms what the other denies" if is_opposite else ""
    if one.is_denied or not (one.is_exclusive and other.is_exclusive):
        return ""
    differing = _differing(one.values, other.values)
    return " against ".join(value.written.removeprefix(LITERAL) for value in differing)


def _ends_in_scope(one: Claim, other: Claim) -> bool:
    """Two short asides may each say when the value holds: "with the cache", "with gzip"."""
    return max(len(one.aside), len(other.aside)) <= 2


def _differing(ours: tuple[Value, ...], theirs: tuple[Value, ...]) -> tuple[Value, ...]:
    """The first value is what a claim gives. A later host or day says where or when, and so must match."""
    differing: tuple[Value, ...] = ()
    for kind in dict.fromkeys(value.kind for value in ours + theirs):
        left, right = ([value for value in side if value.kind == kind] for side in (ours, theirs))
        is_main = kind == ours[0].kind == theirs[0].kind
        if not (left and right):
            if kind not in AMOUNTS:
                return ()
        elif len(left) == len(right) > 1 and kind in AMOUNTS and left[0].agrees_with(right[0]):
            continue
        elif not any(value.agrees_with(other) for value in left for other in right):
            if not (is_main or kind in AMOUNTS) or (differing and differing[0].kind not in AMOUNTS):
                return ()
            differing = differing or (left[0], right[0])
    return differing


def _same_topic(one: Claim, other: Claim, first: Note, second: Note) -> bool:
    """Equal sentences may still be about two things, which only the rest of each note names."""
    places = [topic & prose.ENVIRONMENTS.keys() for topic in (one.topic, other.topic)]
    if all(places) and places[0].isdisjoint(places[1]):
        return False
    stand_alone = first.sentences == second.sentences == 1
    named = len(one.subject & other.subject - lexicon.PROPERTIES)
    if any(
        claim.leans_on_topic or (claim.is_field and named < 3 and not stand_alone) for claim in (one, other)
    ):
        is_nested = one.topic <= other.topic or other.topic <= one.topic
        return one.topic == other.topic or (is_nested and stand_alone)
    ours, theirs = one.topic - second.mentioned, other.topic - first.mentioned
    if stand_alone or (not (ours and theirs) and (first.is_short or second.is_short or not (ours or theirs))):
        return True
    # Titles such as "mail deploy" and "search deploy" are one form, filled in for two things.
    are_siblings = len(one.topic & other.topic) >= min(len(ours), len(theirs))
    is_long = min(first.sentences, second.sentences) > _LONG_NOTE_SENTENCES
    return not are_siblings and named >= (3 if is_long else 1 if first.is_short and second.is_short else 2)
