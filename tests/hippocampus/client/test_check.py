import json

import click
import pytest

from hippocampus.client.citations import check_citations, cite
from hippocampus.client.cited_code import Fate, WorkingTree

CODE = """import time

RETRY_LIMIT = 3


def charge(card, amount):
    if not card:
        return None
    receipt = gateway.charge(card, amount, timeout=30)
    if not receipt:
        return None
    return receipt
"""
CALL = "    receipt = gateway.charge(card, amount, timeout=30)\n"
WRAPPED = "    receipt = gateway.charge(\n card,\n amount,\n timeout = 30,\n)\n"


@pytest.fixture
def commit(laptop, shop):
    def write(files):
        for name, text in files.items():
            (shop / name).unlink() if text is None else (shop / name).write_text(text)
        laptop.git(shop, "add", "-A")
        laptop.git(shop, "commit", "-m", "Work")

    write({"pay.py": CODE})
    return write


@pytest.mark.parametrize(
    ("line", "files", "expected"),
    [
        (9, {"other.py": "x = 1\n"}, (Fate.UNCHANGED, "pay.py", 9)),
        (9, {"pay.py": CODE.replace("\n", "\r\n").replace("    ", "\t")}, (Fate.UNCHANGED, "pay.py", 9)),
        (9, {"pay.py": CODE.replace(CALL, WRAPPED)}, (Fate.UNCHANGED, "pay.py", 9)),
        (9, {"pay.py": f"# Payments\n\n{CODE}"}, (Fate.MOVED, "pay.py", 11)),
        (9, {"pay.py": None, "billing.py": CODE}, (Fate.MOVED, "billing.py", 9)),
        (9, {"pay.py": "from gate import charge\n", "gate.py": CALL}, (Fate.MOVED, "gate.py", 1)),
        (9, {"pay.py": CODE.replace("30", "300")}, (Fate.CHANGED, "pay.py", 9)),
        (9, {"pay.py": CODE.replace(CALL, f"#{CALL}")}, (Fate.CHANGED, "pay.py", 9)),
        (9, {"pay.py": CODE.replace(CALL, ""), "NOTES.md": CALL}, (Fate.CHANGED, "pay.py", 9)),
        (3, {"pay.py": CODE.replace("= 3", "= 5"), "old.py": "RETRY_LIMIT = 3\n"}, (Fate.CHANGED, "pay.py", 3)),
        (9, {"pay.py": None, "billing.py": CODE.replace("30", "60")}, (Fate.CHANGED, "billing.py", 9)),
        (9, {"pay.py": None}, (Fate.DELETED, "pay.py", 9)),
        (8, {"pay.py": CODE.replace("return None", "raise NoCard", 1)}, (Fate.CHANGED, "pay.py", 8)),
    ],
)  # fmt: skip
def test_moved_code_is_told_from_changed_code(shop, commit, line, files, expected):
    citation = cite(f"pay.py:{line}", shop)
    commit(files)

    found = WorkingTree(shop).find(citation)

    assert (found.fate, found.path, found.line) == expected


def test_a_cited_secret_is_masked_and_still_found(shop, commit):
    commit({"db.py": 'URL = "postgres://app:hunter2@db/x"\n'})
    citation = cite("db.py:1", shop)

    assert "hunter2" not in citation["text"]
    assert WorkingTree(shop).find(citation).fate == Fate.UNCHANGED


def test_a_citation_cannot_read_outside_the_repository(laptop, shop):
    laptop.write("private.txt", "The door code is 1234.\n")
    citation = {"path": "../private.txt", "line": 1, "end_line": 1, "text": "The door code is 1235."}

    assert WorkingTree(shop).find(citation).text == ""


@pytest.mark.parametrize(
    "place", ["pay.py", "pay.py:0", "pay.py:99", "pay.py:2", "pay.py:5-3", "gone.py:1", "../x:1"]
)
def test_a_bad_place_is_refused(shop, commit, place):
    with pytest.raises(click.UsageError, match="Cannot cite"):
        cite(place, shop)


@pytest.fixture
def memory(live_server, laptop, shop, commit, reviewer, on_laptop):
    laptop.connect(live_server.url, reviewer.api.secret, shop)
    return reviewer.save("Charges time out after 30 s.", name="charges", citations=[cite("pay.py:9", shop)])


def trust(memory):
    memory.refresh_from_db()
    return memory.trust


def test_check_names_the_memory_and_marks_it_only_on_the_default_branch(
    memory, command, laptop, shop, commit, reviewer
):
    commit({"pay.py": f"\n{CODE}"})
    assert "1 moved" in command("check", "--update", cwd=shop)
    assert "1 unchanged" in command("check")

    laptop.git(shop, "switch", "-c", "slow")
    commit({"pay.py": CODE.replace("30", "90")})
    assert "charges" in command("check", exit_code=1)
    assert command("check", "--format", "github", exit_code=1).startswith("::error file=pay.py,line=9,")
    assert json.loads(command("check", "--json", exit_code=1))["results"][0]["state"] == "changed"
    assert trust(memory) == "observed"

    laptop.git(shop, "switch", "main")
    laptop.git(shop, "merge", "slow")
    assert check_citations(shop, "shop") == 1
    assert trust(memory) == "stale"

    [doubt] = reviewer.api.get("doubts/").json()["results"]
    reviewer.api.post(f"doubts/{doubt['id']}/answer/", {"answer": "confirm"})
    assert "1 unchanged" in command("check")


