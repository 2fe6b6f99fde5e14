"""A month in the life of an invented team, written through the same actions as real work."""

import datetime as dt
import random
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from django.contrib.auth.hashers import make_password
from django.db.models import DateTimeField, F
from django.utils import timezone

from api.models import Token
from api.models.machines import Machine
from api.tokens import create_token
from hippocampus import __version__
from memories import access, actions
from memories.actions import continuity, invitations
from memories.actions.retellings import record_retelling
from memories.actions.visits import record_visit
from memories.actor import READ, WRITE, Actor
from memories.models import Event, Memory, Proposal, Retelling, Revision, User, Visit
from memories.models.continuity import Handoff
from memories.models.deliveries import Delivery, Recall

PEOPLE = ("admin", "reviewer", "writer", "teammate")
_AGENTS = {"writer": "claude-code", "teammate": "codex", "ci": "github-actions"}
_DAYS = 30

Cast = dict[str, Actor]


@contextmanager
def _days_ago(days: float) -> Iterator[None]:
    """Move back the dates of whatever is written inside."""
    start = timezone.now()
    yield
    for model in (Memory, Revision, Proposal, Event, Token, User, Handoff, Retelling, Visit):
        for field in model._meta.concrete_fields:
            if isinstance(field, DateTimeField):
                fresh = model._default_manager.filter(**{f"{field.name}__gte": start})
                fresh.update(**{field.name: F(field.name) - dt.timedelta(days=days)})


def _gather_team(password: str) -> Cast:
    server, cast = Actor.job("demo"), {}
    for name in (*PEOPLE, "ci"):
        user = actions.add_user(
            server, name, admin=name == "admin", reviews_all=name == "reviewer", service=name == "ci"
        )
        agent = Actor(user, frozenset((READ, WRITE)), source="mcp", agent=_AGENTS.get(name, ""))
        cast[name] = agent if name in _AGENTS else Actor(user)
    # Hashed once for all: each hash takes a third of a second.
    User.objects.filter(username__in=PEOPLE).update(password=make_password(password))
    admin = cast["admin"]
    security = actions.ensure_project(admin, "security")
    actions.configure_project(admin, security, restricted=True)
    actions.set_member(admin, security, cast["reviewer"].user, "reviewer")
    actions.set_member(admin, security, cast["teammate"].user, "reader")
    actions.add_alias(admin, actions.ensure_project(admin, "shop"), "shop-frontend")
    return cast


def _record_recall(user: User, agent: str, when: dt.datetime, given: list[Memory]) -> None:
    receiver = {"user": user, "agent": agent, "created": when}
    recall = Recall.objects.create(**receiver, silent=not given)
    Delivery.objects.bulk_create(Delivery(**receiver, recall=recall, memory=memory) for memory in given)


def _write_notes(cast: Cast) -> dict[str, Memory]:
    tables: dict[str, dict[str, Any]] = tomllib.loads((files(__package__) / "notes.toml").read_text("utf-8"))
    written = {}
    for project, notes in tables.items():
        for name, note in notes.items():
            given = note | {"project": project, "name": name}
            if "recheck_days" in note:
                given["recheck_on"] = timezone.now() - dt.timedelta(days=note["recheck_days"])
            with _days_ago(note["days"]):
                written[name] = actions.create_memory(cast[note.get("by", "writer")], given).memory
            if not (written[name].review == "approved" or note.get("waits")):
                with _days_ago(note["days"] - 1):
                    actions.approve_memory(cast["reviewer"], written[name].pk)
            for hours in range(note.get("served", 0)):
                when = timezone.now() - dt.timedelta(hours=3 + 17 * hours)
                _record_recall(written[name].author, written[name].agent, when, [written[name]])
    return written


