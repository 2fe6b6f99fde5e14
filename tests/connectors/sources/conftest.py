import pytest

from connectors.sources import deliveries, setup
from tests.connectors.sources.stand_ins import TOKEN, GitHub, Slack


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(deliveries, "_in_burst", lambda oldest: False)


@pytest.fixture
def slack(admin):
    """#deploys feeds the project `shop`."""
    with Slack() as slack:
        added = setup.add_connection(admin.actor, "slack")
        slack.connection = setup.configure(
            admin.actor, added.pk, api_url=f"{slack.url}/api", secret=Slack.SECRET, token=TOKEN
        )
        slack.mapping = setup.add_mapping(admin.actor, added.pk, "#deploys", "shop")
        yield slack


@pytest.fixture
def github(admin):
    """acme/shop feeds the project `shop`."""
    with GitHub() as github:
        added = setup.add_connection(admin.actor, "github")
        github.connection = setup.configure(
            admin.actor, added.pk, api_url=f"{github.url}/api/v3", token=TOKEN
        )
        github.mapping = setup.add_mapping(admin.actor, added.pk, "acme/shop", "shop")
        yield github
