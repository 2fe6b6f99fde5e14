import os
import re
import signal
import subprocess
import tomllib
from importlib.resources import files

import httpx

from benchmarks.harness import EXECUTABLE, free_port, wait_for

PAGES = {
    "/": "flaky-checkout-test",
    "/review/": "coupon-stacking",
    "/graph/data/": "checkout-flow",
    "/handbook/?project=shop": "Carts live in Redis",
    "/activity/": "proposed an edit of",
    "/handoffs/": "invoice PDFs",
    "/machines/": "admin-laptop",
    "/upkeep/": "node-version",
    "/review/?kind=upkeep": "session-expiry",
    "/tokens/": "github-actions",
    "/people/": "Open invitations",
    "/projects/": "shop-frontend",
}


def test_each_note_of_the_demo_has_a_line_of_its_own():
    projects = tomllib.loads((files("hippocampus.demo") / "notes.toml").read_text("utf-8"))

    lines = [note["description"] for notes in projects.values() for note in notes.values()]

    assert len(set(lines)) == len(lines)


def test_the_demo_fills_every_page_and_leaves_nothing_behind(tmp_path):
    real, scratch, url = tmp_path / "real", tmp_path / "scratch", f"http://127.0.0.1:{free_port()}"
    scratch.mkdir()
    env = os.environ | {"HIPPOCAMPUS_DATA": str(real), "TMPDIR": str(scratch)}
    command = [EXECUTABLE, "demo", "--bind", url.removeprefix("http://")]
    with (
        subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as demo,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as browser,
    ):
        try:
            password = re.search(r"password (\w+)", demo.stdout.readline() + demo.stdout.readline())[1]
            wait_for(lambda: browser.get("/accounts/login/"))
            form = {
                "login": "admin",
                "password": password,
                "csrfmiddlewaretoken": browser.cookies["csrftoken"],
            }
            browser.post("/accounts/login/", data=form)

            assert [path for path, text in PAGES.items() if text not in browser.get(path).text] == []
        finally:
            demo.send_signal(signal.SIGINT)

    assert (demo.returncode, real.exists(), list(scratch.iterdir())) == (0, False, [])
