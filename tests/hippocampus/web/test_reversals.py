"""A note that reverses another is one card."""

import re

import pytest

from memories import access, actions
from memories.actions.conflicts import settle_conflict
from memories.actions.reports import Report
from memories.models import Conflict, Memory, Proposal
from memories.search import search
from memories.upkeep.conflicts.finding import examine_overnight
from tests.forms import HTMX, form_in, forms_in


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


@pytest.fixture
def several(reviewer, writer):
    """One captured note reverses two approved ones, and one that nobody has reviewed. Gives its batch."""
    first, *others = [
        author.save(f"Use {name}.", name=name).pk
        for author, name in ((reviewer, "make"), (reviewer, "rake"), (writer, "ant"))
    ]
    placement = {"relation": "reverses", "memory": first, "also": others}
    item = {"key": "k", "kind": "decision", "body": "Use just.", "placement": placement}
    return writer.api.post("captures/", {"project": "shop", "batch": "Past", "items": [item]}).json()["batch"]


def each_card(person, ending):
    return [form for form in forms_in(queue(person).text) if re.search(f"v[0-9]+/{ending}/", form.action)]


def test_each_card_of_a_note_that_replaces_several_names_the_others(several, reviewer):
    assert re.findall("would also replace “(.*?)”", queue(reviewer).text) == ["rake", "make"]


@pytest.mark.parametrize(
    ("first", "second", "standing"),
    [
        ("approve", "approve", {"just"}),
        ("approve", "keep-both", {"just", "rake"}),
        ("keep-both", "approve", {"just", "make"}),
        ("keep-both", "keep-both", {"just", "make", "rake"}),
        ("approve", "reject", {"just", "rake"}),
        ("reject", "approve", {"make", "rake"}),
    ],
)
def test_two_cards_of_one_note_are_decided_from_one_page_and_undone(
    several, reviewer, teammate, first, second, standing
):
    before, forms = states(), [each_card(reviewer, first)[0], each_card(reviewer, second)[1]]

    answers = [form.send(reviewer) for form in forms]

    assert current(teammate) == {f"Use {name}." for name in standing}
    assert cards(reviewer) == ([] if first == "approve" else ["ant"])
    for answer in reversed(answers):
        for undo in forms_in(answer.text):
            undo.send(reviewer)
    assert (states(), len(cards(reviewer))) == (before, 2)


def test_an_approval_is_not_undone_from_under_a_later_supersession(several, reviewer, teammate):
    first, _ = [form.send(reviewer) for form in each_card(reviewer, "approve")]

    answer = form_in(first, "undo/").send(reviewer)

    assert answer.status_code == 409 and "rake" in answer.text
    assert current(teammate) == {"Use just."}


@pytest.mark.parametrize("way", ["the note", "one supersession", "the revision"])
def test_reopening_a_note_brings_back_all_that_it_would_replace(several, reviewer, way):
    each_card(reviewer, "reject")[0].send(reviewer)
    note = Memory.objects.get(review="rejected")

    if way == "the note":
        actions.reopen_memory(reviewer.actor, note.pk)
    elif way == "one supersession":
        actions.reopen_proposal(reviewer.actor, Proposal.objects.latest("pk").pk)
    else:
        actions.undo(reviewer.actor, [note.revisions.latest("pk").pk])

    assert cards(reviewer).count(note.name) == 2


def test_undoing_an_approved_batch_leaves_the_old_notes_as_they_were(several, reviewer, teammate):
    actions.approve_batch(reviewer.actor, several)
    assert (current(teammate), Memory.objects.get(name="ant").review) == ({"Use just."}, "proposed")

    assert actions.undo_batch(reviewer.actor, several).skipped == []

    assert (current(teammate), cards(reviewer)) == ({"Use make.", "Use rake."}, ["ant"])


def test_the_second_reversal_of_one_note_shows_what_replaced_it_first(reviewer, writer, teammate):
    old = reviewer.save("Install with npm.", name="npm")
    first, _ = (
        actions.supersede_memory(person.actor, old.pk, person.save(f"Install with {tool}.").pk)
        for person, tool in ((writer, "pnpm"), (teammate, "bun"))
    )

    actions.approve_proposal(reviewer.actor, first.proposal.pk)

    assert "“Install with pnpm.” Approving leaves both" in reviewer.web.get("/review/").text


