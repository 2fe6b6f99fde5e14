import pytest

from connectors.capture import commits
from hippocampus.client import lessons
from hippocampus.client.merges import is_merged
from hippocampus.client.repository import locate
from memories.models import Conflict, Memory

pytestmark = pytest.mark.usefixtures("on_laptop")
DEADLOCK = "Fix deadlock in the refund worker\n\nTwo workers locked orders and ledger rows in opposite order."


@pytest.fixture
def git(laptop, shop):
    return lambda *arguments: laptop.git(shop, *arguments)


@pytest.fixture
def commit(shop, git):
    def commit(message, file="app.py"):
        with (shop / file).open("a") as changed:
            print(message, file=changed)
        git("add", "-A")
        git("commit", "-m", message)

    return commit


@pytest.fixture
def branch(git, commit):
    """`refunds`, with two commits, left for `main`."""
    git("checkout", "-b", "refunds")
    commit("Add refunds", "refunds.py")
    commit("Add partial refunds", "refunds.py")
    git("checkout", "main")


def test_fixes_and_reverts_are_lessons_and_chores_are_not(shop, git, commit):
    for message in (
        "fix typo",
        "Fix tests",
        "fix bug",
        "wip",
        "Add the refund page",
        "Fix lint errors after upgrading ruff",
    ):
        commit(message)
    commit("Fix the example when the port is taken", "README.md")
    commit(DEADLOCK + "\n\nSigned-off-by: developer <developer@example.com>")
    commit("Corrige cobrança duplicada quando o webhook chega duas vezes")
    commit("Fix stale prices by caching them forever", "cache.py")
    git("revert", "--no-edit", "HEAD")

    items = {
        item["description"]: item
        for item in map(commits.as_item, commits.lessons(lessons.history(locate(shop), 30)))
    }

    revert = 'Revert "Fix stale prices by caching them forever"'
    assert set(items) == {
        DEADLOCK.split("\n")[0],
        "Corrige cobrança duplicada quando o webhook chega duas vezes",
        revert,
    }
    assert items[revert]["triggers"] == [{"kind": "file", "pattern": "/cache.py"}]
    assert "example.com" not in str(items)


def test_only_what_still_holds_is_learnt_once_and_cites_its_files(
    command, laptop, shop, git, commit, logged_in
):
    commit("Fix crash when the legacy importer reads an empty file", "legacy.py")
    commit("Fix lost orders when the queue restarts during a deploy", "queue.py")
    (shop / "queue.py").write_text("an altogether different implementation\n")
    git("rm", "legacy.py")
    git("commit", "-am", "Rewrite the queue")
    commit("fix: add a retry when the payment gateway times out", "gateway.py")
    commit("fix: remove a retry when the payment gateway times out", "gateway.py")
    for attempt in range(3):
        commit(f"{DEADLOCK} Attempt {attempt}.")

    command("learn", shop)

    learnt = {memory.description: memory for memory in Memory.objects.all()}
    assert set(learnt) == {"fix: remove a retry when the payment gateway times out", DEADLOCK.split("\n")[0]}
    assert sorted(memory.citations[0]["path"] for memory in learnt.values()) == ["app.py", "gateway.py"]
    assert not Conflict.objects.exists()
    command("check", cwd=shop)


def test_each_commit_is_learnt_once_for_the_team_and_a_merge_promotes(
    command, laptop, shop, git, commit, branch, live_server, writer, teammate
):
    commit(DEADLOCK)
    on_branch = writer.save("Refunds need a queue.", branch="refunds")
    laptop.connect(live_server.url, writer.api.secret, shop)
    assert "Learnt 1 lesson" in command("learn", shop)
    assert lessons.promote_merged(shop) == 0

    git("merge", "--squash", "refunds")
    git("commit", "-m", "Add refunds (#12)")

    assert "Promoted 1" in command("learn", shop)
    assert Memory.objects.get(pk=on_branch.pk).branch == ""
    lesson = Memory.objects.get(source="git")
    assert lesson.origin.split()[-1][:12] in lesson.body
    laptop.connect(live_server.url, teammate.api.secret, shop)
    assert lessons.learn(shop) == 0


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("how", ["fast-forward", "merge", "squash", "rebase"])
def test_a_merge_of_any_kind_is_seen_also_after_later_changes(shop, git, commit, branch, how, deleted):
    if how != "fast-forward":
        commit("Other work")
    assert not is_merged(locate(shop), "refunds")

    if how == "rebase":
        git("cherry-pick", "refunds~1", "refunds")
    elif how == "squash":
        git("merge", "--squash", "refunds")
        git("commit", "-m", "Refunds (#12)")
    else:
        git("merge", "--no-edit", "refunds")
    commit("Later work on the same file", "refunds.py")
    if deleted:
        git("branch", "-D", "refunds")

    assert is_merged(locate(shop), "refunds")


def test_a_new_an_abandoned_and_an_unknown_branch_are_not_merged(shop, git, commit, branch):
    git("checkout", "-b", "new")
    git("checkout", "main")
    commit("Other work")
    git("branch", "-D", "refunds")

    assert [is_merged(locate(shop), name) for name in ("new", "refunds", "unknown", "--all", "*")] == [
        False
    ] * 5


def test_outside_a_repository_learn_says_so(command):
    assert "not in a git repository" in command("learn", "--dry-run", exit_code=1)
