import json
import os
import shutil
from types import SimpleNamespace

import pytest
from filelock import FileLock

from tests.upgrade.release import Code, NoHistory, copy_store, install


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, make)` calls `make(folder)` one time for all of xdist's workers, and gives its JSON and folder."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def made(name, make):
        folder, result = base / f"upgrade-{name}", base / f"upgrade-{name}.json"
        with FileLock(base / f"upgrade-{name}.lock"):
            if not result.exists():
                shutil.rmtree(folder, ignore_errors=True)
                result.write_text(json.dumps(make(folder)))
        return json.loads(result.read_text()), folder

    return made


@pytest.fixture(scope="session")
def released(once):
    try:
        return Code(once("code", lambda folder: str(install(folder).root))[1])
    except NoHistory as error:
        # Not a skip: a run that proves nothing about upgrades must not be green.
        pytest.fail(str(error), pytrace=False)


@pytest.fixture(scope="session")
def filled(once, released):
    """A store that the release filled: its `folder`, `backup`, `tokens` and `session`. Tests work on copies."""
    told, folder = once("store", lambda folder: released.run("fill", folder, embedder=None))
    return SimpleNamespace(folder=folder, **told)


@pytest.fixture(scope="session")
def stored(once, released, filled):
    """Its rows, as the release reads them."""
    return once("rows", lambda folder: released.run("rows", copy_store(filled.folder, folder)))[0]


@pytest.fixture
def store(filled, tmp_path):
    return copy_store(filled.folder, tmp_path / "store")


@pytest.fixture(scope="session")
def surface(once, released):
    return once("surface", lambda folder: released.run("surface", folder))[0]


@pytest.fixture(scope="session")
def replies(once, released, filled):
    given = {"token": filled.tokens["admin"], "session": filled.session}
    return once("replies", lambda folder: released.run("replies", copy_store(filled.folder, folder), given))[
        0
    ]
