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
    assert "--helpful or --wrong" in command("outcome", "charges", cwd=shop, exit_code=2)
    assert "No recall" in command("outcome", "--helpful", exit_code=1)
    assert "out of recall" in command("outcome", "charges", "--wrong")

    assert "shop/charges" in command("invalidate", "pay.py", "--dry-run")
    assert trust(memory) == "observed"
    command("invalidate", "pay.py")
    assert trust(memory) == "stale"


def test_check_without_a_server_exits_with_2(command, shop):
    assert "Not logged in" in command("check", cwd=shop, exit_code=2)
