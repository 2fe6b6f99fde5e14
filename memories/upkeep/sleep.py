"""Sleep proposes, and changes nothing: merges of duplicates, and lasting facts from repeated episodes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from django.db.models import QuerySet

from memories import access, actions, names
from memories.actions import pacing, store
from memories.actions.reports import Report
from memories.actions.store import Result
from memories.errors import Refusal
from memories.models import Layer, Memory, Project, Proposal, Status, Trust
from memories.models.memory import SHARED
from memories.models.upkeep import Change
from memories.text.stemming import ENVIRONMENTS
from memories.upkeep.likeness import candidates, wording
from memories.upkeep.suggestions import Adviser

_DUPLICATE = 0.8
_SAME_EPISODE = 0.5
_REPEATS = 3
_LEAST_TERMS = 4
_LINKED = 10
_READ_CHARS = 3_000
# More proposals than this in one project and night would bury the queue. The rest come the next night.
_MOST_PROPOSALS = 200
_EPISODES_FOR_LLM = 50


def consolidate(report: Report, adviser: Adviser) -> None:
    # Only what the whole project sees, so nothing private, unreviewed or on a branch is ever mixed in.
    shared = access.current(Memory.objects.filter(SHARED, branch="", wrong=False))
    for project in Project.objects.all():
        memories = shared.filter(project=project)
        episodes = memories.filter(layer=Layer.EPISODIC, status=Status.ACTIVE)
        promotions = (_promote(report, group) for group in _groups(episodes, _is_same_episode))
        merges = (
            merged
            for group in _groups(memories.filter(raw=False, derived=None), _is_duplicate)
            for merged in _merge(report, group)
        )
        for proposals in (promotions, merges):
            list(islice(filter(None, proposals), _MOST_PROPOSALS))
        unread = episodes.filter(derived=None).exclude(examinations__step="facts").order_by("-pk")
        for episode in unread.select_related("project")[:_EPISODES_FOR_LLM] if adviser.is_on else []:
            for fact, quote in adviser.facts(episode):
                _propose_fact(report, fact, quote, [episode], "An LLM drew it from an episode.")


def _groups(memories: QuerySet[Memory], belong: Callable[[Memory, Memory], bool]) -> Iterator[list[Memory]]:
    texts = ((one.pk, wording(one.body[:_READ_CHARS])) for chunk in pacing.chunks(memories) for one in chunk)
    pairs = list(candidates(texts))
    roots: dict[int, int] = {}
    for start in range(0, len(pairs), 200):
        chunk = pairs[start : start + 200]
        loaded = Memory.objects.in_bulk({pk for pair in chunk for pk in pair})
        for earlier, later in chunk:
            if (
                later not in roots
                and {earlier, later} <= loaded.keys()
                and belong(loaded[earlier], loaded[later])
            ):
                roots[later] = roots.setdefault(earlier, earlier)
    groups = defaultdict(list)
    for memory_id, root in roots.items():
        groups[root].append(memory_id)
    for ids in groups.values():
        yield list(Memory.objects.filter(pk__in=ids[:500]).select_related("project").order_by("pk"))


def _is_same_episode(one: Memory, other: Memory) -> bool:
    ours, theirs = wording(one.body[:_READ_CHARS]), wording(other.body[:_READ_CHARS])
    return min(len(ours.terms), len(theirs.terms)) >= _LEAST_TERMS and ours.overlap(theirs) >= _SAME_EPISODE


def _is_duplicate(one: Memory, other: Memory) -> bool:
    return _covers(one, other) or _covers(other, one)


def _covers(keeper: Memory, copy: Memory) -> bool:
    """Whether nothing that can be searched for is lost if `keeper` replaces `copy`."""
    kept, lost = wording(keeper.body), wording(copy.body)
    if keeper.status != copy.status or kept.overlap(lost) < _DUPLICATE or not lost.terms <= kept.terms:
        return False
    in_order = [term for term in kept.order if term in lost.terms] == list(lost.order)
    # With the same words in another order, only a value shows that it is the same statement.
    if not in_order and len(kept.marks) != 1:
        return False
    whole = wording(f"{keeper.name} {keeper.description} {keeper.body}")
    # Equal steps under the titles of two hosts or two alerts are two notes.
    titled = {mark for mark in wording(copy.name).marks if mark in ENVIRONMENTS}
    described = wording(copy.description)
    is_described = (
        len(described.terms - whole.terms) <= len(described.terms) // 2
        and set(described.marks) <= whole.terms
    )
    attached = all(
        item in getattr(keeper, name) for name in ("triggers", "citations") for item in getattr(copy, name)
    )
    return titled <= whole.terms and is_described and attached


def _merge(report: Report, group: list[Memory]) -> Iterator[bool]:
    def merit(memory: Memory) -> tuple[object, ...]:
        trusted = (
            memory.trust == Trust.VERIFIED,
            memory.trust != Trust.STALE,
            memory.layer == Layer.SEMANTIC,
        )
        extent = (len(memory.triggers) + len(memory.citations), len(wording(memory.body).terms))
        return (memory.pinned, *trusted, *extent, memory.strength, memory.modified, -memory.pk)

    keeper = max(group, key=merit)
    # A copy that was ever proposed for merging is not proposed again, and neither is the memory kept for it.
    proposed = Proposal.objects.filter(memory__in=group, kind=Proposal.Kind.SUPERSEDE)
    if proposed.filter(memory=keeper).exists():
        return
    asked = set(proposed.values_list("memory", flat=True))
    for copy in group:
        if copy != keeper and not copy.pinned and copy.pk not in asked and _covers(keeper, copy):
            yield _propose_merge(report, copy, keeper)


def _propose_merge(report: Report, copy: Memory, keeper: Memory) -> bool:
    proposer = report.proposer
    with store.writing():
        if not _are_unchanged([copy, keeper]):
            return False
        reason = f"It says the same as {keeper.name}."
        written = actions.supersede_memory(proposer, copy.pk, keeper.pk, reason=reason)
        if written.result == Result.PROPOSED:
            report.add(Change.Kind.MERGE, copy, reason, other=keeper, proposal=written.proposal)
    return written.result == Result.PROPOSED


def _are_unchanged(memories: list[Memory]) -> bool:
    versions = {memory.pk: memory.version for memory in memories}
    return dict(Memory.objects.filter(pk__in=versions).values_list("pk", "version")) == versions


def _promote(report: Report, episodes: list[Memory]) -> bool:
    # One conversation that says a thing three times has said it once.
    occasions = {episode.session or episode.pk for episode in episodes}
    if len(occasions) < _REPEATS or Memory.objects.filter(derived_from__in=episodes).exists():
        return False
    recent = {episode: wording(episode.body[:_READ_CHARS]) for episode in episodes[-_LINKED:]}
    typical = max(recent, key=lambda one: (sum(map(recent[one].overlap, recent.values())), -len(one.body)))
    facts = Memory.objects.filter(SHARED, project=typical.project, layer=Layer.SEMANTIC, archived_at=None)
    if facts.filter(digest__in=[episode.digest for episode in episodes]).exists():
        return False
    reason = f"{len(episodes)} episodes say this."
    return _propose_fact(report, typical.body[:_READ_CHARS].strip(), "", episodes, reason)


def _propose_fact(report: Report, text: str, quote: str, sources: list[Memory], reason: str) -> bool:
    links = ", ".join(f"[[{source.name}]]" for source in sources[-_LINKED:])
    given = {
        "project": sources[0].project.name,
        "name": f"{names.name_from_text(text)}-{names.text_digest(text)[:4]}",
        "body": f"{text}\n\nSeen in {links}.",
        "trust": Trust.INFERRED,
        "evidence": quote,
    }
    proposer = report.proposer
    try:
        with store.writing():
            if not _are_unchanged(sources):
                return False
            written = actions.create_memory(proposer, given, reason=reason, derived_from=sources)
            if written.result == Result.CREATED:
                report.add(Change.Kind.PROMOTION, written.memory, reason, revision=written.revisions[0])
    except Refusal:  # The same fact was proposed from other episodes.
        return False
    return written.result == Result.CREATED
