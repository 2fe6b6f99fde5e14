"""How smoothly /graph/ draws in Chromium while it settles, pans and zooms."""

import argparse
import random
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Server
from memories import limits

PROJECTS = 12
_PASSWORD = "a password for the benchmark"

# Notes the time at which each frame begins, and how long the page's own drawing takes in it.
_WATCH = """
window.frameLog = [];
window.request = window.requestAnimationFrame;
window.requestAnimationFrame = (draw) => request((time) => {
  const start = performance.now();
  draw(time);
  frameLog.push([time, performance.now() - start]);
});
"""
# One key a frame, back and forth, so that the graph stays in view.
_PRESS = """async (keys) => {
  for (let frame = 0; frame < 180; frame++) {
    const key = keys[Math.floor(frame / 4) % 2];
    document.querySelector("canvas").dispatchEvent(new KeyboardEvent("keydown", {key}));
    await new Promise((done) => request(done));
  }
}"""


def fill(server: Server, size: int) -> None:
    """Each memory links to one or two earlier ones, nine times in ten within its project."""
    chance, notes = random.Random(1), []
    for number in range(size):
        near = range(number % PROJECTS, number + 1, PROJECTS)
        targets = [
            chance.choice(near if chance.random() < 0.9 else range(size)) for _ in range(chance.randint(1, 2))
        ]
        links = " ".join(f"[[note-{target}]]" for target in targets)
        notes.append(
            {"project": f"project-{number % PROJECTS}", "name": f"note-{number}", "body": f"{number} {links}"}
        )
    with server.client() as api:
        for start in range(0, size, limits.BATCH):
            api.post(
                "memories/bulk/", json={"memories": notes[start : start + limits.BATCH]}
            ).raise_for_status()


def _browser_cpu_seconds() -> float:
    browser = [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name()]
    return sum(sum(process.cpu_times()[:2]) for process in browser)


@contextmanager
def measured(page: Page, phase: str) -> Iterator[None]:
    page.evaluate("frameLog.length = 0")
    before = _browser_cpu_seconds()
    yield
    spent, frames = _browser_cpu_seconds() - before, page.evaluate("frameLog")
    rate = 1000 * (len(frames) - 1) / (frames[-1][0] - frames[0][0])
    script = statistics.median(milliseconds for _, milliseconds in frames)
    print(f"| {phase} | {rate:.0f} | {script:.1f} | {1000 * spent / len(frames):.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.graph_frames", description=__doc__)
    parser.add_argument("--memories", type=int, default=2_000)
    parser.add_argument("--screenshot", type=Path, help="Save the settled graph here.")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        sync_playwright() as playwright,
    ):
        fill(server, options.memories)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=server.url, viewport={"width": 1280, "height": 800})
        page.goto(server.run("user", "password", "admin").stdout.strip())
        page.fill("[name=password1]", _PASSWORD)
        page.fill("[name=password2]", _PASSWORD)
        page.click("button.primary")
        page.add_init_script(_WATCH)
        page.goto("/graph/")
        page.locator("#graph[aria-busy]").wait_for()
        print(page.inner_text("#summary"))
        print(
            "\n| While it | Frames a second | Script ms a frame | Browser CPU ms a frame |\n|---|---|---|---|"
        )
        with measured(page, "settles"):
            page.locator("#graph[aria-busy=false]").wait_for(timeout=120_000)
        if options.screenshot:
            page.screenshot(path=options.screenshot)
        for phase, keys in (("pans", ["ArrowLeft", "ArrowRight"]), ("zooms", ["+", "-"])):
            with measured(page, phase):
                page.evaluate(_PRESS, keys)


if __name__ == "__main__":
    main()
