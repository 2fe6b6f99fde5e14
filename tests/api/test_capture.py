import pytest

from memories.actions.branches import promote_branch
from memories.actor import Actor
from memories.models import Batch, Memory, Revision


def item(key, body=None, **fields):
    return {"key": key, "kind": "rule", "body": body or f"Rule {key}", "quote": f"Quote {key}", **fields}


def capture(person, *items, project="shop", **fields):
    response = person.api.post("captures/", {"project": project, "session": "one", "items": items, **fields})
    assert response.status_code == 200, response.json()
    return response.json()


def live():
    return list(Memory.objects.filter(archived_at=None, status="active").values_list("body", flat=True))


def test_a_capture_is_a_proposal_with_its_quote_and_is_stored_once(writer):
    (memory,) = capture(writer, item("a"), agent="codex")["results"]

    assert (memory["review"], memory["evidence"], memory["source"], memory["agent"]) == (
        "proposed",
        "Quote a",
        "capture",
        "codex",
    )
    assert capture(writer, item("a")) == {"results": [], "known": 1, "withdrawn": 0, "closed": []}


def test_a_reviewers_capture_is_approved_at_once(reviewer):
    assert capture(reviewer, item("a"))["results"][0]["review"] == "approved"


def test_what_was_withdrawn_is_not_captured_again(writer):
    writer.api.delete(f"memories/{capture(writer, item('a'))['results'][0]['id']}/")

    assert capture(writer, item("a"))["results"] == []
    assert writer.api.get("captures/").json()["results"] == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_change_of_mind_wins_in_whichever_order_it_arrives(writer, order):
    for sent in [item("old"), item("new", replaces=["old"])][::order]:
        capture(writer, sent)

    assert live() == ["Rule new"]


def test_a_writers_change_of_mind_about_an_approved_memory_waits_for_review(writer, reviewer):
    old = capture(writer, item("old"))["results"][0]["id"]
    reviewer.api.post(f"memories/{old}/approve/")

    capture(writer, item("new", replaces=["old"]))

    assert (Memory.objects.get(pk=old).status, Memory.objects.get(pk=old).proposals.get().kind) == (
        "active",
        "supersede",
    )


def test_nobody_can_retract_or_list_anothers_captures(writer, teammate):
    capture(writer, item("a"))

    assert capture(teammate, retracted=["a"])["withdrawn"] == 0
    assert teammate.api.get("captures/?session=one").json()["results"] == []
    assert capture(writer, retracted=["a"])["withdrawn"] == 1
    assert live() == []


def test_a_pending_item_is_closed_with_its_quote_and_no_other_sentence_is_kept(writer):
    done = writer.save("Rotate the Stripe webhook secret.", status="pending")
    writer.save("Upgrade the Redis cluster to 7.", status="pending")
    reports = ["I rotated the Stripe webhook secret.", "I have not upgraded the Redis cluster to 7."]

    closed = capture(writer, reports=reports)["closed"]

    assert [(memory["id"], memory["status"]) for memory in closed] == [(done.pk, "resolved")]
    assert reports[0] in closed[0]["status_note"]
    assert reports[1] not in str(list(Revision.objects.values()))


def test_a_private_conversation_is_never_quoted_to_the_team(writer, reviewer):
    reviewer.save("Rotate the Stripe webhook secret.", status="pending")

    answer = capture(writer, item("a"), private=True, reports=["I rotated the Stripe webhook secret."])

    assert (answer["results"][0]["private"], answer["closed"]) == (True, [])


def test_history_arrives_once_for_the_team_as_one_batch_of_the_best_thirty(writer, teammate):
    ranked = [item(f"commit:{rank}", kind="fix") for rank in range(40)]

    first = writer.api.post(
        "lessons/", {"project": "shop", "items": ranked, "passed_over": ["commit:99"]}
    ).json()
    again = [*ranked, item("commit:99", kind="fix"), item("commit:new", kind="revert")]
    second = teammate.api.post("lessons/", {"project": "shop", "items": again}).json()

    assert [memory["body"] for memory in first["results"]] == [lesson["body"] for lesson in ranked[:30]]
    assert (first["left_out"], Batch.objects.get(pk=first["batch"]).memories.count()) == (10, 30)
    assert ([memory["body"] for memory in second["results"]], second["known"]) == (["Rule commit:new"], 41)


