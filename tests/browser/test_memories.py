import re

from playwright.sync_api import expect

from memories.models import Memory


def test_search_as_you_type_then_try_a_prompt(visit, reviewer):
    reviewer.save("The Kubernetes pool on node-07 has 20 connections.", name="pool")
    reviewer.save("Lunch is at noon.", name="lunch")
    page = visit(reviewer)

    page.get_by_role("searchbox").press_sequentially("kuber")
    expect(page).to_have_url(re.compile("q=kuber"))
    expect(page.locator("mark")).to_have_text("Kubernetes")
    expect(page.get_by_role("link", name="lunch")).to_be_hidden()
    page.get_by_text("Why this result").click()
    expect(page.get_by_text("Words matched")).to_be_visible()

    page.get_by_label("Prompt").fill("How many connections has the pool on node-07?")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#recalled pre")).to_contain_text("has 20 connections")


def test_writing_a_memory_with_link_completion_and_preview(visit, reviewer):
    reviewer.save("Twenty connections.", name="connection-pool")
    page = visit(reviewer, "/memories/new/?project=shop")

    page.get_by_label("Text").press_sequentially("**See** [[pool")
    expect(page.get_by_role("option", name="connection-pool")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#preview strong")).to_have_text("See")
    expect(page.locator("#preview a")).to_have_text("connection-pool")
    page.keyboard.press("Control+Enter")

    expect(page.get_by_text("Saved.")).to_be_visible()
    page.locator(".prose a").click()
    expect(page.get_by_role("heading", name="connection-pool")).to_be_visible()


def test_two_people_edit_at_once_and_neither_loses_text(visit, reviewer, admin):
    memory = reviewer.save("Port 1.")
    first, second = (visit(person, f"/memories/{memory.pk}/edit/") for person in (reviewer, admin))

    for page, text in ((first, "Port 2."), (second, "Port 3.")):
        page.get_by_label("Text").fill(text)
        with page.expect_navigation():
            visit.expect_error("409")
            page.get_by_role("button", name="Save").click()

    assert "Port 2.\n=======\nPort 3." in second.get_by_label("Text").input_value()
    second.get_by_label("Text").fill("Ports 2 and 3.")
    second.get_by_role("button", name="Save").click()
    expect(second.get_by_text("Saved.")).to_be_visible()
    assert Memory.objects.get().body == "Ports 2 and 3."


def test_hostile_text_stays_text(visit, reviewer, writer):
    attack = "<img src=x onerror=console.error(1)><script>console.error(2)</script>"
    memory = writer.save(f"{attack} ![p](/pixel.png)", name=attack, description=attack, tags=[attack])
    page = visit(reviewer, "/review/")

    for path in ("/review/", memory.get_absolute_url(), f"/memories/{memory.pk}/edit/"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(attack)
        expect(page.locator("main img, main script")).to_have_count(0)
