"""Decisions and edits over REST, by callers who send a fingerprint, a version, or neither."""

import datetime as dt
import json

import pytest
import time_machine
from django.utils import timezone

from memories import actions, fingerprints
from memories.errors import Clash
from memories.models import Memory


@pytest.fixture
def memory(reviewer):
    return reviewer.save("One\nTwo\nThree", name="list")


def url(memory, tail=""):
    return f"memories/{memory.pk}/{tail}"


def read(person, memory, field):
    return {field: person.api.get(url(memory)).json()[field]}


def fresh(memory):
    return Memory.objects.get(pk=memory.pk)


def edit(person, memory, **changes):
    return person.api.patch(url(memory), changes)


@pytest.mark.parametrize("field", ["version", "fingerprint"])
def test_an_edit_that_was_replaced_is_not_approved(memory, reviewer, writer, field):
    edit(writer, memory, body="Harmless.")
    shown = read(reviewer, memory, field)
    edit(writer, memory, body="Harmful.")

    assert reviewer.api.post(url(memory, "approve/"), shown).status_code == 409

    assert fresh(memory).body == memory.body
    assert (
        reviewer.api.post(url(memory, "approve/"), read(reviewer, memory, "fingerprint")).status_code == 200
    )


@pytest.mark.parametrize("field", ["version", "fingerprint"])
@pytest.mark.parametrize("minutes", [0, 5])
def test_a_rejection_sent_twice_leaves_the_approved_memory(memory, reviewer, writer, field, minutes):
    edit(writer, memory, body="Wrong.")
    shown = read(reviewer, memory, field)

    assert (
        reviewer.api.post(url(memory, "reject/"), shown).json()["notice"] == "Rejected the change to “list”."
    )
    with time_machine.travel(timezone.now() + dt.timedelta(minutes=minutes)):
        reviewer.api.post(url(memory, "reject/"), shown)

    assert (fresh(memory).review, fresh(memory).version) == ("approved", 1)
    reviewer.api.post(url(memory, "reject/"), read(reviewer, memory, "fingerprint"))
    assert reviewer.api.post(url(memory, "reopen/")).json()["review"] == "proposed"


def test_a_version_still_decides_where_one_change_waits(memory, reviewer, writer):
    edit(writer, memory, body="Better.")

    assert reviewer.api.post(url(memory, "approve/"), {"version": 1}).json()["body"] == "Better."


def test_approving_a_row_applies_no_change_that_waits_on_it(memory, reviewer, writer):
    actions.archive_memory(writer.actor, memory.pk)

    with pytest.raises(Clash, match="waits that you were not shown"):
        actions.approve_memory(reviewer.actor, memory.pk, fingerprint=fingerprints.of(memory))


@pytest.mark.parametrize("role", ["reviewer", "writer"])
def test_an_edit_is_joined_with_later_ones_or_refused(request, memory, role):
    person = request.getfixturevalue(role)
    shown = read(person, memory, "fingerprint")
    edit(person, memory, body="Uno\nTwo\nThree", tags=["kept"])

    joined = edit(person, memory, body="One\nTwo\nTres", tags=[], **shown).json()
    overlapping = edit(person, memory, body="Eins\nTwo\nThree", **shown)

    assert (joined["body"], joined["tags"]) == ("Uno\nTwo\nTres", ["kept"])
    assert (overlapping.status_code, overlapping.json()["code"]) == (409, "edits_overlap")


def test_a_report_of_help_does_not_spoil_a_fingerprint(memory, reviewer, teammate):
    shown = read(reviewer, memory, "fingerprint")
    teammate.api.post(url(memory, "outcome/"), {"good": True})
    assert fresh(memory).version == 2

    assert reviewer.api.post(url(memory, "verify/"), shown).status_code == 200


@pytest.mark.parametrize(
    ("fingerprint", "status"), [("m1", 400), ("m1v1." * 3000, 400), ([], 400), ("m0v1", 409)]
)
def test_a_fingerprint_of_something_else_is_refused(memory, reviewer, fingerprint, status):
    assert edit(reviewer, memory, body="New.", fingerprint=fingerprint).status_code == status
    assert reviewer.api.post(url(memory, "reject/"), {"fingerprint": fingerprint}).status_code == status


