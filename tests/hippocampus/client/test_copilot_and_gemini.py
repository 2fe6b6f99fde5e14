"""The events have the shapes that the two programs sent, and those of VS Code the shapes in its source."""

import json
import subprocess
from pathlib import Path

import pytest

from connectors.agents.copilot.settings import vs_code_folders
from connectors.agents.events import Event
from hippocampus.client import writer
from hippocampus.client.config import Config
from hippocampus.client.hooks.instruction_files import loaded_marks
from hippocampus.client.hooks.sessions import known_sessions
from hippocampus.client.install.hook_files import installed_commands
from memories.instruction_marks import is_among, unpack
from tests.connectors.agents.test_copilot_and_gemini_transcripts import RECORDED

RULE = "Format every file with ruff before a commit."
IN_VS_CODE = {
    "timestamp": "2026-06-03T10:30:00.000Z",
    "transcript_path": "/Code/User/workspaceStorage/1f/GitHub.copilot-chat/transcripts/one.jsonl",
}


@pytest.fixture
def hook(hook):
    return lambda agent, name, **fields: hook(name, agent, **fields)


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.mark.usefixtures("logged_in")
class TestAgainstTheServer:
    def test_gemini_is_briefed_at_its_first_prompt_and_again_once_it_has_compressed(
        self, hook, reviewer, tmp_path
    ):
        reviewer.save(RULE, pinned=True)
        chat = tmp_path / "session-1-abc.jsonl"
        chat.write_text('{"type":"gemini","content":"It writes <state_snapshot> tags."}\n')
        # As after `--resume`, the file that it names is not the one that it writes to.
        named = {"transcript_path": str(tmp_path / "session-2-abc.jsonl"), "prompt": "thanks"}

        told = [hook("gemini", name, **named) for name in ("SessionStart", "BeforeAgent", "BeforeAgent")]
        chat.write_bytes((RECORDED / "gemini.jsonl").read_bytes())
        told += [hook("gemini", "BeforeAgent", **named) for _ in range(2)]

        assert [RULE in context(reply) for reply in told] == [False, True, False, True, False]

    def test_copilot_is_briefed_again_when_it_resumes(self, hook, reviewer):
        reviewer.save(RULE, pinned=True)

        told = [hook("copilot", "SessionStart", source=source) for source in ("new", "resume")]

        assert all(RULE in reply["additionalContext"] and RULE in context(reply) for reply in told)


@pytest.mark.parametrize("agents", [("claude-code",), ("claude-code", "copilot"), ("copilot", "claude-code")])
def test_vs_code_counts_as_copilot_once_whichever_of_our_hooks_it_runs(hook, laptop, shop, scripted, agents):
    laptop.connect(scripted.url, "dummy", shop)

    for name in ("SessionStart", "UserPromptSubmit"):
        told = [context(hook(agent, name, prompt="Why?", **IN_VS_CODE)) for agent in agents]
        assert ["A note" in one for one in told] == [True, False][: len(agents)]

    assert (len(scripted.sent_to("machines/session/")), len(scripted.sent_to("recall/"))) == (1, 1)
    assert [session.fields["agent"] for session in known_sessions()] == ["copilot"]


def test_a_refused_token_is_shown_in_the_one_way_that_the_cli_shows_anything(hook, laptop, shop, scripted):
    laptop.connect(scripted.url, "dummy", shop)
    scripted.answer = 401

    reply = hook("copilot", "SessionStart")

    assert (reply["type"], "refused this machine's token" in reply["message"]) == ("progress", True)


def test_only_geminis_own_subagents_are_briefed_in_their_task(hook, laptop, shop, scripted):
    laptop.connect(scripted.url, "dummy", shop)
    call = {"tool_name": "invoke_agent", "timestamp": "2026-06-03T10:30:00.000Z"}
    hook("gemini", "SessionStart")

    own, remote = (
        hook("gemini", "BeforeTool", tool_input={"agent_name": name, "prompt": "Look."}, **call)
        for name in ("generalist", "partner")
    )

    assert own["hookSpecificOutput"]["tool_input"] == {
        "agent_name": "generalist",
        "prompt": "Look.\n\n<notes>\nA note\n</notes>",
    }
    assert remote == {}


def test_a_subagent_in_vs_code_is_briefed_when_it_starts(hook, laptop, shop, scripted):
    laptop.connect(scripted.url, "dummy", shop)
    hook("copilot", "SessionStart", **IN_VS_CODE)

    assert "A note" in context(hook("copilot", "SubagentStart", agent_id="7", **IN_VS_CODE))


def test_claude_code_in_a_folder_named_after_copilot_is_still_claude_code():
    path = "/home/dev/.claude/projects/-home-dev-github-copilot-chat/one.jsonl"

    assert Event("claude-code", {"timestamp": "now", "transcript_path": path}).agent == "claude-code"


@pytest.mark.parametrize(
    ("agent", "sender", "tool", "given"),
    [
        ("copilot", {}, "Write", {"path": "db/1.sql"}),
        ("copilot", {}, "Edit", "*** Begin Patch\n*** Update File: db/1.sql\n*** End Patch"),
        ("copilot", IN_VS_CODE, "create_file", {"filePath": "db/1.sql"}),
        ("copilot", IN_VS_CODE, "apply_patch", {"input": "*** Add File: db/1.sql\n+new"}),
        (
            "copilot",
            IN_VS_CODE,
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "db/1.sql"}, 3]},
        ),
        ("gemini", {}, "replace", {"file_path": "db/1.sql"}),
    ],
)
def test_an_edit_names_its_file(agent, sender, tool, given):
    assert Event(agent, {"tool_name": tool, "tool_input": given, **sender}).edited_files == ["db/1.sql"]


