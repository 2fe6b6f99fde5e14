"""The ways in. Looking gives a `View`, and acting on one gives a `Request`, at once or much later."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from memories import access, actions, drafts, field_values, fingerprints
from memories.errors import Refusal
from memories.models import Conflict, Memory
from tests.deciding.store import OPEN, RESTRICTED, words
from tests.forms import HTMX, forms_in

_SAID = re.compile(r'role="status">\s*(?:<span class="grow">)?([^<]*)|<li class="success">([^<]*)')
_REFUSED = re.compile(r'data-problem|class="errorlist|<p class="notice error" role="status"')
_RESULT = re.compile(r'"result": ?"(\w+)"')


@dataclass
class Reply:
    text: str
    refused: bool
    result: str = ""
    said: str = ""
    # What the reply lets its reader do next: undo, or a card or form that came back.
    follow_ups: list = field(default_factory=list)


@dataclass
class Request:
    label: str
    person: object
    send: Callable[[], Reply]
    shown: set = field(default_factory=set)
    typed: set = field(default_factory=set)
    means_to_widen: bool = False
    is_undo: bool = False
    # A version does not tell one draft from the next, so its sender may overwrite their own.
    names_its_draft: bool = True


@dataclass
class View:
    person: object
    shown: set
    act: Callable[..., Request]


def edited(body, hand):
    """The text with a line added, replaced or deleted."""
    lines = body.splitlines()
    at, line = hand.randrange(len(lines) or 1), hand.choice(["{}", "{}", "[x]: # ({})"]).format(hand.word())
    lines[at : at + hand.choice([0, 0, 1])] = [] if len(lines) > 2 and hand.random() < 0.4 else [line]
    return "\n".join(lines)


def an_edit(shown, hand):
    return hand.choice(
        [
            *[lambda: {"body": edited(shown["body"], hand)}] * 5,
            lambda: {"pinned": True, "triggers": [{"kind": "file", "pattern": hand.word()}]},
            lambda: {"private": not shown["private"], "body": edited(shown["body"], hand)},
            lambda: {"project": OPEN if shown["project"] == RESTRICTED else RESTRICTED},
        ]
    )()


# Pages


def _page_reply(person, response, address):
    said = " ".join(first or second for first, second in _SAID.findall(response.text))
    reply = Reply(
        response.text, response.status_code >= 400 or bool(_REFUSED.search(response.text)), said=said
    )
    if not response.redirect_chain and (view := _page_view(person, response.text, address)):
        reply.follow_ups.append(view)
    return reply


def _fill(form, hand):
    typed = dict(hand.choice(form.buttons)) if form.buttons else {}
    if "body" in form.values:
        settled = re.sub(r"(?m)^(<{7}|={7}|>{7}).*\n?", "", form.values["body"])
        typed["body"] = edited(settled, hand)
    if "project" in form.values and "widen" not in form.choices and hand.random() < 0.3:
        typed |= hand.choice(
            [{"project": OPEN}, {"project": RESTRICTED}, {"private": None}, {"private": "on"}]
        )
    if "widen" in form.choices and hand.random() < 0.8:
        typed["widen"] = form.choices["widen"][0]
    if "by" in form.values:
        typed["by"] = hand.memory()["name"]
    if form.action.endswith("mark/"):
        typed |= {"status": hand.status(), "note": hand.choice([hand.word(), ""])}
    return typed


def _page_view(person, html, address, wanted=""):
    forms = [form for form in forms_in(html, address) if re.search(wanted, form.action)]

    def act(hand):
        form = hand.choice(forms)
        typed = _fill(form, hand)
        return Request(
            f"POST {form.action} {typed}",
            person,
            lambda: _page_reply(person, form.send(person, **typed), form.action),
            typed=words(typed) - words(html),
            means_to_widen="widen" in typed or "widen" in form.values,
            is_undo=bool(re.search(r"/undo/|/conflicts/\d+/reopen/", form.action)),
        )

    return View(person, words(html), act) if forms else None


def page(person, pk, hand):
    address = f"/memories/{pk}/"
    buttons = r"/(mark|supersede|archive|restore|reopen|verify|revert|withdraw)/"
    return _page_view(person, person.web.get(address).text, address, buttons)


def editor(person, pk, hand):
    address = f"/memories/{pk}/edit/"
    return _page_view(person, person.web.get(address).text, address)


def _card_of(person, pk, hand):
    cards = person.web.get("/review/").text.split("<article")[1:]
    cards = [card.partition("</article>")[0] for card in cards]
    return hand.choice([card for card in cards if f'"/memories/{pk}/"' in card] or cards or [""])


def card(person, pk, hand):
    html = _card_of(person, pk, hand)
    if (similar := re.search(r'hx-get="([^"]*similar/)"', html)) and hand.random() < 0.5:
        html += person.web.get(similar[1], {"q": hand.memory()["name"]}).text
    return _page_view(person, html, "")


def card_editor(person, pk, hand):
    link = re.search(r'hx-get="([^"]*edit/)"', _card_of(person, pk, hand))
    return link and _page_view(person, person.web.get(link[1], headers=HTMX).text, "")


def selection(person, pk, hand):
    html = _card_of(person, pk, hand)
    items = re.findall(r'name="items" value="([^"]*)"', html)

    def send(address):
        response = person.web.post(address, {"items": items}, headers=HTMX)
        said = "".join(_SAID.search(response.text).groups(""))
        return Reply(response.text, refused=" 0 of " in said, said=said)

    def act(hand):
        address = hand.choice(["/review/approve/", "/review/approve/", "/review/reject/"])
        return Request(f"POST {address} {items}", person, partial(send, address))

    return View(person, words(html), act) if items else None


def conflict(person, pk, hand):
    first, second = sorted([pk, hand.memory()["id"]])
    if first == second:
        return None
    found, _ = Conflict.objects.get_or_create(first_id=first, second_id=second)
    html = person.web.get(f"/upkeep/conflicts/{found.pk}/").text
    if view := _page_view(person, html, ""):
        # What shows in the folded form alone was not read.
        view.shown = words(re.sub(r"(?s)<textarea.*</textarea>", "", html))
    return view


def admin_form(person, pk, hand):
    address = f"/admin/memories/memory/{pk}/change/"
    return _page_view(person, person.web.get(address).text, address, "/change/")


def admin_list(person, pk, hand):
    address = f"/admin/memories/memory/?id__exact={pk}"
    forms = [form for form in forms_in(person.web.get(address).text, address) if "action" in form.values]
    if not forms:
        return None

    def act(hand):
        typed = {"action": hand.choice(["approve", "approve", "reject", "archive"]), "_selected_action": pk}
        return Request(
            f"admin {typed}", person, lambda: _page_reply(person, forms[0].send(person, **typed), address)
        )

    # The list stands for its rows as they are stored, and not for what is proposed for them.
    return View(person, words(field_values.snapshot(Memory.objects.get(pk=pk))), act)


# Programs


def _a_command(person, shown, hand):
    """The name of a route under the memory, and what is sent there."""
    other = hand.memory()["id"]
    commands = [
        *[lambda: ("", an_edit(shown, hand))] * 6,
        lambda: ("mark", {"status": hand.status(), "note": hand.choice([hand.word(), ""])}),
        lambda: ("supersede", {"by": other}),
        lambda: ("restore" if shown["archived"] else "archive", {}),
    ]
    if "review" in person.scopes and (shown["review"] == "proposed" or shown["proposals"]):
        commands += [lambda: ("approve", {})] * 8 + [lambda: ("reject", {})] * 3
        commands += [lambda: ("approve", {"supersedes": other}), lambda: ("approve", {"merge_into": other})]
    return hand.choice(commands)()


def _json_reply(response):
    body = response.json()
    return Reply(response.text, response.status_code >= 400, body.get("result", ""), body.get("notice", ""))


def rest(person, pk, hand, by="fingerprint"):
    response = person.api.get(f"memories/{pk}/")
    shown = response.json()
    # A version is not tied to the text of a proposed successor.
    if response.status_code != 200 or (by == "version" and "supersede" in str(shown["proposals"])):
        return None

    def act(hand):
        route, given = _a_command(person, shown, hand)
        widen = hand.random() < 0.5
        body = given | {by: shown[by]} | ({"widen": widen} if by == "fingerprint" else {})
        call, tail = {"": (person.api.patch, ""), "archive": (partial(_delete, person), "")}.get(
            route, (person.api.post, f"{route}/")
        )
        return Request(
            f"REST {pk} {route or 'edit'} {body}",
            person,
            lambda: _json_reply(call(f"memories/{pk}/{tail}", body)),
            typed=words(given) - words(shown),
            means_to_widen=widen or by == "version",
            names_its_draft=by == "fingerprint",
        )

    return View(person, words(shown), act)


def _delete(person, path, body):
    return person.api.generic("DELETE", path, json.dumps(body), "application/json")


def rest_by_version(person, pk, hand):
    return rest(person, pk, hand, by="version")


def mcp(person, pk, hand):
    memory = Memory.objects.get(pk=pk)
    where = {"name": memory.name, "project": memory.project.name}
    result = person.api.tool("read_memory", **where)
    text = result["content"][0]["text"]
    shown = {} if result.get("isError") else json.loads(text)
    if "body" not in shown:
        return None

    def send(tool, given):
        result = person.api.tool(tool, **given)
        text = result["content"][0]["text"]
        outcome = _RESULT.search(text)
        return Reply(text, refused=not outcome, result=outcome[1] if outcome else "")

    def act(hand):
        if hand.random() < 0.7:
            tool, given = "save_memory", {"body": edited(shown["body"], hand)}
        else:
            tool, given = "mark_memory", {"status": hand.status(), "note": hand.word()}
        given |= where | {name: shown[name] for name in shown.keys() & {"fingerprint"}}
        return Request(
            f"MCP {tool} {given}", person, partial(send, tool, given), typed=words(given) - words(text)
        )

    return View(person, words(text), act)


def call(action, *args, **named):
    try:
        written = action(*args, **named)
    except Refusal as refusal:
        return Reply(refusal.message, refused=True)
    written = written[0] if isinstance(written, list) else written
    return Reply(written.notice, False, written.result, written.notice)


def action(person, pk, hand):
    with suppress(Refusal):
        return _action_view(person, drafts.one_as_seen_by(person.actor, access.get_memory(person.actor, pk)))
    return None


def _action_view(person, memory):
    waiting = list(access.proposals(person.actor).filter(memory=memory, state="open"))
    shown = field_values.snapshot(memory) | {
        "archived": memory.archived,
        "proposals": [(p.base, p.changes) for p in waiting],
    }
    fingerprint = fingerprints.of(memory, *waiting)

    def act(hand):
        route, given = _a_command(person, shown, hand)
        if "merge_into" in given:
            route, given = "merge", {"into_id": given["merge_into"]}
        named = {"": {"given": given}, "supersede": {"by_id": given.get("by")}}.get(route, given)
        function = getattr(actions, f"{route or 'update'}_memory")
        return Request(
            f"{function.__name__} {memory.pk} {named} {fingerprint}",
            person,
            partial(call, function, person.actor, memory.pk, **named, fingerprint=fingerprint),
            typed=words(given) - words(shown),
        )

    return View(person, words(shown), act)


FOR_PROGRAMS = [rest, rest_by_version, mcp, action]
FOR_ANYONE = [*FOR_PROGRAMS, page, editor]
FOR_REVIEWERS = [
    *FOR_ANYONE,
    card,
    card,
    card,
    card_editor,
    card_editor,
    selection,
    conflict,
    admin_form,
    admin_list,
]
