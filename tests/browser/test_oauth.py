"""The MCP SDK's OAuth client signs in through a real browser."""

import asyncio
import queue
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlsplit

import httpx2
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from memories.models import Memory


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def test_an_app_connects_refreshes_and_is_disconnected(visit, live_server, admin):
    storage, to_open, answers = Storage(), queue.Queue(), queue.Queue()

    def status_with(token):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.get(f"{live_server.url}/api/v1/memories/", headers=headers, trust_env=False).status_code

    async def open_page(url):
        to_open.put(url)

    async def answer():
        return AuthorizationCodeResult(**await asyncio.to_thread(answers.get, timeout=60))

    async def agent():
        metadata = OAuthClientMetadata(
            client_name="Phone app",
            redirect_uris=[f"{live_server.url}/static/web/logo.svg"],
            token_endpoint_auth_method="none",
        )
        auth = OAuthClientProvider(f"{live_server.url}/mcp", metadata, storage, open_page, answer)
        async with (
            httpx2.AsyncClient(auth=auth, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{live_server.url}/mcp", http_client=http)) as client,
        ):
            await client.call_tool("save_memory", {"name": "db", "body": "On node-07."})
            first = storage.tokens.access_token
            auth.context.token_expiry_time = 1
            return first, (await client.call_tool("search_memory", {"query": "node-07"})).content[0].text

    page = visit(None, "/accounts/login/")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(asyncio.run, agent())
        page.goto(to_open.get(timeout=60))
        page.fill("[name=login]", "admin")
        page.fill("[name=password]", "admin-password")
        page.press("[name=password]", "Enter")
        page.get_by_role("button", name="Allow").click()
        page.wait_for_url("**/logo.svg?*")
        answers.put(dict(parse_qsl(urlsplit(page.url).query)))
        first_token, found = running.result()

    memory = Memory.objects.get()
    assert (memory.author, memory.agent, memory.review, "## db" in found) == (
        admin.user,
        "Phone app",
        "proposed",
        True,
    )
    assert [status_with(token) for token in (first_token, storage.tokens.access_token)] == [401, 200]

    page.goto(f"{live_server.url}/tokens/")
    page.get_by_role("button", name="Disconnect").click()
    page.get_by_text("Disconnected Phone app.").wait_for()
    assert status_with(storage.tokens.access_token) == 401
