import json

import pytest
from django.test import Client

from memories.models import Memory

ACCEPT = {"Accept": "application/json, text/event-stream"}
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
SIX = {"search_memory", "read_memory", "save_memory", "mark_memory", "list_pending", "list_memories"}


def test_the_tools_are_few_small_and_plain(writer):
    tools = writer.api.post("/mcp", LIST, headers=ACCEPT).json()["result"]["tools"]

    assert {tool["name"] for tool in tools} >= SIX
    assert len(tools) <= 10
    assert len(json.dumps(tools)) < 6_000
    assert not any(word in json.dumps(tools) for word in ("anyOf", "oneOf", "allOf", "$ref"))
    assert all(
        {"readOnlyHint", "destructiveHint", "openWorldHint"} <= set(tool["annotations"]) for tool in tools
    )


def test_a_token_comes_in_the_header_or_the_path(writer):
    def post(path, **headers):
        return Client().post(path, LIST, content_type="application/json", headers=ACCEPT | headers)

    assert (post("/mcp").status_code, post("/mcp/wrong").text) == (401, "unauthorized")
    assert post("/mcp", Authorization=f"bEaReR {writer.api.secret}").status_code == 200
    assert post(f"/mcp/{writer.api.secret}").status_code == 200


@pytest.mark.parametrize(
    ("origin", "status"), [("http://localhost:6274", 200), ("https://other.example", 403), ("null", 403)]
)
def test_the_origin_is_checked(writer, origin, status):
    assert writer.api.post("/mcp", LIST, headers=ACCEPT | {"Origin": origin}).status_code == status


@pytest.mark.parametrize(
    "body", [b"{", b"[" * 100_000, b"7", b"[]", b'{"jsonrpc": "2.0", "id": 1, "method": "\\ud800"}'], ids=len
)
def test_a_malformed_message_gets_a_json_rpc_error(writer, body):
    reply = writer.api.post("/mcp", body, headers=ACCEPT)

    assert reply.status_code < 500
    assert "error" in reply.json()


def test_saving_over_a_name_makes_a_revision_and_says_so(reviewer):
    reviewer.api.tool("save_memory", name="deploy", description="How", body="With make.", tags=["ops"])

    receipt = json.loads(
        reviewer.api.tool_text("save_memory", name="deploy", description="", body="With just.")
    )

    assert "revision" in receipt["notice"]
    memory = Memory.objects.get()
    assert (memory.description, memory.tags, memory.source, memory.revisions.count()) == (
        "How",
        ["ops"],
        "mcp",
        2,
    )


@pytest.mark.parametrize("tags", [["a", "b"], '["a", "b"]', "a, b", "['a', 'b']"])
def test_arguments_are_understood_as_models_send_them(writer, tags):
    triggers = '[{"kind": "file", "pattern": "*.sql"}]'
    writer.api.tool(
        "save_memory", name=404, body="Not found.", tags=tags, private="true", status=None, triggers=triggers
    )

    memory = Memory.objects.get()
    assert (memory.name, memory.tags, memory.private, len(memory.triggers)) == ("404", ["a", "b"], True, 1)
    assert "## 404" in writer.api.tool_text("search_memory", query=404, limit="3")


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        (
            "search_memory",
            {"q": "x"},
            "'query' is required. Call it as search_memory(query: string, limit?: integer",
        ),
        ("search_memory", {"query": "x", "limit": "many"}, "'limit' must be a whole number"),
        ("search_memory", {"query": "x" * 4_001}, "the limit is 4,000"),
        ("save_memory", {"name": "a", "body": "b", "secret": True}, "no argument 'secret'"),
        ("save_memory", {"name": "a", "body": "b", "_private": True}, "Did you mean 'private'?"),
        ("forget", {}, "The tools are: "),
    ],
)
def test_an_error_tells_the_model_how_to_mend_its_call(writer, name, arguments, advice):
    result = writer.api.tool(name, **arguments)

    assert result["isError"]
    assert advice in result["content"][0]["text"]


def test_a_missing_memory_is_an_ordinary_result(writer):
    result = writer.api.tool("read_memory", name="No Such")

    assert not result.get("isError")
    assert json.loads(result["content"][0]["text"])["error"] == "not found: no-such"


def test_mark_memory_supersedes_by_name(reviewer):
    reviewer.save("The queue runs on Redis.", name="old")
    reviewer.save("We moved to NATS.", name="new")

    reviewer.api.tool("mark_memory", name="old", status="superseded", by="new")

    found = reviewer.api.tool_text("search_memory", query="Redis")
    assert ("## new" in found, "## old" in found) == (True, False)


def test_the_lists_keep_their_shapes(reviewer):
    tool = reviewer.api.tool_text
    assert (tool("list_pending"), tool("list_memories")) == ("(no pending memories)", "(empty)")
    assert tool("search_memory", query="x") == "No memory found for: x"
    reviewer.save("Later.", name="b", description="Second", status="pending", modified="2026-02-01")
    reviewer.save("Sooner.", name="a", description="First", status="pending", modified="2026-01-01")

    assert tool("list_pending", project="SHO", limit=1).splitlines()[1:] == [
        "- [shop] a (open since 2026-01-01): First",
        "More: list_pending(offset=1).",
    ]
    assert tool("list_memories") == "- shop: 2 memories"
    assert tool("list_memories", project="shop") == "- b (2026-02-01): Second\n- a (2026-01-01): First"
