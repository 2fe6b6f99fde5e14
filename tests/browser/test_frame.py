from playwright.sync_api import expect


def test_a_missing_page_keeps_the_header_and_its_count(visit, reviewer, writer):
    writer.save()
    visit.expect_error("404")

    page = visit(reviewer, "/nowhere/")

    expect(page.get_by_role("heading", name="Not found")).to_be_visible()
    expect(page.locator("#review-count")).to_have_text("1")


def test_the_chosen_theme_outlasts_the_page(visit, writer):
    visit.expect_error("404")
    page = visit(writer, "/nowhere/")

    page.get_by_label("Settings of writer").click()
    page.get_by_role("button", name="Switch light and dark").click()
    page.reload()

    expect(page.locator("html")).to_have_css("color-scheme", "dark")