def test_an_edit_that_is_never_committed_leaves_no_mark(memory, command, shop):
    (shop / "pay.py").write_text(CODE.replace("30", "90"))
    assert check_citations(shop, "shop") == 0
    assert "Marked stale: 1" in command("check", cwd=shop, exit_code=1)

    (shop / "pay.py").write_text(CODE)
    command("check")
    assert trust(memory) == "observed"


def test_outcome_and_invalidate(memory, command, shop):
    assert "--irrelevant or --wrong" in command("outcome", "charges", cwd=shop, exit_code=2)
    assert "No recall" in command("outcome", "--helpful", exit_code=1)
    assert "out of recall" in command("outcome", "charges", "--wrong")

    assert "shop/charges" in command("invalidate", "pay.py", "--dry-run")
    assert trust(memory) == "observed"
    command("invalidate", "pay.py")
    assert trust(memory) == "stale"


def test_check_without_a_server_exits_with_2(command, shop):
    assert "Not logged in" in command("check", cwd=shop, exit_code=2)


def test_a_pull_request_fails_only_for_the_cited_code_that_it_changes(
    memory, command, laptop, shop, commit, reviewer
):
    reviewer.save("Three tries at most.", name="retries", citations=[cite("pay.py:3", shop)])
    stale = CODE.replace("30", "90")
    commit({"pay.py": stale})
    laptop.git(shop, "switch", "-c", "work")

    def check(exit_code=0):
        found = json.loads(command("check", "--since", "main", "--json", cwd=shop, exit_code=exit_code))
        failed = [row["name"] for row in found["results"] if row["state"] in ("changed", "deleted")]
        return failed, {row["name"]: row["reason"] for row in found["met"]}

    commit({"README.md": "Hello\n"})
    assert check() == ([], {})
    command("check", exit_code=1)

    commit({"pay.py": f"{stale}# The end\n"})
    earlier = {"charges": "cites code that had changed before"}
    assert check() == ([], earlier | {"retries": "cites this file"})

    commit({"pay.py": None, "billing.py": stale.replace("= 3", "= 5")})
    assert check(exit_code=1) == (["retries"], earlier)


def test_code_that_moved_earlier_or_came_with_the_change_is_still_guarded(
    memory, command, laptop, shop, commit, reviewer
):
    commit({"pay.py": "from gate import charge\n", "gate.py": CALL})
    laptop.git(shop, "switch", "-c", "work")
    commit({"new.py": "POOL_SIZE = 12\n"})
    reviewer.save("Twelve connections.", name="pool", citations=[cite("new.py:1", shop)])
    command("check", "--since", "main", cwd=shop)

    commit({"gate.py": CALL.replace("30", "90"), "new.py": "POOL_SIZE = 40\n"})

    said = command("check", "--since", "main", exit_code=1)
    assert "(charges," in said
    assert "(pool," in said
    assert "this change alters: 2." in said


def test_a_change_is_told_the_notes_of_its_files_as_plain_text(memory, command, shop, reviewer, teammate):
    on_sql = [{"kind": "file", "pattern": "*.sql"}]
    elsewhere = [{"path": "a,b%.sql", "line": 1, "text": "In another repository"}]
    rule = reviewer.save(
        "Why.", project="team", description="Keep 100% <b>[safe](x)", triggers=on_sql, citations=elsewhere
    )
    reviewer.save("Of another project.", project="infra", triggers=on_sql)
    reviewer.save("Of other files.", triggers=[{"kind": "file", "pattern": "*.css"}])
    teammate.save("Not the team's.", private=True, triggers=on_sql)
    (shop / "a,b%.sql").write_text("SELECT 1;\n")

    notice, _ = command("check", "--since", "HEAD", "--format", "github", cwd=shop).splitlines()
    markdown = command("check", "--since", "HEAD", "--format", "markdown")

    assert notice.startswith("::notice file=a%2Cb%25.sql,line=1,title=Hippocampus::Memory ")
    assert notice.endswith("is tied to *.sql: Keep 100%25 <b>[safe](x)")
    assert r"- [Keep 100% \<b\>\[safe\](x)](http" in markdown
    assert f"/memories/{rule.pk}/)" in markdown


@pytest.mark.parametrize("ref", ["nowhere", "--all", ""])
def test_an_unknown_base_is_not_taken_for_no_change(command, shop, commit, ref):
    assert "Cannot compare with" in command("check", f"--since={ref}", cwd=shop, exit_code=2)


def test_a_project_with_nothing_to_check_is_not_taken_for_a_clean_change(memory, command, shop):
    said = command("check", "--since", "HEAD", "--project", "shpo", cwd=shop)

    assert said.strip() == "No memory of the project shpo cites code or has a trigger."
    assert "this change alters: 0." in command("check", "--since", "HEAD")
