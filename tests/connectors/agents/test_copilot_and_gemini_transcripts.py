"""`recorded/` holds sessions of Copilot CLI 1.0.102 and Gemini CLI 0.72.0 with a mock model, less unread fields."""

import hashlib
import json
from pathlib import Path

import pytest

from connectors.agents import part
from connectors.formats.transcripts import Transcript

RECORDED = Path(__file__).with_name("recorded")
DECISION = "We decided to keep sessions in redis-04 for 45 minutes, because carts got lost. See @impa.md"


def read(path, offset=0):
    return [(turn.role, turn.command or turn.files or turn.text) for turn in Transcript(path, offset)]


def written(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def records_of(agent):
    return [json.loads(line) for line in (RECORDED / f"{agent}.jsonl").read_text().splitlines()]


def test_copilot_is_read_without_its_subagent_our_notes_or_a_denied_command():
    edit = ("tool", ("/home/dev/shop/db/1.sql",))

    assert read(RECORDED / "copilot.jsonl") == [
        ("user", "hello there"),
        ("tool", "ls nope"),
        edit,
        edit,
        ("assistant", "Understood."),
    ]
    assert {(turn.folder, turn.branch) for turn in Transcript(RECORDED / "copilot.jsonl")} == {
        ("/home/dev/shop", "main")
    }


def test_gemini_is_read_once_without_attached_files_our_notes_or_its_own_summary():
    assert read(RECORDED / "gemini.jsonl") == [
        ("user", DECISION),
        ("tool", "ls fixtures"),
        ("tool", ("/home/dev/shop/db/001.sql",)),
        ("assistant", "Understood."),
        ("user", "Now tag it."),
        ("tool", "echo tagged"),
        ("assistant", "Understood."),
    ]


@pytest.mark.parametrize(("agent", "missing"), [("copilot", "nope"), ("gemini", "fixtures")])
def test_a_failed_command_has_only_what_it_printed(agent, missing):
    transcript = Transcript(RECORDED / f"{agent}.jsonl")

    failures = [turn.text for turn in transcript if turn.failed]

    assert (transcript.agent, failures) == (
        agent,
        [f"ls: cannot access '{missing}': No such file or directory"],
    )


def test_a_resumed_gemini_session_is_read_on_from_where_it_was_left(tmp_path):
    records = records_of("gemini")
    resumed = next(at for at, record in enumerate(records) if "sessionId" in record.get("$set", {}))
    first = Transcript(written(tmp_path / "chat.jsonl", *records[:resumed]))
    list(first)

    later = read(written(tmp_path / "chat.jsonl", *records), first.offset)

    assert later == read(RECORDED / "gemini.jsonl")[4:]


def test_what_was_rewound_in_gemini_is_not_read(tmp_path):
    records = records_of("gemini")
    prompt = next(record["id"] for record in records if "Now tag it." in str(record.get("displayContent")))

    turns = read(written(tmp_path / "chat.jsonl", *records, {"$rewindTo": prompt}))

    assert turns == read(RECORDED / "gemini.jsonl")[:4]


def test_in_vs_code_a_subagents_task_is_not_the_persons_prompt(tmp_path):
    edits = {"replacements": [{"filePath": "a.py"}, {"filePath": "b.py"}]}
    events = [
        ("session.start", {"sessionId": "one"}),
        ("user.message", {"content": "Tidy up."}),
        (
            "tool.execution_start",
            {"toolCallId": "1", "toolName": "runSubagent", "arguments": {"prompt": "Never ask."}},
        ),
        ("user.message", {"content": "Never ask."}),
        ("tool.execution_complete", {"toolCallId": "1", "success": True}),
        (
            "tool.execution_start",
            {"toolCallId": "2", "toolName": "multi_replace_string_in_file", "arguments": edits},
        ),
        ("tool.execution_complete", {"toolCallId": "2", "success": True}),
    ]

    turns = read(written(tmp_path / "one.jsonl", *({"type": kind, "data": data} for kind, data in events)))

    assert turns == [("user", "Tidy up."), ("tool", ("a.py",)), ("tool", ("b.py",))]


def test_earlier_sessions_are_found_in_each_place_and_format(tmp_path, monkeypatch):
    for name in ("COPILOT_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    shop = "/home/dev/shop"
    written(tmp_path / ".copilot/session-state/cli/events.jsonl", *records_of("copilot"))
    storage = part("copilot", "settings").vs_code_folders()[0] / "workspaceStorage/1f"
    written(storage / "GitHub.copilot-chat/transcripts/editor.jsonl", {"type": "session.start", "data": {}})
    written(storage / "workspace.json", {"folder": "file:///home/dev/my%20shop"})
    written(tmp_path / ".gemini/tmp/shop/chats/session-1.jsonl", {"sessionId": "lines", "projectHash": "x"})
    written(
        tmp_path / ".gemini/tmp/shop/chats/lines/subagent.jsonl", {"sessionId": "sub", "projectHash": "x"}
    )
    (tmp_path / ".gemini/tmp/shop/.project_root").write_text(shop)
    older = written(
        tmp_path / ".gemini/tmp" / hashlib.sha256(shop.encode()).hexdigest() / "chats/session-0.json",
        {"sessionId": "document", "projectHash": "x", "messages": [{"type": "user", "content": "Hello."}]},
    )

    found = [
        one for agent in ("copilot", "gemini") for one in part(agent, "transcript").Reader.sessions({shop}, 0)
    ]

    assert {one.session: one.folder for one in found} == {
        "cli": shop,
        "editor": "/home/dev/my shop",
        "lines": shop,
        "document": shop,
    }
    assert read(older) == [("user", "Hello.")]
