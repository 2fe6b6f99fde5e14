import os
import re
import runpy
from pathlib import Path

import pytest

from connectors.agents.settings import all_settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts/write_reference.py"))

    assert script["PAGE"].read_text() == script["render"](), "Run scripts/write_reference.py."


@pytest.fixture(scope="module")
def configuration():
    return runpy.run_path(str(ROOT / "scripts/write_configuration.py"))


def test_the_configuration_page_is_current(configuration):
    assert configuration["PAGE"].read_text() == configuration["render"](), (
        "Run scripts/write_configuration.py."
    )


def test_the_configuration_page_lists_the_variables_that_are_read_and_no_others(configuration, monkeypatch):
    # The settings put some names together as they load, so their lookups are watched too.
    looked_up, look_up = set(), type(os.environ).__getitem__
    with monkeypatch.context() as patch:
        # A library that copies the environment looks up all that is set, the tests' own variables too.
        for name in [name for name in os.environ if name.startswith("HIPPOCAMPUS_TEST_")]:
            patch.delenv(name)
        patch.setattr(
            type(os.environ), "__getitem__", lambda self, name: looked_up.add(name) or look_up(self, name)
        )
        for module in (ROOT / "hippocampus/settings").glob("[!_]*.py"):
            runpy.run_path(str(module))
    read = {*configuration["in_the_code"](), *(name for name in looked_up if name.startswith("HIPPOCAMPUS_"))}

    # Hugging Face's library reads HF_HOME for us.
    assert (read | {"HF_HOME"}) - configuration["NOT_SETTINGS"] == configuration["listed"](), (
        "Describe it in scripts/write_configuration.py."
    )


def test_the_configuration_page_lists_what_is_passed_on_to_agents(configuration):
    passed_on = {name for agent in all_settings().values() for name in agent.variables}

    assert {"COPILOT_PROVIDER_TYPE"} <= passed_on <= configuration["listed"]()


@pytest.mark.parametrize(
    "source",
    [
        'os.environ.get("NEW_ONE", "DEFAULT")',
        'os.environ["NEW_ONE"]',
        'os.getenv("NEW_ONE")',
        '"NEW_ONE" in os.environ',
        'folder_from("NEW_ONE", ".agent")',
        '_VARIABLE = "NEW_ONE"',
    ],
)
def test_each_way_of_reading_a_variable_is_found(configuration, source):
    assert set(configuration["read_by"](source)) == {"NEW_ONE"}


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)

    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
