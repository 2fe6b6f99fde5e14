from functools import partial

import pytest


@pytest.fixture
def committing(django_capture_on_commit_callbacks):
    """A block whose writes are followed up as after a real commit."""
    return partial(django_capture_on_commit_callbacks, execute=True)


@pytest.fixture
def post(committing):
    """Save a memory over REST, and return its id."""

    def save(person, body, project="shop", **fields):
        with committing():
            response = person.api.post("memories/", {"project": project, "body": body, **fields})
        assert response.status_code == 201, response.json()
        return response.json()["id"]

    return save
