"""A program written against the release finds all that it used."""

from tests.upgrade.comparing import assert_none, broken_promises
from tests.upgrade.release import TODAY


def test_nothing_that_the_release_offered_is_gone(surface, tmp_path):
    assert_none(broken_promises(surface, TODAY.run("surface", tmp_path, surface)))
