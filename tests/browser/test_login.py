import json
import subprocess

from playwright.sync_api import expect

from tests.laptop import EXECUTABLE, Laptop


def test_login_through_the_browser(visit, writer, tmp_path):
    laptop = Laptop(tmp_path)
    command = [EXECUTABLE, "login", visit.address]
    with subprocess.Popen(command, env=laptop.env, stdout=subprocess.PIPE, encoding="utf-8") as login:
        try:
            page = visit(writer, login.stdout.readline().split()[1])
            assert page.locator("dd code").inner_text() in login.stdout.readline()

            page.get_by_role("button", name="Connect", exact=True).click()

            assert "as writer" in login.communicate(timeout=60)[0]
        finally:
            login.kill()
    assert json.loads((laptop.home / ".hippocampus/config.json").read_text())["token"].startswith("hippo_")
    page.goto("/machines/")
    expect(page.get_by_role("row", name="writer")).to_contain_text("none yet")
