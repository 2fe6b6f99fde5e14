from datetime import timedelta

import pytest
import time_machine

from connectors.llm import LLM, CapReached, LLMError
from memories import outgoing
from tests.connectors.llm_server import CUT, llm_server

SCHEMA = {"type": "object"}


@pytest.fixture
def connect(tmp_path, monkeypatch):
    def connect(server, model="openai:small", **settings):
        given = {"HIPPOCAMPUS_LLM": model, "HIPPOCAMPUS_LLM_URL": server.url, **settings}
        return LLM.configured(tmp_path / "spending.db", given)

    monkeypatch.setattr(outgoing, "FIRST_PAUSE_SECONDS", 0)
    return connect


def test_a_key_alone_turns_nothing_on(tmp_path):
    assert (
        LLM.configured(tmp_path / "spending.db", {"ANTHROPIC_API_KEY": "key", "OPENAI_API_KEY": "key"})
        is None
    )


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"HIPPOCAMPUS_LLM": "small"}, "anthropic:MODEL"),
        ({"HIPPOCAMPUS_LLM": "anthropic:small"}, "needs a key"),
        (
            {"HIPPOCAMPUS_LLM": "openai:m", "OPENAI_API_KEY": "k", "HIPPOCAMPUS_LLM_DAILY_USD": "nan"},
            "DAILY_USD",
        ),
        ({"HIPPOCAMPUS_LLM": "openai:m", "OPENAI_API_KEY": "k", "HIPPOCAMPUS_LLM_PRICES": "3"}, "PRICES"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, given, cause):
    with pytest.raises(LLMError, match=cause):
        LLM.configured(tmp_path / "spending.db", given)


def test_anthropic_is_asked_as_its_api_requires(connect):
    with llm_server({"done": True}) as server:
        llm = connect(server, "anthropic:small", HIPPOCAMPUS_LLM_KEY="key")
        assert llm.ask("Judge.", "postgres://app:hunter2@db/x", SCHEMA) == {"done": True}

    (request,) = server.requests
    assert (request["path"], request["headers"]["x-api-key"]) == ("/v1/messages", "key")
    assert request["body"]["output_config"]["format"]["schema"] == SCHEMA
    assert "temperature" not in request["body"]
    assert "hunter2" not in str(request["body"])


def test_a_providers_key_never_goes_to_another_server(connect):
    with llm_server({}) as server:
        connect(server, OPENAI_API_KEY="key").ask("Judge.", "text", SCHEMA)

    assert "Authorization" not in server.requests[0]["headers"]


def test_a_server_without_json_modes_is_asked_plainly(connect):
    with llm_server(400, 400, '<think>{no}</think>```json\n{"done": true}\n```') as server:
        assert connect(server).ask("Judge.", "text", SCHEMA) == {"done": True}

    formats = [request["body"].get("response_format", {}).get("type") for request in server.requests]
    assert formats == ["json_schema", "json_object", None]


def test_an_overloaded_server_is_tried_again_and_a_refusal_is_not(connect):
    with llm_server(529, {"done": True}, 401) as server:
        assert connect(server).ask("Judge.", "text", SCHEMA) == {"done": True}
        with pytest.raises(LLMError, match="401"):
            connect(server).ask("Judge.", "text", SCHEMA)

    assert len(server.requests) == 3


@pytest.mark.parametrize("model", ["openai:small", "anthropic:small"])
def test_an_answer_that_was_cut_off_is_asked_for_again_with_more_room(connect, model):
    with llm_server(CUT, {"done": True}) as server:
        assert connect(server, model).ask("Judge.", "text", SCHEMA) == {"done": True}

    assert [request["body"]["max_tokens"] for request in server.requests] == [2000, 8000]


def test_the_cap_holds_across_processes_until_the_next_day(connect):
    # Each call costs $0.03, and may cost about $0.055.
    with llm_server({}) as server, time_machine.travel("2026-05-04 12:00Z") as clock:
        for _ in range(2):
            connect(server, HIPPOCAMPUS_LLM_DAILY_USD="0.1").ask("Judge.", "text", SCHEMA)
        with pytest.raises(CapReached):
            connect(server, HIPPOCAMPUS_LLM_DAILY_USD="0.1").ask("Judge.", "text", SCHEMA)
        assert len(server.requests) == 2

        clock.shift(timedelta(days=1))
        assert connect(server, HIPPOCAMPUS_LLM_DAILY_USD="0.1").ask("Judge.", "text", SCHEMA) == {}
