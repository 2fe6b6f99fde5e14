from contextlib import ExitStack

import pytest
from click.testing import CliRunner

from connectors.formats.sources import open_tree
from connectors.importing import running
from connectors.importing.reading import Reading
from connectors.importing.report import Report
from connectors.importing.storing import Importer
from hippocampus.cli import cli


@pytest.fixture
def bring(db):
    """Import a path as the command does, but in this process. The counts leave out what is zero."""

    def bring(person, path, *, dry_run=False, **options):
        report, importer = Report(), Importer(person.actor, path.name, dry_run=dry_run)
        with ExitStack() as stack:
            reading = Reading(open_tree(path, stack), **{"home_project": "shop", **options})
            running.run(reading, importer, report, lambda: None)
        report.batch = importer.batch and importer.batch.pk
        report.counts = {result: count for result, count in report.counts.items() if count}
        return report

    return bring


@pytest.fixture
def command(live_server, transactional_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(person, *arguments):
        env = {
            "HOME": str(tmp_path),
            "HIPPOCAMPUS_URL": live_server.url,
            "HIPPOCAMPUS_TOKEN": person.api.secret,
        }
        return CliRunner().invoke(cli, arguments, env=env, catch_exceptions=False)

    return command