def test_a_guessed_fingerprint_brings_back_nothing_of_a_private_past(reviewer, writer):
    memory = reviewer.save("One\nMy salary", name="n", private=True)
    edit(reviewer, memory, body="One", private=False)
    guess = {"fingerprint": f"m{memory.pk}v1", "body": "Two"}

    assert edit(writer, memory, **guess).json()["code"] == "stale_version"
    assert (
        "salary"
        not in writer.web.post(f"/memories/{memory.pk}/edit/", guess | {"project": "shop", "name": "n"}).text
    )


def test_a_move_out_of_a_restricted_project_is_confirmed_unless_a_released_caller_names_a_real_one(
    vault, memory, reviewer
):
    first, second = (reviewer.save(text, project="vault") for text in ("First.", "Second."))

    assert edit(reviewer, first, project="sohp").json()["code"] == "widens"
    shown = read(reviewer, first, "fingerprint")
    assert edit(reviewer, first, project="shop", **shown).json()["code"] == "widens"
    assert edit(reviewer, first, project="shop", widen=True, **shown).json()["project"] == "shop"
    assert edit(reviewer, second, project="shop", widen=False).json()["code"] == "widens"
    assert edit(reviewer, second, project="shop").json()["project"] == "shop"


def test_no_circle_is_stored_by_way_of_an_undo(reviewer):
    a, b, other = (reviewer.save(text) for text in "ABC")
    actions.supersede_memory(reviewer.actor, a.pk, b.pk)
    mark = actions.mark_memory(reviewer.actor, a.pk, "active")
    actions.supersede_memory(reviewer.actor, b.pk, a.pk)

    with pytest.raises(Clash, match="that it supersedes"):
        actions.undo(reviewer.actor, [mark.revisions[0].pk])

    # One that an earlier release stored holds up nothing.
    Memory.objects.filter(pk=a.pk).update(status="superseded", superseded_by=b)
    assert actions.supersede_memory(reviewer.actor, other.pk, a.pk).revisions


def test_undoing_a_rejection_does_not_approve_what_its_author_added_since(reviewer, writer):
    memory = writer.save()
    actions.approve_memory(reviewer.actor, memory.pk)
    rejection = actions.reject_memory(reviewer.actor, memory.pk)
    edit(writer, memory, pinned=True)

    with pytest.raises(Clash, match="edited since"):
        actions.undo(reviewer.actor, [rejection.revisions[0].pk])


def test_renaming_a_proposal_shows_no_trace_of_its_authors_private_note(reviewer, writer):
    private, proposed = writer.save("Mine.", name="job-offer", private=True), writer.save("Ours.")
    assert edit(writer, proposed, name="job-offer").status_code == 409

    assert edit(reviewer, proposed, name="job-offer").status_code == 200

    assert edit(writer, private, body="Still mine.").status_code == 200


@pytest.mark.parametrize("key", ["privat", "Private", "is_private", "priavte", "privacy"])
def test_a_near_miss_of_private_is_refused(memory, writer, key):
    note = {"project": "shop", "body": "Mine.", key: True}

    for answer in (
        writer.api.post("memories/", note),
        writer.api.post("memories/bulk/", {"memories": [note]}),
        writer.api.patch(url(memory), note),
    ):
        assert (answer.status_code, key in answer.json()["detail"]) == (400, True)
    assert Memory.objects.count() == 1


def test_an_unknown_field_is_named_and_a_reply_can_be_sent_back(writer):
    created = writer.api.post("memories/", {"project": "shop", "body": "Ours.", "priority": 1}).json()
    assert (created["ignored"], "priority" in created["notice"]) == (["priority"], True)

    shown = writer.api.get(f"memories/{created['id']}/").json()
    again = writer.api.patch(f"memories/{created['id']}/", shown | {"body": "New."}).json()
    assert (again["body"], "ignored" in again) == ("New.", False)


def test_a_reviewers_edit_does_not_take_along_what_their_agent_proposed_since(memory, reviewer):
    shown = read(reviewer, memory, "fingerprint")
    reviewer.api_with("read", "write").patch(url(memory), {"body": "One\nTwo\nThree\nUnreviewed"})

    edit(reviewer, memory, body="Uno\nTwo\nThree", **shown)
    assert fresh(memory).body == "Uno\nTwo\nThree"
    actions.mark_memory(reviewer.actor, memory.pk, "pending", "Later.", append_note=True)

    assert "Unreviewed" not in fresh(memory).body


