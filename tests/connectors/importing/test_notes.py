import pytest

from connectors.formats.notes import read_note
from tests.connectors.importing.samples import GUIDE, Read, note, read, write, zipped


def test_a_note_of_hippocampus_0_4_is_read_with_its_aliases():
    text = note("copia-diaria", status="Resolvida", status_em="2026-05-04T09:30:00Z", type="odd")

    assert read_note("C--Work-shop/deep/x.md", text) == {
        "project": "Work-shop",
        "name": "copia-diaria",
        "description": "About copia-diaria: the basics",
        "body": "It runs on node-07.",
        "type": "project",
        "status": "resolved",
        "status_at": "2026-05-04T09:30:00Z",
    }


def test_a_note_without_a_header_is_named_after_its_file_and_sets_no_status():
    assert read_note("deploy.md", "Text\r\n") == {
        "project": "general",
        "name": "deploy",
        "description": "",
        "body": "Text",
    }


def test_a_note_about_the_user_is_private_unless_it_says_otherwise():
    assert read_note("a.md", note("a", type="user"))["private"] is True
    assert read_note("a.md", note("a", type="user", private="false"))["private"] == "false"


def test_each_subfolder_is_a_project_and_a_bad_file_stops_nothing(tmp_path):
    files = {
        "shop/a.md": note("a"),
        "shop/bad.md": b"\x89PNG\0\0\0\r\xff",
        "blog/old/b.MD": note("b"),
        "c.md": GUIDE,
    }

    found = Read(write(tmp_path, {**files, "shop/empty.md": " \n", "README.md": "Hello", ".git/x.md": "no"}))

    assert {(m["project"], m["name"]) for m in found.memories} == {
        ("shop", "a"),
        ("blog", "b"),
        ("general", "c"),
    }
    assert found.left_out["shop/bad.md"].startswith("failed: not text")
    assert found.left_out.keys() == {"shop/bad.md", "shop/empty.md", "README.md"}
    assert {m["project"] for m in Read(tmp_path, project="one").memories} == {"one"}


@pytest.mark.parametrize("start", ["projects", "projects/-home-ana-shop/memory"])
def test_claude_codes_folder_gives_its_notes_and_the_facts_in_its_index(tmp_path, start):
    index = "# Memory\n\n- [Deploy](a.md) — how we ship things\n- The staging database listens on 5433\n"
    files = {
        "memory/a.md": note("a"),
        "memory/MEMORY.md": index,
        "session.jsonl": '{"sessionId": 1, "body": "x"}',
    }
    write(tmp_path / "projects/-home-ana-shop", files)

    found = Read(tmp_path / start)

    assert sorted(found.bodies) == [
        "## Memory\n\n- The staging database listens on 5433",
        "It runs on node-07.",
    ]
    assert {m["project"] for m in found.memories} == {"-home-ana-shop"}


def test_two_files_with_one_name_are_both_kept(tmp_path):
    found = Read(write(tmp_path, {"shop/a/todo.md": "One", "shop/b/todo.md": "Two", "shop/c/todo.md": "One"}))

    assert [m["name"] for m in found.memories] == ["todo", "todo (shop/b/todo)"]
    assert found.left_out == {"shop/c/todo.md": "duplicate: the same text as in shop/a/todo.md"}


@pytest.mark.parametrize("as_zip", [False, True])
def test_an_obsidian_vault_is_one_project_with_its_tags_and_links(tmp_path, as_zip):
    text = "---\ntags: [ops]\n---\nSee [[Hosts/Node 7|the host]] #db/postgres `#not`"
    files = {"Vault/.obsidian/app.json": "{}", "Vault/Daily/Backups.md": text}

    found = read(tmp_path, "x.zip", zipped(files)) if as_zip else Read(write(tmp_path, files) / "Vault")

    [memory] = found.memories
    assert (memory["project"], memory["name"], memory["tags"]) == ("Vault", "Backups", ["ops", "db/postgres"])
    assert "[[Node 7|the host]]" in memory["body"]


def test_a_document_splits_at_its_headings_and_code_stays_whole(tmp_path):
    testing, releasing = read(tmp_path, "guide.md", GUIDE).memories

    assert testing["body"].startswith("## Shop > Testing\n\n- Run the unit")
    assert releasing["body"].endswith("```sh\ngit tag v1\n\n# not a heading\n- not a bullet\n```")
    assert releasing["origin"] == f"{tmp_path}/guide.md#L11"


@pytest.mark.parametrize(
    "text",
    [
        "Likes tea\nWorks in Lisbon\n",
        "Likes tea\n\n\nWorks in Lisbon",
        "```\n-\xa0Likes\xa0tea\n\x1b[32m- Works in Lisbon\x1b[0m\n```\n",
        "1. [2025-01-31]. Likes tea\r\n2. [2025-02-01]. Works in Lisbon\r\n",
        "  • Likes tea\n  • Works in Lisbon\n---\n",
        '["Likes tea", {"content": "Works in Lisbon"}]',
        '{"memories": ["Likes tea", "Works in Lisbon"]}',
    ],
)
def test_a_pasted_list_gives_a_private_memory_for_each_statement(tmp_path, text):
    found = read(tmp_path, "pasted.txt", text, format="chatgpt")

    assert [(m["body"], m["private"]) for m in found.memories] == [
        ("Likes tea", True),
        ("Works in Lisbon", True),
    ]


def test_plain_text_keeps_a_wrapped_paragraph_and_its_code_together(tmp_path):
    first = "The queue stalls when\nRedis runs out of memory.\n```\nflush\n\nall\n```"

    assert read(tmp_path, "notes.txt", f"{first}\n\nBackups run at two.").bodies == [
        first,
        "Backups run at two.",
    ]
