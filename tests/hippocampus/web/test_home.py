import html
import re

import pytest

from memories import actions
from memories.models.deliveries import Recall
from memories.recall import recall, session_start


def found(person, **query):
    page = person.web.get("/", query, headers={"HX-Request": "true"}).text
    return [re.sub("</?mark>", "", name) for name in re.findall(r"<h3><a [^>]*>(.*?)</a>", page)]


@pytest.mark.parametrize(
    ("query", "marked"),
    [("deploy", "Deploying"), ("kuber", "Kubernetes"), ("node-07", "node-07"), ("数据库", "数据库")],
)
def test_matches_are_highlighted(reviewer, query, marked):
    reviewer.save("Filler words. " * 40 + "Deploying <b>Kubernetes</b> on node-07 的数据库很慢", name="n")

    page = reviewer.web.get("/", {"q": query}).text

    assert f"<mark>{marked}</mark>" in page
    assert "<b>" not in page
    assert "Why this result" in page


def test_filters_apply_with_and_without_a_query(vault, reviewer, outsider):
    reviewer.save("Cache one.", name="one", tags=["redis"])
    reviewer.save("Cache two.", name="two", project="api", status="pending")
    reviewer.save("Cache three.", name="three", project="vault", status="pending")

    for query in ("", "cache"):
        assert found(outsider, q=query, tag="redis") == ["one"]
        assert (
            found(outsider, q=query, status="pending") == found(outsider, q=query, project="api") == ["two"]
        )
        assert found(outsider, q=query, project="vault") == []
    page = outsider.web.get("/").text
    assert page.count("1 pending") == 1
    assert "vault" not in page


def test_a_superseded_memory_comes_only_with_history(reviewer):
    old, new = reviewer.save("Use Jenkins.", name="old"), reviewer.save("Use Buildkite.", name="new")
    actions.supersede_memory(reviewer.actor, old.pk, new.pk)

    assert found(reviewer, q="jenkins") == ["new"]
    assert sorted(found(reviewer, q="jenkins", history="on")) == ["new", "old"]


def test_a_tried_prompt_shows_what_an_agent_gets_and_records_nothing(reviewer):
    reviewer.save("The pool on node-07 has 20 connections.", name="pool")
    prompt = "how many connections has the pool on node-07?"

    page = reviewer.web.post("/try/", {"prompt": prompt}).text

    assert not Recall.objects.exists()
    session_start(reviewer.actor, "s")
    assert recall(reviewer.actor, prompt, session="s").context in html.unescape(page)
    silent = reviewer.web.post("/try/", {"prompt": "is the swimming pool open during school holidays"}).text
    assert "gets nothing" in silent
    assert "too weak" in silent


@pytest.mark.parametrize(
    ("query", "status"),
    [({"q": '"(*\x00'}, 200), ({"tag": "\x00"}, 200), ({"page": "9" * 18}, 200), ({"page": "-1"}, 400)],
)
def test_odd_queries_get_an_answer(reviewer, query, status):
    reviewer.save()

    assert reviewer.web.get("/", query).status_code == status
