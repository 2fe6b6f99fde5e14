"""Walks every route and every MCP tool as each kind of caller. Routes and tools added later are walked too."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.urls.resolvers import RoutePattern

from api import arguments
from api.mcp.registry import TOOLS
from memories import actions, recall
from memories.models import Conflict, Memory, Proposal, Revision
from tests.cast import Api

# In everything hidden, and in nothing that a caller sends.
MARK = "zanzibar"
QUERY = "the launch runs on node-07"
MISSING = 987_654
METHODS = ("get", "post", "patch", "put", "delete")
# Open by design. The admin and allauth have their own tests.
PUBLIC = re.compile(
    r"/(health|api/v1/(schema|docs|machines/login)|setup|invit|join|accounts|admin|oauth|\.well-known|webhooks|favicon)"
)


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if not isinstance(entry.pattern, RoutePattern):
            continue
        route = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, route)
        elif not PUBLIC.match(route):
            yield route


def filled(route, number, word):
    return re.sub(r"<[^>]+>", word, re.sub(r"<int:\w+>", str(number), route))


def payload(number, name):
    texts = dict.fromkeys(("q", "query", "prompt", "pattern", "text", "body", "note", "reason"), QUERY)
    numbers = dict.fromkeys(("id", "by", "memory", "into", "supersedes"), number)
    return (
        texts
        | numbers
        | {"name": name, "status": "resolved", "good": False, "why": True, "history": True, "pinned": True}
    )


def send(client, method, url, data):
    """One request, whose writes are rolled back. Returns its status and text, and the hidden rows after it."""
    with transaction.atomic():
        reply = getattr(client, method)(url, data) if method != "delete" else client.delete(url)
        text = b"".join(reply.streaming_content) if reply.streaming else reply.content
        after = hidden_rows() if method != "get" else None
        transaction.set_rollback(True)
    return reply, text.decode(errors="replace").lower(), after


def hidden_rows():
    hidden = Memory.objects.filter(description__contains=MARK)
    return list(hidden.values_list("pk", "version")), Proposal.objects.filter(memory__in=hidden).count()


@pytest.fixture
def world(admin, reviewer, writer, vault):
    """One memory for everyone, tied in every way to three that are hidden from some."""
    public = reviewer.save(
        f"Today {QUERY}. See [[private]], [[proposed]] and [[vault/restricted]].", name="public"
    )
    secret = {"description": MARK, "tags": [MARK], "status": "pending", "pinned": True, "evidence": MARK}
    secret |= {
        "triggers": [{"kind": "command", "pattern": MARK}],
        "citations": [{"path": MARK, "line": 1, "text": MARK}],
    }
    hidden = {
        "private": writer.save(f"{MARK}: {QUERY}. [[public]]", name="private", private=True, **secret),
        "proposed": writer.save(f"{MARK}? {QUERY}. [[public]]", name="proposed", **secret),
        "restricted": reviewer.save(
            f"{MARK}! {QUERY}. [[public]]", name="restricted", project="vault", **secret
        ),
    }
    for memory in hidden.values():
        Conflict.objects.get_or_create(first=public, second=memory, defaults={"reason": MARK})
        public.derived_from.add(memory)
    old = reviewer.save(f"Once {QUERY}.", name="old")
    actions.supersede_memory(reviewer.actor, old.pk, hidden["restricted"].pk)
    actions.update_memory(writer.actor, hidden["restricted"].pk, {"body": f"{MARK} again"})
    recall.recall(writer.actor, f"{MARK} {QUERY}", session="one")
    return hidden, [public, old]


def unmark(*memories):
    """Leave the mark only on what this caller must not see."""
    for memory in memories:
        for model, link in ((Proposal, "memory"), (Revision, "memory"), (Conflict, "second")):
            model.objects.filter(**{link: memory}).delete()
        actions.store.index.forget(memory)
        memory.delete()


# A kind of caller -> how they call, and the memories hidden from them.
CALLERS = {
    "outsider's agent": (
        lambda cast: cast("outsider").api_with("read", "write", "review"),
        "private proposed restricted",
    ),
    "outsider's browser": (lambda cast: cast("outsider").web, "private proposed restricted"),
    "reader": (lambda cast: cast("teammate").api, "private proposed"),
    "reviewer's agent": (lambda cast: cast("reviewer").api_with("read", "write"), "private proposed"),
    "reviewer's browser": (lambda cast: cast("reviewer").web, "private"),
    "admin's token": (lambda cast: cast("admin").api, "private"),
    "admin's browser": (lambda cast: cast("admin").web, "private"),
    "token for one project": (
        lambda cast: cast("admin").api_with("read", "write", "review", projects=["shop"]),
        "private restricted",
    ),
}


@pytest.fixture(params=CALLERS)
def caller(request, world):
    hidden, public = world
    connect, hidden_names = CALLERS[request.param]
    unmark(*(memory for name, memory in hidden.items() if name not in hidden_names))
    return connect(request.getfixturevalue), [hidden[name] for name in hidden_names.split()], public


def walk_routes(client, hidden, public):
    untouched, answered = hidden_rows(), 0
    for route in routes():
        if route.startswith("/api/") != isinstance(client, Api):
            continue
        for method in METHODS if isinstance(client, Api) else ("get", "post"):
            targets = hidden + public if "<int:" in route or route.startswith("/api/m") else hidden[-1:]
            for memory in targets:
                url, data = filled(route, memory.pk, memory.project.name), payload(memory.pk, memory.name)
                reply, text, after = send(client, method, url, data)
                if reply.status_code == 405:
                    break
                answered += reply.status_code == 200
                assert reply.status_code < 500, (method, url)
                assert MARK not in text, (method, url)
                assert after in (None, untouched), (method, url)
                # A reviewer whose token lacks the scope to approve is told so.
                if memory in hidden and "memories/<int:" in route and "missing_scope" not in text:
                    missing = send(client, method, filled(route, MISSING, "shop"), data)[0]
                    assert reply.status_code == missing.status_code >= 400, (method, url)
    return answered


def walk_tools(client, hidden):
    untouched = hidden_rows()
    for name, tool in TOOLS.items():
        for memory in hidden:
            offered = payload(memory.pk, memory.name) | {"project": memory.project.name}
            del offered["by"]
            wanted = {
                one.name: offered[one.name]
                for one in arguments.parameters(tool.function)
                if one.name in offered
            }
            with transaction.atomic():
                assert MARK not in client.tool_text(name, **wanted).lower(), name
                assert hidden_rows() == untouched, name
                transaction.set_rollback(True)


def test_what_is_hidden_leaves_no_trace_and_cannot_be_changed(caller):
    client, hidden, public = caller

    assert walk_routes(client, hidden, public) > 10
    if isinstance(client, Api):
        walk_tools(client, hidden)


def test_the_walk_would_notice_a_leak(world, writer):
    hidden, public = world

    with pytest.raises(AssertionError):
        walk_routes(writer.api, list(hidden.values()), public)
    with pytest.raises(AssertionError):
        walk_tools(writer.api, list(hidden.values()))


def test_nothing_answers_a_stranger(world):
    for route in [*routes(), "/mcp", "/admin/"]:
        for method in ("get", "post"):
            reply = getattr(Client(), method)(filled(route, world[1][0].pk, "shop"))
            asks_to_sign_in = reply.status_code == 302 and "/login/" in reply.url
            assert asks_to_sign_in or reply.status_code in (401, 404, 405), (method, route)


def test_a_token_that_may_only_read_changes_nothing(world, admin):
    client, public = admin.api_with("read"), world[1][0]
    before = Revision.objects.count(), Proposal.objects.count()

    for route in (route for route in routes() if route.startswith("/api/")):
        for method in METHODS[1:4]:
            getattr(client, method)(
                filled(route, public.pk, "shop"), payload(public.pk, "public") | {"project": "shop"}
            )
        client.delete(filled(route, public.pk, "shop"))

    assert (Revision.objects.count(), Proposal.objects.count()) == before
