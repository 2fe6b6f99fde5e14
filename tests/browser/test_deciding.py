"""Back, two tabs, a double click, a slow link, a sign-in that ends, and a phone."""

import shutil

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from memories import actions
from memories.models import Conflict, Memory, Revision
from tests.browser.conftest import Visits, wait_until


@pytest.fixture(params=["cache on", "cache off"])
def visit_with_back(request, visit, chromium):
    """Playwright turns the back/forward cache off, so having it takes another browser."""
    if request.param == "cache off":
        yield visit
        return
    browser = chromium.browser_type.launch(
        executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
        channel="chromium",
        ignore_default_args=["--disable-back-forward-cache"],
    )
    yield Visits(browser, visit.address)
    browser.close()


def body():
    return Memory.objects.earliest("pk").body


def text_box(page):
    return page.get_by_role("textbox", name="Text", exact=True)


def save(page):
    page.get_by_role("button", name="Save").click()


def test_back_in_the_editor_keeps_a_teammates_edit(request, visit_with_back, reviewer, admin):
    memory = reviewer.save("One\nTwo\nThree\nFour\nFive")
    page = visit_with_back(reviewer, f"/memories/{memory.pk}/edit/")
    page.evaluate("window.wasHere = true")
    text_box(page).fill("Uno\nTwo\nThree\nFour\nFive")
    save(page)
    expect(page.get_by_text("Saved.")).to_be_visible()
    actions.update_memory(admin.actor, memory.pk, {"body": "Uno\nTwo\nTres\nFour\nFive"})

    # Playwright's locators lose a page that comes from the cache, so scripts stand in for the hands here.
    script = page.context.new_cdp_session(page)

    def run(code):
        return script.send("Runtime.evaluate", {"expression": code})["result"].get("value")

    run("history.back()")
    wait_until(page, lambda: run("location.pathname.endsWith('edit/') && document.readyState === 'complete'"))
    assert run("Boolean(window.wasHere)") == ("cache on" in request.node.name)
    run("id_body.value = id_body.value.replace('Five', 'Cinco'); id_body.form.requestSubmit()")
    wait_until(page, lambda: run("document.body.innerText.includes('Saved.')"))

    assert body() == "Uno\nTwo\nTres\nFour\nCinco"


def test_unsaved_text_comes_back_with_the_version_it_started_from(visit, reviewer, admin):
    memory = reviewer.save("One\nTwo\nThree")
    page = visit(reviewer, f"/memories/{memory.pk}/edit/")
    page.on("dialog", lambda dialog: dialog.accept())
    text_box(page).fill("Uno\nTwo\nThree")
    page.goto("/mine/")
    actions.update_memory(admin.actor, memory.pk, {"body": "One\nTwo\nTres"})

    page.go_back()
    expect(page.get_by_text("Your unsaved text is back")).to_be_visible()
    save(page)

    expect(page.get_by_text("joined with an edit")).to_be_visible()
    assert body() == "Uno\nTwo\nTres"
    page.get_by_role("link", name="Edit").click()
    expect(text_box(page)).to_have_value("Uno\nTwo\nTres")


@pytest.mark.parametrize("place", ["editor", "card"])
def test_text_outlives_the_sign_in(visit, reviewer, writer, place):
    memory = writer.save("Short.")
    page = visit(reviewer, "/review/" if place == "card" else f"/memories/{memory.pk}/edit/")
    if place == "card":
        page.keyboard.press("e")
    expect(page.locator("form .agent-line")).to_be_visible()
    Session.objects.all().delete()
    text_box(page).fill("An hour's work.")
    expect(page.get_by_text("You are signed out").first).to_be_visible()

    save(page)
    page.locator("[name=login], [name=username]").fill("reviewer")
    page.locator("[name=password]").fill("reviewer-password")
    page.keyboard.press("Enter")
    if place == "card":
        page.get_by_role("link", name="Edit").click()

    expect(text_box(page)).to_have_value("An hour's work.")
    save(page)
    expect(page.get_by_text("Edited and approved" if place == "card" else "Saved.")).to_be_visible()
    assert body() == "An hour's work."


