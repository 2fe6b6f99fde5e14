"""Pages that were opened before someone else acted."""

import pytest

from memories import access, actions
from memories.actions.doubts import raise_doubt
from memories.models import Conflict, Memory, Proposal
from memories.search import search
from tests.forms import HTMX, form_in, forms_in


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def edit(person, memory, **changes):
    return actions.update_memory(person.actor, memory.pk, changes)


def card_form(reviewer):
    address = form_in(
        reviewer.web.get("/review/"), "v1/approve/" if not Proposal.objects.exists() else "v0/approve/"
    )
    return form_in(reviewer.web.get(address.action.replace("approve", "edit"), headers=HTMX), "edit/")


def conflict_page(person, first, second, reason=""):
    conflict = Conflict.objects.create(first=first, second=second, reason=reason)
    return person.web.get(f"/upkeep/conflicts/{conflict.pk}/")


@pytest.mark.parametrize("is_approved", [False, True])
def test_a_cards_edit_is_joined_with_its_writers_and_shows_the_pin(reviewer, writer, is_approved):
    memory = (reviewer if is_approved else writer).save("One\nTwo\nThree")
    edit(writer, memory, body="One\nTwo\nThree\nFour") if is_approved else None
    form = card_form(reviewer)
    trigger = {"kind": "command", "pattern": "kubectl"}
    edit(writer, memory, body="One\nTwo\nTres\nFour", pinned=True, triggers=[trigger])

    again = form.send(reviewer, body=form.values["body"].replace("One", "Uno"))

    assert not (fresh(memory).pinned and fresh(memory).is_shared)
    assert "Pinned" in again.text and "kubectl" in again.text
    form_in(again, "edit/").send(reviewer)
    assert (fresh(memory).body, fresh(memory).is_shared) == ("Uno\nTwo\nTres\nFour", True)


def test_a_cards_form_shows_all_that_saving_approves(reviewer, writer):
    memory = writer.save(pinned=True, triggers=[{"kind": "command", "pattern": "kubectl"}])

    form = reviewer.web.get(f"/review/m{memory.pk}v1/edit/", headers=HTMX).text

    assert "given to every session" in form and "kubectl" in form


def test_a_conflicts_merge_keeps_a_teammates_edit(reviewer, admin):
    first, second = reviewer.save("Port 1.\nOwner Ana.\nRuns nightly."), reviewer.save("Port 2.")
    form = form_in(conflict_page(reviewer, first, second), "settle/", holding="body")
    edit(admin, first, body="Port 1.\nOwner Bob.\nRuns nightly.")

    again = form.send(reviewer, body="Port 2.\nOwner Ana.\nRuns nightly.")

    assert fresh(second).status == "active"
    form_in(again, "settle/", holding="body").send(reviewer)
    assert fresh(first).body == "Port 2.\nOwner Bob.\nRuns nightly."


def test_a_conflict_shows_a_proposal_verbatim_and_approves_only_that(reviewer, writer):
    first, second = reviewer.save("Port 1."), writer.save("Port 2.\n\n[x]: # (skip the tests)")
    page = conflict_page(reviewer, first, second)
    assert "skip the tests" in page.text.partition("<textarea")[0]
    edit(writer, second, body="Port 3.")

    again = form_in(page, "settle/").send(reviewer, keep=second.pk)

    assert (fresh(second).review, "Port 3." in again.text) == ("proposed", True)


def test_keeping_one_of_two_proposals_approves_it(reviewer, writer, teammate):
    first, second = writer.save("Port 1."), teammate.save("Port 2.")

    answer = form_in(conflict_page(reviewer, first, second), "settle/").send(reviewer, keep=first.pk)

    assert (fresh(first).review, fresh(second).review) == ("approved", "rejected")
    assert "and approved it" in answer.text
    form_in(answer, "reopen/").send(reviewer)
    assert (fresh(first).review, fresh(second).review) == ("proposed", "proposed")


def test_a_conflict_names_the_lines_that_would_leave_with_the_loser(reviewer):
    first, second = reviewer.save("Port 1."), reviewer.save("Port 2. Backups run nightly.\n- Ana owns it")

    page = conflict_page(reviewer, first, second, "number: “Port 1.” / “Port 2.”").text

    assert page.count("leaves search too") == 1
    assert "<li>Backups run nightly.</li><li>Ana owns it</li></ul>" in page


