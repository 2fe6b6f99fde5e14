import pytest

from memories import actions
from memories.actions.reports import undo_change
from memories.upkeep.nightly import nightly

DONE = "Rotated the TLS certificate on node-07."


@pytest.fixture
def item(reviewer):
    body = "We need to rotate the TLS certificate on node-07."
    return reviewer.save(body, name="rotate-cert", status="pending", modified="2026-01-05")


def status(item, ask=None):
    assert nightly(ask).problems == []
    item.refresh_from_db()
    return item.status


def doubts(person):
    return person.api.get("doubts/").json()["results"]


def commit(person, *messages, **more):
    commits = [{"sha": f"{at + 1:07x}", "message": message, **more} for at, message in enumerate(messages)]
    return person.api.post("commits/", {"project": "shop", "commits": commits})


def test_a_later_memory_closes_it_with_the_quote_and_an_undo_holds(item, reviewer):
    reviewer.save(f"A quiet week. {DONE}", name="week-2")

    change = nightly().changes.get()
    item.refresh_from_db()
    assert (item.status, item.status_note) == ("resolved", f"Done, according to [[shop/week-2]]: “{DONE}”")

    undo_change(reviewer.actor, change.pk)
    assert status(item) == "pending"


def test_only_a_later_memory_that_its_readers_see_is_proof(item, reviewer, writer, vault):
    reviewer.save(DONE, name="earlier", modified="2025-01-05")
    reviewer.save(DONE, name="private", private=True)
    reviewer.save(DONE, project="vault")
    reviewer.save(DONE, project="blog")
    reviewer.save(DONE, name="unmerged", branch="tls")
    writer.save(DONE, name="proposed")

    assert status(item) == "pending"
    assert doubts(reviewer) == []


def test_an_unclear_case_waits_for_a_person(item, reviewer, teammate):
    reviewer.save(f"I think we {DONE.lower()}")

    assert status(item) == status(item) == "pending"
    [doubt] = doubts(reviewer)
    assert doubts(teammate) == []
    assert (
        reviewer.api.post(f"doubts/{doubt['id']}/answer/", {"answer": "close"}).json()["status"] == "resolved"
    )


def test_a_later_denial_keeps_it_open(item, reviewer):
    reviewer.save(DONE, modified="2026-02-01")
    reviewer.save("The TLS certificate on node-07 is still not rotated.", modified="2026-02-03")

    assert status(item) == "pending"
    assert "says otherwise" in doubts(reviewer)[0]["reason"]


def test_a_commit_closes_it_but_its_words_are_not_served(item, writer):
    assert commit(writer, "Rotate the TLS certificate on node-07").json()["recorded"] == 1
    assert commit(writer, "Rotate the TLS certificate on node-07").json()["recorded"] == 0

    assert status(item) == "resolved"
    assert item.status_note == "Done, according to commit 0000001."


def test_a_reverted_commit_is_no_proof(item, writer):
    commit(writer, "Rotate the TLS certificate on node-07", 'Revert "Rotate the TLS certificate on node-07"')

    assert status(item) == "pending"


@pytest.mark.parametrize(
    ("quote", "asked"),
    [("The node-07 cert got its yearly refresh.", 1), ("We rotated it.", 0), ("rotated the certificate", 0)],
)
def test_an_llm_only_suggests_and_its_quote_is_checked(item, reviewer, quote, asked):
    reviewer.save("The node-07 cert got its yearly refresh. Nobody has rotated the certificate of the proxy.")
    questions = []

    def ask(system, prompt, schema):
        questions.append(prompt)
        return {"quote": quote}

    assert status(item, ask) == status(item, ask) == "pending"
    assert (len(doubts(reviewer)), len(questions)) == (asked, 1)


def test_an_llm_is_never_shown_a_private_memory(writer):
    writer.save("Rotate the mail key.", status="pending", private=True)
    writer.save("The mail key is old.", private=True)

    assert nightly(lambda *question: pytest.fail("It was asked.")).problems == []


def test_the_review_route_of_0_4_gives_items_with_their_evidence(item, reviewer, writer, teammate):
    reviewer.save(DONE, name="week-2")
    writer.save(f"{DONE} Really.", private=True)

    [found] = teammate.api.post("/api/review", {"project": "SHO"}).json()["items"]

    assert found.keys() == {"name", "project", "description", "since", "last_note", "body", "evidence"}
    assert (found["name"], found["since"]) == ("rotate-cert", "2026-01-05")
    [evidence] = found["evidence"]
    assert evidence.keys() == {"name", "project", "modified", "status", "similarity", "excerpt"}
    assert evidence["excerpt"] == DONE


@pytest.mark.parametrize(
    ("quote", "stands"), [(DONE, True), ("It was rotated, trust me.", False), (7, False)]
)
def test_a_recorded_verdict_stands_only_with_a_real_quote(item, reviewer, quote, stands):
    reviewer.save(DONE)
    verdicts = [
        {"name": name, "project": "shop", "verdict": "resolved", "quote": quote}
        for name in (item.name, "gone")
    ]

    assert reviewer.api.post("/api/review/record", {"items": verdicts}).json() == {"ok": True, "recorded": 1}
    assert len(doubts(reviewer)) == stands
    item.refresh_from_db()
    assert item.status == "pending"


def test_changed_only_omits_what_was_judged_until_it_changes(item, reviewer):
    def changed():
        return len(reviewer.api.post("/api/review", {"changed_only": True}).json()["items"])

    assert changed() == 1
    reviewer.api.post("/api/review/record", {"items": [{"name": item.name, "verdict": "pending"}]})
    assert changed() == 0
    actions.update_memory(reviewer.actor, item.pk, {"description": "Urgent"})
    assert changed() == 1


def test_the_proof_is_found_among_many_notes_on_the_subject(item, reviewer):
    notes = [{"project": "shop", "body": f"Customer {n} brings their own certificate."} for n in range(20)]
    actions.create_memories(reviewer.actor, notes)
    reviewer.save(DONE)

    assert status(item) == "resolved"