def test_two_tabs_on_one_card_lose_no_text_and_decide_once(visit, reviewer, writer):
    writer.save("Rough.", name="note")
    first = visit(reviewer, "/review/")
    second = first.context.new_page()
    second.goto("/review/")
    second.keyboard.press("e")
    text_box(second).fill("Polished.")

    first.keyboard.press("a")
    expect(first.get_by_text("Approved “note”")).to_be_visible()
    save(second)

    expect(second.get_by_text("no longer waits")).to_be_visible()
    expect(text_box(second)).to_have_value("Polished.")
    assert (body(), Revision.objects.count()) == ("Rough.", 2)


def test_a_merge_in_one_tab_comes_back_joined_with_an_edit_from_another(visit, reviewer):
    first, second = (
        reviewer.save("CI uses PostgreSQL 14.\nOwner Ana.\nNightly."),
        reviewer.save("CI uses PostgreSQL 16."),
    )
    Conflict.objects.get_or_create(first=first, second=second)
    page = visit(reviewer, "/review/")
    page.keyboard.press("m")
    page.locator("textarea").fill("CI uses PostgreSQL 16.\nOwner Ana.\nNightly.")
    actions.update_memory(reviewer.actor, first.pk, {"body": "CI uses PostgreSQL 14.\nOwner Ana.\nHourly."})

    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator("textarea")).to_have_value("CI uses PostgreSQL 16.\nOwner Ana.\nHourly.")
    page.locator("textarea").press("Control+Enter")

    expect(page.get_by_text("Merged into")).to_be_visible()
    assert body() == "CI uses PostgreSQL 16.\nOwner Ana.\nHourly."


def test_a_double_click_decides_one_card(visit, reviewer, writer):
    for name in ("first", "second"):
        writer.save(f"The {name} note.", name=name)
    page = visit(reviewer, "/review/")

    page.get_by_role("button", name="Approve").locator("visible=true").first.dblclick()
    expect(page.get_by_text("Approved “first”")).to_be_visible()
    # As if the next card's button had moved under the pointer between the two halves.
    page.get_by_role("button", name="Approve").locator("visible=true").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("button", name="Undo u").click()

    expect(page.locator("[data-card]")).to_have_count(2)
    assert list(Revision.objects.order_by("pk").values_list("action", flat=True))[2:] == [
        "approved",
        "undone",
    ]


def test_what_is_typed_right_after_e_is_text(visit, reviewer, writer):
    for name in ("first", "second"):
        writer.save(f"The {name} note.", name=name)
    page = visit(reviewer, "/review/")
    page.keyboard.press("a")
    expect(page.get_by_text("Approved “first”")).to_be_visible()
    held = []
    page.route("**/edit/", lambda route: held.append(route))

    page.keyboard.type("e Run it as u/r")
    wait_until(page, lambda: held)
    held[0].continue_()

    expect(text_box(page)).to_have_value("The second note. Run it as u/r")
    assert list(Memory.objects.order_by("pk").values_list("review", flat=True)) == ["approved", "proposed"]


def test_on_a_phone_the_result_is_in_view(visit, reviewer, writer):
    for name in ("first", "second", "third"):
        writer.save("\n".join(f"Line {n} of the {name}." for n in range(45)), name=name)
    page = visit(reviewer, "/review/", phone=True)

    page.get_by_role("button", name="Approve").locator("visible=true").first.tap()
    expect(page.get_by_text("Approved “first”")).to_be_in_viewport()

    actions.update_memory(writer.actor, Memory.objects.get(name="second").pk, {"pinned": True})
    page.wait_for_timeout(400)
    page.get_by_role("button", name="Approve").locator("visible=true").first.tap()
    expect(page.locator("[data-problem]")).to_be_in_viewport()
    expect(page.locator("#toasts")).to_be_empty()

    visit.expect_error("400")
    page.goto("/memories/new/?project=shop&body=Text")
    page.get_by_label("Triggers").fill("whenever")
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_text("Start each line")).to_be_in_viewport()


def test_the_editor_shows_the_agents_line_as_you_type(visit, reviewer):
    page = visit(
        reviewer, "/memories/new/?project=shop&body=Always pass the wait flag to helm. Else it hangs."
    )
    expect(page.locator(".agent-line")).to_contain_text("Always pass the wait flag to helm. (It has no")

    page.get_by_label("Description").fill("Helm needs --wait")

    expect(page.locator(".agent-line")).to_have_text("Agents' line: Helm needs --wait")
