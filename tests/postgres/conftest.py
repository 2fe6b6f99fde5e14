import os

import pytest


@pytest.fixture(autouse=True)
def only_on_postgres():
    if not os.environ.get("HIPPOCAMPUS_TEST_POSTGRES"):
        pytest.skip("scripts/test-postgres runs it")
