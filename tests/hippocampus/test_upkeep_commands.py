import pytest
from click.testing import CliRunner
from django.utils.module_loading import import_string

from hippocampus.cli import cli
from hippocampus.server.upkeep import run_nightly
from hippocampus.server.worker import SCHEDULE
from memories.models.upkeep import Run
from memories.upkeep import staleness


@pytest.fixture
def run(monkeypatch):
    # The tests' settings and database are in place already.
    monkeypatch.setattr("hippocampus.cli.store.start_django", lambda: None)
    monkeypatch.setattr("hippocampus.operations.schema.migrate", lambda: None)
    return lambda command: CliRunner().invoke(cli, [command], catch_exceptions=False)


@pytest.fixture
def copies(reviewer):
    return [reviewer.save("Restart the invoice worker after a tax update.", name=name) for name in "ab"]


def test_the_worker_runs_upkeep_every_night():
    assert run_nightly in map(import_string, SCHEDULE)


def test_sleep_says_what_it_proposed(run, copies):
    assert "1 proposed for merging" in run("sleep").output
    assert "Nothing needed a change" in run("nightly").output


def test_a_step_that_fails_is_named_and_the_others_still_run(run, copies, monkeypatch):
    monkeypatch.setattr(staleness, "expire_checks", lambda report: 1 / 0)

    result = run("nightly")

    assert result.exit_code == 1
    assert "1 proposed for merging" in result.output and "'trust' failed" in result.output


def test_the_llm_is_asked_only_when_upkeep_opts_in_and_its_failure_is_reported(reviewer, monkeypatch):
    reviewer.save("The export job must never run with more than 4 workers.", layer="episodic")
    monkeypatch.setenv("HIPPOCAMPUS_LLM", "no such provider")
    run_nightly()
    monkeypatch.setenv("HIPPOCAMPUS_UPKEEP_LLM", "true")
    run_nightly()

    assert [len(run.problems) for run in Run.objects.order_by("pk")] == [0, 1]
