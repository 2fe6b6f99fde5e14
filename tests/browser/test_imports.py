from playwright.sync_api import expect

from connectors.importing import uploads
from memories.models import Memory
from tests.connectors.importing.samples import GUIDE

FILE = {"name": "AGENTS.md", "mimeType": "text/markdown", "buffer": GUIDE.encode()}


def test_a_file_is_previewed_and_then_imported_without_choosing_it_again(visit, writer):
    page = visit(writer, "/import/")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose a file")
    page.get_by_label("File").set_input_files(FILE)
    page.get_by_label("Project").fill("shop")

    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#answer")).to_contain_text("shop/testing-never-mock")
    assert not Memory.objects.exists()
    page.get_by_role("button", name="Import", exact=True).click()

    expect(page.locator("#answer")).to_contain_text("3 sent for review")
    expect(page.locator("#recent")).to_contain_text("AGENTS.md")
    assert Memory.objects.count() == 3


def test_a_long_import_shows_its_progress_until_it_is_done(visit, writer, run_jobs, monkeypatch):
    monkeypatch.setattr(uploads, "_AT_ONCE_BYTES", 10)
    page = visit(writer, "/import/", phone=True)
    page.get_by_label("File").set_input_files(FILE)

    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar", name="Progress")).to_be_visible()
    run_jobs()

    expect(page.locator("#answer")).to_contain_text("Imported AGENTS.md")
    page.reload()
    expect(page.locator("#answer")).to_contain_text("Imported AGENTS.md")
