"""`init` and `uninstall` on the files of a machine. What they send to a server is in `test_with_server`."""

import json
import plistlib
import subprocess
import tomllib

import pytest

from connectors import jsonc
from hippocampus.client.config import Config
from hippocampus.client.install import schedules

TOKEN = "dummy-token-of-the-developer"
THEIR_HOOKS = '{\n\t// mine\n\t"hooks": {"SessionStart": [{"hooks": [{"command": "say hippocampus"}]}]},\n}'


@pytest.fixture(autouse=True)
def agents(laptop, scripted):
    laptop.write(".claude/settings.json", THEIR_HOOKS)
    laptop.write(".claude.json", '{\n  "mcpServers": {},\n  "theme": "dark"\n}')
    laptop.write(".codex/config.toml", '# mine\nmodel = "x"\n\n[mcp_servers.other]\nurl = "u" # kept')
    laptop.write(".config/opencode/opencode.jsonc", '\ufeff{\r\n  "share": "disabled" // no\r\n}\r\n')
    (laptop.home / ".cursor").mkdir()


@pytest.fixture
def init(command, shop, scripted):
    Config({"url": scripted.url, "token": TOKEN}).save()
    return lambda *flags, **options: command("init", "--no-learn", *flags, **{"cwd": shop} | options)


def read(laptop, name):
    return jsonc.loads((laptop.home / name).read_text(encoding="utf-8-sig"))


def our_command(laptop):
    return read(laptop, ".claude/settings.json")["hooks"]["SessionStart"][1]["hooks"][0]["command"]


def test_init_connects_each_agent_and_says_what_it_changed(laptop, init, scripted):
    output = init()

    entries = [
        read(laptop, ".claude.json")["mcpServers"]["hippocampus"],
        read(laptop, ".cursor/mcp.json")["mcpServers"]["hippocampus"],
        read(laptop, ".config/opencode/opencode.jsonc")["mcp"]["hippocampus"],
        tomllib.loads((laptop.home / ".codex/config.toml").read_text())["mcp_servers"]["hippocampus"],
    ]
    assert {entry["url"] for entry in entries} == {f"{scripted.url}/mcp"}
    assert all(f"Bearer {TOKEN}" in json.dumps(entry) for entry in entries)
    assert "UserPromptSubmit" in read(laptop, ".codex/hooks.json")["hooks"]
    assert read(laptop, ".cursor/hooks.json")["version"] == 1
    assert "// mine" in (laptop.home / ".claude/settings.json").read_text()
    assert laptop.crontab.read_text().startswith("15 6 * * * ")
    for words in ("project shop", "~/.claude/settings.json", "plugins/hippocampus.js", "/hooks,", "06:15"):
        assert words in output


def test_the_installed_command_runs_from_a_shell_with_no_path(laptop, shop, init):
    init()
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(shop)}).encode()

    output = subprocess.check_output(
        our_command(laptop), shell=True, input=event, env=laptop.env | {"PATH": ""}
    )

    assert b"A note" in output


def test_twice_equals_once_and_a_dry_run_changes_nothing(laptop, init):
    untouched = laptop.snapshot()
    assert "Would change" in init("--dry-run")
    assert (laptop.snapshot(), laptop.crontab.exists()) == (untouched, False)

    init()
    once = laptop.snapshot(), laptop.crontab.read_text()

    assert init() == "Nothing to change.\n"
    assert (laptop.snapshot(), laptop.crontab.read_text()) == once


@pytest.mark.parametrize(
    "text",
    [b"# Shop\n", b"# Shop", b"", b"# Shop\r\n\r\n", b"# Shop\r", "# Lojão\n".encode("utf-16"), b"caf\xe9\n"],
)
def test_uninstall_gives_every_byte_back(laptop, shop, init, command, text):
    laptop.write("shop/CLAUDE.md", text)
    laptop.crontab.write_text("0 1 * * * backup\n")
    before = laptop.snapshot()
    init()
    assert (shop / "CLAUDE.md").read_bytes().startswith(text)
    assert (shop / "CLAUDE.md").read_bytes() != text
    assert not (shop / "AGENTS.md").exists()
    assert init() == "Nothing to change.\n"

    command("uninstall")

    assert laptop.snapshot() == before
    assert laptop.crontab.read_text() == "0 1 * * * backup\n"


