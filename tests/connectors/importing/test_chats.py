import json

import pytest

from connectors.formats import jsonstream
from memories.models import Memory
from tests.connectors.importing.samples import OTHER_RULE, RULE, chatgpt, message, read, write, zipped


def export(*conversations):
    return json.dumps(conversations, ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_rule_said_in_a_chat_arrives_private_with_its_link_and_date(tmp_path, encoding):
    said = "Never run the café migrations on Friday."

    [memory] = read(tmp_path, "any.json", export(chatgpt("Hello!", said)).encode(encoding)).memories

    assert said in memory["body"]
    assert (memory["private"], memory["modified"][:10]) == (True, "2023-11-14")


@pytest.mark.parametrize("has_current_node", [True, False])
def test_only_the_branch_that_the_user_kept_is_read(tmp_path, has_current_node):
    conversation = chatgpt("Hello!", message("user", RULE, create_time=20))
    conversation["mapping"]["old"] = {"message": message("user", OTHER_RULE, create_time=10), "parent": "1"}
    conversation["mapping"]["0"]["parent"] = "1"  # A cycle.
    if not has_current_node:
        del conversation["current_node"]

    [body] = read(tmp_path, "conversations.json", export(conversation)).bodies

    assert RULE in body


def test_hidden_messages_tools_and_chats_not_to_remember_give_nothing(tmp_path):
    hidden = message("user", RULE, metadata={"is_visually_hidden_from_conversation": True})
    unseen = chatgpt(hidden, message("tool", RULE), message("assistant", RULE, recipient="python"))

    found = read(tmp_path, "conversations.json", export(unseen, chatgpt(RULE, is_do_not_remember=True)))

    assert (found.memories, len(found.left_out)) == ([], 2)


def test_custom_instructions_and_saved_memories_are_imported_once(tmp_path):
    wrapped = (
        "The user provided the following information about themselves.\nUser profile:\n```I run the shop.```"
    )
    context = {
        "author": {"role": "user"},
        "content": {"content_type": "user_editable_context", "user_profile": wrapped},
    }
    chat = chatgpt(context, message("assistant", "Prefers metric units.", recipient="bio"))

    assert read(tmp_path, "conversations.json", export(chat, chat)).bodies == [
        "I run the shop.",
        "Prefers metric units.",
    ]


def test_a_bad_conversation_is_named_and_stops_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonstream, "ITEM_VALUES", 100)
    odd = {
        "mapping": {"a": 1, "b": {"message": {"author": [], "content": {"parts": 3}}, "parent": []}},
        "current_node": {},
    }
    items = [
        {"title": "No tree"},
        7,
        odd,
        chatgpt(*["Hi"] * 20, id="long"),
        chatgpt("half \ude00 \ud83d", RULE),
    ]

    found = read(tmp_path, "conversations.json", json.dumps(items))

    assert len(found.memories) == 1
    assert "no 'mapping'" in found.left_out["conversations.json: item 1 (No tree)"]
    assert found.left_out["conversations.json: item 4"].startswith("failed: is past the limit")


def test_an_export_that_is_cut_short_keeps_what_came_before(tmp_path):
    found = read(tmp_path, "conversations.json", export(chatgpt(RULE), chatgpt(OTHER_RULE))[:-30])

    assert len(found.memories) == 1
    assert found.left_out["conversations.json"].startswith("failed: not valid JSON after item 1")


def test_json_nested_past_the_limit_is_refused(tmp_path):
    assert (
        "limit of 64 levels"
        in read(tmp_path, "conversations.json", "[" * 100_000).left_out["conversations.json"]
    )


def test_the_privacy_portals_zip_of_zips_is_read_part_by_part(tmp_path):
    parts = {
        "conversations-000.json": export(chatgpt(RULE)),
        "conversations-001.json": export(chatgpt(OTHER_RULE)),
    }
    inner = zipped({**parts, "user.json": '{"email": "a@example.com"}', "chat.html": "<p>"})
    files = {
        "User Online Activity/Conversations_1-chatgpt-0001.zip": inner,
        "User Online Activity/Files_1.zip": "x",
    }

    found = read(tmp_path, "export.zip", zipped(files))

    assert (len(found.memories), found.formats, found.left_out) == (2, ["chatgpt"], {})


def test_a_block_of_text_is_read_in_any_letter_case_and_a_chat_without_one_says_so(tmp_path):
    chats = [
        {"chat_messages": [{"sender": "Human", "content": [{"type": kind, "text": RULE}]}]}
        for kind in ("Text", "tool_use")
    ]

    found = read(tmp_path, "conversations.json", json.dumps(chats))

    assert [RULE in body for body in found.bodies] == [True]
    assert list(found.left_out.values()) == ["skipped: the conversation has no message with text"]


def test_claudes_export_gives_conversations_projects_and_memory_all_private(tmp_path):
    blocks = [{"type": "thinking", "thinking": OTHER_RULE}, {"type": "text", "text": RULE}]
    chats = [
        {"uuid": "u", "chat_messages": [{"sender": "human", "text": "", "content": blocks}]},
        {"chat_messages": []},
    ]
    files = {
        "conversations.json": json.dumps(chats),
        "projects.json": json.dumps(
            [{"name": "Shop", "prompt_template": "Answer in Portuguese.", "description": "We sell tea."}]
        ),
        "memories.json": json.dumps({"conversations_memory": "**Work context**\n\nRuns the shop's servers."}),
        "users.json": '[{"email_address": "a@example.com"}]',
    }

    found = read(tmp_path, "data.zip", zipped(files))

    assert RULE in found.bodies[0]
    assert found.bodies[1:] == [
        "## Work context\n\nRuns the shop's servers.",
        "## Shop\n\nAnswer in Portuguese.",
        "## Shop\n\nWe sell tea.",
    ]
    assert found.formats == ["claude"]
    assert all(memory["private"] for memory in found.memories)


MEMORY_FILE = """---
name: lily
description: The user's daughter
sources: [chat]
aliases: [the kid]
---

- [stated] Is allergic to nuts
- [stated] Plays the cello on Mondays
"""


def test_a_memory_file_of_claude_is_one_private_note_under_its_own_name(bring, writer, tmp_path):
    export = {"memory_files": [{"path": "/people/lily.md", "content": MEMORY_FILE}]}
    write(tmp_path, {"memories.json": json.dumps(export)})
    bring(writer, tmp_path)
    write(tmp_path, {"memories.json": json.dumps(export).replace("Mondays", "Fridays")})

    assert bring(writer, tmp_path).counts == {"changed": 1}

    note = Memory.objects.get()
    assert (note.name, note.description, note.private) == ("lily", "The user's daughter", True)
    assert note.body == "- [stated] Is allergic to nuts\n- [stated] Plays the cello on Fridays"


def test_the_front_matter_of_a_projects_document_is_no_heading(tmp_path):
    project = {"name": "Home", "docs": [{"filename": "lily.md", "content": MEMORY_FILE}]}

    found = read(tmp_path, "projects.json", json.dumps([{**project, "prompt_template": ""}]))

    assert [body.partition("\n- ")[0] for body in found.bodies] == ["## lily.md\n\nThe user's daughter\n"]