def _revise(cast: Cast, notes: dict[str, Memory]) -> None:
    def reword(who: str, name: str, old: str, new: str, reason: str) -> None:
        body = notes[name].body.replace(old, new)
        actions.update_memory(cast[who], notes[name].pk, {"body": body}, reason=reason)

    reviewer = cast["reviewer"]
    with _days_ago(8):
        actions.supersede_memory(reviewer, notes["deploy-by-script"].pk, notes["deploy-by-tag"].pk)
    with _days_ago(5):
        actions.reject_memory(reviewer, notes["skip-the-tests"].pk, reason="That was a joke, not a rule.")
        reword("reviewer", "backups", "takes 40 minutes", "takes 55 minutes", "Timed in this month's drill")
    with _days_ago(3):
        actions.supersede_memory(reviewer, notes["carts-in-redis"].pk, notes["carts-in-postgres"].pk)
    with _days_ago(2):
        note = "The challenge path is no longer redirected."
        actions.mark_memory(reviewer, notes["staging-certificate"].pk, "resolved", note)
        reword(
            "teammate", "stock-reservation", "15 minutes", "20 minutes", "Bank apps need longer to confirm"
        )
    with _days_ago(0.2):
        reword(
            "writer", "search-index", "in about 12 minutes", "in about 25 minutes", "The catalogue doubled"
        )


def _recall_for_a_month(cast: Cast) -> None:
    chance, now = random.Random(7), timezone.now()
    for name, agent in (_AGENTS | {"admin": "cursor", "reviewer": "opencode"}).items():
        served = list(
            access.served(cast[name]).filter(review="approved").exclude(status="superseded").order_by("pk")
        )
        for _ in range(120):
            when = now - dt.timedelta(days=chance.triangular(0, _DAYS, 0))
            if when.weekday() >= 5 and chance.random() < 0.8:
                continue
            known = [memory for memory in served if memory.created < when]
            given = chance.sample(known, min(len(known), chance.choice((0, 0, 0, 1, 2))))
            _record_recall(cast[name].user, agent, when, given)
    for memory in Memory.objects.prefetch_related("deliveries"):
        times = [delivery.created for delivery in memory.deliveries.all()]
        counted = {"served_count": len(times), "last_served_at": max(times, default=None)}
        Memory.objects.filter(pk=memory.pk).update(**counted)


def _give_the_handbook_news(cast: Cast, notes: dict[str, Memory]) -> None:
    with _days_ago(6):
        for name in PEOPLE:
            record_visit(cast[name], "shop")
    for days, name in enumerate(("writer", "teammate"), 1):
        with _days_ago(days):
            record_retelling(cast[name], notes["running-the-tests"].pk, f"demo-{name}")


def _leave_work_in_hand(cast: Cast) -> None:
    handoff = {
        "summary": "Streaming invoice PDFs page by page works up to 2,000 lines.",
        "next_step": "Totals on the last page are still computed in memory. Move them to the query.",
        "files": ["invoices/render.py"],
        "branch": "stream-invoices",
        "shared": True,
    }
    with _days_ago(0.5):
        continuity.save_handoff(cast["teammate"], "shop", handoff)
    continuity.save_snapshot(cast["admin"], "infra", {"task": "Move the queue to its own Redis"})
    for name, agent in (("admin", "cursor"), ("writer", "claude-code"), ("teammate", "codex")):
        described = {"system": "linux", "version": __version__, "agents": [agent]}
        Machine.objects.create(user=cast[name].user, name=f"{name}-laptop", **described)


@actions.writing()
def tell(password: str) -> str:
    """Fill an empty store. Returns a token of the writer's."""
    with _days_ago(_DAYS):
        cast = _gather_team(password)
        for name, agent in _AGENTS.items():
            create_token(Actor.job("demo"), cast[name].user, scopes=(READ, WRITE), name=agent)
        _, token = create_token(cast["writer"], cast["writer"].user, scopes=(READ, WRITE), name="demo")
    Token.objects.exclude(name="demo").update(last_used_at=timezone.now())
    notes = _write_notes(cast)
    _revise(cast, notes)
    _recall_for_a_month(cast)
    _give_the_handbook_news(cast, notes)
    _leave_work_in_hand(cast)
    with _days_ago(1):
        invitations.invite(cast["admin"], "writer", uses=3)
    return token
