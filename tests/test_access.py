"""Walks every route and every MCP tool as each kind of caller. Routes and tools added later are walked too."""

import re

import pytest
from django.contrib.admin import site as admin_site
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.urls.resolvers import RoutePattern

from api import arguments
from api.mcp.registry import TOOLS
from memories import actions, recall
from memories.actions.reorganise import rename_project
from memories.models import Conflict, Memory, Project, Proposal, Revision
from tests.cast import Api, Person

# In everything hidden, and in nothing that a caller sends.
MARK = "zanzibar"
# In the names of hidden memories, projects and imports. A caller that sends such a name may be told it back.
NAME_MARK = "timbuktu"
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


def with_a_hidden_past(person):
    """A memory of the team that was marked in its text, its name and its project while it was private."""
    marked = {"name": f"{NAME_MARK}-draft", "project": f"{NAME_MARK}-diary", "tags": [MARK]}
    memory = person.save(f"Before, {QUERY}.\n{MARK}", private=True, **marked)
    actions.update_memory(person.actor, memory.pk, {"body": f"Before, {QUERY}.", "name": "once", "tags": []})
    return actions.update_memory(person.actor, memory.pk, {"project": "shop", "private": False}).memory


@pytest.fixture
def world(admin, reviewer, writer, vault):
    """Memories for everyone, tied in every way to some that are hidden from some."""
    rename_project(admin.actor, vault, f"{NAME_MARK}-vault")
    public = reviewer.save(
        f"Today {QUERY}. See [[private]], [[proposed]] and [[vault/restricted]].", name="public"
    )
    secret = {"description": MARK, "tags": [MARK], "status": "pending", "pinned": True, "evidence": MARK}
    secret |= {
        "triggers": [{"kind": "command", "pattern": MARK}],
        "citations": [{"path": MARK, "line": 1, "text": MARK}],
    }
    importing = reviewer.actor.within(actions.start_batch(reviewer.actor.via("import"), f"{NAME_MARK}.zip"))
    restricted = {"body": f"{MARK}! {QUERY}. [[public]]", "name": "restricted", "project": "vault", **secret}
    diary = {"name": f"{NAME_MARK}-entry", "project": f"{NAME_MARK}-diary", "private": True}
    hidden = {
        "private": writer.save(f"{MARK}: {QUERY}. [[public]]", name="private", private=True, **secret),
        "diary": writer.save(f"{MARK}; {QUERY}. [[shop/public]]", **diary, **secret),
        "proposed": writer.save(f"{MARK}? {QUERY}. [[public]]", name="proposed", **secret),
        "restricted": actions.create_memory(importing, restricted).memory,
    }
    for memory in hidden.values():
        Conflict.objects.get_or_create(first=public, second=memory, defaults={"reason": MARK})
        public.derived_from.add(memory)
    old = reviewer.save(f"Once {QUERY}.", name="old")
    actions.supersede_memory(reviewer.actor, old.pk, hidden["restricted"].pk)
    actions.update_memory(writer.actor, hidden["restricted"].pk, {"body": f"{MARK} again"})
    recall.recall(writer.actor, f"{MARK} {QUERY}", session="one")
    return hidden, [public, old, with_a_hidden_past(Person("diarist", scopes=admin.scopes, admin=True))]


def unmark(*memories):
    """Leave the mark only on what this caller must not see."""
    for memory in memories:
        for model, link in ((Proposal, "memory"), (Revision, "memory"), (Conflict, "second")):
            model.objects.filter(**{link: memory}).delete()
        actions.store.index.forget(memory)
        memory.delete()
        if memory.project.restricted:
            Project.objects.filter(pk=memory.project_id).update(name="vault", key="vault")
            memory.project.aliases.all().delete()
            memory.project.events.all().delete()
            memory.batch.delete()


def guest(cast):
    """A reviewer of the shop alone, for whom the vault is as hidden when it is open."""
    person, admin = Person("guest", scopes=("read", "write", "review"), guest=True), cast("admin").actor
    actions.set_member(admin, Project.objects.get(name="shop"), person.user, "reviewer")
    actions.configure_project(admin, cast("vault"), restricted=False)
    return person


# A kind of caller -> how they call, and the memories hidden from them besides the diary.
CALLERS = {
    "guest's agent": (lambda cast: guest(cast).api, "private restricted"),
    "guest's browser": (lambda cast: guest(cast).web, "private restricted"),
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
    hidden_names = f"diary {hidden_names}"
    unmark(*(memory for name, memory in hidden.items() if name not in hidden_names))
    return connect(request.getfixturevalue), [hidden[name] for name in hidden_names.split()], public


def name_to_send(project):
    """An alias must not give away the name behind it."""
    return str(project.aliases.first() or project)


def walk_routes(client, hidden, public):
    untouched, answered = hidden_rows(), 0
    for route in routes():
        if route.startswith("/api/") != isinstance(client, Api):
            continue
        for method in METHODS if isinstance(client, Api) else ("get", "post"):
            targets = hidden + public if "<int:" in route or route.startswith("/api/m") else hidden[-1:]
            for memory in targets:
                name = memory.name.replace(NAME_MARK, "")
                url, data = filled(route, memory.pk, name_to_send(memory.project)), payload(memory.pk, name)
                reply, text, after = send(client, method, url, data)
                if reply.status_code == 405:
                    break
                answered += reply.status_code == 200
                assert reply.status_code < 500, (method, url)
                assert MARK not in text, (method, url)
                assert NAME_MARK not in text or NAME_MARK in url, (method, url)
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
            offered = payload(memory.pk, memory.name) | {"project": name_to_send(memory.project)}
            del offered["by"]
            wanted = {
                one.name: offered[one.name]
                for one in arguments.parameters(tool.function)
                if one.name in offered
            }
            with transaction.atomic():
                text = client.tool_text(name, **wanted).lower()
                assert MARK not in text, name
                assert NAME_MARK not in text or NAME_MARK in str(wanted), name
                assert hidden_rows() == untouched, name
                transaction.set_rollback(True)


def test_what_is_hidden_leaves_no_trace_and_cannot_be_changed(caller):
    client, hidden, public = caller

    assert walk_routes(client, hidden, public) > 10
    if isinstance(client, Api):
        walk_tools(client, hidden)


def test_the_admin_site_shows_nothing_private_nor_its_name(world, admin):
    hidden, _ = world
    unmark(hidden["proposed"], hidden["restricted"])
    pages = ["/admin/", "/admin/memories/membership/add/", "/admin/memories/projectalias/add/"]
    for model in admin_site._registry:
        listing = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        rows = model.objects.all() if model in (Memory, Project, Revision) else ()
        pages += [listing, *(f"{listing}{row.pk}/{view}/" for row in rows for view in ("change", "history"))]

    for page in pages:
        text = admin.web.get(page).text.lower()
        assert MARK not in text and NAME_MARK not in text, page
    assert admin.api.get(f"projects/{hidden['diary'].project}/").status_code == 404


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
