import json
import subprocess

from playwright.sync_api import expect

from tests.laptop import EXECUTABLE, Laptop


def log_in(visit, person, laptop):
    command = [EXECUTABLE, "login", visit.address]
    with subprocess.Popen(command, env=laptop.env, stdout=subprocess.PIPE, encoding="utf-8") as login:
        try:
            page = visit(person, login.stdout.readline().split()[1])
            assert page.locator("dd code").inner_text() in login.stdout.readline()

            page.get_by_role("button", name="Connect", exact=True).click()

            assert "as writer" in login.communicate(timeout=60)[0]
        finally:
            login.kill()
    return page


def test_login_through_the_browser_and_again_leaves_one_live_token(visit, writer, tmp_path):
    laptop = Laptop(tmp_path)
    log_in(visit, writer, laptop)
    page = log_in(visit, writer, laptop)

    expect(page.get_by_role("heading", name="Connected")).to_be_visible()
    token = json.loads((laptop.home / ".hippocampus/config.json").read_text())["token"]
    page.goto("/machines/")
    expect(page.get_by_role("row", name="writer")).to_contain_text("none yet")
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)
    expect(page.get_by_role("row", name="writer")).to_contain_text(token[:10])
