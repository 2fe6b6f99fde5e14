import pytest

from connectors.models.sources import SourceItem, WebhookDelivery
from connectors.slack.markup import to_markdown
from connectors.sources import setup
from memories import access, actions, links
from memories.models import Memory
from memories.recall import recall
from memories.search import search
from tests.connectors.sources.stand_ins import message, ts

RULE = "Staging deploys need the VPN on node-07."


def test_slack_verifies_the_address(slack):
    response = slack.post({"type": "url_verification", "challenge": "abc"})

    assert response.json() == {"challenge": "abc"}
    slack.connection.refresh_from_db()
    assert slack.connection.heard_at


@pytest.mark.parametrize(
    "options", [{"secret": "another-secret"}, {"age": 310}, {"age": -310}, {"age": -(10**400)}]
)
def test_a_wrong_or_old_signature_is_refused(slack, options):
    assert slack.say(message(RULE), **options).status_code == 401
    assert not WebhookDelivery.objects.exists()


def test_a_connection_without_a_secret_accepts_nothing(slack, admin):
    slack.connection = setup.add_connection(admin.actor, "slack")

    assert slack.say(message(RULE), secret="").status_code == 401


def test_a_message_is_answered_first_and_stored_later(slack, run_jobs):
    calls = len(slack.calls)
    response = slack.say(message(f"<@U0TEAMMATE> {RULE}"))
    assert response.json() == {"result": "accepted"}
    assert not Memory.objects.exists() and len(slack.calls) == calls

    run_jobs()

    memory = Memory.objects.get(raw=True, project__name="shop")
    assert (memory.body, memory.description) == (f"@teammate {RULE}", "writer in #deploys")
    assert memory.origin == "https://acme.slack.com/archives/C0000DEPLOYS/p1700000000000100"
    assert memory.modified.isoformat().startswith("2023-11-14T22:13:20")
    assert WebhookDelivery.objects.get().changes is None


def test_raw_memories_are_searched_after_notes_and_never_injected_or_queued(slack, run_jobs, reviewer):
    slack.say(message(RULE))
    run_jobs()
    assert recall(reviewer.actor, RULE, current_project="shop").results == []
    note = reviewer.save("Staging deploys need the VPN on node-07, as of May.")

    assert [hit.memory for hit in search(reviewer.actor, RULE)] == [note, Memory.objects.get(raw=True)]
    assert not access.awaiting_review(reviewer.actor).exists()


def test_a_repeated_delivery_changes_nothing(slack, run_jobs):
    slack.say(message(RULE), event_id="Ev1a")
    run_jobs()

    assert slack.say(message("Something else."), event_id="Ev1a").json() == {"result": "repeated"}
    run_jobs()
    assert list(Memory.objects.values_list("body", "version")) == [(RULE, 1)]


def test_two_people_may_say_the_same(slack, run_jobs):
    slack.say(message("+1"))
    slack.say(message("+1", 1, user="U0STRANGER"))
    run_jobs()

    assert {memory.description for memory in Memory.objects.all()} == {
        "writer in #deploys",
        "U0STRANGER in #deploys",
    }


def test_nothing_unmapped_and_no_notice_is_stored(slack, run_jobs):
    assert slack.say(message(RULE), channel="C0000SECURITY").json() == {"result": "unmapped"}
    slack.say(message("joined", subtype="channel_join"))
    slack.say(message("Build passed", bot_id="B1"))
    slack.react(message(RULE), "eyes")
    run_jobs()

    assert not any(model.objects.exists() for model in (WebhookDelivery, SourceItem, Memory))


def test_a_reply_links_to_its_thread(slack, run_jobs, writer):
    slack.say(message("Yes, since May.", 5, thread_ts=ts(0)))
    slack.say(message(RULE))
    run_jobs()

    reply, parent = Memory.objects.order_by("pk")
    assert list(links.targets(writer.actor, reply).values()) == [parent]
    assert reply.origin.endswith(f"?thread_ts={ts(0)}&cid=C0000DEPLOYS")


def test_an_edit_revises_and_a_late_original_does_not_undo_it(slack, run_jobs):
    slack.say(message(RULE))
    slack.edit(message("It is node-17.", edited={"ts": ts(9)}))
    slack.edit(message("It is node-08.", edited={"ts": ts(5)}))
    slack.say(message(RULE))
    run_jobs()

    history = Memory.objects.get().revisions.order_by("version")
    assert [revision.snapshot["body"] for revision in history] == [RULE, "It is node-17."]


