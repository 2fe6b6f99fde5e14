import re

from playwright.sync_api import expect

from api.models import Token
from hippocampus import addresses
from tests.cast import Api
from tests.hippocampus.team.conftest import provider  # noqa: F401
from tests.hippocampus.team.visitors import PASSWORD, invitation_link


def make_account(page, name):
    page.get_by_label("User name").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Connect an agent")).to_be_visible()


def test_from_the_set_up_link_to_a_teammates_connected_agent_and_their_leaving(visit):
    first = visit(None, addresses.setup_link().removeprefix(addresses.base_url()))
    make_account(first, "founder")
    first.get_by_role("link", name="invite them").click()
    first.get_by_label("Role", exact=True).select_option("reviewer")
    first.get_by_role("button", name="Make the link").click()

    second = visit(None, first.locator(".fresh code").inner_text(), phone=True, dark=True)
    expect(second.get_by_text("founder invited you")).to_contain_text("as reviewer")
    make_account(second, "newcomer")
    second.get_by_label("Name this machine or agent").fill("laptop")
    second.keyboard.press("Enter")
    expect(second.get_by_text("Waiting for the agent")).to_be_visible()
    agent = Api(re.search(r"hippo_[\w-]+", second.locator("pre").first.inner_text())[0])
    assert agent.get("memories/").status_code == 200
    expect(second.get_by_text("Connected.")).to_be_visible()

    first.goto("/people/")
    first.get_by_role("link", name="Disable newcomer").click()
    first.get_by_role("button", name="Disable newcomer").click()
    expect(first.get_by_text("Their memories stay")).to_contain_text("newcomer is disabled")
    second.goto("/tokens/")
    expect(second.get_by_role("heading", name="Sign in")).to_be_visible()
    assert agent.get("memories/").status_code == 401


def test_a_double_click_makes_one_account_and_a_reload_no_second_token(visit, admin):
    page = visit(None, invitation_link(admin))
    page.get_by_label("User name").fill("newcomer")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)

    page.get_by_role("button", name="Create the account").dblclick(delay=20)
    page.get_by_label("Name this machine or agent").fill("laptop")
    page.keyboard.press("Enter")
    shown = page.locator("pre").first.inner_text()
    page.reload()

    expect(page.locator("pre").first).to_have_text(shown)
    assert Token.objects.count() == 1


def test_connecting_a_provider_signing_out_and_coming_back_through_it(visit, writer, provider):  # noqa: F811
    page = visit(None, "/account/")
    page.get_by_label("User name").fill("writer")
    page.get_by_label("Password").fill("writer-password")
    page.keyboard.press("Enter")
    page.get_by_role("listitem").filter(has_text="Single sign-on").get_by_role("link", name="Connect").click()
    page.get_by_role("button", name="Continue with single sign-on").click()
    expect(page.get_by_role("button", name="Disconnect")).to_be_visible()

    page.get_by_label("Settings of writer").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto("/tokens/")
    page.get_by_role("button", name="Continue with single sign-on").click()

    expect(page.get_by_role("heading", name="Tokens", exact=True)).to_be_visible()


def test_no_page_is_wider_than_a_phone_with_long_names(visit, admin):
    project = admin.save(project="p" * 100, name="n" * 200).project
    admin.api_with("read", name="t" * 200, projects=[project.name])
    page = visit(admin, "/account/", phone=True)

    for path in ("/tokens/", "/people/", "/projects/", f"/projects/{project.pk}/", "/activity/", "/graph/"):
        page.goto(path)
        expect(page.locator(".plots[aria-busy]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], path
