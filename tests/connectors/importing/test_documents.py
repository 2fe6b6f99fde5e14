import json
import sqlite3
import sys

import pytest

from memories.models import Memory
from tests.connectors.importing.samples import GUIDE, RULE, Read, read, record, write, zipped

REPOSITORY = {".git/HEAD": "", "app.py": ""}


def test_a_repositorys_document_is_one_lead_that_states_its_point(tmp_path):
    text = "# Queue\n\n[![CI](a.svg)](b)\n\nOwner: Ana\n\nJobs run on **Redis**, see [why](x.md).\n\n## More\n\nText."
    files = {
        "docs/deep/queue.md": text,
        "docs/index.md": "# Contents\n\n- [Queue](deep/queue.md): how jobs run\n- [Other](other.md)",
        "docs/agents.md": "# Agents\n\nOur agents poll the queue.",
        "docs/CHANGES.md": "# 1.0\n\nFirst.",
        "docs/changelogs/2020.md": "# 0.9\n\nThe beta is out.",
        "docs/plan.docx": "x",
        "docs/tls.md": "Every hop is encrypted.\n\n## Turning it off\n\nDo not.\n\n## Keys\n\nRotate them.",
    }

    found = Read(write(tmp_path, REPOSITORY | files) / "docs", home_project="shop")

    assert [(m["project"], m["delivery"], m["description"]) for m in found.memories] == [
        ("shop", "lead", "Agents: Our agents poll the queue."),
        ("shop", "lead", "tls: Every hop is encrypted."),
        ("shop", "lead", "Queue: Jobs run on Redis, see why."),
    ]
    assert found.bodies[2] == text
    assert found.left_out.keys() == {"index.md", "CHANGES.md", "changelogs/2020.md", "plan.docx"}


@pytest.mark.parametrize(
    ("path", "is_kept"),
    [
        ("i18n/de/pages/setup.md", False),
        ("docs/pt-BR/setup.md", False),
        ("docs/db/backups.md", True),
        ("docs/adr-template.md", False),
        ("docs/render-another-action-mailer-template.md", True),
        ("docs/history.md", False),
        ("docs/chat/history.md", True),
    ],
)
def test_translations_and_boilerplate_are_told_from_pages_with_such_names(tmp_path, path, is_kept):
    found = Read(write(tmp_path, {**REPOSITORY, "docs/en/setup.md": "Run make.", path: "Jobs run on Redis."}))

    assert "Run make." in found.bodies
    assert ("Jobs run on Redis." in found.bodies, path in found.left_out) == (is_kept, not is_kept)


def test_a_page_that_only_stands_in_for_docstrings_makes_no_memory(tmp_path):
    files = {
        "api.md": "# `shop.cart`\n\n::: shop.cart\n    options:\n      members: [Cart]",
        "warning.md": "::: warning\nNever deploy on Friday.\n:::",
    }

    assert Read(write(tmp_path, REPOSITORY | files)).bodies == [files["warning.md"]]


def test_a_repositorys_json_is_no_chat_export_and_hides_no_file_from_the_report(tmp_path):
    files = {
        "src/schema.json": '{"mapping": {}}',
        "src/agent.json": '{"prompt_template": "Be brief, please."}',
    }

    found = Read(write(tmp_path, {**REPOSITORY, **files, "jobs.md": "Jobs run on Redis."}))

    assert (found.bodies, list(found.left_out)) == (["Jobs run on Redis."], ["3 other files"])


def test_a_document_past_the_limit_of_a_memory_loses_no_line(tmp_path):
    text = "\n\n".join(f"## Part {number}\n\n{'word ' * 1_000}end." for number in range(30))

    found = Read(write(tmp_path, {**REPOSITORY, "long.md": text}))

    assert [m["name"] for m in found.memories] == ["long", "long (part 2)"]
    assert "\n\n".join(found.bodies) == text


def test_an_embedded_picture_fills_no_memories(bring, writer, tmp_path):
    text = f"# Flow\n\nOrders go to the queue.\n\n[image1]: <data:image/png;base64,{'iVBO' * 50_000}>"

    [outcome] = bring(writer, write(tmp_path, {**REPOSITORY, "flow.md": text})).outcomes[1:]

    assert (outcome.warnings, len(Memory.objects.get().body) < 100) == (
        ["embedded pictures left out: 1"],
        True,
    )