@pytest.mark.parametrize(
    ("agent", "tool", "outcome", "failure", "success"),
    [
        (
            "copilot",
            "Bash",
            lambda text: {"tool_result": {"text_result_for_llm": text}},
            "\n<shellId: 0 completed with exit code 2>",
            "\n<shellId: 0 completed with exit code 0>",
        ),
        (
            "copilot",
            "run_in_terminal",
            lambda text: {"tool_response": text, **IN_VS_CODE},
            "\n\nCommand exited with code 2",
            "",
        ),
        (
            "gemini",
            "run_shell_command",
            lambda text: {
                "tool_response": {"llmContent": f"{text}\nProcess Group PGID: 7\n</untrusted_context>"}
            },
            "\nExit Code: 2",
            "",
        ),
    ],
)
def test_output_is_an_error_only_if_the_command_failed(agent, tool, outcome, failure, success):
    call = {"tool_name": tool, "tool_input": {"command": "make"}}

    errors = [Event(agent, call | outcome(f"no such file{end}")).error for end in (failure, success)]

    assert ["no such file" in error for error in errors] == [True, False]


def test_gemini_is_refused_and_given_new_arguments_in_its_own_words(hook, laptop, shop, scripted, command):
    laptop.connect(scripted.url, "dummy", shop)
    saving = {"tool_name": "mcp_hippocampus_save_memory", "tool_input": {"body": RULE}}

    placed = hook("gemini", "BeforeTool", **saving)
    command("pause")

    assert placed["hookSpecificOutput"]["tool_input"] == {"body": RULE, "project": "shop"}
    assert hook("gemini", "BeforeTool", **saving)["decision"] == "deny"


@pytest.mark.parametrize(
    ("name", "header", "loaded_by"),
    [
        ("GEMINI.md", "", {"gemini", "cli"}),
        ("from-gemini.md", "", {"gemini"}),
        ("from-agents.md", "", {"cli"}),
        (".github/copilot-instructions.md", "", {"cli", "vs code"}),
        (".github/instructions/a.instructions.md", '---\napplyTo: "**"\n---\n', {"cli", "vs code"}),
        (".github/instructions/a.instructions.md", "", {"cli"}),
        (".github/instructions/a.instructions.md", "---\napplyTo: db/*.sql\n---\n", set()),
    ],
)
def test_a_rule_counts_as_loaded_only_for_the_programs_that_load_its_file(laptop, name, header, loaded_by):
    laptop.write("shop/GEMINI.md", "@from-gemini.md")
    root = str(laptop.write("shop/AGENTS.md", "@from-agents.md").parent)
    laptop.write(f"shop/{name}", f"{header}- {RULE}\n")
    events = {
        "gemini": Event("gemini", {}),
        "cli": Event("copilot", {}),
        "vs code": Event("copilot", IN_VS_CODE),
    }

    marks = {who: loaded_marks(type(event), root, root, []) for who, event in events.items()}

    assert {who for who in events if is_among(RULE, unpack(marks[who]))} == loaded_by


def test_copilots_provider_outlasts_a_hook_that_is_not_told_it(command, monkeypatch):
    name, local = "COPILOT_PROVIDER_BASE_URL", "http://127.0.0.1:1/v1"
    monkeypatch.setenv(name, local)
    command("config", "llm", "agent")
    monkeypatch.delenv(name)

    writer.note_environment(in_hook=True)

    assert writer.writer_for(Config.load(), "copilot").model.environment[name] == local


@pytest.fixture
def init(laptop, shop, scripted, command):
    laptop.connect(scripted.url, "dummy")
    return lambda *flags: command("init", "--no-learn", "--no-schedule", *flags, cwd=shop)


@pytest.mark.parametrize(
    "text", [None, "{}", '// Mine\r\n{\r\n\t"hooks": {},\r\n\t"mcpServers": {}\r\n}\r\n']
)
def test_uninstall_gives_back_the_one_file_that_holds_geminis_hooks_and_entry(laptop, init, command, text):
    (laptop.home / ".gemini").mkdir()
    if text:
        laptop.write(".gemini/settings.json", text)
    before = laptop.snapshot()

    init()
    assert (laptop.home / ".gemini/settings.json").stat().st_mode & 0o077 == 0
    command("uninstall")

    after = laptop.snapshot()
    assert {path: after.get(path) for path in {*before, *after} if ".gemini" in path.parts} == {
        path: content for path, content in before.items() if ".gemini" in path.parts
    }


def test_vs_code_alone_is_found_connected_and_given_back(laptop, init, command, scripted):
    user = vs_code_folders()[0]
    (user / "globalStorage/github.copilot-chat").mkdir(parents=True)

    init()
    entry = json.loads((user / "mcp.json").read_text())["servers"]["hippocampus"]
    events = installed_commands((laptop.home / ".copilot/hooks/hippocampus.json").read_text())
    command("uninstall")

    assert (entry["url"], "Stop" in events) == (f"{scripted.url}/mcp", True)
    assert not (user / "mcp.json").exists()
    assert not (laptop.home / ".copilot").exists()


@pytest.mark.parametrize(
    ("agent", "name"), [("copilot", ".copilot/hooks/hippocampus.json"), ("gemini", ".gemini/settings.json")]
)
def test_a_deleted_installation_blocks_nothing(laptop, init, agent, name):
    init("--agent", agent)
    [line] = set(installed_commands(Path(laptop.home, name).read_text()).values())

    done = subprocess.run(line.replace("hippocampus", "deleted"), shell=True, capture_output=True)

    assert (done.returncode, b"deleted" in done.stderr) == (0, True)
