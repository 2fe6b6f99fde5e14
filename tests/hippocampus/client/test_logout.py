import pytest

from api import tokens


@pytest.mark.parametrize(
    ("by_login", "said", "status"), [(True, "has revoked", 401), (False, "by hand", 200)]
)
def test_logout_ends_a_token_that_login_made(laptop, command, live_server, writer, by_login, said, status):
    tokens.with_secret(writer.api.secret).update(by_login=by_login)
    laptop.connect(live_server.url, writer.api.secret)
    command("uninstall", "--logout", "--dry-run")
    command("uninstall")

    assert said in command("uninstall", "--logout")
    assert writer.api.get("projects/").status_code == status


def test_logout_without_the_server_says_where_to_revoke_the_token(laptop, command, scripted):
    laptop.connect(scripted.url, "dummy")
    scripted.answer = 503

    assert f"revoke it at {scripted.url}/machines/" in command("uninstall", "--logout")
    assert not (laptop.home / ".hippocampus").exists()
