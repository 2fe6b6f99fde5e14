import pytest

from memories import access, actions
from memories.actions import Result
from memories.errors import Clash, Forbidden, Invalid
from memories.models import Memory, Project


def create(person, **given):
    return actions.create_memory(person.actor, {"project": "shop", **given})


def test_a_writers_memory_serves_its_author_and_waits_for_the_team(writer, teammate):
    memory = writer.save()

    assert (memory.review, memory.status, memory.trust, memory.version) == (
        "proposed",
        "active",
        "observed",
        1,
    )
    assert list(access.served(writer.actor)) == [memory]
    assert not access.visible(teammate.actor).exists()


def test_a_reviewers_write_is_approved_only_with_the_review_scope(reviewer):
    assert reviewer.save("With the scope.").review == "approved"
    as_agent = actions.create_memory(reviewer.actor.proposing(), {"project": "shop", "body": "Without it."})
    assert as_agent.memory.review == "proposed"


def test_auto_approval_lets_a_writer_through_but_not_to_verify(admin, writer):
    actions.configure_project(admin.actor, actions.ensure_project(admin.actor, "shop"), auto_approve=True)

    assert writer.save().review == "approved"
    with pytest.raises(Forbidden):
        writer.save("Sure of it.", trust="verified")


def test_a_taken_name_is_refused_and_the_old_text_stays(reviewer, writer):
    first = reviewer.save("Deploy with make.", name="deploy")

    with pytest.raises(Clash, match="already has a memory named 'deploy'"):
        writer.save("Deploy with just.", name="deploy")
    assert Memory.objects.get().body == first.body


def test_another_authors_proposal_holds_no_name_against_me(writer, teammate):
    writer.save("Deploy with make.", name="deploy")

    assert create(teammate, name="deploy", body="Deploy with just.").result == Result.CREATED


@pytest.mark.parametrize("named", [{"name": "deploy"}, {}])
def test_the_same_text_again_changes_nothing(writer, named):
    first = create(writer, body="Deploy with make.", **named)
    again = create(writer, body="Deploy with make.\n", **named)

    assert (again.result, again.memory, again.memory.version) == (Result.UNCHANGED, first.memory, 1)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("CI uses PostgreSQL 14", "CI uses PostgreSQL 16"),
        ("tokens last 60 min", "tokens last 15 min"),
        ("Run it with -r", "Run it with -R"),
        ("one two three four five six seven eight, always", "one two three four five six seven eight, never"),
    ],
)
def test_a_near_duplicate_is_a_memory_of_its_own(writer, first, second):
    assert writer.save(first).name != writer.save(second).name


def test_sharing_a_text_that_i_keep_privately_is_not_swallowed(writer):
    writer.save("Deploy with make.", private=True)

    assert create(writer, body="Deploy with make.").memory.review == "proposed"


def test_saving_under_a_taken_name_makes_a_revision(writer):
    writer.save("Deploy with make.", name="deploy")

    written = actions.save_memory(
        writer.actor, {"project": "shop", "name": "Deploy", "body": "Deploy with just."}
    )

    assert written.result == Result.REVISED
    bodies = [revision.snapshot["body"] for revision in written.memory.revisions.order_by("version")]
    assert bodies == ["Deploy with make.", "Deploy with just."]


def test_a_rejected_text_stays_out_of_the_queue_whoever_proposes_it(writer, teammate, reviewer):
    actions.reject_memory(reviewer.actor, writer.save("Force-push to main.").pk, reason="No.")

    assert create(writer, body="Force-push  to main.").result == Result.REJECTED_BEFORE
    assert create(teammate, body="Force-push to main.").result == Result.CREATED
    assert not access.awaiting_review(reviewer.actor).exists()


def test_a_project_is_one_in_any_case_and_under_its_aliases(admin, writer):
    project = writer.save("One.", project="Shop").project
    actions.add_alias(admin.actor, project, "shop-web")

    assert writer.save("Two.", project="SHOP").project == writer.save("Three.", project="Shop-Web").project
    assert Project.objects.count() == 1


def test_an_outsider_and_a_reader_cannot_write_to_a_restricted_project(vault, outsider, teammate):
    for person in (outsider, teammate):
        with pytest.raises(Forbidden):
            person.save(project="vault")


def test_secrets_are_masked_in_every_field_and_in_the_history(writer):
    url = "postgres://app:hunter2@db/x"
    given = {"body": url, "description": url, "name": url, "tags": [url], "evidence": url, "origin": url}

    written = actions.create_memory(writer.actor, {"project": "shop", **given}, reason=url)

    assert written.masked
    stored = [*Memory.objects.values(), *written.memory.revisions.values(), *written.memory.tag_rows.values()]
    assert "hunter2" not in str(stored)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"body": " "}, "'body' must not be empty"),
        ({"body": "x" * 100_001}, "the limit is 100,000"),
        ({"body": "a\x00b"}, "NUL"),
        ({"body": "\ud800"}, "surrogate"),
        ({"body": 7}, "'body' must be text"),
        ({"name": "two\nlines"}, "one line"),
        ({"tags": "ops"}, "'tags' must be a list"),
        ({"status": "done"}, "one of: active, pending, resolved, superseded"),
        ({"modified": "2026-02-30"}, "must be a day"),
        ({"triggers": [{"kind": "moon"}]}, "item 1 needs"),
    ],
)
def test_bad_input_is_refused_with_its_cause(writer, given, cause):
    with pytest.raises(Invalid, match=cause):
        create(writer, **{"body": "Fine.", **given})


def test_a_batch_is_all_or_nothing_and_names_each_bad_item(writer):
    items = [
        {"project": "shop", "body": "Fine."},
        {"project": "shop"},
        "text",
        {"project": "new", "body": "Too."},
    ]

    with pytest.raises(Invalid) as refused:
        actions.create_memories(writer.actor, items)

    assert [error["index"] for error in refused.value.details["errors"]] == [1, 2]
    assert not Project.objects.exists()
