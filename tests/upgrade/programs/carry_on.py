"""Takes up what the release left unfinished in the filled store, and prints how each step went."""

# ruff: noqa: E402
import json

import django

django.setup()

from django.contrib.auth import authenticate
from django.db import transaction
from django.utils.module_loading import import_string
from django_q.models import OrmQ, Schedule
from django_q.signing import SignedPackage

from connectors.models.sources import Connection
from hippocampus.server.schema import migrate
from memories import actions, embedding, search
from memories.actor import Actor
from memories.errors import Refusal
from memories.mirror.sync import sync
from memories.models import Memory, Proposal, Revision, User
from memories.search import indexer
from memories.upkeep.nightly import nightly


def tried(action, *arguments):
    """The memory as the action leaves it. It is taken back, so that each try starts from what was stored."""
    with transaction.atomic():
        try:
            return action(admin, *arguments).memory
        except Refusal as refusal:
            return refusal.message
        finally:
            transaction.set_rollback(True)


def run_jobs():
    for queued in OrmQ.objects.order_by("pk"):
        task = SignedPackage.loads(queued.payload)
        import_string(task["func"])(*task["args"], **task["kwargs"])
        yield task["func"]


migrate()
admin = Actor(User.objects.get(username="admin"))
assert embedding.wait_until_ready(600), embedding.status()
indexer.catch_up()
report = sync()
outdated = Revision.objects.filter(memory__archived_at=None, memory__version__gt=1, memory__review="approved")
told = {
    "signed_in": str(authenticate(username="writer", password="a-password-of-the-release")),
    "secret": Connection.objects.get().secret,
    "found": [
        search.search(admin, query)[0].memory.name for query in ("node-31", "wo warten Kaffeebestellungen")
    ],
    "synced": {"counts": dict(report.counts), "problems": report.problems},
    "restored": [
        getattr(memory := tried(actions.revert_memory, one.memory_id, one.version), "body", None)
        == one.snapshot["body"]
        or str(memory)
        for one in outdated.filter(version=1)
    ],
    "approved": [
        isinstance(memory := tried(actions.approve_proposal, one.pk), Memory) or memory
        for one in Proposal.objects.filter(state="open")
    ],
    "jobs": list(run_jobs()),
    "scheduled": [callable(import_string(one.func)) for one in Schedule.objects.all()],
    "nightly": nightly().problems,
}
print(json.dumps(told))
