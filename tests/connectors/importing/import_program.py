"""Imports each given path as the command does, with whichever release's code runs it. Prints the reports."""
# ruff: noqa: E402

import json
import sys
from pathlib import Path

import django

django.setup()

from django.test import Client

from api.tokens import create_token
from hippocampus.client.importing import import_path
from hippocampus.server.schema import migrate  # The old path, since this runs on the release too.
from memories import actions
from memories.actor import SCOPES, Actor
from memories.models import Memory, Proposal, User


class InProcess:
    def __init__(self, user):
        secret = create_token(Actor.job("test"), user, scopes=SCOPES)[1]
        self._client = Client(headers={"Authorization": f"Bearer {secret}"})

    def post(self, path, body):
        reply = self._client.post(f"/api/v1/{path}", json.dumps(body), "application/json")
        assert reply.status_code == 200, reply.content
        return reply.json()


def step(user, client, what):
    if isinstance(what, dict):
        memory = Memory.objects.get(name=what["name"])
        actions.update_memory(Actor(user), memory.pk, {"body": memory.body + what["append"]})
        return None
    if isinstance(what, list):
        Path(what[0]).write_text(what[1])
        return None
    report = import_path(client, Path(what))
    return {
        "counts": {result: count for result, count in report.counts.items() if count},
        "outcomes": [vars(outcome) for outcome in report.outcomes],
        "memories": list(Memory.objects.filter(archived_at=None).values("name", "body", "status", "version")),
        "leads": [one.name for one in Memory.objects.all() if getattr(one, "delivery", "") == "lead"],
        "proposals": Proposal.objects.count(),
    }


migrate()
ana = User.objects.filter(username="ana").first() or actions.add_user(
    Actor.job("test"), "ana", reviews_all=True
)
api = InProcess(ana)
print(json.dumps([done for what in json.load(sys.stdin) if (done := step(ana, api, what))]))
