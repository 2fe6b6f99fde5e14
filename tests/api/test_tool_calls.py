"""A tool call that skips the SDK's transport gets the answer that the SDK would give."""

import json

import pytest

from api import tool_calls
from api.mcp import registry, server

HEADERS = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
LATER = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "search_memory"}
ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def call(id=1, **params):
    params = {"name": "search_memory", "arguments": {"query": "migração"}, **params}
    return {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}


@pytest.mark.parametrize(
    ("headers", "message", "is_plain"),
    [
        ({}, call(), True),
        ({"MCP-Protocol-Version": "2024-11-05"}, call(id="7"), True),
        ({"MCP-Protocol-Version": "2025-11-25"}, call(_meta={"progressToken": 3}), True),
        ({"Content-Type": "application/json; charset=utf-8"}, call(name="forget"), True),
        ({}, {**call(), "params": {"name": "list_pending"}}, True),
        (LATER, call(_meta=ENVELOPE), True),
        (LATER, call(_meta=ENVELOPE, arguments={}), True),
        (LATER, call(), False),
        (LATER | {"Mcp-Name": "read_memory"}, call(_meta=ENVELOPE), False),
        ({"MCP-Protocol-Version": "1999-01-01"}, call(), False),
        ({}, call(_meta=ENVELOPE), False),
        ({}, call(_meta=7), False),
        ({}, call(arguments=["x"]), False),
        ({}, call(name=7), False),
        ({}, call(id=None), False),
        ({}, call(id=True), False),
        ({}, {**call(), "jsonrpc": "1.0"}, False),
        ({}, [call()], False),
        ({"Accept": "text/html"}, call(), False),
        ({"Content-Type": "text/plain"}, call(), False),
    ],
)
def test_the_answer_is_the_sdks(reviewer, headers, message, is_plain):
    reviewer.save("A migração roda às sextas.")
    request = (HEADERS | headers, json.dumps(message).encode())

    assert (tool_calls.read(*request) is not None) == is_plain
    if is_plain:
        ours, theirs = (way(reviewer.actor, *request) for way in (server.answer, server.exchange))
        assert (ours.status, json.loads(ours.body)) == (theirs.status, json.loads(theirs.body))
        assert ours.headers["content-type"] == theirs.headers["content-type"]


def test_a_tool_that_crashes_gives_an_error_without_its_details(writer, monkeypatch, caplog):
    monkeypatch.setattr(registry, "call", lambda *_: {}["a detail"])

    reply = writer.api.post("/mcp", call(), headers={"Accept": "application/json"})

    assert (reply.json()["id"], reply.json()["error"]["code"]) == (1, -32603)
    assert "a detail" not in reply.text
    assert "a detail" in caplog.text
