import pytest

from hippocampus.client.repository import locate, normalise_remote


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:acme/shop.git",
        "https://example.com/acme/shop",
        "https://developer:secret@Example.com/acme/shop.git/",
        "ssh://git@example.com:2222/acme/shop.git",
    ],
)
def test_every_spelling_of_a_remote_is_one_remote_without_credentials(url):
    assert normalise_remote(url) == "example.com/acme/shop"


def test_clones_and_worktrees_are_one_project_named_after_the_remote(laptop, shop):
    clone = laptop.repository("other-name", "https://example.com/acme/shop")
    laptop.git(shop, "worktree", "add", "-b", "fix/tax", "../shop-tax")
    (laptop.home / "shop-tax/src").mkdir()

    worktree = locate(laptop.home / "shop-tax/src")

    assert {locate(shop).project, locate(clone).project, worktree.project} == {"shop"}
    assert (worktree.root, worktree.main_root) == (str(laptop.home / "shop-tax"), str(shop))
    assert (worktree.feature_branch, locate(shop).feature_branch) == ("fix/tax", "")


def test_the_empty_git_folder_of_a_sandbox_makes_no_repository(shop):
    (shop / "services/.git").mkdir(parents=True)

    assert locate(shop / "services").project == "shop"


def test_without_a_remote_the_folder_names_the_project(laptop):
    assert locate(laptop.repository("ledger", remote="")).project == "ledger"


def test_the_default_branch_is_the_remotes_or_a_usual_name_even_when_packed(laptop, shop):
    laptop.git(shop, "checkout", "-b", "release")
    laptop.git(shop, "pack-refs", "--all")
    assert locate(shop).default_branch == "main"

    laptop.git(shop, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release")
    assert (locate(shop).default_branch, locate(shop).feature_branch) == ("release", "")


def test_a_detached_head_is_on_no_branch(laptop, shop):
    laptop.git(shop, "checkout", "--detach")

    assert locate(shop).feature_branch == ""
