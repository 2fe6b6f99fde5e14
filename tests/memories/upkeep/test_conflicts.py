import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.conflicts import pairs
from memories import access, actions
from memories.models import Memory
from memories.models.upkeep import Change
from memories.progress.proof import find_proof, read_pending
from memories.progress.replacements import read_replacement
from memories.upkeep.conflicts.claims import read_note
from memories.upkeep.conflicts.comparing import disagreement
from memories.upkeep.nightly import nightly

OLD, NEW = "CI uses PostgreSQL 14.", "CI uses PostgreSQL 16."


def conflicts(person):
    return person.api.get("conflicts/").json()["results"]


def sides(person):
    return [[memory["id"] for memory in conflict["memories"]] for conflict in conflicts(person)]


@pytest.fixture
def pair(post, reviewer):
    return [post(reviewer, OLD), post(reviewer, NEW)]


@pytest.mark.parametrize(
    "texts",
    [
        (
            "Fixed in commit 550535b3da63 (2026-07-27), in app.py.",
            "Fixed in commit 0775cfa28e05 (2026-07-27), in app.py.",
        ),
        ("Fixes #6024.", "Fixes #3329."),
        ("Date: 2026-06-11", "Date: 2026-06-28"),
        ("- Docs: [the guide](https://a.example.com/one)", "- Docs: [the guide](https://b.example.com/two)"),
    ],
)
def test_where_two_notes_come_from_is_no_conflict(texts):
    assert disagreement(*(read_note("", "", text) for text in texts)) is None


def test_a_document_can_disagree_with_a_note_but_not_with_another_document(post, reviewer):
    older, newer = (post(reviewer, text, delivery="lead") for text in (OLD, NEW))
    assert sides(reviewer) == []

    note = post(reviewer, "CI uses PostgreSQL 17.")

    assert sorted(sides(reviewer)) == [[older, note], [newer, note]]


def test_the_rules_reach_their_precision_on_the_labelled_pairs():
    found = [pair.is_conflict for pair in pairs("conflicts") if pair.is_found]

    assert sum(found) / len(found) >= 0.9
    assert sum(found) >= 0.8 * sum(pair.is_conflict for pair in pairs("conflicts"))


def test_a_line_that_many_notes_fill_in_for_themselves_is_no_conflict():
    tar = read_note("tar", "", "Packs files into an archive.\n\nManual: https://example.com/tar")
    zip_ = read_note("zip", "", "Packs and compresses files.\n\nManual: https://example.com/zip")

    assert disagreement(tar, zip_) is None


_WORDS = "is the to on not never port 16 3.2 node-07 ` `a b` : = ( ) , . \n - [ ] # 5pm 9: 1,000 é 日本 with"
_texts = st.lists(st.sampled_from(_WORDS.split(" ")) | st.text(max_size=4), max_size=14).map(" ".join)


@given(_texts, _texts)
def test_the_rules_take_any_text_and_no_note_disagrees_with_itself(one, other):
    note = read_note("note", "", one)

    assert disagreement(note, note) is None
    assert bool(disagreement(note, read_note("note", "", other))) == bool(
        disagreement(read_note("note", "", other), note)
    )
    assert find_proof(read_pending(other, "", one), other).quote.split(" … ")[0] in " ".join(other.split())
    assert not (found := read_replacement(f"Replace {one}")) or found.old


def test_a_conflict_shows_right_after_the_second_write_and_recall_gives_both(pair, teammate):
    [conflict] = conflicts(teammate)
    context = teammate.api.post("recall/", {"prompt": "Which PostgreSQL version does CI use?"}).json()[
        "context"
    ]

    assert [memory["id"] for memory in conflict["memories"]] == pair
    assert conflict["reason"].startswith("14 against 16")
    assert context.count("DISPUTED") == 2


def test_a_conflict_with_a_proposal_shows_only_to_its_author_and_reviewers(post, reviewer, writer, teammate):
    pair = [post(reviewer, OLD), post(writer, NEW)]

    assert sides(writer) == sides(reviewer) == [pair]
    assert sides(teammate) == []


def test_nothing_conflicts_across_an_access_line_or_between_projects(post, admin, reviewer, writer, vault):
    post(reviewer, OLD, project="team")
    post(reviewer, NEW, project="vault")
    post(writer, "CI uses PostgreSQL 15.", private=True)
    post(admin, "CI uses PostgreSQL 17.", private=True)
    post(reviewer, "Tokens last 60 minutes.")
    post(reviewer, "Tokens last 15 minutes.", project="blog")
    nightly()

    assert sides(admin) == sides(writer) == sides(reviewer) == []