def test_uninstall_keeps_what_was_added_since(laptop, shop, init, command):
    notes = laptop.write("shop/AGENTS.md", "# Shop\n")
    init()
    notes.write_text(notes.read_text() + "\nNew rule.\n")
    hooks = laptop.home / ".codex/hooks.json"
    hooks.write_text(
        jsonc.put(hooks.read_text(), ["hooks", "SessionEnd", 0, "hooks", 1], {"command": "mine"})
    )

    command("uninstall", "--logout")

    assert notes.read_text() == "# Shop\n\nNew rule.\n"
    assert json.loads(hooks.read_text()) == {"hooks": {"SessionEnd": [{"hooks": [{"command": "mine"}]}]}}
    assert not (laptop.home / ".hippocampus").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".claude/settings.json", '{"hooks": '),
        (".claude/settings.json", '{"hooks": []}'),
        (".claude.json", "[]"),
        (".codex/config.toml", "model = "),
        (".config/opencode/plugins/hippocampus.js", "export const Mine = 1"),
    ],
)
def test_a_broken_file_is_left_alone_and_named(laptop, init, name, content):
    broken = laptop.write(name, content)

    assert f"{broken} was left alone" in init(exit_code=1)
    assert broken.read_text() == content
    assert (laptop.home / ".cursor/hooks.json").exists()


def test_the_token_is_only_in_private_files_and_never_in_a_repository(laptop, init):
    dotfiles = laptop.repository("dotfiles", remote="")
    (laptop.home / ".cursor/mcp.json").symlink_to(laptop.write("dotfiles/mcp.json", "{}"))

    init()

    holders = {
        path: mode
        for path, (mode, content) in laptop.snapshot().items()
        if TOKEN.encode() in (content or b"")
    }
    assert {mode & 0o777 for mode in holders.values()} == {0o600}
    assert "${env:HIPPOCAMPUS_TOKEN}" in (dotfiles / "mcp.json").read_text()
    assert (laptop.home / ".cursor/mcp.json").is_symlink()


def test_a_moved_installation_is_mended_in_place(laptop, init):
    init()
    settings = laptop.home / ".claude/settings.json"
    right = settings.read_text()
    settings.write_text(right.replace(our_command(laptop), "'/old place/hippocampus' hook claude-code"))

    init()

    assert settings.read_text() == right


def test_flags_leave_hooks_and_schedule_out(laptop, init):
    init("--no-hooks", "--no-schedule")

    assert (laptop.home / ".claude/settings.json").read_text() == THEIR_HOOKS
    assert not laptop.crontab.exists()


def test_init_needs_no_login_remote_or_git(laptop, command):
    (folder := laptop.home / "notes").mkdir()

    assert "Not logged in" in command("init", cwd=folder)
    assert our_command(laptop).endswith(" hook claude-code")
    assert Config.load().project_for(folder / "deep") == "notes"


def test_a_login_from_the_environment_is_saved_and_taken_back(laptop, shop, scripted):
    before = laptop.snapshot()

    laptop.run(
        "init", "--no-learn", cwd=shop, env={"HIPPOCAMPUS_URL": scripted.url, "HIPPOCAMPUS_TOKEN": TOKEN}
    )
    assert "A note" in laptop.context("SessionStart", shop)

    laptop.run("uninstall")
    assert laptop.snapshot() == before


def test_scan_goes_three_levels_deep_and_the_home_folder_is_never_enrolled(laptop, init):
    for name in ("code/a", "code/x/y/b", "code/x/y/z/too-deep", "code/node_modules/c"):
        laptop.repository(name, remote="")

    init("--scan", laptop.home / "code")
    init(cwd=laptop.home)

    assert sorted(Config.load().folders) == [str(laptop.home / "code/a"), str(laptop.home / "code/x/y/b")]


def test_a_crontab_that_cannot_be_read_is_not_overwritten(laptop, init):
    (laptop.tools / "crontab").write_text(
        f'#!/bin/sh\n[ "$1" = -l ] || cat > {laptop.crontab}\necho denied >&2; exit 1'
    )

    assert "No daily run is scheduled: `crontab -l` failed: denied" in init()
    assert not laptop.crontab.exists()


def test_launchd_gets_a_definition_for_a_quarter_past_six(laptop, on_laptop):
    launchd = schedules.for_platform("darwin")

    launchd.install()
    (path,) = (laptop.home / "Library/LaunchAgents").iterdir()
    assert plistlib.loads(path.read_bytes())["StartCalendarInterval"] == {"Hour": 6, "Minute": 15}
    assert launchd.is_current()

    launchd.remove()
    assert not launchd.is_present()


def test_task_scheduler_is_asked_for_a_quarter_past_six(laptop, on_laptop):
    (laptop.tools / "schtasks").write_text(f'#!/bin/sh\necho "$@" > {laptop.tools}/asked')
    (laptop.tools / "schtasks").chmod(0o755)

    schedules.for_platform("win32").install()

    assert "/SC DAILY /ST 06:15 /TR " in (laptop.tools / "asked").read_text()
