from playwright.sync_api import expect

from tests.browser.conftest import wait_until


def picture(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")


def test_finding_panning_zooming_and_clicking_through(visit, reviewer):
    target = reviewer.save("On node-07.", project="infra", name="<b>database</b>", status="pending")
    reviewer.save("Uses [[infra/b-database-b]].", name="checkout")
    page = visit(reviewer, "/graph/")
    expect(page.locator("#summary")).to_have_text("2 memories, 1 link.")
    expect(page.locator("#graph")).to_have_attribute("aria-busy", "false")
    by_project = picture(page)
    page.get_by_label("Colour").select_option("status")
    expect(page.locator("#legend button")).to_have_text(["pending1", "active1"])
    wait_until(page, lambda: picture(page) != by_project)

    page.get_by_label("Find a memory").fill("DATAB")
    page.get_by_role("button", name="<b>database</b>").click()
    expect(page.locator("#selected h2")).to_have_text("<b>database</b>")
    page.keyboard.press("Escape")
    expect(page.locator("#selected")).to_be_hidden()

    # The match was centred. Dragging the background takes it along, and zooming keeps it under the mouse.
    box = page.locator("canvas").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 10, y)
    page.mouse.down()
    page.mouse.move(box["x"] + 110, y + 50, steps=3)
    page.mouse.up()
    page.mouse.move(x + 100, y + 50)
    panned = picture(page)
    page.mouse.wheel(0, 200)
    wait_until(page, lambda: picture(page) != panned)
    page.mouse.click(x + 100, y + 50)
    page.get_by_role("link", name="Open", exact=True).click()

    expect(page).to_have_url(target.get_absolute_url())


def test_an_empty_graph_says_what_to_do_and_the_keyboard_reaches_a_memory(visit, reviewer):
    page = visit(reviewer, "/graph/")
    expect(page.get_by_text("Nothing to draw yet")).to_be_visible()
    memory = reviewer.save("PgBouncer listens on 6432.", name="pooling")
    reviewer.save("Photos are square.", name="photos")

    page.get_by_label("Find a memory").fill("pgbouncer")
    page.keyboard.press("Enter")
    expect(page.locator("#summary")).to_have_text("1 memory, 0 links.")
    page.locator("canvas").press("n")
    page.keyboard.press("Enter")

    expect(page).to_have_url(memory.get_absolute_url())


def test_a_neighbourhood_names_its_memories_on_the_canvas_and_in_a_list(visit, reviewer):
    reviewer.save("On node-07.", project="infra", name="database", description="<b>PostgreSQL</b>")
    centre = reviewer.save("Uses [[infra/database]].", name="checkout")
    reviewer.save("Leads to [[checkout]].", name="cart")
    reviewer.save("Fills the [[cart]].", name="catalogue")
    page = visit(reviewer, "/graph/")
    page.emulate_media(reduced_motion="reduce")
    page.add_init_script(
        "window.named = new Set(); CanvasRenderingContext2D.prototype.fillText = (text) => named.add(text)"
    )

    page.goto(f"{page.url}?around={centre.pk}")

    expect(page.locator("#neighbours :is(h3, li a)")).to_have_text(
        ["Links to", "infra/database", "Linked from", "cart", "Two links away", "catalogue"]
    )
    expect(page.locator("#neighbours")).to_contain_text("<b>PostgreSQL</b>")
    expect(page.locator("#graph")).to_have_attribute("aria-busy", "false")
    assert set(page.evaluate("[...named]")) == {"database", "checkout", "cart", "catalogue"}
