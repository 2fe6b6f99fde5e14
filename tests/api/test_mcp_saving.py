import json

import pytest

from memories import actions, recall
from memories.models import Memory, Project, Proposal

REDIS = "The job queue runs on Redis, on node-12."
NATS = "The job queue runs on NATS, on node-14."
RUNBOOK = "\n".join(f"Step {number}: check the gauge of boiler {number}." for number in range(1_200))


def save(person, name, body, **arguments):
    return json.loads(
        person.api.tool_text("save_memory", name=name, body=body, **{"project": "shop", **arguments})
    )


def read(person, name):
    return json.loads(person.api.tool_text("read_memory", name=name))


def cards(reviewer):
    return reviewer.web.get("/review/").text.count(" data-card ")


def test_a_save_answers_with_the_nearest_notes_that_its_author_may_see(reviewer, writer, outsider, vault):
    near = reviewer.save(REDIS, description="Jobs go through Redis")
    reviewer.save("Invoices are rounded once, at the total.")
    reviewer.save(f"{REDIS} Hidden.", project="vault")
    writer.save(f"{REDIS} Private.", private=True)
    writer.save(f"{REDIS} Unreviewed.")
    actions.supersede_memory(reviewer.actor, reviewer.save(f"{REDIS} Older.").pk, near.pk)

    receipt = save(outsider, "queue", NATS)

    assert receipt["nearest"] == [f"[{near.pk}] Jobs go through Redis"]
    assert f"by='[{receipt['id']}]'" in receipt["hint"]


def test_a_token_that_only_writes_is_shown_no_note_and_no_project(reviewer, writer):
    old = reviewer.save(REDIS, name="redis", description="Jobs go through Redis")
    api = writer.api_with("write")

    replaced = api.tool_text("save_memory", name="nats", body=NATS, project="shop", replaces="redis")
    mistyped = api.tool_text("save_memory", name="other", body=REDIS, project="shpo")
    probed = api.tool("save_memory", name="redis", body="x", project="shop", passage="node-12")

    assert Proposal.objects.get().memory == old
    assert ("nearest" in replaced, "Redis" in replaced, "shop" in mistyped) == (False, False, False)
    assert probed["isError"]


@pytest.mark.parametrize("form", ["{id}", "redis"])
def test_a_writers_replacement_is_one_card_with_both_notes(
    reviewer, writer, teammate, form, transactional_db
):
    old = reviewer.save(REDIS, name="redis", tags=["ops"], triggers=[{"kind": "file", "pattern": "jobs/*"}])

    receipt = save(writer, "nats", NATS, replaces=form.format(id=old.pk))

    assert "once a reviewer agrees" in receipt["notice"]
    assert "waits" in read(teammate, "redis")["warning"]
    assert cards(reviewer) == 1
    assert all(host in reviewer.web.get("/review/").text for host in ("node-12", "node-14"))
    new = Memory.objects.get(name="nats")
    assert (new.tags, new.triggers) == (old.tags, old.triggers)


def test_a_reviewers_replacement_holds_at_once_and_a_retry_adds_nothing(reviewer):
    old = reviewer.save(REDIS, name="redis")

    first, again = (save(reviewer, "nats", NATS, replaces=old.pk, project="") for _ in range(2))

    old.refresh_from_db()
    assert (old.status, old.superseded_by_id, first["project"]) == ("superseded", first["id"], "shop")
    assert (again["result"], Memory.objects.count(), old.version) == ("unchanged", 2, 2)


def test_a_replacement_that_cannot_be_made_stores_nothing(reviewer, outsider, vault):
    hidden, old = reviewer.save(REDIS, project="vault"), reviewer.save(REDIS, name="redis")
    retired = reviewer.save("The job queue runs on cron.")
    actions.supersede_memory(reviewer.actor, retired.pk, old.pk)

    errors = [
        save(outsider, "nats", NATS, **arguments)["error"]
        for arguments in (
            {"replaces": hidden.pk},
            {"replaces": retired.pk},
            {"replaces": old.pk, "private": True},
            {"replaces": old.pk, "project": "billing"},
            {"replaces": old.pk, "fingerprint": f"m{old.pk}v7"},
        )
    ]

    assert errors[0] == f"not found: {hidden.pk}"
    assert (Memory.objects.count(), Proposal.objects.count(), Project.objects.count()) == (3, 0, 2)


def test_what_replaces_a_private_note_is_private(writer):
    old = writer.save("I prefer tabs.", private=True)

    assert Memory.objects.get(pk=save(writer, "spaces", "I prefer spaces.", replaces=old.pk)["id"]).private


def test_a_note_saved_on_a_branch_serves_that_branch_alone(reviewer):
    def served(branch):
        return recall.briefing(reviewer.actor, "shop", branch=branch, record=False).context

    receipt = save(reviewer, "nats", NATS, branch="try-nats")

    assert "the branch try-nats until that merges" in receipt["notice"]
    assert ("NATS" in served("try-nats"), "NATS" in served("")) == (True, False)
    assert "another branch" in save(reviewer, "nats", "Other words.", branch="other")["error"]
    save(reviewer, "nats", NATS, branch="*")
    assert "NATS" in served("")


@pytest.mark.parametrize("arguments", [{"name": "redis"}, {"name": "nats", "replaces": "redis"}])
def test_a_branch_takes_no_note_away_from_the_others(reviewer, arguments):
    reviewer.save(REDIS, name="redis")

    receipt = save(reviewer, body=NATS, branch="try-nats", **arguments)

    assert Memory.objects.get(pk=receipt["id"]).branch == ""
    assert "serves every branch" in receipt["notice"]


