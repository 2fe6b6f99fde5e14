import datetime as dt
import re

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from markdown_it import MarkdownIt

from hippocampus.web.handbook import views
from memories import actions, recall
from memories.actions.retellings import record_retelling
from memories.models import Memory, Retelling, Revision, Visit
from memories.models.deliveries import Recall


def read(person, **query):
    return person.web.get("/handbook/", {"project": "shop", **query})


def exported(person):
    return person.web.get("/handbook/export/", {"project": "shop"}).text


def names(page, part="sections"):
    return {section.key: [entry.memory.name for entry in section.entries] for section in page.context[part]}


def note(person, name, *tags, **fields):
    return person.save(**{"body": f"The text of {name}.", **fields}, name=name, tags=list(tags))


def let_days_pass(days):
    for model, columns in (
        (Memory, ("created", "modified", "status_at")),
        (Revision, ("created",)),
        (Retelling, ("created",)),
        (Visit, ("latest", "previous")),
    ):
        model.objects.update(**{column: F(column) - dt.timedelta(days=days) for column in columns})


def test_every_note_has_its_section(reviewer):
    note(reviewer, "rule", "Rule")
    note(reviewer, "feedback", type="feedback")
    note(reviewer, "everywhere", "rule", project="team")
    note(reviewer, "team-fact", project="team")
    note(reviewer, "elsewhere", "rule", project="infra")
    note(reviewer, "gotcha", "gotcha")
    note(reviewer, "error", "error")
    note(reviewer, "decision", "decision")
    note(reviewer, "undecided", "decision", status="pending")
    note(reviewer, "rejected", "decision", status="superseded")
    note(reviewer, "guide", "document")
    note(reviewer, "by-hand")

    assert names(read(reviewer)) == {
        "rules": ["everywhere", "feedback", "rule"],
        "decisions": ["decision"],
        "traps": ["error", "gotcha"],
        "work": ["undecided"],
        "facts": ["by-hand"],
        "documents": ["guide"],
        "closed": ["rejected"],
    }


def test_decisions_come_newest_first_with_all_that_they_replaced(reviewer):
    def dated(name, days, *tags):
        return note(reviewer, name, *tags, modified=timezone.now() - dt.timedelta(days=days))

    third, first, second = dated("third", 5), dated("first", 90), dated("second", 40)
    dated("older", 60, "decision")
    actions.supersede_memory(reviewer.actor, first.pk, second.pk)
    actions.supersede_memory(reviewer.actor, second.pk, third.pk)

    page = read(reviewer, section="decisions")

    assert names(page) == {"decisions": ["third", "older"]}
    assert re.findall(r"(Replaces|Before that): <a.*?of (\w+)", page.text) == [
        ("Replaces", "second"),
        ("Before that", "first"),
    ]


def test_a_note_of_one_line_is_not_said_twice(reviewer):
    note(reviewer, "short", "rule")

    assert read(reviewer, section="rules").text.count("The text of short.") == 1


def test_a_note_that_was_shown_before_is_shown_as_it_is_now(reviewer, writer):
    rule = note(reviewer, "rule", "rule")
    assert "told again 1×" not in read(reviewer, section="rules").text

    record_retelling(writer.actor, rule.pk, "one")

    assert "told again 1×" in read(reviewer, section="rules").text


def test_a_stored_circle_of_successors_hides_nothing(reviewer):
    one, other = note(reviewer, "one"), note(reviewer, "other")
    for old, new in ((one, other), (other, one)):
        Memory.objects.filter(pk=old.pk).update(status="superseded", superseded_by=new)

    assert names(read(reviewer)) == {"closed": ["other", "one"]}


def test_the_news_outlasts_a_reload_and_ends_with_the_next_visit(reviewer, writer, teammate):
    old, rule, edited = note(reviewer, "old"), note(reviewer, "rule"), note(reviewer, "edited")
    waiting = note(writer, "waiting")
    let_days_pass(20)
    assert names(read(teammate), "news") == {}
    let_days_pass(3)
    actions.supersede_memory(reviewer.actor, old.pk, note(reviewer, "successor").pk)
    actions.approve_memory(reviewer.actor, waiting.pk)
    actions.update_memory(reviewer.actor, edited.pk, {"body": "Another text."})
    record_retelling(writer.actor, rule.pk, "one")
    news = {"reversed": ["old"], "told again": ["rule"], "new": ["waiting"], "changed": ["edited"]}

    assert names(read(teammate), "news") == news
    assert names(read(teammate), "news") == news
    let_days_pass(1)
    assert names(read(teammate), "news") == {}
    assert names(read(teammate, days=7), "news") == news


