"""A note that reverses another is one card."""

import re

import pytest

from memories import access, actions
from memories.models import Conflict, Memory, Proposal
from memories.search import search
from tests.forms import HTMX, form_in


@pytest.fixture(params=["approved", "unreviewed"])
def reversal(request, reviewer, writer):
    author = reviewer if request.param == "approved" else writer
    old, new = author.save("Deploy with make.", name="old"), writer.save("Deploy with just.", name="new")
    actions.supersede_memory(writer.actor, old.pk, new.pk, reason="Changed on Monday")
    return old, new


def queue(person):
    return person.web.get("/review/")


def cards(person):
    return re.findall(r'data-card tabindex="0" aria-label="([^"]*)"', queue(person).text)


def current(person):
    return {memory.body for memory in access.current(access.served(person.actor))}


def states():
    return list(Memory.objects.order_by("pk").values_list("review", "status"))


def test_it_is_one_card_with_the_old_note_beside_the_new(reversal, reviewer):
    page = queue(reviewer).text

    assert cards(reviewer) == ["new"]
    assert re.search("To supersede.*Deploy with make.*In its place.*Deploy with just", page, re.DOTALL)
    assert "1 proposal waits" in page and 'title="1 to review"' in page


def test_approving_serves_the_new_note_alone(reversal, reviewer, teammate):
    form_in(queue(reviewer), "v1/approve/").send(reviewer)

    assert (current(teammate), cards(reviewer)) == ({"Deploy with just."}, [])
    assert [hit.memory.name for hit in search(teammate.actor, "deploy")] == ["new"]


def test_the_new_note_is_edited_before_approval(reversal, reviewer, teammate):
    address = form_in(queue(reviewer), "v1/approve/").action.replace("approve", "edit")
    form = form_in(reviewer.web.get(address, headers=HTMX), "edit/")
    assert form.values["body"] == "Deploy with just."

    form.send(reviewer, body="Deploy with `just release`.")

    assert (current(teammate), cards(reviewer)) == ({"Deploy with `just release`."}, [])


def test_rejecting_rejects_the_new_note_and_the_old_one_stands(reversal, reviewer, writer):
    old, new = reversal

    form_in(queue(reviewer), "v1/reject/").send(reviewer, reason="Not agreed")

    assert current(writer) == {"Deploy with make."}
    assert Memory.objects.get(pk=new.pk).review_note == "Not agreed"
    assert cards(reviewer) == ([] if old.is_shared else ["old"])


def test_keep_both_approves_the_new_note_and_supersedes_nothing(reversal, reviewer, writer):
    answer = form_in(queue(reviewer), "keep-both/").send(reviewer)

    assert "It replaces nothing" in answer.text
    assert current(writer) == {"Deploy with make.", "Deploy with just."}
    assert cards(reviewer) == ([] if reversal[0].is_shared else ["old"])


@pytest.mark.parametrize("decision", ["v1/approve/", "v1/reject/", "keep-both/"])
def test_each_decision_is_undone_whole(reversal, reviewer, decision):
    before = states()

    back = form_in(form_in(queue(reviewer), decision).send(reviewer), "undo/").send(reviewer)

    assert (states(), cards(reviewer)) == (before, ["new"])
    assert "To supersede" in back.text


@pytest.mark.parametrize("decision", ["v1/approve/", "v1/reject/", "keep-both/"])
def test_no_decision_takes_a_new_note_that_changed(reversal, reviewer, writer, decision):
    form, before = form_in(queue(reviewer), decision), states()
    actions.update_memory(writer.actor, reversal[1].pk, {"body": "Deploy by hand."})

    assert "Deploy by hand." in form.send(reviewer).text
    assert states() == before


def test_a_second_change_of_mind_is_still_one_card(reversal, reviewer, writer, teammate):
    newest = writer.save("Deploy with task.", name="newest")
    actions.supersede_memory(writer.actor, reversal[1].pk, newest.pk)
    assert cards(reviewer) == ["newest"]
    assert queue(reviewer).text.count("To supersede") == 2

    form_in(queue(reviewer), "v1/approve/").send(reviewer)

    assert (current(teammate), cards(reviewer)) == ({"Deploy with task."}, [])


def test_a_teammates_unreviewed_note_is_superseded_from_the_new_ones_card(reviewer, writer, teammate):
    old, new = teammate.save("CI uses PostgreSQL 14.", name="old"), writer.save("CI uses PostgreSQL 16.")
    Conflict.objects.create(first=old, second=new)

    beside = reviewer.web.get(f"/review/m{new.pk}v1/similar/")
    form_in(beside, "supersede/").send(reviewer)

    assert (current(teammate), cards(reviewer)) == ({"CI uses PostgreSQL 16."}, [])


def test_a_rejected_reversal_is_reopened_whole(reviewer, writer):
    old, new = reviewer.save("Make.", name="old"), writer.save("Just.", name="new")
    asked = actions.supersede_memory(writer.actor, old.pk, new.pk).proposal

    for tab in ("memories", "changes"):
        actions.reject_proposal(reviewer.actor, asked.pk)
        form_in(reviewer.web.get(f"/review/rejected/?show={tab}"), "reopen/").send(reviewer)
        assert (cards(reviewer), Proposal.objects.get().state) == (["new"], "open")
        assert Memory.objects.get(pk=new.pk).review == "proposed"
