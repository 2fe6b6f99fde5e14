"""The page, REST and MCP give the same search."""

import re

import pytest

from memories.search import indexer


def answers(person, query):
    return [
        person.web.get("/", {"q": query}).text,
        person.api.post("search/", {"query": query}).text,
        person.api.tool_text("search_memory", query=query),
    ]


def test_each_puts_the_very_host_first_and_says_when_nothing_matches_well(model, reviewer):
    for number in range(10, 34):
        reviewer.save(f"A worker in rack {number % 4}.", name=f"node-{number}")
    reviewer.save("The invoice export needs much memory, so it moved to node-07.", name="invoices")
    indexer.catch_up()

    for answer in answers(reviewer, "node-07"):
        assert re.search(r"invoices|rack \d", answer)[0] == "invoices"
        assert "Nothing matches well" not in answer
    for answer in answers(reviewer, "xqzzyplugh"):
        assert "Nothing matches well" in answer
        assert "best match" not in answer


@pytest.mark.parametrize("wanted", [{"tag": "database"}, {"tag": "#DATABASE"}, {"author": "Admin"}])
def test_lists_filter_by_tag_and_author_in_any_case(admin, reviewer, wanted):
    admin.save("Vacuum weekly.", name="vacuum", tags=["Database", "#database"])
    reviewer.save("Lunch is at noon.", name="lunch")

    page = reviewer.web.get("/", wanted).text

    assert (page.count("Vacuum weekly."), page.count("Lunch is at noon.")) == (1, 0)


def test_mcp_adds_the_current_notes_that_are_linked_and_served(vault, reviewer, outsider):
    reviewer.save("Kafka needs [[quorum]], [[vault/keys]], [[old]] and [[billing/disks]].", name="broker")
    for name, fields in {
        "quorum": {},
        "keys": {"project": "vault"},
        "old": {"status": "superseded"},
        "disks": {"project": "billing"},
    }.items():
        reviewer.save(f"About {name}.", name=name, **fields)

    def names(**options):
        return re.findall(
            r"^## (\w+)", outsider.api.tool_text("search_memory", query="kafka", **options), re.M
        )

    assert names() == ["broker", "quorum", "disks"]
    assert names(project="shop") == ["broker", "quorum"]
