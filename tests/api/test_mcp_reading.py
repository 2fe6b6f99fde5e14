import json
import re

import pytest

from memories import actions
from memories.actions import invalidation, outcomes
from memories.models import Memory
from memories.models.deliveries import Delivery


def read(person, name):
    return json.loads(person.api.tool_text("read_memory", name=name))


@pytest.mark.parametrize("form", ["{}", "[{}]", "memory {}", "[memory {}]", "#{}"])
def test_a_memory_is_named_by_its_id_as_hooks_show_it(reviewer, form):
    memory, successor = reviewer.save(), reviewer.save("It moved to node-08.")
    name = form.format(memory.pk)

    assert read(reviewer, name)["body"] == memory.body
    assert "helpful" in reviewer.api.tool_text("report_outcome", good=True, name=name)
    reviewer.api.tool("mark_memory", name=name, status="superseded", by=form.format(successor.pk))
    assert Memory.objects.get(pk=memory.pk).superseded_by == successor


def test_a_name_of_digits_keeps_its_meaning_and_brackets_mean_the_id(reviewer):
    memory = reviewer.save()
    namesake = reviewer.save("About that error.", name=str(memory.pk))

    assert (read(reviewer, memory.pk)["id"], read(reviewer, f"[{memory.pk}]")["id"]) == (
        namesake.pk,
        memory.pk,
    )


@pytest.mark.parametrize("argument", ["ids", "name"])
def test_several_are_read_at_once_and_a_hidden_one_is_just_missing(
    reviewer, writer, outsider, vault, argument
):
    first, second = reviewer.save("Tea is at four."), reviewer.save("Lunch is at noon.")
    hidden = [
        reviewer.save("Secret.", project="vault"),
        writer.save("Secret!", private=True),
        writer.save("Secret?"),
    ]
    ids = [second.pk, first.pk, *(one.pk for one in hidden), 99_999]

    text = outsider.api.tool_text("read_memory", **{argument: ", ".join(map(str, ids))})

    assert text.index("Lunch") < text.index("Tea")
    assert "Secret" not in text
    assert text.endswith(f"Not found: {', '.join(map(str, ids[2:]))}.")
    assert len(text) < 550


def test_long_notes_share_the_reply_and_one_alone_is_whole(reviewer):
    short, *long = (reviewer.save(body) for body in ("Tea is at four.", "boiler " * 6_000, "gauge " * 6_000))

    text = reviewer.api.tool_text("read_memory", ids=[short.pk, *(one.pk for one in long)])

    assert ("Tea is at four." in text, text.count("(cut:"), len(text) < 25_000) == (True, 2, True)
    assert reviewer.api.tool_text("read_memory", ids=[long[0].pk]).count("boiler ") >= 5_999


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [({}, "Give 'ids'"), ({"ids": ["deploy"]}, "takes numbers"), ({"ids": list(range(21))}, "limit is 20")],
)
def test_a_read_without_good_ids_says_so(writer, arguments, advice):
    assert advice in writer.api.tool_text("read_memory", **arguments)


def test_a_note_not_to_rely_on_comes_with_a_warning(reviewer, writer, teammate):
    sound, wrong, stale, old, edited = (
        reviewer.save(f"We use {tool}.") for tool in ("ruff", "black", "webpack", "flake8", "mypy")
    )
    outcomes.report_outcome(reviewer.actor, wrong.pk, False)
    invalidation.invalidate(reviewer.actor, "webpack", project="shop")
    actions.supersede_memory(reviewer.actor, old.pk, sound.pk)
    actions.update_memory(writer.actor, edited.pk, {"body": "We use pyright."})
    expected = {
        wrong: "reported wrong",
        stale: "stale",
        old: f"superseded by memory {sound.pk}",
        edited: "waits",
    }

    assert "warning" not in read(teammate, sound.pk)
    for memory, words in expected.items():
        assert words in read(teammate, memory.pk)["warning"]
        assert re.search(f"WARNING: .*{words}", teammate.api.tool_text("read_memory", ids=[memory.pk]))
    assert "your own revision" in read(writer, edited.pk)["warning"]
    assert "pyright" not in json.dumps(read(teammate, edited.pk))


def test_the_list_is_paged_and_misses_nothing(reviewer):
    notes = [
        {"project": "shop", "name": f"note-{n}", "body": f"Note {n}. {'word ' * 50}"} for n in range(120)
    ]
    actions.create_memories(reviewer.actor, notes)

    pages = [reviewer.api.tool_text("list_memories", project="shop")]
    while more := re.search(r"offset=(\d+)", pages[-1]):
        pages.append(reviewer.api.tool_text("list_memories", project="shop", offset=more[1]))

    assert (len(pages), max(map(len, pages)) < 10_000) == (3, True)
    assert sorted(re.findall(r"^- (note-\d+)", "\n".join(pages), re.M)) == sorted(
        one["name"] for one in notes
    )
    assert "'shop'?" in reviewer.api.tool_text("list_memories", project="shpo")


def test_an_agent_without_hooks_is_told_how_to_get_its_briefing(reviewer, writer):
    reviewer.save("Never push to main. It deploys.", pinned=True)
    line = reviewer.save("The reason is long.", description="Refunds go through the ledger")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}

    started = writer.api.post("/mcp", call, headers={"Accept": "application/json, text/event-stream"})
    text = writer.api_with("read").tool_text("list_memories", project="shop", briefing=True)

    assert "briefing=true" in started.json()["result"]["instructions"]
    assert "It deploys." in text
    assert (f"[{line.pk}] Refunds go through the ledger" in text, "reason is long" in text) == (True, False)


@pytest.mark.parametrize("argument", ["ids", "name"])
def test_reading_a_line_records_that_it_was_opened(reviewer, writer, argument):
    opened, _ = reviewer.save(), reviewer.save("Tea is at four.")
    api = writer.api_with("read")
    api.tool("list_memories", project="shop", briefing=True)

    api.tool("read_memory", **{argument: opened.pk})

    assert [one.memory for one in Delivery.objects.exclude(opened_at=None)] == [opened]


def test_irrelevant_is_not_wrong(reviewer):
    first, second = reviewer.save(), reviewer.save("Tea is at four.")

    text = reviewer.api.tool_text("report_outcome", outcome="irrelevant", name=f"{first.pk}, {second.pk}")

    assert text == f"Recorded as irrelevant: memory {first.pk}, {second.pk}."
    assert not Memory.objects.filter(wrong=True).exists()
    for arguments in ({}, {"outcome": "meh"}, {"outcome": "wrong", "good": True}):
        assert reviewer.api.tool("report_outcome", name=first.pk, **arguments)["isError"]