def test_two_approved_reversals_of_one_note_conflict_until_settled(reviewer, writer, teammate):
    old = reviewer.save("Reports go out on paper.")
    new = [writer.save("Finance reads the dashboard."), teammate.save("We mail a spreadsheet.")]
    pairs = zip((writer, teammate), new, strict=True)
    asked = [actions.supersede_memory(person.actor, old.pk, note.pk).proposal for person, note in pairs]

    notices = [actions.approve_proposal(reviewer.actor, one.pk).notice for one in asked]
    actions.update_memory(reviewer.actor, new[0].pk, {"body": "Finance opens the dashboard."})
    examine_overnight(list(Memory.objects.all()), Report(reviewer.actor, "nightly"))

    assert ["conflict" in notice for notice in notices] == [False, True]
    [conflict] = access.conflicts_waiting_for(reviewer.actor)
    settle_conflict(reviewer.actor, conflict.pk, keep=new[1].pk)
    assert current(teammate) == {"We mail a spreadsheet."}


@pytest.mark.parametrize("private", [True, False])
def test_a_reviewer_is_warned_of_a_successor_that_the_team_is_not_served(reviewer, writer, private):
    old = reviewer.save("Use make.")
    new = reviewer.save("Use just.", private=True) if private else writer.save("Use just.")

    reply = reviewer.api.post(f"memories/{old.pk}/supersede/", {"by": new.pk}).json()

    assert (reply["result"], "told neither" in reply["notice"]) == ("revised", True)


@pytest.fixture
def replaced(reviewer):
    old, new = reviewer.save("Use make.", name="make"), reviewer.save("Use just.")
    actions.supersede_memory(reviewer.actor, old.pk, new.pk)
    return old, new


def test_rejecting_an_approved_successor_brings_the_old_note_back(replaced, reviewer, teammate):
    written = actions.reject_memory(reviewer.actor, replaced[1].pk)

    assert "“make” stands again" in written.notice
    assert current(teammate) == {"Use make."}
    actions.undo(reviewer.actor, [revision.pk for revision in written.revisions])
    assert current(teammate) == {"Use just."}


@pytest.mark.parametrize(("choice", "standing"), [("approve", set()), ("keep-both", {"Use make."})])
def test_a_reopened_successor_asks_again_to_replace_the_old_note(
    reviewer, writer, teammate, choice, standing
):
    old, new = reviewer.save("Use make."), writer.save("Use just.", name="just")
    actions.approve_memory(reviewer.actor, new.pk, supersedes=old.pk)
    actions.reject_memory(reviewer.actor, new.pk)

    actions.reopen_memory(reviewer.actor, new.pk)

    assert (current(teammate), cards(reviewer)) == ({"Use make."}, ["just"])
    assert Proposal.objects.get().author == writer.user
    each_card(reviewer, choice)[0].send(reviewer)
    assert current(teammate) == {"Use just."} | standing


def test_rival_successors_conflict_even_where_they_have_fewer_readers(admin, writer, teammate, vault):
    old, asked = admin.save("Reports go out on paper."), []
    for person, text in ((writer, "Finance reads the dashboard."), (teammate, "We mail a spreadsheet.")):
        actions.set_member(admin.actor, vault, person.user, "writer")
        asked.append(actions.supersede_memory(person.actor, old.pk, person.save(text, project="vault").pk))

    *_, notice = [actions.approve_proposal(admin.actor, one.proposal.pk).notice for one in asked]

    assert "told neither" in notice and "conflict" in notice
    assert access.conflicts(admin.actor).count() == 1


def test_rejecting_a_note_that_was_itself_replaced_brings_nothing_back(replaced, reviewer, teammate):
    actions.supersede_memory(reviewer.actor, replaced[1].pk, reviewer.save("Use ant.").pk)

    actions.reject_memory(reviewer.actor, replaced[1].pk)

    assert current(teammate) == {"Use ant."}


@pytest.mark.parametrize("how", ["archive", "hide", "move", "restricted successor"])
def test_the_reply_says_when_readers_are_left_with_neither_note(replaced, admin, reviewer, vault, how):
    old, new = replaced
    if how == "archive":
        written = actions.archive_memory(admin.actor, new.pk)
    elif how == "hide":
        written = actions.update_memory(reviewer.actor, new.pk, {"private": True})
    elif how == "move":
        written = actions.update_memory(admin.actor, new.pk, {"project": vault.name})
    else:
        written = actions.supersede_memory(admin.actor, old.pk, admin.save("Ant.", project=vault.name).pk)

    assert "told neither" in written.notice