def test_a_link_preview_does_not_undo_a_reviewers_edit(slack, run_jobs, reviewer):
    slack.say(message(RULE))
    run_jobs()
    actions.update_memory(reviewer.actor, Memory.objects.get().pk, {"body": "Shortened."})

    slack.edit(message(RULE, attachments=[{"title": "VPN"}]))
    run_jobs()

    assert Memory.objects.get().body == "Shortened."


def test_secrets_are_masked_in_the_stored_delivery(slack):
    slack.say(message("Use postgres://app:<mailto:hunter2@db.example.com|hunter2@db.example.com>/shop"))

    stored = str(WebhookDelivery.objects.get().changes)
    assert "hunter2" not in stored and "postgres://app:" in stored


def test_the_chosen_reaction_makes_one_proposal(slack, run_jobs, reviewer):
    said = message(RULE, 5, thread_ts=ts(0))
    slack.say(said)
    slack.react(said)
    slack.react(said, "brain::skin-tone-3")
    run_jobs()

    proposal, raw = access.awaiting_review(reviewer.actor).get(), Memory.objects.get(raw=True)
    assert (proposal.body, proposal.origin, proposal.derived_from.get()) == (RULE, raw.origin, raw)
    assert "teammate asked" in proposal.evidence


def test_a_reaction_is_reviewed_even_where_people_are_not(slack, run_jobs, admin):
    actions.configure_project(admin.actor, slack.mapping.project, auto_approve=True)
    slack.say(message(RULE))
    slack.react(message(RULE))
    run_jobs()

    assert Memory.objects.get(raw=False).review == "proposed"


def test_a_reaction_to_an_older_message_fetches_it(slack, run_jobs):
    slack.history = [message(RULE)]
    slack.react(message(RULE))
    run_jobs()

    assert Memory.objects.get(review="proposed").body == RULE


def test_a_reaction_waits_for_its_message(slack, run_jobs):
    slack.react(message(RULE))
    run_jobs()
    assert not Memory.objects.exists()

    slack.say(message(RULE))
    run_jobs()

    assert Memory.objects.get(review="proposed").body == RULE


def test_a_mapping_follows_a_new_name_and_id(slack, run_jobs):
    slack.say(message(RULE))
    slack.send({"type": "channel_rename", "channel": {"id": "C0000DEPLOYS", "name": "releases"}})
    slack.send({"type": "channel_id_changed", "old_channel_id": "C0000DEPLOYS", "new_channel_id": "C0NEW"})
    slack.say(message("Later.", 1), channel="C0NEW")
    run_jobs()

    assert Memory.objects.get(body="Later.").description == "writer in #releases"


@pytest.mark.parametrize(
    "written, read",
    [
        ("a &lt; b &amp;&amp; c &amp;lt;", "a < b && c &lt;"),
        ("<https://a.example/?x=1&amp;y=2|the runbook>", "[the runbook](https://a.example/?x=1&y=2)"),
        ("ssh <http://db.example|db.example> or <https://b.example>", "ssh db.example or https://b.example"),
        ("<!here> see <#C1|deploys>, <!subteam^S1|@oncall>", "@here see #deploys, @oncall"),
        ("Run ```make test\nmake ship``` first", "Run \n```\nmake test\nmake ship\n```\n first"),
    ],
)
def test_markup_becomes_markdown(written, read):
    assert to_markdown(written) == read


@pytest.mark.parametrize("is_approved", [False, True])
def test_a_proposal_follows_its_message_while_it_waits(slack, run_jobs, reviewer, is_approved):
    slack.say(message(RULE))
    slack.react(message(RULE))
    run_jobs()
    if is_approved:
        actions.approve_memory(reviewer.actor, Memory.objects.get(raw=False).pk)

    slack.edit(message("No VPN is needed.", edited={"ts": ts(5)}))
    run_jobs()

    assert Memory.objects.get(raw=False).body == (RULE if is_approved else "No VPN is needed.")


def test_a_mappings_link_shows_its_memories(slack, run_jobs, admin):
    slack.say(message(RULE))
    run_jobs()

    assert (
        "Staging deploys" in admin.web.get("/", {"project": slack.mapping.project.name, "tag": "slack"}).text
    )