def test_a_project_can_conflict_with_the_team(post, reviewer):
    pair = [post(reviewer, OLD, project="team"), post(reviewer, NEW)]

    assert sides(reviewer) == [pair]


def test_an_edit_that_ends_the_disagreement_ends_the_conflict(pair, reviewer, committing):
    with committing():
        reviewer.api.patch(f"memories/{pair[0]}/", {"body": "Staging uses PostgreSQL 14.", "version": 1})
    assert sides(reviewer) == []

    with committing():
        reviewer.api.patch(f"memories/{pair[0]}/", {"body": OLD, "version": 2})
    assert sides(reviewer) == [pair]


@pytest.mark.parametrize("retire", ["archive", "reject", "supersede"])
def test_a_side_that_is_no_longer_served_as_true_ends_the_conflict_everywhere(pair, post, reviewer, retire):
    def counts():
        prompt = {"prompt": "Which PostgreSQL version does CI use?"}
        disputed = "DISPUTED" in reviewer.api.post("recall/", prompt).json()["context"]
        rules = (access.conflicts, access.conflicts_waiting_for)
        return [*(rule(reviewer.actor).count() for rule in rules), len(conflicts(reviewer)), disputed]

    successor = [post(reviewer, "CI runs its tests in containers.")] if retire == "supersede" else []
    assert counts() == [1, 1, 1, True]

    getattr(actions, f"{retire}_memory")(reviewer.actor, pair[0], *successor)

    assert counts() == [0, 0, 0, False]


def test_keeping_one_supersedes_the_other(pair, reviewer, teammate):
    route = f"conflicts/{conflicts(reviewer)[0]['id']}/settle/"

    assert teammate.api.post(route, {"keep": pair[1]}).status_code == 403
    assert reviewer.api.post(route, {"keep": 999}).status_code == 400
    assert reviewer.api.post(route, {"keep": pair[1]}).json()["settlement"] == "kept_one"
    assert Memory.objects.get(pk=pair[0]).superseded_by_id == pair[1]
    assert reviewer.api.post(route, {"keep": "both"}).status_code == 409
    assert sides(reviewer) == []


def test_keeping_a_proposal_approves_it(post, reviewer, writer):
    old, new = post(reviewer, OLD), post(writer, NEW)

    reviewer.api.post(f"conflicts/{conflicts(reviewer)[0]['id']}/settle/", {"keep": new})

    assert Memory.objects.get(pk=new).is_shared
    assert Memory.objects.get(pk=old).status == "superseded"


def test_a_merge_leaves_one_text(pair, reviewer):
    merged = "CI uses PostgreSQL 16, and the release branch still tests on 14."

    reviewer.api.post(f"conflicts/{conflicts(reviewer)[0]['id']}/settle/", {"keep": pair[0], "body": merged})

    assert [(m.body, m.status) for m in Memory.objects.order_by("pk")] == [
        (merged, "active"),
        (NEW, "superseded"),
    ]


def test_keeping_both_is_not_asked_again(pair, reviewer, committing):
    reviewer.api.post(f"conflicts/{conflicts(reviewer)[0]['id']}/settle/", {"keep": "both"})
    with committing():
        reviewer.api.patch(f"memories/{pair[0]}/", {"tags": ["ci"], "version": 1})
    nightly()

    assert sides(reviewer) == []


def test_a_bulk_write_leaves_its_conflicts_to_a_job(reviewer, committing, run_jobs):
    bodies = [OLD, NEW, *(f"Shard {number} holds the orders of one region." for number in range(25))]
    with committing():
        reviewer.api.post(
            "memories/bulk/", {"memories": [{"project": "shop", "body": body} for body in bodies]}
        )
    assert sides(reviewer) == []

    run_jobs()
    assert len(sides(reviewer)) == 1


def test_the_night_finds_what_a_write_missed_once(reviewer):
    pair = [reviewer.save(OLD).pk, reviewer.save(NEW).pk]

    assert [change.kind for change in nightly().changes.all()] == [Change.Kind.CONFLICT]
    assert not nightly().changes.exists()
    assert sides(reviewer) == [pair]
