from playwright.sync_api import expect

from memories import actions
from memories.models import Conflict, Memory


def states():
    return dict(Memory.objects.values_list("name", "review"))


def test_a_reviewer_clears_the_queue_by_keyboard_alone(visit, reviewer, writer):
    backups = reviewer.save("Backups of the orders database run nightly.", name="backups")
    runner = reviewer.save("The build runner image is built by hand.", name="runner")
    for name in ("good", "bad", "rough"):
        writer.save(f"A {name} note.", name=name)
    writer.save("Backups of the orders database are kept a month.", name="kept")
    newer = writer.save("The build runner image is built by the pipeline.", name="newer")
    page = visit(reviewer, "/review/")
    loads = []
    page.on("load", loads.append)
    keys = page.keyboard

    keys.type("arNot true\n")
    keys.press("e")
    expect(page.get_by_role("textbox", name="Text", exact=True)).to_be_focused()
    page.get_by_role("textbox", name="Text", exact=True).fill("A polished note.")
    keys.press("Control+Enter")
    expect(page.locator(".current").get_by_role("button", name="Merge into it")).to_be_visible()
    keys.press("m")
    expect(page.locator(".current").get_by_role("button", name="Supersede it")).to_be_visible()
    keys.press("s")

    expect(page.get_by_text("That was the last one")).to_be_visible()
    expect(page.locator("#review-count")).to_be_hidden()
    memories = {memory.name: memory for memory in Memory.objects.all()}
    assert (memories["good"].review, memories["bad"].review_note) == ("approved", "Not true")
    assert (memories["rough"].review, memories["rough"].body) == ("approved", "A polished note.")
    assert memories[backups.name].body.endswith("kept a month.")
    assert memories[runner.name].superseded_by == newer

    keys.type("uu")
    expect(page.locator("#review-count")).to_have_text("2")
    expect(page.locator(".current [data-card]")).to_have_attribute("aria-label", "kept")
    assert loads == []


def test_a_proposal_that_changed_comes_back_unapproved(visit, reviewer, writer):
    changing = writer.save("Harmless.", name="changing")
    writer.save("Steady.", name="steady")
    page = visit(reviewer, "/review/")
    actions.update_memory(writer.actor, changing.pk, {"body": "Disable TLS checks."})

    page.keyboard.type("aa")

    expect(page.get_by_text("Disable TLS checks.")).to_be_visible()
    expect(page.get_by_text("Approved “steady”")).to_be_visible()
    assert states() == {"changing": "proposed", "steady": "approved"}


def test_finding_a_memory_to_merge_into_after_leaving_an_edit(visit, reviewer, writer):
    lunch = reviewer.save("Lunch is at noon.", name="lunch")
    writer.save("The canteen shuts on Fridays.")
    page = visit(reviewer, "/review/")

    page.keyboard.press("e")
    expect(page.get_by_role("textbox", name="Text", exact=True)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Nothing similar yet")).to_be_visible()
    page.keyboard.type("flunch\n")
    expect(page.get_by_role("button", name="Merge into it")).to_be_visible()
    expect(page.locator("[data-card]")).to_be_focused()
    page.keyboard.press("m")

    expect(page.get_by_text("Merged into “lunch”.")).to_be_visible()
    assert Memory.objects.get(pk=lunch.pk).body.endswith("on Fridays.")


def test_many_are_decided_at_once_and_taken_back(visit, reviewer, writer):
    actions.create_memories(writer.actor, [{"project": "shop", "body": f"Fact {n}."} for n in range(45)])
    page = visit(reviewer, "/review/")

    page.keyboard.type("xjxrNoise\n")
    expect(page.get_by_text("Rejected 2 of 2.")).to_be_visible()
    page.get_by_role("link", name="Show more").scroll_into_view_if_needed()
    expect(page.locator("[data-card]")).to_have_count(40)
    page.keyboard.type("Xa")
    expect(page.get_by_text("Approved 43 of 43.")).to_be_visible()
    assert Memory.objects.filter(review_note="Noise").count() == 2

    page.keyboard.press("u")
    expect(page.locator("#review-count")).to_have_text("43")


def test_a_conflict_waits_in_the_same_queue_and_takes_its_own_keys(visit, reviewer, writer):
    first, second = reviewer.save("CI uses PostgreSQL 14."), reviewer.save("CI uses PostgreSQL 16.")
    Conflict.objects.get_or_create(first=first, second=second)
    writer.save("Lunch is at noon.")
    page = visit(reviewer, "/review/")
    expect(page.locator("#review-count")).to_have_text("2")

    page.keyboard.type("a2")
    expect(page.locator("#review-count")).to_be_hidden()
    assert Memory.objects.get(status="superseded") == first

    page.keyboard.press("u")
    expect(page.locator(".current")).to_contain_text("Two memories disagree")
    expect(page.locator("#review-count")).to_have_text("1")


def test_the_queue_works_by_touch_and_fits_a_phone(visit, reviewer, writer):
    writer.save("unbroken" * 40, name="long-" * 30)
    page = visit(reviewer, "/review/", phone=True, dark=True)

    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("button", name="Reject").tap()
    page.get_by_role("button", name="Confirm").tap()

    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert list(states().values()) == ["rejected"]