@pytest.fixture
def drafted(memory, reviewer):
    """The reviewer's own agent has proposed to take out the last line."""
    reviewer.api_with("read", "write").patch(url(memory), {"body": "One\nTwo"})
    return memory


@pytest.mark.parametrize("way", ["REST", "MCP"])
@pytest.mark.parametrize("named_by", ["fingerprint", None])
def test_a_reviewers_edit_of_their_agents_draft_waits_with_it(drafted, reviewer, way, named_by):
    given = {"body": "Uno\nTwo", "tags": ["list"]} | (read(reviewer, drafted, named_by) if named_by else {})

    if way == "REST":
        reply = edit(reviewer, drafted, **given).json()
    else:
        reply = json.loads(reviewer.api.tool_text("save_memory", name="list", project="shop", **given))

    assert (reply["result"], "proposed in your name" in reply["notice"]) == ("proposed", True)
    assert (fresh(drafted).body, fresh(drafted).tags) == ("One\nTwo\nThree", ["list"])
    assert drafted.proposals.get(state="open").changes == {"body": "Uno\nTwo"}


def test_sending_a_reply_back_approves_no_draft(drafted, reviewer):
    shown = reviewer.api.get(url(drafted)).json()

    assert edit(reviewer, drafted, **shown).json()["result"] == "unchanged"
    assert edit(reviewer, drafted, **shown | {"pinned": True}).json()["result"] == "revised"
    assert (fresh(drafted).body, fresh(drafted).pinned) == ("One\nTwo\nThree", True)


def test_a_reviewers_edit_of_the_teams_text_is_stored_beside_their_draft(drafted, reviewer):
    edit(reviewer, drafted, body="Uno\nTwo\nThree")
    reviewer.api.tool("save_memory", name="list", project="shop", passage="Three", body="Tres")

    assert fresh(drafted).body == "Uno\nTwo\nTres"
    assert drafted.proposals.get(state="open").changes == {"body": "One\nTwo"}


def test_replies_show_what_approving_a_draft_would_take_out(drafted, reviewer):
    [listed], [proposal] = (reviewer.api.get(path).json()["results"] for path in ("memories/", "proposals/"))

    assert listed["approved"] == proposal["base"] == {"body": "One\nTwo\nThree"}


@pytest.mark.parametrize("auto_approve", [False, True])
def test_an_edit_of_a_draft_keeps_what_a_teammate_saved_since(memory, reviewer, admin, auto_approve):
    reviewer.api_with("read", "write").patch(url(memory), {"body": "Uno\nTwo\nThree"})
    edit(admin, memory, body="One\nTwo\nTres")
    actions.configure_project(admin.actor, memory.project, auto_approve=auto_approve)

    reply = edit(reviewer, memory, body="Uno\nDos\nThree", **read(reviewer, memory, "fingerprint")).json()
    assert reply["result"] == ("revised" if auto_approve else "proposed")
    if not auto_approve:
        reviewer.api.post(url(memory, "approve/"), read(reviewer, memory, "fingerprint"))

    assert fresh(memory).body == "Uno\nDos\nTres"
    assert not memory.proposals.filter(state="open").exists()


@pytest.mark.parametrize(
    ("start", "change"),
    [
        ({"project": "vault"}, {"project": "shop"}),
        ({"private": True}, {"private": False}),
        ({}, {"trust": "verified"}),
    ],
)
def test_a_line_added_meanwhile_is_not_moved_shared_or_verified_unseen(admin, vault, start, change):
    memory = admin.save("Pay day is the 25th.", **start)
    shown = read(admin, memory, "fingerprint")
    edit(admin, memory, body="Pay day is the 25th.\nDana is leaving.")

    assert edit(admin, memory, **change, **shown, widen=True).json()["code"] == "stale_version"

    shown = read(admin, memory, "fingerprint")
    assert edit(admin, memory, **change, **shown, widen=True).json()["result"] == "revised"
