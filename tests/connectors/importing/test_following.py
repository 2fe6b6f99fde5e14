import json
import os
import subprocess

import click
import pytest

from connectors.models.imports import FollowedSource
from hippocampus.client import following
from memories import access, actions
from memories.actions.reorganise import merge_projects
from memories.actor import SCOPES
from memories.models import Memory, Proposal
from tests.cast import Person
from tests.connectors.importing.samples import write

QUEUE = "# Queue\n\nJobs run on Redis.\n\n## Ports\n\nIt listens on 6379."


class Clone:
    def __init__(self, folder):
        self.folder, self.day = folder, 0
        folder.mkdir()
        self.git("init", "-b", "main")
        self.git("remote", "add", "origin", "git@github.com:acme/shop.git")

    def git(self, *arguments):
        date = f"2024-01-{self.day or 1:02}T12:00:00Z"
        identity = ["-c", "user.name=developer", "-c", "user.email=developer@example.com"]
        env = os.environ | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        subprocess.run(
            ["git", *identity, *arguments], cwd=self.folder, env=env, check=True, capture_output=True
        )

    def commit(self, files, *, merged=True):
        self.day += 1
        write(self.folder, {name: text for name, text in files.items() if text})
        for name in (name for name, text in files.items() if not text):
            (self.folder / name).unlink()
        self.git("add", ".")
        self.git("commit", "-m", "Change")
        if merged:
            self.git("update-ref", "refs/remotes/origin/main", "HEAD")


@pytest.fixture
def clone(tmp_path):
    clone = Clone(tmp_path / "clone")
    clone.commit({"docs/queue.md": QUEUE, "app.py": "pass"})
    clone.commit({"docs/cache.md": "# Cache\n\nCarts are never cached."})
    return clone


def served(person):
    return dict(access.served(person.actor).values_list("name", "body"))


def test_an_approved_source_follows_what_is_merged_without_a_card(command, clone, reviewer, teammate):
    ci = Person("ci", service=True)
    command(reviewer, "import", "--follow", "clone/docs", "--approve-source", "--feeder", "ci")
    assert [f"{memory.modified:%F}" for memory in Memory.objects.order_by("name")] == [
        "2024-01-02",
        "2024-01-01",
    ]
    clone.commit({"docs/queue.md": "", "docs/jobs.md": QUEUE.replace("6379", "6380"), "docs/cache.md": ""})
    clone.commit({"docs/new.md": "---\npinned: true\n---\nMerged, and so reviewed."})
    clone.commit({"docs/unpushed.md": "Nobody has seen this."}, merged=False)
    write(clone.folder, {"docs/jobs.md": "Not even committed."})

    first, second = (
        json.loads(command(ci, "import", "--follow", "clone/docs", "--json").stdout) for _ in range(2)
    )

    assert served(teammate) == {"jobs": QUEUE.replace("6379", "6380"), "new": "Merged, and so reviewed."}
    assert (first["counts"]["new"], second["batch"], Proposal.objects.count()) == (1, None, 0)
    assert Memory.objects.get(name="jobs").origin == "https://github.com/acme/shop/blob/HEAD/docs/jobs.md"
    assert not Memory.objects.filter(pinned=True).exists()


def test_only_reviewers_and_named_service_accounts_feed_an_approved_source(
    command, clone, reviewer, writer, teammate
):
    command(reviewer, "import", "--follow", "clone", "--approve-source")
    clone.commit({"docs/queue.md": QUEUE.replace("Redis", "cron"), "docs/cache.md": ""})
    before = served(teammate)

    refusals = [
        command(who, "import", "--follow", "clone") for who in (writer, Person("other", service=True))
    ]
    agent = Person("lead", reviews_all=True)
    told = command(agent, "import", "--follow", "clone").stdout
    plain = command(writer, "import", "clone")

    assert ["only a reviewer" in refusal.stderr for refusal in refusals] == [True, True]
    assert "lacks the 'review' scope" in told and "/review/?batch=" in plain.stdout
    assert served(teammate) == before
    [source] = writer.api.get("imports/followed/").json()["results"]
    path = f"imports/followed/{source['id']}/"
    assert writer.api_with(*SCOPES).patch(path, {"approved": True}).status_code == 403
    assert reviewer.api.patch(path, {"approved": True, "feeders": ["writer"]}).status_code == 400
    forged = {"source": "a", "key": "note:a", "origin": "", "project": "shop", "entries": []}
    assert (
        writer.api.post("imports/documents/", {"followed": source["id"], "documents": [forged]}).status_code
        == 403
    )


