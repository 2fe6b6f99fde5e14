import math

import pytest

from api.v1.search import FoundSerializer, RecalledSerializer

PROMPT = "which port does the staging pgbouncer listen on?"


@pytest.fixture
def port(reviewer):
    return reviewer.save("## Ports\n\nThe staging pgbouncer listens on port 6543.", name="staging-port")


def test_search_explains_each_result(port, teammate):
    answer = teammate.api.post(
        "search/", {"query": "pgbouncer ports", "why": True, "projects": "shop"}
    ).json()

    [result] = answer["results"]
    why = result["why"]
    assert (result["id"], result["name"], result["project"]) == (port.pk, "staging-port", "shop")
    assert (why["terms"], why["section"]) == (["pgbouncer", "ports"], "Ports")
    assert result["score"] == pytest.approx(
        sum(why["channels"].values()) * math.prod(why["weights"].values()), 0.01
    )
    assert FoundSerializer(answer).data == answer


def test_recall_gives_a_block_once_in_a_session_and_then_says_why_not(port, teammate):
    asked = {"prompt": PROMPT, "session": "s", "why": True, "current_project": None}

    first, second = (teammate.api.post("recall/", asked).json() for _ in range(2))

    assert "port 6543" in first["context"]
    assert first["results"][0]["why"]["gate"]["confidence"] > 1
    assert (second["results"], second["context"]) == ([], "")
    assert second["why"]["reason"] == "This session has it already."
    assert second["why"]["nearest_miss"]["id"] == port.pk
    assert [RecalledSerializer(answer).data for answer in (first, second)] == [first, second]


def test_a_pasted_nul_does_not_lose_the_prompt(port, teammate):
    assert teammate.api.post("recall/", {"prompt": f"{PROMPT}\0\ud800"}).json()["results"]


@pytest.mark.parametrize(
    ("route", "body", "named"),
    [
        ("search/", {}, "query"),
        ("search/", {"query": "x" * 4_001}, "4000"),
        ("search/", {"query": "x", "limit": 101}, "100"),
        ("search/", {"query": ["x"]}, "query"),
        ("search/", {"query": "x", "projects": [{}]}, "projects"),
        ("search/", {"query": "x", "status": "done"}, "status"),
        ("recall/", {"prompt": "x" * 100_001}, "100000"),
        ("recall/", {"prompt": "x", "budget": -1}, "budget"),
        ("recall/", {"prompt": "x", "session": "a\nb"}, "session"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_named(teammate, route, body, named):
    response = teammate.api.post(route, body)

    assert response.status_code == 400
    assert named in response.json()["detail"]


@pytest.mark.parametrize("route", ["search/", "recall/"])
def test_it_takes_the_read_scope(port, teammate, route):
    assert teammate.api_with("write").post(route, {"query": PROMPT, "prompt": PROMPT}).status_code == 403
