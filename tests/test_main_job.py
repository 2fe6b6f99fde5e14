"""The whole product as a team runs it: the real server, model, client and MCP SDK."""

import asyncio
import json
import os
from concurrent.futures import ThreadPoolExecutor

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from benchmarks.harness import EXECUTABLE, Server, wait_for

NOTES = {
    "MEMORY.md": "- [Backups](backups.md) - when they run\n",
    "backups.md": "---\nname: backups\ndescription: when: nightly\ntype: project\n---\nAt 02:00, on node-17.\n",
    "style.md": "---\nname: style\ntype: feedback\n---\nFormat Python with ruff before each commit.\n",
    "release.md": "Releases are tagged from main every second Tuesday.\n",
}


def call_tool(server, user, name, /, **arguments):
    async def call():
        headers = {"Authorization": f"Bearer {server.token(user)}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
        ):
            assert name in [tool.name for tool in (await client.list_tools()).tools]
            return (await client.call_tool(name, arguments)).content[0].text

    # In a thread, since Playwright may hold this one's event loop.
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, call()).result()


@pytest.fixture
def team_server(tmp_path):
    with Server(
        tmp_path, embedder=None, executable=os.environ.get("HIPPOCAMPUS_TEST_SERVER", EXECUTABLE)
    ) as server:
        yield server


def test_one_agent_saves_and_anothers_finds(team_server, tmp_path):
    server = team_server
    notes = tmp_path / "memory"
    notes.mkdir()
    for name, text in NOTES.items():
        (notes / name).write_text(text)
    as_admin = {
        "HIPPOCAMPUS_URL": server.url,
        "HIPPOCAMPUS_TOKEN": server.token(),
        "HOME": str(tmp_path / "home"),
    }
    client = os.environ.get("HIPPOCAMPUS_TEST_CLIENT", EXECUTABLE)
    server.run("import", str(notes), "--project", "shop", executable=client, **as_admin)
    imported = server.client("finder").get("memories/").json()["results"]
    assert {one["name"]: one["description"] for one in imported} == {
        "backups": "when: nightly",
        "style": "",
        "release": "",
    }

    body = "Invoices are printed by the PDF renderer on node-07. It runs out of memory on large orders."
    saved = json.loads(call_tool(server, "saver", "save_memory", name="renderer", body=body, project="shop"))
    assert "renderer" in call_tool(server, "saver", "search_memory", query="node-07")
    assert "renderer" not in call_tool(server, "finder", "search_memory", query="node-07")

    server.client().post(f"memories/{saved['id']}/approve/").raise_for_status()
    server.wait_for_vectors()
    for query in ("node-07", "which machine generates customer bills", "qual máquina imprime as faturas"):
        assert (
            call_tool(server, "finder", "search_memory", query=query).split("\n## ")[1].startswith("renderer")
        )

    server.stop()
    server.start()
    wait_for(lambda: server.health()["vectors"] == "ready")
    assert server.health()["unindexed"] == 0
    for path in ("/accounts/login/", "/static/web/base.css", "/static/admin/css/base.css", "/api/v1/docs/"):
        assert httpx.get(server.url + path, trust_env=False, follow_redirects=True).status_code == 200
