import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.text import sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["Deploy by tag.", "Never by script!", "Why?", "It breaks."],
        ["Use Python 3.12, e.g. from uv.", "See docs/setup.md for v1.2."],
        ["E.g. Redis vs. NATS is settled.", "Don't.", "Ask Ana."],
        ["1. Stop the worker in step 3.", "Then migrate."],
        ["先停止服务。", "真的吗？！", "是的"],
    ],
)
@pytest.mark.parametrize("only_sure", [False, True])
def test_a_sentence_ends_at_a_stop_that_belongs_to_no_word(parts, only_sure):
    assert sentences.split("  ".join(parts), only_sure=only_sure) == parts


@pytest.mark.parametrize(
    "parts", [["Use plan B.", "Never A."], ["Install it.", "npm will do."], ["Sim.", "é isso"]]
)
def test_a_doubtful_end_counts_unless_only_sure_ones_are_wanted(parts):
    text = " ".join(parts)

    assert (sentences.split(text), sentences.split(text, only_sure=True)) == (parts, [text])


@settings(max_examples=100, derandomize=True)
@given(st.text("aB1 .!?。\n\r"))
def test_nothing_is_lost_and_no_sentence_spans_two_lines(text):
    found = sentences.split_lines(text)

    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(len(one.splitlines()) == 1 for one in found)
