import html
import re

import pytest

from memories import actions
from memories.models import Memory, Proposal
from memories.recall import recall


def opened(person, memory):
    """The editor's fields, as a browser would send them back."""
    page = person.web.get(f"/memories/{memory.pk}/edit/").text
    return fields_of(page)


def fields_of(page):
    values = dict(re.findall(r'<input type="(?:text|hidden)" name="(\w+)" value="([^"]*)"', page))
    values |= dict(re.findall(r'<textarea name="(\w+)"[^>]*>\n(.*?)</textarea>', page, re.DOTALL))
    return {name: re.sub("\r?\n", "\r\n", html.unescape(value)) for name, value in values.items()}


def save(person, memory, fields, **changes):
    return person.web.post(f"/memories/{memory.pk}/edit/", fields | changes)


def body_of(memory):
    return Memory.objects.get(pk=memory.pk).body


def test_the_page_has_links_backlinks_and_who_was_served(reviewer, writer):
    target = reviewer.save("The pool on node-07 has 20 connections.", name="pool")
    source = reviewer.save("See [[pool]] and [[missing]].", name="deploy")
    recall(writer.actor.via("rest", "codex"), "pool connections on node-07", session="morning")

    assert f'href="/memories/{target.pk}/"' in writer.web.get(source.get_absolute_url()).text
    page = reviewer.web.get(target.get_absolute_url()).text
    for shown in (f'href="/memories/{source.pk}/"', "Served 1 time", "codex", "session morning"):
        assert shown in page
    assert "morning" in reviewer.web.get(f"/memories/{target.pk}/served/").text


@pytest.mark.parametrize("tail", ["", "edit/", "history/", "served/"])
def test_a_hidden_memory_has_no_page(vault, reviewer, writer, outsider, admin, tail):
    restricted, private = reviewer.save(project="vault"), writer.save(private=True)

    assert outsider.web.get(f"/memories/{restricted.pk}/{tail}").status_code == 404
    assert admin.web.get(f"/memories/{private.pk}/{tail}").status_code == 404


def test_a_page_shows_no_trace_of_hidden_relatives(vault, reviewer, outsider):
    shown = reviewer.save("Rotate the signing keys monthly.", name="keys")
    hidden = reviewer.save("Rotate the signing keys weekly, see [[shop/keys]].", name="hush", project="vault")
    assert "Add link" not in reviewer.web.get(shown.get_absolute_url()).text
    actions.supersede_memory(reviewer.actor, shown.pk, hidden.pk)

    assert "hush" not in outsider.web.get(shown.get_absolute_url()).text
    assert outsider.web.get("/memories/names/", {"q": "hush"}).json() == {"results": []}
    assert outsider.web.get("/memories/link/", {"to": "vault/hush"}).status_code == 404
    assert reviewer.web.get("/memories/link/", {"to": "vault/hush"}).url == hidden.get_absolute_url()


@pytest.mark.parametrize("name", ["restore drill", "drills [a|b] #1/2"])
def test_a_suggested_link_is_accepted_and_leads_there(reviewer, name):
    memory = reviewer.save("Backups of the orders database run nightly.", name="backups")
    other = reviewer.save("Backups of the orders database are restored monthly.", name=name)
    assert "Add link" in reviewer.web.get(memory.get_absolute_url()).text

    page = reviewer.web.post(f"/memories/{memory.pk}/link/", {"target": other.pk}, follow=True).text

    assert f'class="wikilink" href="/memories/{other.pk}/"' in page
    assert "Add link" not in page


def test_history_shows_diffs_and_restores(reviewer):
    memory = reviewer.save("Port 1.")
    for port in range(2, 9):
        actions.update_memory(reviewer.actor, memory.pk, {"body": f"Port {port}."})

    page = reviewer.web.get(memory.get_absolute_url()).text
    assert re.findall(r"<del>(\d)</del>", page) == ["7", "6", "5", "4", "3"]
    assert "Port 1." in reviewer.web.get(f"/memories/{memory.pk}/history/").text

    reviewer.web.post(f"/memories/{memory.pk}/revert/1/")
    assert body_of(memory) == "Port 1."


