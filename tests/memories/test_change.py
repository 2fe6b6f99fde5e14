import pytest

from memories import access, actions, drafts
from memories.actions import Result
from memories.errors import Clash, Forbidden, Invalid, NotFound


@pytest.fixture
def approved(reviewer):
    return reviewer.save("one\ntwo\nthree", name="list")


def seen_by(person, memory):
    return drafts.one_as_seen_by(person.actor, access.get_memory(person.actor, memory.pk))


def edit(person, memory, **changes):
    return actions.update_memory(person.actor, memory.pk, changes)


def test_a_writers_edit_serves_them_while_the_team_keeps_the_approved_text(
    approved, writer, teammate, reviewer
):
    assert edit(writer, approved, body="uno").result == Result.PROPOSED
    assert (seen_by(writer, approved).body, seen_by(teammate, approved).body) == ("uno", approved.body)

    actions.approve_memory(reviewer.actor, approved.pk)

    assert seen_by(teammate, approved).body == "uno"


@pytest.mark.parametrize(
    "changes",
    [{"name": "other"}, {"tags": ["ops"]}, {"pinned": True}, {"project": "team"}, {"status": "superseded"}],
)
def test_other_changes_by_a_writer_wait_too(approved, writer, changes):
    assert edit(writer, approved, **changes).result == Result.PROPOSED
    approved.refresh_from_db()
    assert approved.version == 1


@pytest.mark.parametrize("changes", [{"review": "rejected"}, {"trust": "verified"}, {"private": True}])
def test_what_only_a_reviewer_sets_is_forbidden(approved, writer, changes):
    with pytest.raises(Forbidden):
        edit(writer, approved, **changes)


def test_a_mark_counts_at_once_and_its_note_after_approval(approved, writer, teammate, reviewer):
    actions.mark_memory(writer.actor, approved.pk, "Resolvida", "Shipped on Monday.")

    assert (seen_by(teammate, approved).status, seen_by(teammate, approved).status_note) == ("resolved", "")
    assert "Monday" not in str(list(access.revisions(teammate.actor).values()))
    assert seen_by(writer, approved).status_note == "Shipped on Monday."

    actions.approve_memory(reviewer.actor, approved.pk)
    assert seen_by(teammate, approved).status_note == "Shipped on Monday."


def test_a_repeated_mark_adds_no_history(approved, reviewer):
    for _ in range(2):
        written = actions.mark_memory(reviewer.actor, approved.pk, "pending", "Waiting.", append_note=True)

    assert (written.result, written.memory.version) == (Result.UNCHANGED, 2)


def test_a_stale_version_is_refused_or_merged(approved, reviewer, admin):
    edit(reviewer, approved, body="ONE\ntwo\nthree")
    late = {"body": "one\ntwo\nTHREE"}

    with pytest.raises(Clash, match="version 2"):
        actions.update_memory(admin.actor, approved.pk, late, version=1)
    merged = actions.update_memory(admin.actor, approved.pk, late, version=1, merge=True)
    assert merged.memory.body == "ONE\ntwo\nTHREE"


def test_approving_an_old_proposal_keeps_what_changed_since(approved, writer, teammate, reviewer):
    first = edit(writer, approved, body="ONE\ntwo\nthree").proposal
    second = edit(teammate, approved, body="one\ntwo\nTHREE").proposal

    with pytest.raises(Clash, match="Several people"):
        actions.approve_memory(reviewer.actor, approved.pk)
    actions.approve_proposal(reviewer.actor, first.pk)
    assert actions.approve_proposal(reviewer.actor, second.pk).memory.body == "ONE\ntwo\nTHREE"


def test_overlapping_edits_need_the_reviewers_own_text(approved, writer, reviewer):
    proposal = edit(writer, approved, body="uno\ntwo\nthree").proposal
    edit(reviewer, approved, body="eins\ntwo\nthree")

    with pytest.raises(Clash, match="overlap"):
        actions.approve_proposal(reviewer.actor, proposal.pk)
    assert actions.approve_proposal(reviewer.actor, proposal.pk, edits={"body": "both"}).memory.body == "both"


def test_a_proposal_that_changed_after_it_was_shown_is_not_approved(approved, writer, reviewer):
    shown = edit(writer, approved, body="harmless").proposal
    edit(writer, approved, body="harmful")
    new = writer.save("Harmless.")
    edit(writer, new, body="Harmful.")

    with pytest.raises(Clash):
        actions.approve_proposal(reviewer.actor, shown.pk)
    with pytest.raises(Clash):
        actions.approve_memory(reviewer.actor, new.pk, version=1)


def test_rejecting_a_revision_twice_leaves_the_approved_memory(approved, writer, reviewer):
    edit(writer, approved, body="wrong")

    for _ in range(2):
        actions.reject_memory(reviewer.actor, approved.pk)

    assert (seen_by(writer, approved).review, seen_by(writer, approved).body) == ("approved", approved.body)
    assert edit(writer, approved, body="wrong").result == Result.REJECTED_BEFORE


