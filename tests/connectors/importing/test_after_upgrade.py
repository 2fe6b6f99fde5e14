"""What the released code imported is imported again by today's."""

import subprocess
from pathlib import Path

from tests.connectors.importing.samples import GUIDE, note, record, write, zipped
from tests.upgrade.release import TODAY, install

PROGRAM = Path(__file__).with_name("import_program")
RULES = "# Layout\n\n- `cmd/` holds the entry points\n- `web/` holds all the pages\n"
SIGN_IN = (
    "# Sign-in\n\n- Sign in through the proxy\n"
    "- Read the secret as below:\n  ```js\n  const CLIENT_SECRET = process.env.CLIENT_SECRET;\n  ```\n"
)


def test_a_second_import_adds_nothing_and_later_edits_are_followed(tmp_path):
    notes = {
        "shop/a.md": note("a"),
        "shop/x/todo.md": "One",
        "shop/y/todo.md": "Two",
        "list.txt": "Tea at four.",
    }
    write(tmp_path / "notes", notes)
    write(
        tmp_path, {"pack.zip": zipped({"pack/blog/b.md": "The blog is static.", "pack/blog/c.md": "No ads."})}
    )
    write(tmp_path, {"rules/sdk.mdc": SIGN_IN})
    repository = write(
        tmp_path / "shop",
        {
            "app.py": "",
            "AGENTS.md": RULES,
            "guide.md": f"Read this first.\n\n{GUIDE}",
            "docs/setup.md": "# Setup\n\nRun make.\n\n## Database\n\nIt is Postgres.",
            "docs/index.md": "- [Setup](setup.md)\n- [Decisions](adr)",
            "docs/adr/0001-mysql.md": record("Use MySQL", "Superseded by ADR-0002", "We use MySQL 8."),
            "docs/adr/0002-postgres.md": record("Use Postgres", "Accepted", "We use Postgres 16."),
        },
    )
    subprocess.run(["git", "init", "-q"], cwd=repository, check=True)
    paths = [
        str(tmp_path / path) for path in ("notes", "pack.zip", "shop/AGENTS.md", "shop/guide.md", "shop/docs")
    ]
    masked = str(tmp_path / "rules")
    edit_here = {"name": "a", "append": "\n\nAdded here."}
    before = install(tmp_path / "release").run(PROGRAM, tmp_path / "store", [*paths, masked, edit_here])[-1][
        "memories"
    ]
    edits = [
        [f"{paths[0]}/shop/a.md", note("a", "It runs on node-09.")],
        [paths[2], RULES + "- `db/` holds all the migrations\n"],
        [paths[3], f"Read this first.\n\n{GUIDE}".replace("v1", "v2")],
    ]

    reports = TODAY.run(PROGRAM, tmp_path / "store", [*paths, *edits, *paths, *paths, masked])

    same, edited, again = reports[:5], reports[5:10], reports[10:15]
    assert [report["counts"] for report in same] == [
        {"duplicate": 4},
        {"duplicate": 2},
        {"duplicate": 1},
        {"duplicate": 1},
        {"changed": 1, "duplicate": 2, "skipped": 1},
    ]
    assert (len(same[-1]["memories"]), same[-1]["proposals"]) == (len(before), 0)
    assert same[2]["leads"] == []
    assert same[3]["leads"] and {"setup", "0002-postgres"} <= set(same[4]["leads"])
    now = {memory["name"]: memory for memory in edited[-1]["memories"]}
    assert now["0001-mysql"]["status"] == "superseded"
    assert now["a"]["body"] == "It runs on node-09.\n\nAdded here."
    assert [
        name for name, memory in now.items() if "mock" in memory["body"] or "git tag" in memory["body"]
    ] == ["guide"]
    assert [memory["body"].count("holds") for memory in now.values() if "holds" in memory["body"]] == [3]
    assert (again[-1]["memories"], again[-1]["proposals"]) == (edited[-1]["memories"], 0)
    assert sum("Read the secret" in memory["body"] for memory in reports[-1]["memories"]) == 1
    assert reports[-1]["proposals"] == 0
