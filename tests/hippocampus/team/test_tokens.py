import html
import json
import re
import shlex
import tomllib

from api.models import Token
from memories.models import User
from tests.cast import Api


def secret_on(page):
    return re.search(r"hippo_[\w-]{40,}", page.text)[0]


def test_connecting_gives_each_agent_a_text_that_parses_and_a_token_that_cannot_review(admin, settings):
    settings.PUBLIC_URL = "https://memory.example.com"

    page = admin.web.post("/agents/", {"name": "laptop"})

    texts = [html.unescape(text) for text in re.findall(r"<pre><code>(.*?)</code>", page.text, re.DOTALL)]
    login, claude, codex, opencode, cursor, copilot, vs_code, gemini, _ = texts
    secret, mcp = secret_on(page), "https://memory.example.com/mcp"
    headers = {"Authorization": f"Bearer {secret}"}
    assert shlex.split(login)[:5] == ["hippocampus", "login", settings.PUBLIC_URL, "--token", secret]
    assert shlex.split(claude)[-3:] == [mcp, "--header", f"Authorization: Bearer {secret}"]
    assert tomllib.loads(codex)["mcp_servers"]["hippocampus"] == {"url": mcp, "http_headers": headers}
    assert json.loads(opencode)["mcp"]["hippocampus"]["headers"] == headers
    assert json.loads(cursor)["mcpServers"]["hippocampus"] == {"url": mcp, "headers": headers}
    for text, key in ((copilot, "mcpServers"), (vs_code, "servers"), (gemini, "mcpServers")):
        assert json.loads(text)[key]["hippocampus"].items() >= {"url": mcp, "headers": headers}.items()
    assert "no-store" in page["Cache-Control"]
    assert (
        Api(secret).post("memories/", {"project": "shop", "body": "A fact."}).json()["review"] == "proposed"
    )


def test_a_token_is_shown_once_keeps_to_its_limits_and_can_be_revoked(writer, reviewer):
    reviewer.save(project="shop")
    reviewer.save("Elsewhere.", project="infra")
    form = {"name": "script", "scopes": ["read"], "projects": ["shop"], "days": 7}

    api = Api(secret_on(writer.web.post("/tokens/", form)))

    assert [found["project"] for found in api.get("memories/").json()["results"]] == ["shop"]
    assert api.post("memories/", {"project": "shop", "body": "A fact."}).status_code == 403
    listing = writer.web.get("/tokens/").text
    assert "only shop" in listing and "in 6 days" in listing and api.secret not in listing
    writer.web.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert api.get("memories/").status_code == 401


def test_anothers_token_does_not_exist_except_for_an_admin(admin, writer, teammate):
    writer.api_with("read", name="their-laptop")
    revoke = f"/tokens/{Token.objects.get().pk}/revoke/"

    assert "their-laptop" not in teammate.web.get("/tokens/").text
    assert teammate.web.post(revoke).status_code == 404
    assert "their-laptop" in admin.web.get("/tokens/").text
    assert admin.web.post(revoke).status_code == 302


def test_an_admin_makes_tokens_for_service_accounts_and_for_no_other_person(admin, writer):
    admin.web.post("/people/", {"do": "service", "username": "ci"})
    service = User.objects.get(username="ci", is_service=True)

    for maker, user in ((admin, writer.user), (writer, service), (admin, service)):
        maker.web.post("/tokens/", {"name": "deploy", "scopes": ["read"], "user": user.pk})

    assert [token.user for token in Token.objects.all()] == [service]
