"""Fills an empty store with every kind of row, and backs it up. Only the release runs this: every import is its own."""
# ruff: noqa: E402

import json

import django

django.setup()

from django.contrib.auth.models import Group, Permission
from django.test import Client
from django_q.tasks import async_task

from api import logins
from api.tokens import create_token
from connectors.capture import storing
from connectors.importing import uploads
from connectors.sources import deliveries, setup
from hippocampus import throttle
from hippocampus.demo.story import tell
from hippocampus.operations import backups
from hippocampus.server import schema, worker
from memories import access, actions, embedding
from memories.actions import commits, continuity, invalidation, judgements, outcomes
from memories.actor import SCOPES, Actor
from memories.models import Memory, User
from memories.models.users import Digest
from memories.search import indexer
from memories.upkeep.nightly import nightly
from tests.connectors.sources.stand_ins import TOKEN, Slack, message


def write_memories(admin, writer):
    def save(actor, name, body, **fields):
        return actions.create_memory(actor, {"project": "shop", "name": name, "body": body, **fields}).memory

    rich = save(
        admin,
        "Café ☕ ordering",
        "Espresso orders queue on node-31.\n\n## Why\n\nSee [[backups]], [[c-style]] and [[nowhere]]. 日本語も。",
        description="Where: espresso orders queue",
        tags=["coffee", "queue"],
        triggers=[{"kind": "command", "pattern": "brew espresso"}, {"kind": "file", "pattern": "cafe/*.py"}],
        citations=[{"path": "cafe/queue.py", "line": 3, "text": "HOST = 'node-31'"}],
        pinned=True,
    )
    Memory.derived_from.through.objects.create(from_memory=rich, to_memory=Memory.objects.earliest("pk"))
    styled = actions.save_memory(
        admin,
        {"project": "shop", "name": "C++ style", "body": "Braces go on their own line."},
        slug_name=True,
    ).memory
    save(writer, "my-editor", "I prefer tabs to be shown as four spaces.", private=True)
    save(writer, "on-a-branch", "Gift cards are kept in the ledger table.", branch="gift-cards")
    save(admin, "gateway-port", "The gateway listens on port 8080.")
    save(admin, "gateway-port-again", "The gateway listens on port 9090.")
    actions.archive_memory(admin, save(admin, "fax", "Orders may be sent by fax.").pk)
    older, newer = (
        save(admin, "old-cdn", "Images come from Akamai."),
        save(admin, "cdn", "Fastly serves images."),
    )
    actions.supersede_memory(writer, older.pk, newer.pk, reason="We moved")
    actions.archive_memory(writer, save(admin, "pager", "Call the pager at night.").pk, reason="It is gone")
    outcomes.report_outcome(writer, rich.pk, True)
    outcomes.report_outcome(admin, styled.pk, False, note="Not since the formatter")
    save(admin, "bundler", "Assets are bundled with webpack.")
    invalidation.invalidate(admin, "webpack", project="shop", reason="We build with Vite")
    task = save(admin, "rotate-keys", "Rotate the signing keys.", status="pending")
    judgements.record_judgement(admin, task, [], "unsure", "Nothing says so", "")


def work(admin, writer):
    commits.record_commits(writer, "shop", [{"sha": "a" * 40, "message": "Round totals once"}])
    continuity.add_events(writer, "shop", "session-1", [{"text": "Ran the refund tests"}])
    continuity.add_to_scratchpad(writer, "shop", "The bug needs two tabs open")
    storing._spend(access.project_named("shop"), ["a" * 40], None)
    uploads.start(
        writer, "CLAUDE.md", [b"# Rules\n\n- Never push to main without a review.\n"], project="shop"
    )
    logins.decide(writer, logins.code_for("a waiting machine"), approved=True)
    throttle.attempt({"a wrong password": 5})
    Digest.objects.create(user=admin.user, by_email=True)
    admin.user.groups.add(Group.objects.create(name="operators"))
    admin.user.user_permissions.add(Permission.objects.get(codename="view_memory"))


def connect_slack(admin):
    deliveries._in_burst = lambda oldest: False
    with Slack() as slack:
        added = setup.add_connection(admin, "slack")
        slack.connection = setup.configure(
            admin, added.pk, api_url=f"{slack.url}/api", secret=Slack.SECRET, token=TOKEN
        )
        mapping = setup.add_mapping(admin, added.pk, "#deploys", "shop")
        slack.say(message("The canary runs for ten minutes before each deploy."))
        deliveries.process_waiting()
        setup.start_backfill(admin, mapping.pk)
        setup.stop_backfill(admin, mapping.pk)


schema.migrate()
worker.install_schedule()
tell("a-password-of-the-release")
admin, writer = Actor(User.objects.get(username="admin")), Actor(User.objects.get(username="writer"))
write_memories(admin, writer)
work(admin, writer)
connect_slack(admin)
nightly()
assert embedding.wait_until_ready(600), embedding.status()
indexer.catch_up()
async_task("memories.upkeep.on_write.follow_up", [1, 2])
browser = Client()
browser.force_login(admin.user)
told = {
    "tokens": {
        "admin": create_token(admin, admin.user, scopes=SCOPES)[1],
        "writer": create_token(writer, writer.user, scopes=("read", "write"))[1],
    },
    "session": browser.cookies["sessionid"].value,
}
print(json.dumps(told | {"backup": str(backups.make())}))