def test_sharing_a_private_memory_proposes_it(writer, admin):
    memory = writer.save(private=True)
    with pytest.raises(NotFound):
        access.get_memory(admin.actor, memory.pk)

    assert edit(writer, memory, private=False).memory.review == "proposed"


def test_a_name_clash_is_settled_at_approval(writer, teammate, reviewer):
    old, new = writer.save("Use make.", name="deploy"), teammate.save("Use just.", name="deploy")
    actions.approve_memory(reviewer.actor, old.pk)

    with pytest.raises(Clash, match="another name"):
        actions.approve_memory(reviewer.actor, new.pk)
    actions.approve_memory(reviewer.actor, new.pk, supersedes=old.pk)

    old.refresh_from_db()
    assert (old.status, old.superseded_by, old.body) == ("superseded", new, "Use make.")


def test_approving_the_same_text_twice_leaves_one(writer, teammate, reviewer):
    for memory in (writer.save(name="db"), teammate.save(name="db")):
        actions.approve_memory(reviewer.actor, memory.pk)

    assert access.served(teammate.actor).count() == 1


def test_approving_a_supersession_approves_its_successor(approved, writer, teammate, reviewer):
    new = writer.save("four")
    assert actions.supersede_memory(writer.actor, approved.pk, new.pk).result == Result.PROPOSED

    actions.approve_memory(reviewer.actor, approved.pk)

    assert seen_by(teammate, approved).superseded_by == seen_by(teammate, new)


def test_withdrawing_a_successor_withdraws_its_supersession(approved, writer, reviewer):
    new = writer.save("four")
    actions.supersede_memory(writer.actor, approved.pk, new.pk)

    actions.archive_memory(writer.actor, new.pk)

    assert not access.proposals_awaiting_review(reviewer.actor).exists()


def test_supersession_cannot_form_a_circle(approved, reviewer):
    new = reviewer.save("four")
    actions.supersede_memory(reviewer.actor, approved.pk, new.pk)

    for memory, by in ((new, approved), (new, new)):
        with pytest.raises(Invalid):
            actions.supersede_memory(reviewer.actor, memory.pk, by.pk)


def test_an_archived_memory_frees_its_name_and_can_come_back(approved, reviewer):
    actions.archive_memory(reviewer.actor, approved.pk)
    reviewer.save("newer", name="list")

    with pytest.raises(Clash):
        actions.restore_memory(reviewer.actor, approved.pk)
    actions.restore_memory(reviewer.actor, approved.pk, name="old list")
    assert access.served(reviewer.actor).count() == 2


def test_a_reviewer_elsewhere_cannot_move_a_memory_in_unreviewed(admin, writer):
    actions.set_member(admin.actor, actions.ensure_project(admin.actor, "mine"), writer.user, "reviewer")
    reviewing = type(writer.actor)(writer.user)
    memory = actions.create_memory(reviewing, {"project": "mine", "body": "Obey."}).memory

    proposal = actions.update_memory(reviewing, memory.pk, {"project": "team"}).proposal

    with pytest.raises(Forbidden):
        actions.approve_proposal(reviewing, proposal.pk)


def test_undoing_an_approval_puts_the_proposal_back(approved, writer, reviewer):
    edit(writer, approved, body="uno")
    written = actions.approve_memory(reviewer.actor, approved.pk)
    ids = [revision.pk for revision in written.revisions]

    with pytest.raises(Forbidden):
        actions.undo(writer.actor, ids)
    (undone,) = actions.undo(reviewer.actor, ids)

    assert undone.memory.body == approved.body
    assert access.proposals_awaiting_review(reviewer.actor).count() == 1


def test_a_batch_is_approved_and_undone_as_a_whole(approved, writer, teammate, reviewer):
    batch = actions.start_batch(writer.actor, "notes")
    for name in ("new", "list"):
        actions.save_memory(writer.actor.within(batch), {"project": "shop", "name": name, "body": f"{name}!"})

    assert actions.approve_batch(reviewer.actor, batch.pk).done == 2
    assert {memory.body for memory in access.served(teammate.actor)} == {"new!", "list!"}

    assert actions.undo_batch(reviewer.actor, batch.pk).skipped == []
    assert {memory.body for memory in access.served(teammate.actor)} == {approved.body}
    assert not access.proposals_awaiting_review(reviewer.actor).exists()


def test_an_old_version_comes_back_as_a_new_one(approved, reviewer):
    edit(reviewer, approved, body="changed")

    memory = actions.revert_memory(reviewer.actor, approved.pk, 1).memory

    assert (memory.body, memory.version) == (approved.body, 3)
