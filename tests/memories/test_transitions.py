"""Each cell of the table, tried on the actions."""

from pathlib import Path

import pytest

from memories import actions, transitions
from memories.actions import Result
from memories.actions.branches import promote_branch
from memories.actions.doubts import verify_memory
from memories.errors import Forbidden, Refusal
from memories.models import Memory, Proposal
from memories.transitions import Act, Rule, State

STATES = {
    State.PRIVATE: {"review": "approved", "private": True},
    State.PROPOSED: {},
    State.REJECTED: {"review": "rejected"},
    State.WITHDRAWN: {"archived_at": "2026-01-01T00:00Z"},
    State.APPROVED: {"review": "approved"},
    State.GUARDED: {"review": "approved", "pinned": True},
    State.SUPERSEDED: {"review": "approved", "status": "superseded"},
    State.ARCHIVED: {"review": "approved", "archived_at": "2026-01-01T00:00Z"},
}
ACTS = {
    Act.EDIT: lambda actor, pk, other: actions.update_memory(actor, pk, {"tags": ["new"]}),
    Act.MARK: lambda actor, pk, other: actions.mark_memory(actor, pk, "active"),
    Act.CLOSE: lambda actor, pk, other: actions.mark_memory(actor, pk, "resolved"),
    Act.SUPERSEDE: lambda actor, pk, other: actions.supersede_memory(actor, pk, other),
    Act.ARCHIVE: lambda actor, pk, other: actions.archive_memory(actor, pk),
    Act.RESTORE: lambda actor, pk, other: actions.restore_memory(actor, pk),
    Act.PROMOTE: lambda actor, pk, other: promote_branch(actor, "shop", f"b{pk}"),
    Act.PROMOTE_MERGED: lambda actor, pk, other: promote_branch(actor, "shop", f"b{pk}", merged=True),
    Act.VERIFY: lambda actor, pk, other: verify_memory(actor, pk),
    Act.APPROVE: lambda actor, pk, other: actions.approve_memory(actor, pk),
    Act.REJECT: lambda actor, pk, other: actions.reject_memory(actor, pk),
    Act.REOPEN: lambda actor, pk, other: actions.reopen_memory(actor, pk),
    Act.MERGE: lambda actor, pk, other: actions.merge_memory(actor, pk, other),
}


def outcome(person, act, state, other):
    memory = person.save(f"Note {Memory.objects.count()}.", status="pending", review="proposed")
    Memory.objects.filter(pk=memory.pk).update(branch=f"b{memory.pk}", **STATES[state])
    memory.refresh_from_db()
    assert transitions.state_of(memory) == state
    try:
        ACTS[act](person.actor, memory.pk, other.pk)
    except Forbidden:
        return "forbidden"
    except Refusal:
        return Rule.NO
    if Memory.objects.get(pk=memory.pk).version > memory.version:
        return Rule.NOW
    return Rule.ASK if memory.proposals.exists() else Rule.SAME


@pytest.mark.parametrize("act", Act)
def test_the_actions_do_what_the_table_says(act, reviewer, writer):
    other, row = reviewer.save("Another."), transitions.TABLE[act]

    for_reviewer = [Rule.NOW if rule in (Rule.ASK, Rule.JUDGE) else rule for rule in row]
    for_writer = ["forbidden"] * len(row) if Rule.JUDGE in row else list(row)
    assert [outcome(reviewer, act, state, other) for state in State] == for_reviewer
    assert [outcome(writer, act, state, other) for state in State] == for_writer


def test_the_manual_prints_the_table():
    acts = ((act, *rules) for act, rules in transitions.TABLE.items())
    table = "".join(f"| {' | '.join(row)} |\n" for row in [("", *State), ("---",) * (len(State) + 1), *acts])

    assert table in (Path(__file__).parents[2] / "docs/memories.md").read_text()


@pytest.mark.parametrize("guard", [{"pinned": True}, {"trust": "verified"}, {"status": "superseded"}])
def test_a_writers_mark_on_a_guarded_memory_waits_and_leaves_the_reviewers_note(reviewer, writer, guard):
    memory = reviewer.save(**{"status": "pending", "status_note": "Ask Ana first."} | guard)

    written = actions.mark_memory(writer.actor, memory.pk, "resolved")

    after = Memory.objects.get()
    assert (written.result, after.status, after.status_note) == (
        Result.PROPOSED,
        memory.status,
        "Ask Ana first.",
    )
    actions.approve_proposal(reviewer.actor, written.proposal.pk)
    assert Memory.objects.get().status == "resolved"


def test_a_mark_that_counts_at_once_says_so_though_its_note_waits(reviewer, writer):
    written = actions.mark_memory(writer.actor, reviewer.save().pk, "resolved", "Shipped.")

    assert written.notice.startswith("Marked resolved at once; the rest needs a reviewer.")


def test_a_merge_answers_the_proposal_to_promote(reviewer, writer):
    reviewer.save(branch="refunds")

    assert [promote_branch(writer.actor, "shop", "refunds", merged=seen) for seen in (False, True)] == [0, 1]

    assert not Proposal.objects.filter(state=Proposal.State.OPEN).exists()


def test_every_teammate_reporting_one_merge_makes_one_proposal(reviewer, writer, teammate):
    reviewer.save(branch="refunds", pinned=True)

    assert [promote_branch(one.actor, "shop", "refunds", merged=True) for one in (writer, teammate)] == [0, 0]

    actions.approve_proposal(reviewer.actor, Proposal.objects.get().pk)
    assert Memory.objects.get().branch == ""
