"""The briefing through each agent's hook, and what the hook tells the server about its agent."""

import pytest

from connectors.agents.events import event_class
from hippocampus.client.hooks.instruction_files import loaded_marks
from memories.instruction_marks import is_among, unpack

RULE = "Format every file with ruff before a commit."
PORT = "The staging pgbouncer listens on port 6543."


@pytest.mark.usefixtures("logged_in")
class TestAgainstTheServer:
    @pytest.mark.parametrize("agent", ["claude-code", "codex", "opencode"])
    def test_the_briefing_comes_at_the_start_and_after_compaction(self, laptop, shop, reviewer, agent):
        port = reviewer.save(PORT)

        told = [
            laptop.context("SessionStart", shop, agent=agent, source=source)
            for source in ("startup", "compact")
        ]

        assert all(f"[{port.pk}] {PORT}" in context for context in told)

    def test_cursor_gets_it_again_at_its_first_tool_call_after_compaction(
        self, laptop, shop, reviewer, command
    ):
        reviewer.save(PORT)
        command("config", "capture", "off")
        cursor = {
            "agent": "cursor",
            "conversation_id": "c",
            "workspace_roots": [str(shop)],
            "tool_name": "Read",
        }

        assert PORT in laptop.hook("sessionStart", "", **cursor)["additional_context"]
        laptop.hook("preCompact", "", **cursor)

        assert PORT in laptop.hook("postToolUse", "", **cursor)["additional_context"]
        assert laptop.hook("postToolUse", "", **cursor) == {}

    def test_an_answer_that_came_too_late_is_given_at_the_next_prompt(
        self, laptop, shop, reviewer, writer, scripted, live_server
    ):
        reviewer.save(RULE, pinned=True)
        reviewer.save(PORT)
        scripted.answer = b""
        laptop.connect(scripted.url, writer.api.secret, shop)
        assert laptop.context("SessionStart", shop) == ""
        [late] = scripted.sent_to("machines/session/")
        assert RULE in writer.api.post("machines/session/", late).json()["context"]
        laptop.connect(live_server.url, writer.api.secret, shop)

        first, second = (laptop.context("UserPromptSubmit", shop, prompt="thanks") for _ in range(2))

        assert (RULE in first, PORT in first, second) == (True, True, "")

    def test_a_rule_goes_only_to_the_agents_that_do_not_load_its_file(self, laptop, shop, reviewer):
        laptop.write("shop/CLAUDE.md", f"# Style\n\n- {RULE}\n")
        reviewer.save(f"## Style\n\n- {RULE}", tags=["rule"])

        assert laptop.context("SessionStart", shop) == ""
        assert laptop.context("UserPromptSubmit", shop, prompt=RULE) == ""
        assert RULE in laptop.context("SessionStart", shop, agent="codex", session_id="two")

    def test_rules_with_a_glob_come_as_a_few_lines_once(self, laptop, shop, command):
        sections = "".join(f"## Part {at}\n\nKeep widget {at} small. It has reasons.\n\n" for at in range(17))
        laptop.write("shop/.cursor/rules/web.mdc", f"---\nglobs: web/*.ts\n---\n{sections}")
        command("import", shop / ".cursor/rules/web.mdc", "--project", "shop", cwd=shop)
        laptop.hook("SessionStart", shop)
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(shop / "web/cart.ts")}}

        first, *later = (laptop.context("PreToolUse", shop, **edit) for _ in range(5))

        assert (first.count("Keep widget"), "[memory" in first, later) == (5, False, [""] * 4)

    def test_the_terminal_shows_lines_opens_them_and_calls_them_irrelevant(self, shop, reviewer, command):
        port = reviewer.save(f"{PORT} It moved in May.", delivery="lead")

        assert f"[{port.pk}] {PORT}\n" in command("recall", "--briefing", cwd=shop)
        assert "chance" in command("recall", "staging pgbouncer port", "--why")
        assert "moved in May" in command("read", port.pk)
        assert "no memory 999999" in command("read", 999_999, exit_code=1)
        assert "Recorded as irrelevant" in command("outcome", port.pk, "--irrelevant")


def test_triggers_past_the_limit_are_reported(laptop, shop, scripted):
    scripted.answer = {"context": "", "triggers": [], "unwatched": 3}
    laptop.connect(scripted.url, "dummy", shop)

    assert "oldest 3 will not fire" in laptop.hook("SessionStart", shop)["systemMessage"]


@pytest.mark.parametrize(
    ("given", "added"),
    [
        ({}, {"project": "shop", "branch": "tax"}),
        ({"project": "Shop"}, {"branch": "tax"}),
        ({"project": "team"}, {}),
        ({"branch": "*"}, {"project": "shop"}),
    ],
)
def test_a_memory_saved_on_a_feature_branch_is_tied_to_it(laptop, shop, scripted, given, added):
    laptop.connect(scripted.url, "dummy", shop)
    laptop.git(shop, "checkout", "-b", "tax")

    reply = laptop.hook("PreToolUse", shop, tool_name="mcp__hippocampus__save_memory", tool_input=given)

    assert reply.get("hookSpecificOutput", {}).get("updatedInput", given) == given | added


_FILES = {
    "CLAUDE.md": "See @docs/style.md, not `@docs/quoted.md`, @../outside.md or @CLAUDE.md.",
    "docs/style.md": "",
    "docs/quoted.md": "",
    "../outside.md": "",
    ".claude/rules/deep/tests.md": "",
    "AGENTS.md": "",
    "web/AGENTS.md": "",
    "web/CLAUDE.md": "",
    ".cursor/rules/always.mdc": "---\nalwaysApply: true\n---",
    ".cursor/rules/asked.mdc": "---\ndescription: On request\nglobs:\nalwaysApply: false\n---",
}


@pytest.mark.parametrize(
    ("agent", "edited", "loaded"),
    [
        ("claude-code", [], ["CLAUDE.md", "docs/style.md", ".claude/rules/deep/tests.md"]),
        ("codex", ["web/a.ts"], ["AGENTS.md"]),
        ("opencode", ["web/a.ts"], ["AGENTS.md", "web/AGENTS.md"]),
        ("cursor", [], ["AGENTS.md", ".cursor/rules/always.mdc"]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_agent_loads_its_own_files(tmp_path, agent, edited, loaded, encoding):
    root = tmp_path.resolve() / "shop"
    for name, opening in _FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(f"{opening}\r\nThis is the rule of {name}\r\n".encode(encoding))

    marks = unpack(loaded_marks(event_class(agent), str(root), str(root), edited))

    assert [name for name in _FILES if is_among(f"This is the rule of {name}", marks)] == loaded