def test_a_list_stays_with_its_heading(tmp_path):
    layout = "## Layout\n\n- `cmd/` holds the entry points\n- `web/` holds all the pages"
    links = "## Links\n\n- [Docs](https://example.com)\n- [Chat](https://example.org)"

    loose = read(tmp_path, "loose/AGENTS.md", f"{layout}\n\n{links}")
    tracked = Read(write(tmp_path / "shop", {**REPOSITORY, "AGENTS.md": GUIDE}))

    assert (loose.bodies, list(loose.left_out)) == ([layout], ["AGENTS.md: line 8"])
    assert [body.count("\n- ") for body in tracked.bodies] == [2, 1]


DECIDED = "TLS is optional inside the cluster."
MADR = (
    "# TLS\n\n{}\n\n## Context and Problem Statement\n\nWe require TLS.\n\n## Decision Outcome\n\n" + DECIDED
)


@pytest.mark.parametrize(
    ("text", "status", "word"),
    [
        (record("TLS", "Accepted", DECIDED), "active", ""),
        (
            record("TLS", "Accepted\n\nSuperseded by [2. Mesh](0002-mesh.md)", DECIDED),
            "superseded",
            "Superseded: ",
        ),
        (record("TLS", "Rejected", DECIDED, date="4 March 2021"), "superseded", "Rejected: "),
        (
            "---\nstatus: superseded by ADR-0002\ndate: 2021-03-04\n---\n" + MADR.format(""),
            "superseded",
            "Superseded: ",
        ),
        ("---\nstatus: on hold # for now\ndate: 2021-03-04\n---\n" + MADR.format(""), "pending", "On hold: "),
        (MADR.format("- Status: deprecated\n- Date: 2021-03-04"), "superseded", "Deprecated: "),
        (MADR.format("| | |\n|-|-|\n| **Status** | Draft |\n| Date | Mar 4, 2021 |"), "pending", "Draft: "),
        (MADR.format("| Status | Date |\n|-|-|\n| Draft | 2021-03-04 |"), "pending", "Draft: "),
        (MADR.format("| Status | Draft |\n|-|-|\n| Date | 2021-03-04 |"), "pending", "Draft: "),
        (
            MADR.format("**Date:** 2021-03-04 | **Status:** Rejected | **By:** Ana"),
            "superseded",
            "Rejected: ",
        ),
        (MADR.format("**Date** 04.03.2021\n\n**Status** Rejected"), "superseded", "Rejected: "),
        (MADR.format("**Date**\n\n2021-03-04\n\n**Status**\n\nRejected"), "superseded", "Rejected: "),
        (MADR.format("Date: 2021-03-04\n\n## Status: Rejected"), "superseded", "Rejected: "),
        (MADR.format("> Superseded by [2](0002-mesh.md).\n\nDate: 2021-03-04"), "superseded", "Superseded: "),
        (record("TLS", "Superseded [2](0002-mesh.md)", DECIDED), "superseded", "Superseded: "),
        (record("TLS", "- 2021-01-01: Proposed\n- 2021-03-04: Accepted", DECIDED), "active", ""),
        (record("TLS", "Proposed → Accepted → Deprecated", DECIDED), "superseded", "Deprecated: "),
        (record("TLS", "Accepted\n\nThis replaced the tunnel.", DECIDED), "active", ""),
        (record("TLS", "- [ ] Draft\n- [x] Accepted\n- [ ] Rejected", DECIDED), "active", ""),
        (record("TLS", "Accepted\n\nSuperseded by: N/A", DECIDED), "active", ""),
        (
            record("TLS", "Accepted\n\nPartly replaced by ADR 2", DECIDED),
            "active",
            "Accepted Partly replaced by ADR 2: ",
        ),
        (record("TLS", "Reverted", DECIDED), "pending", "Reverted: "),
        (
            record("TLS", "We looked at it twice, and then we let it lie.", DECIDED),
            "pending",
            "Status unclear: ",
        ),
        (MADR.format("| By | Status | Date |\n|-|-|-|\n| | Draft | 2021-03-04 |"), "pending", "Draft: "),
    ],
)
def test_a_decision_record_keeps_its_status_date_and_successor(bring, writer, tmp_path, text, status, word):
    files = {"0001-tls.md": text, "0002-mesh.md": record("Mesh", "Accepted", "The mesh encrypts every hop.")}

    assert bring(writer, write(tmp_path, files)).counts == {"new": 2}

    memory = Memory.objects.get(name="0001-tls")
    assert (memory.status, f"{memory.modified:%F}", memory.tags) == (status, "2021-03-04", ["decision"])
    assert memory.description == f"{word}{DECIDED}"
    assert str(memory.superseded_by) == ("0002-mesh" if word == "Superseded: " else "None")
    assert bring(writer, tmp_path).counts == {"duplicate": 2}


