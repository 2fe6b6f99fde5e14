from playwright.sync_api import expect

from tests.memories.recall.test_strengths import fill


def test_a_tried_prompt_shows_all_three_strengths_and_a_note_can_be_called_irrelevant(visit, reviewer):
    fill(reviewer, 30)
    page = visit(reviewer, "/", phone=True)

    page.get_by_label("Prompt").fill("why does the ledger count each coupon twice?")
    page.get_by_role("button", name="Try it").click()

    for strength in ("Whole notes", "Leads", "Briefing: lines"):
        expect(page.locator("#recalled summary", has_text=strength)).to_be_visible()
    page.locator("#recalled li a").first.click()
    page.get_by_role("button", name="Irrelevant").click()
    expect(page.get_by_text("You said irrelevant.")).to_be_visible()
