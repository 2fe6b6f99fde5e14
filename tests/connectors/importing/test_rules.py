import pytest

from tests.connectors.importing.samples import GUIDE, OTHER_RULE, RULE, Read, read, write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_rule_keeps_its_heading_its_sub_bullets_and_its_code(tmp_path, encoding, newline):
    found = read(tmp_path, "AGENTS.md", GUIDE.replace("\n", newline).encode(encoding))

    assert found.bodies == [
        "## Shop > Testing\n\n- Run the unit tests with `pytest -x` before each commit.\n"
        "  - Add `--slow` on release branches.",
        "## Shop > Testing\n\n- Never mock the database in integration tests.",
        "## Shop > Releasing\n\nTag the release like this:\n\n"
        "```sh\ngit tag v1\n\n# not a heading\n- not a bullet\n```",
    ]
    assert found.memories[1]["description"] == "Testing: Never mock the database in integration tests."


@pytest.mark.parametrize("lead", ["Never do these:", "Never Do These", "**Never**"])
def test_the_words_that_introduce_a_list_stay_with_each_rule(tmp_path, lead):
    found = read(tmp_path, ".cursorrules", f"{lead}\n- push straight to main\n- skip the code review\n")

    assert len(found.memories) == 2
    assert all("Never" in m["body"] and "Never" in m["description"] for m in found.memories)


@pytest.mark.parametrize(
    "text",
    [
        "To release:\n\n1. Bump the version file\n2. Push the new tag",
        "Databases we run:\n\n- Postgres 16\n- Redis",
    ],
)
def test_steps_and_enumerations_stay_whole(tmp_path, text):
    assert read(tmp_path, "CLAUDE.md", text).bodies == [text]


def test_comments_and_our_own_blocks_are_left_out(tmp_path):
    ours = "<!-- hippocampus:start -->\n## Team memory\n\n- Call the search tool first.\n<!-- hippocampus:end -->"

    assert read(tmp_path, "CLAUDE.md", f"<!-- a\n\nnote -->\n{ours}\n\n{RULE}").bodies == [RULE]


@pytest.mark.parametrize(
    ("name", "header", "globs"),
    [
        ("a.mdc", "globs: **/*", ["**/*"]),
        ("a.mdc", "globs: src/**/*.{ts,tsx}, *.sql", ["src/**/*.{ts,tsx}", "*.sql"]),
        ("a.mdc", 'globs: ["*.py", "*.pyi"]', ["*.py", "*.pyi"]),
        ("a.mdc", 'globs: "*.py", "*.pyi"', ["*.py", "*.pyi"]),
        ("a.mdc", "globs:\nalwaysApply: true", []),
        ("py.instructions.md", 'applyTo: "*.py,*.pyi"', ["*.py", "*.pyi"]),
        (".claude/rules/api.md", "paths:\n  - 'api/**'", ["api/**"]),
    ],
)
def test_globs_become_triggers(tmp_path, name, header, globs):
    [memory] = read(tmp_path, name, f"---\n{header}\n---\n{RULE}").memories

    assert memory["triggers"] == [{"kind": "file", "pattern": glob} for glob in globs]


def test_imports_are_followed_inside_the_repository_only(tmp_path):
    files = {
        "outside.md": "The neighbour's words.",
        "shop/CLAUDE.md": "@AGENTS.md\n\nAsk @ana, never `@quoted.md`, and see @../outside.md.",
        "shop/AGENTS.md": f"{RULE}\n\n@CLAUDE.md",
        "shop/quoted.md": "Only quoted.",
    }

    found = Read(write(tmp_path, files) / "shop/CLAUDE.md")

    assert found.bodies == ["Ask @ana, never `@quoted.md`, and see @../outside.md.", RULE]
    assert "outside the repository" in found.left_out["CLAUDE.md: @../outside.md"]


def test_a_repository_is_one_project_with_scoped_and_personal_rules(tmp_path):
    files = {
        ".git/HEAD": "",
        "app.py": "",
        "AGENTS.md": RULE,
        "web/AGENTS.md": OTHER_RULE,
        "requirements.txt": "x",
    }
    write(
        tmp_path,
        {**files, "CLAUDE.local.md": "My sandbox is on port 9000.", "node_modules/x/AGENTS.md": "No."},
    )
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")

    found = Read(tmp_path, home_project="shop")

    assert [(m["project"], m["body"], m["triggers"], m.get("private")) for m in found.memories] == [
        ("shop", RULE, [], None),
        ("shop", OTHER_RULE, [{"kind": "file", "pattern": "web/**"}], None),
        ("shop", "My sandbox is on port 9000.", [], True),
    ]


def test_an_instruction_file_among_the_workflows_is_about_them(tmp_path):
    files = {".git/HEAD": "", ".github/AGENTS.md": RULE, ".github/workflows/AGENTS.md": OTHER_RULE}

    assert {m["body"]: m["triggers"] for m in Read(write(tmp_path, files)).memories} == {
        RULE: [],
        OTHER_RULE: [{"kind": "file", "pattern": ".github/workflows/**"}],
    }


def test_a_rule_file_with_no_body_is_named(tmp_path):
    assert read(tmp_path, "a.mdc", "---\nglobs: *.go\n---\n").left_out == {
        "a.mdc": "skipped: it holds no rules"
    }


@pytest.mark.parametrize(
    "text",
    [
        "Use TypeScript\n\n**Prefer Vitest**\n\n**Avoid Lodash**",
        "Use TypeScript\nPrefer Vitest\nAvoid Lodash",
        "## Use TypeScript for new code\n## Prefer Vitest to the others\n## Avoid Lodash in the client",
    ],
)
def test_rules_that_look_like_headings_or_lack_bullets_are_each_kept(tmp_path, text):
    bodies = read(tmp_path, ".cursorrules", text).bodies

    assert [body.strip("*").split()[1] for body in bodies] == ["TypeScript", "Vitest", "Lodash"]


def test_a_file_with_too_many_lines_is_refused_before_it_is_parsed(tmp_path):
    assert "limit of 50,000 lines" in read(tmp_path, "AGENTS.md", "- a\n" * 50_001).left_out["AGENTS.md"]