def test_a_new_record_supersedes_the_one_that_it_names(bring, reviewer, tmp_path):
    bring(reviewer, write(tmp_path, {"0001-tls.md": record("TLS", "Accepted", DECIDED)}))

    bring(
        reviewer,
        write(tmp_path, {"0002-mesh.md": record("Mesh", "Accepted\n\nSupersedes ADR 1", "Use the mesh.")}),
    )

    assert Memory.objects.get(status="superseded").superseded_by.name == "0002-mesh"


@pytest.mark.parametrize(
    ("status", "links", "superseded"),
    [
        ("Supersedes ADR 1\n\nSupersedes ADR 2", "", 2),
        ("Supersedes [1](0001-a.md) and [2](0002-b.md)", "", 2),
        ("", "## Links\n\n- Supersedes [1](0001-a.md)", 1),
        ("Supersedes part of ADR 1", "", 0),
        ("Supersedes the connector of release 2.16", "", 0),
    ],
)
def test_a_record_supersedes_each_that_it_wholly_replaces(tmp_path, status, links, superseded):
    files = {name: record(name, "Accepted", DECIDED) for name in ("0001-a.md", "0002-b.md")}
    files["0003-c.md"] = record("Mesh", f"Accepted\n\n{status}", f"Use the mesh.\n\n{links}")

    assert [m["status"] for m in Read(write(tmp_path, files)).memories].count("superseded") == superseded


def test_a_decision_that_is_mostly_a_link_still_leads(tmp_path):
    text = record("Mesh", "Accepted", "Use [Linkerd](https://example.com).\n\nIstio is more mature, though.")

    assert read(tmp_path, "0001-mesh.md", text).memories[0]["description"] == "Mesh: Use Linkerd."


def test_an_unclear_date_is_not_guessed(bring, writer, tmp_path):
    [outcome] = bring(
        writer, write(tmp_path, {"1.md": record("TLS", "Accepted", DECIDED, "03/04/2021")})
    ).outcomes

    assert "'03/04/2021' is unclear" in outcome.warnings[0]


def test_every_fact_in_an_index_is_kept(tmp_path):
    facts = [
        "- Redis: 7.2",
        "- Update CHANGELOG.md first",
        "- The search index is rebuilt nightly",
        "- 数据库端口是5433",
    ]
    index = "\n".join([*facts, "- [Deploy](a.md) — how we ship"])

    found = Read(write(tmp_path, {"MEMORY.md": index, "a.md": "Ship."}))

    assert found.bodies == [*facts, "Ship."]
    assert list(found.left_out) == ["MEMORY.md: line 5"]


def test_a_comment_in_front_matter_is_no_part_of_the_value(tmp_path):
    [note] = read(tmp_path, "a.md", "---\nname: a #1\ntype: user  # about me\n---\nTea.").memories
    [rule] = read(tmp_path, "a.mdc", f"---\nglobs: *.py # x\n---\n{RULE}").memories

    assert (note["name"], note["private"], rule["triggers"][0]["pattern"]) == ("a #1", True, "*.py")


@pytest.mark.parametrize(
    "sentence", ["The queue stalls.", "Warning: the queue stalls.", "note: it stalls at night."]
)
def test_a_sentence_between_two_rulers_is_kept(tmp_path, sentence):
    assert sentence in Read(write(tmp_path, {"a.md": f"---\n{sentence}\n---\nRestart it."})).bodies[0]


CODE_PAGES = [
    ("cp1251", "Сервер работает на порту 5433."),
    ("cp1250", "Serwer działa na porcie 5433, hasło zmień."),
    ("gbk", "数据库运行在5433端口。"),
    ("cp1252", "Cópia diária às 2h, custa £4."),
]


@pytest.mark.parametrize(("encoding", "text"), CODE_PAGES)
@pytest.mark.parametrize("can_detect", [True, False])
def test_a_code_page_is_read_or_refused(tmp_path, monkeypatch, encoding, text, can_detect):
    if not can_detect:
        monkeypatch.setitem(sys.modules, "chardetng_py", None)

    found = Read(write(tmp_path, {"a.md": text.encode(encoding)}))

    if can_detect or encoding == "cp1252":
        assert found.bodies == [text]
    else:
        assert "save it as UTF-8" in found.left_out["a.md"]


