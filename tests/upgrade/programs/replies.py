"""Calls the filled store, and prints which calls are answered and with which fields, in the form of surface.py.

The schema does not describe the pages, MCP's replies or the routes of 0.4, so these are seen at work. Given no
`addresses`, it takes each route that needs at most an id, and the page of each memory.
"""

# ruff: noqa: E402
import json
import re
import sys
from contextlib import suppress

import django

django.setup()

from django.test import Client
from django.urls import get_resolver

from hippocampus.server.schema import migrate
from memories.models import Memory

NOTE = {"name": "espresso", "project": "shop", "description": "Where", "body": "It queues on node-32."}
MARK = {"name": "espresso", "project": "shop", "status": "pending", "note": "To be moved"}
POSTS = {
    "/api/memory": NOTE | {"type": "reference", "status": "active", "tags": ["coffee"]},
    "/api/mark": MARK,
    "/api/search": {"q": "espresso", "k": 3, "expand": True, "limit": 100, "pinned": True},
    "/api/import": {"files": [{"path": "shop/tea.md", "content": "Tea is served at four."}]},
    "/api/review": {"project": "shop", "changed_only": False},
    "/api/review/record": {"items": [{"name": "espresso", "project": "shop", "verdict": "unsure"}]},
    "/api/sync": {},
    "/api/v1/memories/": NOTE | {"name": "latte"},
    "/api/v1/search/": {"query": "node-31"},
    "/api/v1/recall/": {"prompt": "Is Fastly any good for weddings in Lisbon?", "why": True},
}
TOOLS = {
    "save_memory": NOTE | {"name": "mocha", "status": "pending"},
    "mark_memory": MARK | {"status": "resolved"},
    "read_memory": {"name": "backups"},
}


def own_addresses(patterns, prefix="/"):
    for one in patterns:
        address = prefix + re.sub(r"<int:\w+>|<path:object_id>", "1", str(one.pattern))
        if hasattr(one, "url_patterns"):
            yield from own_addresses(one.url_patterns, address)
        elif re.fullmatch(r"[\w/.-]*", address):
            yield address


def fields(owner, value):
    yield owner
    # The manual names the parts of `why`. What is inside those follows the scoring of the day.
    if isinstance(value, dict) and ": why: " not in owner:
        for name, inner in value.items():
            yield from fields(f"{owner}: {name}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from fields(owner, inner)


def answered(call, reply):
    if reply.status_code < 300:
        yield call
        with suppress(ValueError):
            yield from fields(call, reply.json())


def calls(given):
    client = Client(headers={"Authorization": f"Bearer {given['token']}"}, raise_request_exception=False)
    client.cookies["sessionid"] = given["session"]
    for address in given["addresses"]:
        yield from answered(f"GET {address}", client.get(address))
    for address, body in POSTS.items():
        yield from answered(f"POST {address}", client.post(address, body, "application/json"))
    for name, arguments in TOOLS.items():
        call = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": name, "arguments": arguments},
        }
        reply = client.post(
            "/mcp", call, "application/json", headers={"Accept": "application/json, text/event-stream"}
        )
        yield from fields(f"tool {name}", json.loads(reply.json()["result"]["content"][0]["text"]))


def main(given):
    migrate()
    if "addresses" not in given:
        # surface.py reads the schema, part by part.
        found = set(own_addresses(get_resolver().url_patterns)) - {"/api/v1/schema/"}
        found |= {memory.get_absolute_url() for memory in Memory.objects.all()}
        given["addresses"] = sorted([*found, "/health", "/api/memory?name=backups"])
    return given | {"offers": sorted(set(calls(given))), "demands": {}}


print(json.dumps(main(json.load(sys.stdin))))