def test_a_branchs_note_that_turns_out_to_replace_one_serves_every_branch(reviewer):
    old = reviewer.save(REDIS, name="redis")
    first = save(reviewer, "nats", NATS, branch="try-nats")
    assert "save this again with replaces" in first["hint"]

    save(reviewer, "nats", NATS, branch="try-nats", replaces=old.pk)

    successor = Memory.objects.get(pk=old.pk).superseded_by
    assert (successor.pk, successor.branch) == (first["id"], "")


@pytest.mark.parametrize(
    "names",
    [("C++ style", "C# style", "C style"), ("C style", "C++ style"), ("== checks", "=== checks"), ("?", "!")],
)
def test_names_that_differ_in_a_sign_are_different_memories(reviewer, names):
    ids = [save(reviewer, name, f"Note {number}.")["id"] for number, name in enumerate(names)]

    assert [read(reviewer, name)["id"] for name in names] == ids == sorted(set(ids))
    assert [save(reviewer, name.upper(), "Revised.")["id"] for name in names] == ids


def test_a_link_leads_to_the_name_with_its_sign(reviewer):
    for name in ("C++ style", "C# style"):
        save(reviewer, name, f"About {name}.")
    save(reviewer, "Style Index", "See [[C# style]] and [[C++ style]].")

    assert read(reviewer, "style-index")["links_to"] == ["C# style", "C++ style"]


def test_a_name_that_lost_its_signs_when_it_was_stored_is_still_found(reviewer):
    old = reviewer.save("In C++, braces go on their own line.", name="c-style")

    assert read(reviewer, "C++ style")["id"] == old.pk
    assert save(reviewer, "C# style", "Name interfaces with an I.")["id"] != old.pk
    assert save(reviewer, "C++ style", "In C++, braces end the line.")["id"] == old.pk


@pytest.mark.parametrize("slip", ["shpo", "shops", "acme/shop"])
def test_a_mistyped_project_is_announced_and_can_be_mended(reviewer, slip):
    reviewer.save()

    receipt = save(reviewer, "queue", NATS, project=slip)

    assert "so it was made. If you meant 'shop'" in receipt["notice"]
    mended = save(reviewer, "queue", NATS, replaces=f"[{receipt['id']}]")
    assert (mended["project"], "was made" in mended["notice"]) == ("shop", False)


def test_a_hidden_project_is_never_the_near_one(vault, writer, outsider):
    writer.save(project="vault")
    writer.save(project="layoffs", private=True)

    for slip in ("vaults", "layofs"):
        assert save(outsider, "queue", NATS, project=slip)["notice"].endswith("so it was made.")


def test_one_line_does_not_replace_a_long_note_unless_that_is_asked(reviewer, writer):
    long = reviewer.save(RUNBOOK, name="boilers")

    assert "append=true" in save(writer, "boilers", "Vent boiler 9 first.")["error"]
    assert not Proposal.objects.exists()

    save(writer, "boilers", "Vent boiler 9 first.", replaces=long.pk)
    assert Proposal.objects.get().changes["body"] == "Vent boiler 9 first."


def test_appending_and_replacing_a_passage_build_one_proposal(reviewer, writer):
    long = reviewer.save(RUNBOOK, name="boilers", description="Check each boiler")

    for _ in range(2):
        save(writer, "boilers", "Vent boiler 9 first.", append=True)
        save(writer, long.pk, "boiler 1199. Twice.", passage="boiler 1199.")
    save(writer, "boilers", "", passage="Step 0: check the gauge of boiler 0.\n", project="")

    expected = RUNBOOK.partition("\n")[2] + " Twice.\n\nVent boiler 9 first."
    assert Proposal.objects.get(state="open").changes == {"body": expected}


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"passage": "node"}, "2 times"),
        ({"passage": "node-99"}, "is not in the memory"),
        ({"passage": "node-1", "append": True}, "only one of"),
        ({"append": True, "private": True}, "private text"),
        ({"append": True, "name": "nodes"}, "not found"),
    ],
)
def test_a_partial_edit_that_is_unclear_changes_nothing(reviewer, arguments, error):
    reviewer.save("- node-1\n- node-2", name="hosts")

    assert error in save(reviewer, **{"name": "hosts", "body": "x", **arguments})["error"]
    assert Memory.objects.get().version == 1


def test_a_partial_edit_keeps_lists_and_line_ends_and_masks_secrets(reviewer):
    reviewer.save("- node-1\r\n- node-2\r\n", name="hosts")

    save(reviewer, "hosts", "- node-0\n- node-2", passage="- node-1\n- node-2")
    receipt = save(reviewer, "hosts", f"- ghp_{'a1B2' * 9}", append=True)

    assert receipt["masked"]
    assert Memory.objects.get().body.startswith("- node-0\r\n- node-2\r\n- ")
    assert "a1B2" not in Memory.objects.get().body


def test_the_fingerprint_keeps_a_teammates_edit(admin, reviewer):
    memory = reviewer.save("One.\n\nTwo.\n\nThree.", name="count")
    seen = read(reviewer, "count")["fingerprint"]
    actions.update_memory(admin.actor, memory.pk, {"body": "One!\n\nTwo.\n\nThree."})

    assert "overlap" in save(reviewer, "count", "One?\n\nTwo.\n\nThree.", fingerprint=seen)["error"]
    assert "error" in reviewer.api.tool_text("mark_memory", name="count", status="resolved", fingerprint=seen)
    save(reviewer, "count", "One.\n\nTwo.\n\nThree?", fingerprint=seen)
    save(reviewer, "count", "Four.", append=True, description="Counting", fingerprint=seen)

    assert Memory.objects.get().body == "One!\n\nTwo.\n\nThree?\n\nFour."
