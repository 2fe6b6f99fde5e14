"""A real Chromium on a live test server. Any console error fails the test."""

import re
import shutil
from pathlib import Path

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

SCREENSHOTS = Path("test-results")
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
_failed = pytest.StashKey[bool]()

expect.set_options(timeout=15_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    item.stash[_failed] = item.stash.get(_failed, False) or report.failed
    return report


@pytest.fixture(scope="package")
def chromium():
    """Playwright keeps an event loop running in this thread, so it must stop before other packages' tests."""
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Django takes that loop for async code, and would refuse every query.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        # Without one on PATH, Playwright uses the one from `playwright install chromium`.
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=found)
        yield browser
        browser.close()


def wait_until(page, condition):
    """Playwright calls handlers only while it is itself called, so the waiting goes through the page."""
    assert any(condition() or page.wait_for_timeout(100) for _ in range(150))


class Visits:
    def __init__(self, browser, address):
        self.browser, self.address = browser, address
        self.pages, self.errors, self.expected_errors = [], [], []

    def __call__(self, person, path="/", *, phone=False, dark=False):
        """Open a page as `person`, or signed out for None."""
        context = self.browser.new_context(
            base_url=self.address,
            viewport=PHONE if phone else DESKTOP,
            has_touch=phone,
            is_mobile=phone,
            color_scheme="dark" if dark else "light",
        )
        if person:
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies(
                [{"name": name, "value": person.web.cookies[name].value, "url": self.address}]
            )
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.pages.append(page)
        page.goto(path)
        return page

    def expect_error(self, pattern):
        """Chromium logs every 4xx answer as an error, so a test that provokes one says so."""
        self.expected_errors.append(pattern)

    def unexpected_errors(self):
        return [text for text in self.errors if not any(re.search(p, text) for p in self.expected_errors)]


@pytest.fixture
def visit(request, chromium, live_server, transactional_db):
    visits = Visits(chromium, live_server.url)
    yield visits
    for number, page in enumerate(visits.pages):
        if request.node.stash.get(_failed, False) or visits.unexpected_errors():
            page.screenshot(path=SCREENSHOTS / f"{request.node.name}-{number}.png", full_page=True)
        page.context.close()
    assert visits.unexpected_errors() == []