def test_a_guessed_code_page_is_shown_and_can_be_corrected(command, writer, tmp_path):
    write(tmp_path, {"notes/a.md": "порт".encode("cp1251")})

    guessed = command(writer, "import", "notes").output
    assert f"({Memory.objects.get().body})" in guessed
    assert "--encoding" in guessed

    command(writer, "import", "notes", "--encoding", "cp1251")
    assert Memory.objects.get().body == "порт"


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp850", "Configuração"), ("cp852", "Wdrożenie"), ("cp866", "Установка")]
)
def test_a_zip_from_windows_keeps_its_names(tmp_path, encoding, name):
    packed = zipped({f"{'X' * len(name)}.md": "Text"}).replace(b"X" * len(name), name.encode(encoding))

    assert read(tmp_path, "a.zip", packed).memories[0]["name"] == name


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("above", ["", "Our notes\n\n"])
def test_a_table_gives_a_memory_for_each_row(tmp_path, separator, above):
    rows = ["Name|Body|Private|Owner", 'a|"One, two;\nthree"|x|', "|||", "b|Four|FALSE|Ana"]
    write(tmp_path, {"notes.csv": (above + "\r\n".join(rows).replace("|", separator)).encode("utf-8-sig")})

    for found in (Read(tmp_path), Read(tmp_path / "notes.csv")):
        assert [(m["name"], m["body"], m["private"]) for m in found.memories] == [
            ("a", "One, two;\nthree", "true"),
            ("b", "Four\n\nOwner: Ana", "false"),
        ]


def test_a_table_that_was_saved_as_text_keeps_its_private_rows(tmp_path):
    write(tmp_path, {"notes.txt": "Text\tPrivate\r\nOurs.\tno\r\nMine.\tyes\r\n".encode("utf-16")})

    for found in (Read(tmp_path), Read(tmp_path / "notes.txt")):
        assert [(m["body"], m["private"]) for m in found.memories] == [("Ours.", "false"), ("Mine.", "true")]


def test_a_pdf_is_refused(tmp_path):
    found = read(tmp_path, "a.pdf", "%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n")

    assert (found.memories, "a PDF" in found.left_out["a.pdf"]) == ([], True)


@pytest.mark.parametrize(
    "path",
    [
        ".windsurf/rules/a.md",
        ".windsurf/rules",
        ".clinerules",
        ".clinerules/a.md",
        "GEMINI.md",
        ".agents/style.md",
    ],
)
def test_other_agents_rules_are_read(tmp_path, path):
    [memory] = Read(write(tmp_path, {path: RULE})).memories

    assert (memory["body"], memory["tags"]) == (RULE, ["rule"])


@pytest.mark.parametrize("name", ["memory.json", "memory.jsonl"])
def test_a_knowledge_graph_gives_its_entities_and_relations(tmp_path, name):
    lines = [
        {"type": "entity", "name": "relay", "observations": ["Listens on 7001"]},
        {"type": "relation", "from": "relay", "to": "queue", "relationType": "feeds"},
    ]

    found = Read(write(tmp_path, {name: "\n".join(map(json.dumps, lines))}))

    assert found.bodies == ["- Listens on 7001", "[[relay]] feeds [[queue]]"]
    assert found.memories[0]["description"] == "relay: Listens on 7001"


def test_a_manifest_of_zips_says_what_to_download(tmp_path):
    manifest = json.dumps(
        {"data_files": [{"filename": "memories-000.zip", "export_url": "https://example.com/1"}]}
    )

    assert "download each" in read(tmp_path, "manifest-1.json", manifest).left_out["manifest-1.json"]


def test_hippo_memorys_origin_is_a_project_and_its_path_no_tag(tmp_path):
    database = sqlite3.connect(tmp_path / "hippo.db")
    database.execute("CREATE TABLE memories (id, content, tags_json, origin_project)")
    database.execute("""INSERT INTO memories VALUES ('m1', 'CI is slow', '["path:src", "ci"]', 'billing')""")
    database.commit()
    database.close()

    [memory] = Read(tmp_path / "hippo.db").memories

    assert (memory["project"], memory["tags"]) == ("billing", ["ci"])


@pytest.mark.parametrize("day", ["14/03/2025", "3/14/2025", "14.03.2025", "2025/03/14", "14 Mar 2025"])
def test_a_tables_day_is_read_however_a_spreadsheet_wrote_it(tmp_path, day):
    [memory] = read(tmp_path, "a.csv", f"```csv\nbody,modified\nTea.,{day}\n```\n").memories

    assert memory["modified"] == "2025-03-14"
