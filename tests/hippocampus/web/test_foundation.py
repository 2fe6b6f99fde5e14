import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from hippocampus.web import diffs, overlaps
from hippocampus.web.markdown import to_html

texts = st.lists(st.sampled_from(["a", "b", "c", " ", "\n", "字", "<"]), max_size=30).map("".join)


def rendered(text):
    return to_html(text, {"known": "/memories/7/"}.get)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "![pixel](https://tracker.example/p.png)",
        "[x](javascript:alert(1))",
        "[x](data:text/html,hi)",
        "[[known|<img src=x>]]",
        '<a hx-get="/x" href="#">x</a>',
    ],
)
def test_markdown_yields_nothing_that_runs_or_loads(text):
    html = rendered(text)

    for harmful in ("<script", "<img", 'href="javascript', 'href="data', "<a hx-"):
        assert harmful not in html


def test_markdown_links_work_outside_code():
    html = rendered("[[known|label]] [[missing]] `[[known]]` (https://docs.example/a?b=1&c=2).")

    assert html.count('href="/memories/7/"') == 1
    assert '<span class="dangling"' in html
    assert "<code>[[known]]</code>" in html
    assert 'href="https://docs.example/a?b=1&amp;c=2"' in html


@given(texts, texts)
def test_a_diff_holds_both_texts_whole(old, new):
    pieces = diffs.pieces(old, new)

    assert "".join(text for kind, text in pieces if kind != "ins") == old
    assert "".join(text for kind, text in pieces if kind != "del") == new


def test_a_diff_of_long_texts_shows_the_change_and_folds_the_rest():
    filler = "word " * 9_000

    html = diffs.word_diff(f"{filler}<old> {filler}", f"{filler}<new> {filler}")

    assert "&lt;<del>old</del><ins>new</ins>&gt;" in html
    assert len(html) < 1_000


@given(*[st.lists(st.sampled_from("abcdefgh"), max_size=8)] * 3)
def test_joining_two_edits_keeps_every_added_line(base, saved, edited):
    was, now, mine = ({"body": "\n".join(lines)} for lines in (base, saved, edited))

    joined = overlaps.join(mine, was, now).values["body"].split("\n")

    assert {*saved, *edited} - set(base) <= set(joined)


@pytest.mark.parametrize("path", ["/", "/review/", "/mine/", "/memories/new/", "/memories/1/"])
def test_pages_need_a_login_and_forbid_inline_code(db, path):
    answer = Client().get(path)

    assert answer.url.startswith("/accounts/login/")
    assert "script-src 'self';" in answer["Content-Security-Policy"]
    assert "unsafe" not in answer["Content-Security-Policy"]


def test_an_expired_session_sends_the_whole_window_to_sign_in(db):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/review/"}

    answer = Client().post("/review/m1v1/approve/", headers=headers)

    assert answer["HX-Redirect"] == "/accounts/login/?next=/review/"


def test_a_form_without_its_csrf_token_changes_nothing(reviewer, writer):
    memory, browser = writer.save(), Client(enforce_csrf_checks=True)
    browser.force_login(reviewer.user)

    answer = browser.post(f"/review/m{memory.pk}v1/approve/")

    memory.refresh_from_db()
    assert (answer.status_code, memory.review) == (403, "proposed")
    assert "This form has expired" in answer.text


def test_a_refusal_is_a_page_or_for_htmx_a_line(writer):
    page = writer.web.get("/memories/99/")
    line = writer.web.get("/memories/99/", headers={"HX-Request": "true"})

    assert (page.status_code, line.status_code) == (404, 404)
    assert "<p>There is no such memory.</p>" in page.text
    assert line.text == "There is no such memory."


def test_a_crash_gets_a_page_without_its_details(writer, monkeypatch):
    monkeypatch.setattr("memories.access.listed_projects", lambda actor: 1 / 0)
    writer.web.raise_request_exception = False

    answer = writer.web.get("/")

    assert answer.status_code == 500
    assert "Something broke" in answer.text
    assert "division" not in answer.text