def test_a_branchs_memory_serves_other_branches_only_after_the_merge(writer, reviewer, teammate):
    reviewer.save(
        "The refund worker needs REFUND_QUEUE_URL in its environment.", branch="refunds", pinned=True
    )
    hidden = teammate.save("A proposal on the branch.", branch="refunds")

    def served_on(branch):
        asked = {"query": "REFUND_QUEUE_URL", "branch": branch}
        return len(writer.api.post("search/", asked).json()["results"])

    assert (served_on("refunds"), served_on("")) == (1, 0)
    assert writer.api.get("branches/?project=shop").json()["results"] == [
        {"branch": "refunds", "memories": 1}
    ]
    assert reviewer.api.post("branches/promote/", {"project": "shop", "branch": "refunds"}).json() == {
        "promoted": 1
    }
    assert served_on("") == 1
    assert promote_branch(Actor.job("github"), "shop", "refunds") == 1
    hidden.refresh_from_db()
    assert (hidden.branch, hidden.review) == ("", "proposed")


def test_an_outsider_can_neither_write_nor_learn_anything(vault, reviewer, outsider):
    reviewer.save("Rotate the vault key.", project="vault", branch="keys", status="pending")

    for route in ("captures/", "lessons/"):
        assert outsider.api.post(route, {"project": "vault", "items": [item("a")]}).status_code == 403
    assert capture(outsider, project="vault", reports=["I rotated the vault key."])["closed"] == []
    assert outsider.api.get("branches/?project=vault").json()["results"] == []
    assert outsider.api.post("branches/promote/", {"project": "vault", "branch": "keys"}).json() == {
        "promoted": 0
    }


def test_one_bad_item_stores_nothing_and_is_named(writer):
    response = writer.api.post(
        "captures/", {"project": "shop", "items": [item("a"), item("b", branch="x\ny")]}
    )

    assert (response.status_code, Memory.objects.count()) == (400, 0)
    assert "branch" in response.json()["detail"]


def test_the_nearest_notes_are_those_that_the_caller_is_served(reviewer, writer, outsider, vault):
    shared = reviewer.save("The launch runs on node-07.")
    hidden = [
        writer.save("The launch runs on node-07, in secret.", private=True),
        writer.save("The launch runs on node-07, as proposed."),
        reviewer.save("The launch runs on node-07, in the vault.", project="vault"),
    ]
    draft = {"key": "a", "body": "The launch runs on node-17.", "first": [note.pk for note in hidden]}

    def nearest(api, project):
        return api.post("captures/nearest/", {"project": project, "items": [draft]})

    assert [note["id"] for note in nearest(outsider.api, "shop").json()["results"][0]] == [shared.pk]
    assert (
        nearest(outsider.api, "vault").json() == nearest(outsider.api, "absent").json() == {"results": [[]]}
    )
    assert nearest(writer.api_with("write"), "shop").status_code == 403


def test_the_current_notes_are_those_served_that_a_session_could_outdate(reviewer, writer, outsider, vault):
    shared = reviewer.save("Long. " * 100, description="It is long")
    writer.save("Mine.", private=True)
    writer.save("As proposed.")
    reviewer.save("In the vault.", project="vault")
    reviewer.save("A document.", delivery="lead")
    reviewer.save("Finished.", status="resolved")

    def current(api, project):
        return api.get(f"captures/current/?project={project}")

    assert current(outsider.api, "shop").json()["results"] == [
        {"id": shared.pk, "description": "It is long", "opening": shared.body[:350]}
    ]
    assert current(outsider.api, "vault").json()["results"] == []
    assert current(writer.api_with("write"), "shop").status_code == 403


@pytest.mark.parametrize("relation", ["told_again", "refines", "reverses"])
def test_an_item_placed_beside_a_hidden_memory_is_stored_as_new(writer, teammate, relation):
    hidden = teammate.save("Mine.", private=True)
    placement = {"relation": relation, "memory": hidden.pk, "description": "Theirs", "body": "Theirs."}

    answer = capture(writer, item("a") | {"placement": placement, "private": True})

    assert (len(answer["results"]), "placed" in answer) == (1, False)
    assert (Memory.objects.get(pk=hidden.pk).version, hidden.retellings.count()) == (1, 0)