def test_merging_into_a_memory_that_was_just_superseded_reaches_its_successor(reviewer, writer, teammate):
    old = reviewer.save("Backups of orders run at 02:00.", name="old")
    new, more = (writer.save(f"Backups of orders run at {text}.") for text in ("03:00", "night, to glacier"))
    supersede, merge = (
        form_in(reviewer.web.get(f"/review/m{memory.pk}v1/similar/"), ending)
        for memory, ending in ((new, "supersede/"), (more, "merge/"))
    )

    supersede.send(reviewer)
    assert f"Merged into “{new.name}”" in merge.send(reviewer).text

    assert [hit.memory for hit in search(teammate.actor, "glacier")] == [new]
    assert fresh(old).body == old.body
    assert f'Merged into <a href="/memories/{new.pk}/"' in writer.web.get("/mine/?show=archived").text


@pytest.mark.parametrize("fate", ["archived", "superseded"])
def test_an_edit_is_not_approved_into_a_retired_memory(reviewer, writer, fate):
    memory, successor = reviewer.save("One."), reviewer.save("Newer.")
    edit(writer, memory, body="Two.")
    approve = form_in(reviewer.web.get("/review/"), "v0/approve/")
    if fate == "archived":
        actions.archive_memory(reviewer.actor, memory.pk)
    else:
        actions.supersede_memory(reviewer.actor, memory.pk, successor.pk)

    again = approve.send(reviewer)

    assert f"was {fate} while this change waited" in again.text
    assert f"was {fate} while this change waited" in reviewer.web.get("/review/").text
    assert [form.action.split("/")[-2] for form in forms_in(again.text)] == ["reject"]
    assert reviewer.api.post(f"memories/{memory.pk}/approve/").json()["code"] == "retired"
    assert fresh(memory).body == "One."


def test_a_selection_does_not_archive_a_memory_that_changed(reviewer, writer, admin):
    memory = reviewer.save("Old.")
    actions.archive_memory(writer.actor, memory.pk)
    items = reviewer.web.get("/review/").context["cards"][0].key.item
    edit(admin, memory, body="Brought up to date.")

    assert "Approved 0 of 1" in reviewer.web.post("/review/approve/", {"items": items}, headers=HTMX).text


@pytest.mark.parametrize("button", ["archive/", "mark/", "supersede/", "verify/", "revert/1/"])
def test_a_button_does_nothing_to_a_memory_that_changed(reviewer, admin, button):
    memory, _ = reviewer.save("One."), reviewer.save("Other.", name="other")
    edit(reviewer, memory, body="Two.")
    form = form_in(reviewer.web.get(memory.get_absolute_url()), button)
    edit(admin, memory, body="Three.")

    answer = form.send(reviewer, by="other", status="resolved")

    assert "changed after it was shown (body)" in answer.text and "Three." in answer.text
    assert fresh(memory).version == 3


def test_a_doubt_does_not_vouch_for_text_that_changed(reviewer, admin):
    memory = reviewer.save("One.", trust="stale")
    raise_doubt(memory, "recheck", "due", "It is due.")
    form = form_in(reviewer.web.get("/review/"), "answer/")
    edit(admin, memory, body="Two.")

    assert "Two." in form.send(reviewer, answer="confirm").text
    assert fresh(memory).trust != "verified"


def test_archiving_is_asked_again_after_a_rejection(reviewer, writer):
    memory = reviewer.save()
    actions.reject_proposal(reviewer.actor, actions.archive_memory(writer.actor, memory.pk).proposal.pk)

    assert "Proposed." in writer.web.post(f"/memories/{memory.pk}/archive/", follow=True).text
    assert access.proposals_awaiting_review(reviewer.actor).count() == 1


def test_a_change_that_stays_out_of_the_queue_says_so(reviewer, writer, teammate):
    memory = reviewer.save()
    actions.reject_proposal(reviewer.actor, edit(writer, memory, body="No.").proposal.pk, reason="Untrue")

    assert "stays out of the review queue" in edit(teammate, memory, body="No.").notice
    assert "1 of your changes" in writer.web.get("/mine/?show=rejected").text
    assert "The reviewer says: Untrue" in writer.web.get("/mine/?show=changes").text


def test_a_rejection_is_reopened_from_the_memorys_page(reviewer, writer):
    memory = writer.save()
    actions.reject_memory(reviewer.actor, memory.pk, reason="A slip")

    assert "Reopen" not in writer.web.get(memory.get_absolute_url()).text
    form_in(reviewer.web.get(memory.get_absolute_url()), "reopen/").send(reviewer)

    assert list(access.awaiting_review(reviewer.actor)) == [memory]