def test_a_source_waits_until_a_reviewer_approves_it_on_the_page(command, clone, reviewer, teammate):
    ci = Person("ci", service=True)
    source = json.loads(command(ci, "import", "--follow", "clone", "--json").stdout)["source"]
    assert served(teammate) == {}

    reviewer.web.post(f"/import/followed/{source['id']}/", {"decision": "approve", "feeders": ["ci"]})
    command(ci, "import", "--follow", "clone")

    assert served(teammate).keys() == {"queue", "cache"}
    edited = QUEUE.replace("6379", "7000")
    actions.update_memory(reviewer.actor, Memory.objects.get(name="queue").pk, {"body": edited})
    clone.commit({"docs/queue.md": QUEUE.replace("6379", "8000")})
    command(ci, "import", "--follow", "clone")
    assert (served(teammate)["queue"], "8000" in Proposal.objects.get().changes["body"]) == (edited, True)


def test_the_daily_run_feeds_what_this_machine_follows_and_never_goes_back(
    command, clone, reviewer, live_server, tmp_path, monkeypatch
):
    command(reviewer, "import", "--follow", "clone/docs")
    settings = {
        "HOME": tmp_path,
        "HIPPOCAMPUS_URL": live_server.url,
        "HIPPOCAMPUS_TOKEN": reviewer.api.secret,
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    clone.commit({"docs/queue.md": "", "docs/cache.md": ""})

    assert (following.follow_all(), served(reviewer)) == (2, {})
    clone.git("update-ref", "refs/remotes/origin/main", "HEAD~1")
    assert following.follow_all() == 0
    clone.folder.rename(tmp_path / "moved")
    with pytest.raises(click.ClickException, match="--unfollow"):
        following.follow_all()
    command(reviewer, "import", "--unfollow", "clone/docs")
    assert following.follow_all() == 0


def test_documents_go_to_their_repositorys_project_dated_by_their_last_commit(command, clone, writer):
    clone.commit({"docs/adr/notes.md": "Why we decided things.", ".gitignore": "build/"})
    write(clone.folder, {"docs/build/out.md": "Generated."})

    command(writer, "import", "clone/docs")

    assert {(m.project.name, m.delivery, m.modified.day) for m in Memory.objects.all()} == {
        ("shop", "lead", day) for day in (1, 2, 3)
    }


def test_a_single_file_is_followed_until_it_is_deleted(command, clone, reviewer):
    command(reviewer, "import", "--follow", "clone/docs/queue.md")
    assert served(reviewer).keys() == {"queue"}
    clone.commit({"docs/queue.md": ""})

    command(reviewer, "import", "--follow", "clone/docs/queue.md")

    assert served(reviewer) == {}
    assert "on the branch 'main'" in command(reviewer, "import", "--follow", "clone/typo").stderr


def test_a_merge_joins_a_source_that_both_projects_follow_and_says_whose_approval_ended(
    command, clone, admin, reviewer
):
    Person("ci", service=True)
    command(
        reviewer, "import", "--follow", "clone/docs", "--project", "old", "--approve-source", "--feeder", "ci"
    )
    old = FollowedSource.objects.get()
    kept = FollowedSource.objects.create(project=admin.save().project, address=old.address, branch="main")

    notice = merge_projects(admin.actor, old.project, kept.project).notice

    assert f"Both followed {old}" in notice and "approval in 'old', fed by ci, has ended" in notice
    assert (FollowedSource.objects.get(), FollowedSource.objects.get().is_approved) == (kept, False)
    assert sorted(kept.entries.values_list("memory__name", flat=True)) == ["cache", "queue"]


def test_a_fed_source_takes_the_place_of_a_writers_proposals_unless_they_were_edited(
    command, clone, reviewer, writer
):
    command(writer, "import", "--follow", "clone/docs")
    actions.update_memory(writer.actor, Memory.objects.get(name="cache").pk, {"body": "Nor are prices."})
    clone.commit({"docs/queue.md": QUEUE.replace("6379", "6380")})

    command(reviewer, "import", "--follow", "clone/docs", "--approve-source")

    assert [m.body for m in Memory.objects.filter(review="proposed", archived_at=None)] == ["Nor are prices."]
    assert "6380" in served(writer)["queue"]


def test_a_nested_rule_keeps_to_its_folder_wherever_the_import_starts(command, clone, reviewer):
    clone.commit({"services/pay/AGENTS.md": "Keep amounts in cents."})

    for start in (["clone/services/pay/AGENTS.md"], ["--follow", "clone/services"], ["clone"]):
        command(reviewer, "import", *start)

        rule = Memory.objects.get(body="Keep amounts in cents.")
        assert (rule.triggers, rule.version) == ([{"kind": "file", "pattern": "services/pay/**"}], 1)
