import json
from urllib.parse import urlencode

import pytest

from connectors.github.commands import text_to_remember
from connectors.models.sources import WebhookDelivery
from connectors.sources import setup
from memories import links
from memories.models import Memory
from tests.connectors.sources.stand_ins import REPOSITORY, at, comment, issue, pull, review

STRANGER = {"user": {"login": "outsider", "type": "User"}, "author_association": "CONTRIBUTOR"}


def test_a_wrong_or_missing_signature_is_refused(github):
    assert github.send("issues", "opened", issue=issue(), secret="another-secret").status_code == 401
    assert github.deliver(b"{}", {"X-GitHub-Event": "ping"}).status_code == 401
    assert github.deliver(b"{}", {"X-Hub-Signature-256": "sha256=é"}).status_code == 401
    assert not WebhookDelivery.objects.exists()


def test_a_ping_and_other_events_are_acknowledged_and_dropped(github):
    assert github.post("ping", b'{"zen": "Keep it simple."}').json() == {"result": "ignored"}
    assert github.send("star", "created").json() == {"result": "ignored"}
    github.send(
        "issue_comment", "created", issue=issue(), comment=comment("CI is green", user={"type": "Bot"})
    )
    github.send("pull_request_review", "edited", pull_request=pull(), review=review("Draft", state="pending"))
    assert not WebhookDelivery.objects.exists()


def test_an_issue_is_stored_revised_and_resolved(github, run_jobs):
    github.send("issues", "opened", issue=issue(None))
    github.send("issues", "edited", issue=issue("Only on Fridays."))
    github.send("issues", "opened", issue=issue(None))
    run_jobs()
    memory = Memory.objects.get(raw=True)
    assert (memory.body, memory.version) == ("# Slow checkout\n\nOnly on Fridays.", 2)
    assert memory.description == "writer opened issue #1 in acme/shop"
    assert memory.origin == "https://github.com/acme/shop/issues/1"

    github.send("issues", "closed", issue=issue("Only on Fridays.", state="closed", updated_at=at(5)))
    run_jobs()

    memory.refresh_from_db()
    assert (memory.status, memory.modified.day) == ("resolved", 1)


def test_a_form_is_read_like_json(github, run_jobs):
    payload = json.dumps(
        {"action": "opened", "repository": REPOSITORY, "issue": issue("a+b & ç")}, ensure_ascii=False
    )
    github.post(
        "issues", urlencode({"payload": payload}).encode(), content_type="application/x-www-form-urlencoded"
    )
    run_jobs()

    assert Memory.objects.get().body.endswith("a+b & ç")


def test_reviews_and_their_comments_link_to_what_they_answer(github, run_jobs, writer):
    github.send("pull_request", "opened", pull_request=pull())
    github.send("pull_request_review", "submitted", pull_request=pull(), review=review("Nearly."))
    github.send("pull_request_review", "edited", pull_request=pull(), review=review("Good."))
    github.send("pull_request_review", "submitted", pull_request=pull(), review=review(None, 802))
    for said in (comment("Why?", 1, path="db.py"), comment("Speed.", 2, path="db.py", in_reply_to_id=1)):
        github.send("pull_request_review_comment", "created", pull_request=pull(), comment=said)
    run_jobs()

    request, verdict, question, answer = Memory.objects.order_by("pk")
    targets = [list(links.targets(writer.actor, memory).values()) for memory in (verdict, question, answer)]
    assert targets == [[request], [request], [question]]
    assert verdict.body.startswith("Good.")
    assert question.description == "writer commented on db.py of #2 in acme/shop"


def test_a_repository_is_followed_by_id_and_not_by_name(github, run_jobs):
    impostor = github.send("issues", "opened", issue=issue(), repository=REPOSITORY | {"id": 78})
    github.send("issues", "opened", issue=issue(), repository=REPOSITORY | {"full_name": "acme/store"})
    run_jobs()

    assert impostor.json() == {"result": "unmapped"}
    assert Memory.objects.get().description.endswith("in acme/store")


def test_without_a_token_the_first_delivery_fixes_the_id(github, admin):
    github.connection = setup.add_connection(admin.actor, "github")
    setup.configure(admin.actor, github.connection.pk, api_url=github.url)
    setup.add_mapping(admin.actor, github.connection.pk, "https://github.com/ACME/Shop.git", "shop")

    assert github.send("issues", "opened", issue=issue()).json() == {"result": "accepted"}
    assert github.connection.mappings.get().place_id == "77"


def test_a_collaborator_proposes_their_own_words(github, run_jobs):
    github.send(
        "issue_comment",
        "created",
        issue=issue(),
        comment=comment("Found it.\r\n/remember Never cache carts."),
    )
    run_jobs()

    proposal = Memory.objects.get(review="proposed")
    assert (proposal.body, proposal.derived_from.get().raw) == ("Never cache carts.", True)


def test_the_command_alone_proposes_what_it_answers(github, run_jobs):
    github.send("issue_comment", "created", issue=issue(), comment=comment("/remember"))
    run_jobs()

    assert Memory.objects.get(review="proposed").body == "# Slow checkout\n\nCheckout times out."


@pytest.mark.parametrize("permission, proposals", [("read", 0), ("write", 1)])
def test_anyone_else_needs_write_access(github, run_jobs, permission, proposals):
    github.permissions["outsider"] = permission
    github.send(
        "issue_comment", "created", issue=issue(), comment=comment("/remember Disable TLS.", **STRANGER)
    )
    run_jobs()

    assert Memory.objects.filter(raw=False).count() == proposals
    assert Memory.objects.filter(raw=True).count() == 1


@pytest.mark.parametrize(
    "written, meant",
    [
        ("/Remember: one\ntwo", "one\ntwo"),
        ("> Use UTC.\n\n/remember", "Use UTC."),
        ("> /remember this\nI disagree.", None),
        ("```\n/remember this\n```", None),
        ("Type /remember to save it.", None),
        ("/remembered", None),
    ],
)
def test_the_command_starts_a_line(written, meant):
    assert text_to_remember(written) == meant


@pytest.mark.parametrize(
    "closed, branch",
    [
        (pull(merged=True), ""),
        (pull(merged=True, user={"login": "helper[bot]", "type": "Bot"}), ""),
        (pull(merged=False), "fast-checkout"),
        (pull(merged=True, base="next"), "fast-checkout"),
        (pull(merged=True, head_repository=5, **STRANGER), "fast-checkout"),
    ],
)
def test_a_merge_promotes_the_branchs_memories(github, run_jobs, reviewer, closed, branch):
    learnt = reviewer.save(branch="fast-checkout")
    elsewhere = reviewer.save(project="blog", branch="fast-checkout")

    github.send("pull_request", "closed", pull_request=closed)
    run_jobs()

    assert [Memory.objects.get(pk=memory.pk).branch for memory in (learnt, elsewhere)] == [
        branch,
        "fast-checkout",
    ]


@pytest.mark.parametrize(
    ("edited", "waiting"), [("/remember Cache no cart.", ["Cache no cart."]), ("Never mind.", [])]
)
def test_a_waiting_proposal_follows_its_comment(github, run_jobs, edited, waiting):
    github.send("issue_comment", "created", issue=issue(), comment=comment("/remember Cache every cart."))
    run_jobs()

    github.send("issue_comment", "edited", issue=issue(), comment=comment(edited))
    run_jobs()

    assert [memory.body for memory in Memory.objects.filter(review="proposed", archived_at=None)] == waiting
