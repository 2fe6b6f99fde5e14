from playwright.sync_api import expect


def test_reading_narrowing_and_printing_on_a_phone(visit, reviewer):
    reviewer.save("Nobody is on call.", description=f"No Friday deploys of {'x' * 120}", tags=["rule", "ops"])
    reviewer.save("It retries for days.", description="Webhooks come twice", tags=["gotcha"])
    page = visit(reviewer, "/handbook/")
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("link", name="shop").click()
    reason = page.locator("#rules").get_by_text("Nobody is on call.")

    expect(reason).to_be_hidden()
    page.get_by_role("button", name="Open all").click()
    expect(reason).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.emulate_media(media="print")
    expect(page.get_by_role("navigation")).to_have_count(0)
    expect(reason).to_be_visible()

    page.emulate_media(media="screen")
    page.get_by_role("link", name="#ops").click()
    expect(page.get_by_role("heading", level=2)).to_have_text(["Rules"])
