from hypothesis import given
from hypothesis import strategies as st

from memories.search.sections import SECTION_CHARS, split

PIECES = ["## Heading\n", "```\n", "\n\n", "A sentence. ", "x" * 700, "数据库" * 150, " ", "\r\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_is_lost_and_no_section_is_too_long(body):
    texts = [body[span.start : span.end] for span in split(body)]

    assert "".join("".join(texts).split()) == "".join(body.split())
    assert max(map(len, texts)) <= SECTION_CHARS


def test_only_second_level_headings_outside_code_start_a_section():
    body = "Intro\r\n## One\r\n### Deeper\r\n```sh\r\n## a comment\r\n```\r\n## Two\r\nText"

    assert [span.heading for span in split(body)] == ["", "One", "Two"]


def test_a_body_of_nothing_but_headings_has_a_bounded_number():
    assert len(split("## a\n" * 20_000)) <= 501
