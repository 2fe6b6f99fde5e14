import datetime as dt

import pytest
import time_machine
from django.utils import timezone

from hippocampus.web.activity import log
from memories import actions
from memories.actions.retellings import record_retelling
from memories.recall import recall


def entries(page):
    return [f"{entry.who} {entry.did} {entry.memory or ''}".strip() for _, entry in page.context["entries"]]


def plots(person, **query):
    pages = [person.web.get(path, query) for path in ("/activity/", "/activity/recalls/")]
    return {plot.title: plot for page in pages for plot in page.context["plots"]}


def test_the_log_tells_who_did_what_newest_first(reviewer, writer):
    memory = writer.save(name="host")
    actions.approve_memory(reviewer.actor, memory.pk)
    proposal = actions.update_memory(writer.actor, memory.pk, {"body": "Wrong."}).proposal
    actions.reject_proposal(reviewer.actor, proposal.pk, reason="<b>It is not.</b>")

    page = reviewer.web.get("/activity/")

    assert entries(page) == [
        "reviewer rejected an edit of host",
        "writer proposed an edit of host",
        "reviewer approved host",
        "writer saved host",
    ]
    assert "&lt;b&gt;It is not." in page.text
    assert len(entries(reviewer.web.get("/activity/", {"person": "writer"}))) == 2


def test_paging_loses_and_repeats_nothing_when_entries_share_a_time(admin, monkeypatch):
    monkeypatch.setattr(log, "PAGE", 3)
    with time_machine.travel(timezone.now(), tick=False):
        for number in range(5):
            admin.save(f"Fact {number}.", name=f"note-{number}")
            actions.log_event(admin.actor, f"did thing {number}")
    seen, before = [], ""
    while before or not seen:
        page = admin.web.get("/activity/", {"before": before, "person": "admin"})
        seen, before = seen + entries(page), page.context["older"]

    assert len(seen) == len(set(seen)) == 10


def test_the_plots_count_by_day_and_by_age(reviewer, writer):
    with time_machine.travel(timezone.now() - dt.timedelta(days=22)):
        writer.save("An old proposal.", project="infra")
    actions.approve_memory(reviewer.actor, writer.save("The shop's database runs on node-07.").pk)
    for prompt in ("Does the shop's database run on node-07?", "thanks", "continue", "ok"):
        recall(reviewer.actor, prompt)

    shown = plots(reviewer)

    assert [plot.figure for plot in shown.values()] == ["0", "2", "1", "1", "1", "75%"]
    assert [place for place, (_, count) in enumerate(shown["Saved"].values) if count] == [7, 29]
    assert [count for _, count in shown["The queue’s age"].values] == [0, 0, 0, 0, 1]
    assert [plots(reviewer, project="shop")[title].figure for title in ("Saved", "The queue’s age")] == [
        "1",
        "0",
    ]


def test_a_note_that_is_told_again_is_plotted_and_suggested_for_pinning(reviewer, writer, teammate):
    rule = writer.save("Never deploy on Friday.", session="first")
    for session in ("first", "second", "second"):
        record_retelling(writer.actor, rule.pk, session)
    assert "Told again once" in reviewer.web.get("/review/").text
    assert "Pin it" not in reviewer.web.get(rule.get_absolute_url()).text

    actions.approve_memory(reviewer.actor, rule.pk)
    record_retelling(teammate.actor, rule.pk, "third", timezone.now() - dt.timedelta(days=2))

    page = reviewer.web.get(rule.get_absolute_url()).text
    assert ("Told again 2 times" in page, "by teammate, writer" in page, "Pin it" in page) == (True,) * 3
    assert [count for _, count in plots(reviewer)["Told again"].values[-3:]] == [1, 0, 1]


def test_hidden_work_changes_nothing_on_an_outsiders_page(admin, reviewer, writer, outsider, vault):
    shared = reviewer.save("Shared.")
    hidden = actions.approve_memory(reviewer.actor, writer.save(project="vault").pk).memory
    record_retelling(writer.actor, hidden.pk, "one")
    writer.save("Mine.", private=True, name="diary")
    writer.save("Proposed.")
    actions.update_memory(writer.actor, shared.pk, {"body": "A proposed edit."})
    assert recall(writer.actor, "Does the shop's database run on node-07?", current_project="vault").results

    page = outsider.web.get("/activity/")

    assert entries(page) == ["reviewer saved shared"] and "vault" not in page.text
    assert [plot.figure for plot in plots(outsider).values()] == ["0", "1", "0", "0", "0", "–"]
    assert "diary" not in admin.web.get("/activity/").text


@pytest.mark.parametrize(
    "query", ["before=x", "before=1.2", f"before={10**30}.1.1", "kind=other", "person=%00"]
)
def test_a_bad_filter_is_refused(writer, query):
    assert writer.web.get(f"/activity/?{query}").status_code == 400
