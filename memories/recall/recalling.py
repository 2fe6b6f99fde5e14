"""The three moments at which an agent is given memories: a session's start, a prompt, and a trigger."""

from collections.abc import Iterable

from memories import access, limits
from memories.actor import READ, Actor
from memories.errors import Invalid
from memories.models import DeliveryMode, Status, Trust
from memories.models.deliveries import Recall
from memories.recall import choosing, policy
from memories.recall.blocks import Block, Hook, Recalled
from memories.recall.framing import Note, count_tokens
from memories.recall.sessions import Session
from memories.recall.traits import is_imported
from memories.search.terms import readable

DEFAULT_BUDGET = 1_000
# For pinned notes, pending work and the handoff.
START_BUDGET = 1_500
# Agents show no more of a hook's output than this.
MOST_IN_BLOCK = 2_700
TRIGGER_LEAD = "These are tied to the action at hand."
_MOST_PENDING = 5
_MOST_NAMED = 40
_NO_HOOK = Hook()


def recall(
    actor: Actor,
    prompt: str,
    *,
    session: str = "",
    budget: int = DEFAULT_BUDGET,
    current_project: str = "",
    branch: str = "",
    record: bool = True,
    hook: Hook = _NO_HOOK,
    briefing: bool = False,
    restart: bool = False,
    extra: str = "",
    subagent: bool = False,
) -> Recalled:
    """What to inject for a prompt, which is often nothing. A session also gets each pinned memory, once.

    `briefing` is for a session whose start went unanswered: it gets that too, with `restart` and `extra`
    as in `session_start`. With `subagent` the prompt is a subagent's task, and the briefing is cut to it.
    """
    _check(prompt)
    known = Session(actor, session, hook.lost)
    if restart and record:
        known.restart()
    block = Block(actor, known, current_project, branch, MOST_IN_BLOCK if briefing else budget, hook)
    if briefing and subagent:
        _brief_subagent(block, prompt)
    extra = _brief(block, extra) if briefing and not subagent else ""
    return _answer(block, prompt, budget, record, extra)


def _check(prompt: str) -> None:
    if len(prompt) > limits.PROMPT_CHARS:
        raise Invalid(f"The prompt has {len(prompt):,} characters; the limit is {limits.PROMPT_CHARS:,}.")


def _answer(block: Block, prompt: str, budget: int, record: bool, extra: str = "") -> Recalled:
    session, before = block.session, len(block.notes) + len(block.leads)
    block.misses.clear()
    choice = choosing.choose(
        block.place,
        readable(prompt).strip(),
        block.sieve,
        is_first=session.is_new,
        is_briefed=session.is_briefed or block.has_briefing,
        spent=session.spent + block.spent,
    )
    # A caller that asks for more than the default in one answer gets at least that much for the session.
    least_limit = budget if budget > DEFAULT_BUDGET else 0
    # What other sessions took never holds back a note that is more likely needed than not.
    is_sure = all(choosing.chance(note) >= policy.SURE for note in choice.notes)
    allowed = block.place.policy if is_sure else block.paced
    left_out = block.add(choice.notes, max(allowed.notes, least_limit))
    is_silent = len(block.notes) + len(block.leads) == before
    misses = list(block.misses)
    if session.name:
        # Those that do not fit now come with the next prompt.
        _add_pinned(block)
    before = len(block.leads)
    block.add_leads(left_out, choice.leads, least_limit)
    recalled = block.finish(Recall.Kind.PROMPT, record, extra=extra)
    if is_silent and len(block.leads) == before:
        recalled.nearest_miss = next(
            (miss for miss in (*misses, *block.misses, *choice.misses) if miss.note.hit), None
        )
    return recalled


def _add_pinned(block: Block) -> None:
    pinned = choosing.pinned(block.scope, block.place.project)
    block.add([note for note in pinned if note.memory.delivery == DeliveryMode.AUTO])
    as_lines = [note for note in pinned if note.memory.delivery == DeliveryMode.LEAD]
    block.add_lines(
        (choosing.as_line(note) for note in as_lines if not block.sieve.reason(note.memory)), None
    )