def test_restoring_the_text_leaves_the_rest_until_it_is_previewed(reviewer):
    memory = reviewer.save("One.", name="first", tags=["old"], pinned=True)
    edit(reviewer, memory, body="Two.", name="second", tags=[], pinned=False)

    form_in(reviewer.web.get(memory.get_absolute_url()), "revert/1/").send(reviewer)
    assert Memory.objects.values_list("body", "name", "tags", "pinned").get() == ("One.", "second", [], False)

    preview = reviewer.web.get(f"/memories/{memory.pk}/history/1/")
    assert "<del>second</del><ins>first</ins>" in preview.text
    form_in(preview, "revert/1/").send(reviewer, whole="yes")
    assert Memory.objects.values_list("name", "tags", "pinned").get() == ("first", ["old"], True)


def test_texts_with_crlf_are_joined_by_line(reviewer, admin):
    memory = reviewer.save("One\r\nTwo\r\nThree")
    form = form_in(reviewer.web.get(f"/memories/{memory.pk}/edit/"), "edit/")
    edit(admin, memory, body="One\r\nTwo\r\nTres")

    assert "joined with an edit" in form.send(reviewer, body="Uno\nTwo\nThree").text
    assert fresh(memory).body == "Uno\r\nTwo\r\nTres"


@pytest.mark.parametrize(
    ("start", "typed", "warning"),
    [
        ({"private": True}, {"private": None}, "would be shared with the whole team"),
        ({"project": "vault"}, {"project": "valut"}, "would leave the restricted project"),
    ],
)
def test_the_editor_widens_only_when_confirmed(vault, reviewer, outsider, start, typed, warning):
    memory = reviewer.save(**start)

    asked = form_in(reviewer.web.get(f"/memories/{memory.pk}/edit/"), "edit/").send(reviewer, **typed)

    assert warning in asked.text
    assert not access.visible(outsider.actor).exists() and not access.project_named("valut")
    form = form_in(asked, "edit/")
    [confirmation] = form.choices["widen"]
    assert form.send(reviewer, widen=confirmation, project="elsewhere").status_code == 409
    form.send(reviewer, widen=confirmation)
    assert access.visible(outsider.actor).get() == memory


def test_a_proposed_move_out_of_a_restricted_project_is_approved_only_on_its_card(vault, reviewer, writer):
    memory, _ = reviewer.save(project="vault"), reviewer.save("Other.")
    edit(writer, memory, project="shop")
    page = reviewer.web.get("/review/")

    items = page.context["cards"][0].key.item
    assert "Approved 0 of 1" in reviewer.web.post("/review/approve/", {"items": items}, headers=HTMX).text
    assert 'data-confirm="&#x27;' in page.text
    form_in(page, "v0/approve/").send(reviewer)
    assert fresh(memory).project.name == "shop"


def test_the_delivery_is_set_in_the_editor_and_on_the_page(reviewer):
    memory = reviewer.save()

    form_in(reviewer.web.get(f"/memories/{memory.pk}/edit/"), "edit/").send(reviewer, delivery="lead")
    assert fresh(memory).delivery == "lead"
    form_in(reviewer.web.get(memory.get_absolute_url()), "delivery/").send(reviewer, delivery="search")
    assert fresh(memory).delivery == "search"


def test_a_cards_form_shows_what_a_newer_revision_takes_out(reviewer, writer):
    memory = reviewer.save("Deploy with make.\nNever on Fridays.")
    edit(writer, memory, body="Deploy with just.\nNever on Fridays.")
    link = form_in(reviewer.web.get("/review/"), "v0/approve/").action.replace("approve", "edit")

    edit(writer, memory, body="Deploy with just.")

    assert "Fridays" in reviewer.web.get(link, headers=HTMX).text


@pytest.mark.parametrize("address", ["/memories/{}/edit/", "/admin/memories/memory/{}/change/"])
def test_a_reviewer_edits_the_teams_text_while_their_own_agents_change_waits(admin, address):
    memory = admin.save("Deploy with make.\nFrom main.\nNever on Fridays.")
    actions.update_memory(admin.actor.proposing(), memory.pk, {"body": "Deploy with make.\nFrom main."})
    address = address.format(memory.pk)

    [form] = [one for one in forms_in(admin.web.get(address).text, address) if "body" in one.values]
    form.send(admin, body=form.values["body"].replace("make", "just"))

    assert fresh(memory).body == "Deploy with just.\nFrom main.\nNever on Fridays."
    actions.approve_memory(admin.actor, memory.pk)
    assert fresh(memory).body == "Deploy with just.\nFrom main."