def test_the_buttons_go_through_the_actions(reviewer, writer):
    memory, successor = reviewer.save(name="old"), reviewer.save("Newer.", name="new")
    url = memory.get_absolute_url()

    assert writer.web.post(f"{url}trust/", {"trust": "verified"}).status_code == 403
    reviewer.web.post(f"{url}trust/", {"trust": "stale"})
    writer.web.post(f"{url}mark/", {"status": "pending"})
    memory.refresh_from_db()
    assert (memory.trust, memory.status) == ("stale", "pending")

    assert "Proposed." in writer.web.post(f"{url}archive/", follow=True).text
    writer.web.post(f"/proposals/{Proposal.objects.get().pk}/withdraw/")
    assert Proposal.objects.get().state == "withdrawn"
    assert "Archived" in reviewer.web.post(f"{url}archive/", follow=True).text
    reviewer.web.post(f"{url}restore/")
    reviewer.web.post(f"{url}supersede/", {"by": "new"})
    memory.refresh_from_db()
    assert (memory.archived, memory.superseded_by) == (False, successor)


def test_a_new_memory_is_masked_and_proposed(writer):
    fields = {"project": "shop", "body": "Use postgres://app:hunter2@db/x\r\nAlways.", "tags": "a, b,"}

    page = writer.web.post("/memories/new/", fields | {"triggers": "File: *.sql"}, follow=True).text

    memory = Memory.objects.get()
    assert "Secrets were masked" in page
    assert not re.search("hunter2|\r", memory.body)
    assert (memory.review, memory.source, memory.tags) == ("proposed", "web", ["a", "b"])
    assert memory.triggers == [{"kind": "file", "pattern": "*.sql"}]


@pytest.mark.parametrize(
    ("bad", "status", "why"),
    [
        ({"name": "taken"}, 409, "already has a memory named"),
        ({"project": "vault"}, 403, "may not write"),
        ({"project": ""}, 400, "required"),
        ({"triggers": "whenever"}, 400, "Start each line"),
        ({"description": "x" * 1001}, 400, "the limit is 1,000"),
    ],
)
def test_a_refused_form_keeps_its_text(vault, reviewer, outsider, bad, status, why):
    reviewer.save(name="taken")

    answer = outsider.web.post("/memories/new/", {"project": "shop", "body": "An hour's work.", **bad})

    assert (answer.status_code, fields_of(answer.text)["body"]) == (status, "An hour's work.")
    assert why in answer.text


def test_saving_an_untouched_form_changes_nothing(reviewer):
    memory = reviewer.save("\nOne\r\nTwo\n", description="a\nb", tags=["x, y"], type="user")

    save(reviewer, memory, opened(reviewer, memory))

    assert Memory.objects.get().version == 1


def test_two_edits_of_different_lines_are_joined(reviewer, admin):
    memory = reviewer.save("One\nTwo\nThree")
    first, second = opened(reviewer, memory), opened(admin, memory)

    save(reviewer, memory, first, body="Uno\r\nTwo\r\nThree", description="Numbers")
    save(admin, memory, second, body="One\r\nTwo\r\nTres")

    memory.refresh_from_db()
    assert (memory.body, memory.description) == ("Uno\nTwo\nTres", "Numbers")


def test_two_edits_of_one_line_are_both_kept_until_a_person_settles_them(reviewer, admin):
    memory = reviewer.save("One\nTwo\nThree\nFour\nFive")
    first, second = opened(reviewer, memory), opened(admin, memory)
    save(reviewer, memory, first, body="Uno\nTwo\nTres\nFour\nFive")

    clash = save(admin, memory, second, body="One\nTwo\nDrei\nFour\nFünf")

    again = fields_of(clash.text)
    both = ["<<<<<<< saved meanwhile", "Tres", "=======", "Drei", ">>>>>>> this edit"]
    assert (clash.status_code, again["body"].splitlines()) == (409, ["Uno", "Two", *both, "Four", "Fünf"])
    assert "delete the marker lines" in save(admin, memory, again).text
    save(admin, memory, again, body="Settled")
    assert body_of(memory) == "Settled"


def test_a_writer_in_two_tabs_loses_no_part_of_their_proposal(reviewer, writer):
    memory = reviewer.save("One\nTwo\nThree")
    first, second = opened(writer, memory), opened(writer, memory)

    save(writer, memory, first, body="Uno\nTwo\nThree")
    save(writer, memory, second, body="One\nTwo\nTres")

    assert opened(writer, memory)["body"].splitlines() == ["Uno", "Two", "Tres"]
    assert body_of(memory) == "One\nTwo\nThree"
    assert "<ins>Tres</ins>" in writer.web.get("/mine/?show=changes").text


def test_my_memories_are_mine_alone(writer, teammate):
    writer.save("Shared.", name="my-proposal"), writer.save("Hushed.", name="my-secret", private=True)

    assert "my-proposal" in writer.web.get("/mine/").text
    assert "my-secret" in writer.web.get("/mine/?show=private").text
    assert "my-secret" not in teammate.web.get("/mine/?show=private").text