def _brief(block: Block, extra: str = "", *, alone: bool = False) -> str:
    """Add pinned notes, pending work and the lines. Returns as much of `extra` as there is room for."""
    for_lines = max(block.budget.left - START_BUDGET, 0)
    block.budget.left -= for_lines
    while extra and count_tokens(extra) > block.budget.left // 3:
        extra = extra[: len(extra) * 9 // 10]
    block.budget.left -= count_tokens(extra) + 1
    _add_pinned(block)
    block.add(choosing.pending(block.scope, block.place.project, _MOST_PENDING))
    block.budget.left += for_lines
    allowed = block.place.policy
    block.add_lines(
        choosing.for_briefing(block.place, block.sieve), allowed.briefing_alone if alone else allowed.briefing
    )
    block.has_briefing = True
    return extra


def _brief_subagent(block: Block, task: str) -> None:
    """Pinned notes, but no pending work or handoff. Lines only without a task: a task brings its own leads."""
    for_lines = max(block.budget.left - START_BUDGET, 0)
    block.budget.left -= for_lines
    _add_pinned(block)
    block.budget.left += for_lines
    if not task.strip():
        block.add_lines(choosing.for_briefing(block.place, block.sieve), block.place.policy.briefing)
    block.has_briefing = True


def session_start(
    actor: Actor,
    session: str = "",
    current_project: str = "",
    branch: str = "",
    budget: int = MOST_IN_BLOCK,
    *,
    restart: bool = False,
    extra: str = "",
    hook: Hook = _NO_HOOK,
    alone: bool = False,
    record: bool = True,
) -> Recalled:
    """The briefing: pinned notes whole, pending work, and a line for each note that there is room for.

    `restart` says that the agent's context was cleared or compacted. `extra` is put inside the block, cut
    short if need be. `alone` says that no prompt will bring leads, so the briefing has their tokens too.
    """
    known = Session(actor, session, hook.lost)
    if restart and record:
        known.restart()
    block = Block(actor, known, current_project, branch, budget, hook)
    return block.finish(Recall.Kind.START, record, extra=_brief(block, extra, alone=alone))


def briefing(actor: Actor, project: str, branch: str = "", *, record: bool = False) -> Recalled:
    """A project's briefing, outside any session. With `record` it is for an agent that has no hooks."""
    access.require(actor, READ)
    return session_start(actor, "", project, branch, alone=record, record=record)


def rehearse(
    actor: Actor, prompt: str, current_project: str = "", branch: str = ""
) -> tuple[Recalled, Recalled]:
    """What a new session would be given at its start, and then for this prompt. Nothing is recorded."""
    _check(prompt)
    session = Session(actor, "")
    start = Block(actor, session, current_project, branch, MOST_IN_BLOCK, _NO_HOOK)
    _brief(start)
    started = start.finish(Recall.Kind.START, False)
    session.assume(started.results, started.leads, start.spent)
    block = Block(actor, session, current_project, branch, DEFAULT_BUDGET, _NO_HOOK)
    return started, _answer(block, prompt, DEFAULT_BUDGET, False)


def triggered(
    actor: Actor,
    memory_ids: Iterable[int],
    *,
    session: str = "",
    branch: str = "",
    budget: int = DEFAULT_BUDGET,
    current_project: str = "",
    hook: Hook = _NO_HOOK,
) -> Recalled:
    """The memories whose triggers an action has met: one whole, a few as lines, and the ids of the rest.

    A warning is given even if the session had the note, or has used up its budget.
    """
    block = Block(actor, Session(actor, session, hook.lost), current_project, branch, budget, hook)
    ids = dict.fromkeys(block.sieve.replacements.get(memory_id, memory_id) for memory_id in memory_ids)
    memories = block.scope.load(list(filter(None, map(block.scope.document_of, ids)))).values()
    notes = [Note(one, one.body.strip(), "trigger") for one in memories if not block.sieve.reason(one)]
    # A trigger that someone set on one note says more than the glob of an imported file of rules.
    imported = {one.pk for one in memories if is_imported(one.batch_id, one.source)}
    outdated = {one.pk for one in memories if one.status == Status.RESOLVED or one.trust == Trust.STALE}
    notes.sort(key=lambda note: (note.memory.pk in outdated, note.memory.pk in imported))
    whole = [
        note
        for note in notes
        if note.memory.delivery == DeliveryMode.AUTO and (len(notes) == 1 or note.memory.pk not in imported)
    ][:1]
    rest = [choosing.as_line(note) for note in notes if note not in whole]
    unlisted = [str(note.memory.pk) for note in rest[policy.MOST_TRIGGERED_LINES :]]
    lead = TRIGGER_LEAD
    if unlisted:
        more = f" and {len(unlisted) - _MOST_NAMED} more" if len(unlisted) > _MOST_NAMED else ""
        lead += f" So are the memories {', '.join(unlisted[:_MOST_NAMED])}{more}."
    block.budget.left -= count_tokens(lead) + 1
    # The lines first, or one long note would leave them no room.
    block.add_lines(rest[: policy.MOST_TRIGGERED_LINES], None, again=True)
    block.add(whole, block.session.spent + budget, again=True)
    return block.finish(Recall.Kind.TRIGGER, True, lead=lead)
