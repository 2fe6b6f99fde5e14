import json

import pytest

from api.mcp.registry import TOOLS

PROMPT = {"prompt": "Which host runs the shop's database, node-07?"}


@pytest.fixture
def memory(reviewer):
    return reviewer.save()


def report(person, memory, good, **more):
    response = person.api.post(f"memories/{memory.pk}/outcome/", {"good": good, **more})
    memory.refresh_from_db()
    return response


def recalled(person, **more):
    return [result["id"] for result in person.api.post("recall/", PROMPT | more).json()["results"]]


def test_wrong_leaves_recall_stays_in_search_and_corrects_live_sessions(memory, writer, teammate):
    assert recalled(teammate, session="one") == [memory.pk]

    assert report(writer, memory, False).json()["wrong"]

    assert (
        "was found wrong"
        in teammate.api.post("recall/", {"prompt": "continue", "session": "one"}).json()["context"]
    )
    assert recalled(teammate) == []
    assert teammate.api.post("search/", {"query": "node-07"}).json()["results"][0]["id"] == memory.pk


def test_outcomes_order_equally_relevant_memories(reviewer, writer):
    notes = [reviewer.save(f"Flush the {cache} cache after a deploy.") for cache in ("page", "edge", "font")]
    report(writer, notes[0], True)
    report(writer, notes[2], False)

    found = writer.api.post("search/", {"query": "flush cache after deploy"}).json()["results"]

    assert [result["id"] for result in found] == [note.pk for note in notes]


@pytest.mark.parametrize("good", [True, False])
def test_repeating_adds_nothing_even_with_another_token(memory, writer, good):
    report(writer, memory, good)
    once = (memory.strength, memory.version)
    for _ in range(3):
        writer.api_with("read", "write").post(f"memories/{memory.pk}/outcome/", {"good": good})
    memory.refresh_from_db()

    assert (memory.strength, memory.version) == once


def test_reuse_across_sessions_strengthens_up_to_a_bound_and_injection_alone_does_not(memory, writer):
    strengths = []
    for session in "abcdef":
        recalled(writer, session=session)
        memory.refresh_from_db()
        assert memory.strength == (strengths[-1] if strengths else 0)
        report(writer, memory, True)
        strengths.append(memory.strength)

    assert strengths[0] < strengths[1] < strengths[3] == strengths[5] < 0.5


def test_one_writer_cannot_take_a_pinned_or_praised_memory_out_of_recall(
    reviewer, writer, teammate, outsider
):
    pinned, praised = reviewer.save("Never deploy on Friday.", pinned=True), reviewer.save()
    report(teammate, praised, True)
    for memory in (pinned, praised):
        before = memory.strength
        report(writer, memory, False)
        assert memory.strength < before and not memory.wrong
        report(outsider, memory, False)
        assert memory.wrong


def test_a_reviewer_overrules_a_report_and_repeating_it_does_nothing(memory, writer, reviewer):
    report(writer, memory, False, note="It moved to node-09.")
    [doubt] = reviewer.api.get("doubts/").json()["results"]
    assert doubt["quote"] == "It moved to node-09."
    assert writer.api.post(f"doubts/{doubt['id']}/answer/", {"answer": "confirm"}).status_code == 403

    reviewer.api.post(f"doubts/{doubt['id']}/answer/", {"answer": "confirm"})
    report(writer, memory, False)

    assert (memory.wrong, memory.strength, memory.trust) == (False, 0, "verified")


def test_correcting_the_text_brings_it_back(memory, writer, reviewer, committing):
    report(writer, memory, False)
    with committing():
        edit = {"body": "The shop's database left node-07 for node-09.", "version": memory.version}
        reviewer.api.patch(f"memories/{memory.pk}/", edit)

    assert recalled(writer) == [memory.pk]
    assert reviewer.api.get("doubts/").json()["results"] == []


def test_the_last_recall_is_ones_own_and_leaves_pinned_rules_out(memory, reviewer, writer, teammate):
    reviewer.save("Never deploy on Friday.", pinned=True)
    assert len(recalled(writer, session="one")) == 2

    assert teammate.api.post("outcome/", {"good": False}).status_code == 404
    assert [one["id"] for one in writer.api.post("outcome/", {"good": False}).json()["results"]] == [
        memory.pk
    ]


def test_an_outcome_needs_a_verdict_a_writer_and_a_visible_memory(
    reviewer, writer, teammate, outsider, vault
):
    memory = reviewer.save(project="vault")

    assert report(outsider, memory, False).status_code == 404
    assert report(teammate, memory, False).status_code == 403
    assert report(writer, memory, "perhaps").status_code == 400
    assert writer.api.post(f"memories/{memory.pk}/outcome/", {}).status_code == 400
    assert writer.api_with("read").post(f"memories/{memory.pk}/outcome/", {"good": True}).status_code == 403
    assert memory.strength == 0


def test_the_tool_takes_a_name_an_id_or_the_last_recall_and_is_small(memory, writer):
    recalled(writer)
    for name in (memory.name, str(memory.pk), ""):
        assert f"helpful: memory {memory.pk}" in writer.api.tool_text("report_outcome", good=True, name=name)

    definition = TOOLS["report_outcome"].definition.model_dump(by_alias=True, exclude_none=True)
    assert len(json.dumps(definition)) <= 550
