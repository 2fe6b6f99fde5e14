import pytest
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter

from hippocampus.settings import accounts
from tests.hippocampus.team.stand_ins import CLIENT, Provider, running


@pytest.fixture
def provider(settings, monkeypatch):
    """Both providers, set up through the variables that an operator sets."""
    with running(Provider) as server:
        server.person = {
            "sub": "1",
            "preferred_username": "newcomer",
            "email": "Newcomer@example.com",
            "email_verified": True,
        }
        for prefix, address in (("OIDC", "ISSUER"), ("GITHUB_LOGIN", "URL")):
            monkeypatch.setenv(f"HIPPOCAMPUS_{prefix}_{address}", server.url)
            monkeypatch.setenv(f"HIPPOCAMPUS_{prefix}_CLIENT_ID", CLIENT["client_id"])
            monkeypatch.setenv(f"HIPPOCAMPUS_{prefix}_CLIENT_SECRET", CLIENT["secret"])
        settings.SOCIALACCOUNT_PROVIDERS = accounts.providers()
        # allauth fixes GitHub's addresses when it is imported.
        for name, path in {
            "authorize_url": "login/oauth/authorize",
            "access_token_url": "login/oauth/access_token",
            "profile_url": "api/v3/user",
            "emails_url": "api/v3/user/emails",
        }.items():
            monkeypatch.setattr(GitHubOAuth2Adapter, name, f"{server.url}/{path}")
        yield server