def test_topics_come_from_tags_folders_and_words_without_a_model(reviewer):
    for name in ("refund", "invoice"):
        note(reviewer, name, "gotcha", "payments")
    for name in ("ranking", "synonyms"):
        note(reviewer, name, triggers=[{"kind": "file", "pattern": f"src/search/{name}.py"}])
    for at, text in enumerate(("is opt-in", "has no addresses", "leaves on exit", "names a machine")):
        note(reviewer, f"t{at}", description=f"Telemetry {text}", body=f"PostHog gets events: {text}.")

    page = read(reviewer)

    assert dict(page.context["book"].topics) == {"Telemetry": 4, "Payments": 2, "Search": 2}
    assert "/handbook/?project=shop&amp;tag=payments" in page.text
    assert names(read(reviewer, tag="Payments")) == {"traps": ["invoice", "refund"]}
    assert names(read(reviewer, topic="Search")) == {"facts": ["synonyms", "ranking"]}


def test_nothing_hidden_shows_and_the_export_holds_only_what_is_shared(reviewer, writer, outsider, vault):
    old = note(reviewer, "old")
    actions.supersede_memory(reviewer.actor, old.pk, note(reviewer, "zanzibar-vault", project="vault").pk)
    note(writer, "zanzibar-private", "zanzibar", private=True, pinned=True)
    record_retelling(writer.actor, note(writer, "zanzibar-proposed", "zanzibar").pk, "one")

    assert "zanzibar-private" in read(writer).text
    assert "zanzibar" not in (read(outsider).text + exported(writer)).lower()
    assert names(read(outsider)) == {"closed": ["old"]}
    assert "vault" not in outsider.web.get("/handbook/").text
    for path in ("/handbook/", "/handbook/export/"):
        assert outsider.web.get(path, {"project": "vault"}).status_code == 404


def test_the_briefing_is_the_agents_own_and_is_not_recorded(reviewer):
    note(reviewer, "pinned", pinned=True)
    note(reviewer, "line")

    page = read(reviewer)

    assert not Recall.objects.exists()
    given = recall.session_start(reviewer.actor, "session", "shop")
    assert page.context["briefing"].context == given.context
    assert f"about {given.tokens} tokens" in page.text


def test_a_notes_text_stays_text_on_the_page_and_in_the_export(reviewer):
    body = "<script>x</script> ![pixel](https://example.com/p)\n# Title\n```\nList<int>"
    note(reviewer, "odd", "rule", "<i>", description="Use `a<b>` and <u>[this](x)", body=body)
    note(reviewer, "after", "gotcha")

    for html in (read(reviewer).text.partition("<main")[2], MarkdownIt().render(exported(reviewer))):
        assert "Use <code>a&lt;b&gt;</code> and &lt;u&gt;[this](x)" in html
        assert "List&lt;int&gt;" in html
        assert "<h2>Traps</h2>" in html
        assert not re.search("<(script|img|i>)", html)


def test_a_long_section_is_cut_and_paged_with_no_more_queries(reviewer, monkeypatch):
    monkeypatch.setattr(views, "IN_A_SECTION", 8)
    monkeypatch.setattr(views, "ON_A_PAGE", 10)

    def queries_after_adding(numbers):
        for number in numbers:
            old, new = note(reviewer, f"old-{number}"), note(reviewer, f"n{number}", "rule")
            actions.supersede_memory(reviewer.actor, old.pk, new.pk)
            record_retelling(reviewer.actor, new.pk, "one")
            note(reviewer, f"open-{number}", status="pending")
        read(reviewer)
        with CaptureQueriesContext(connection) as queries:
            read(reviewer)
            exported(reviewer)
        return len(queries)

    assert queries_after_adding(range(2)) == queries_after_adding(range(2, 12))
    assert "These are 8 of 12" in read(reviewer).text
    assert 'rel="next"' in read(reviewer, section="rules").text
    assert names(read(reviewer, section="rules", page=2)) == {"rules": ["n1", "n0"]}
    assert exported(reviewer).count("Replaces: ") == 12


@pytest.mark.parametrize("query", [{"section": "x"}, {"page": 0}, {"days": 10**9}, {"tag": "\0"}])
def test_a_bad_query_is_refused(reviewer, query):
    assert read(reviewer, **query).status_code == 400
