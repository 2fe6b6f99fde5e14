import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.frontmatter import decode, render, split

TEXT = "---\r\nname: café – “x”\r\n---\r\nBody\r\n"


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252"],
)
def test_any_common_encoding_gives_the_same_text(encoding):
    assert decode(TEXT.encode(encoding)) == TEXT


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", bytes(range(256)), b"\0" * 64])
def test_binary_data_is_refused(data):
    with pytest.raises(ValueError, match="not text"):
        decode(data)


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("key: Deploy: step #2, yes", "Deploy: step #2, yes"),
        ("key: null", "null"),
        ("KEY : **/*", "**/*"),
        ("key: {a,b}/*.{c,d}", "{a,b}/*.{c,d}"),
        ("key: 'it''s'", "it's"),
        ('key: "C:\\Users"', "C:\\Users"),
        ('key: "say "hi" first"', 'say "hi" first'),
        ('key: "one" or "other"', '"one" or "other"'),
        ('key: "quoted" # why', "quoted"),
        ("key: [draft] see [1]", "[draft] see [1]"),
        ("key: [[link]]", "[[link]]"),
        ("key: [a, 'b, c', *.{d,e}]", ["a", "b, c", "*.{d,e}"]),
        ("key:\n- a\n- 'b: c'", ["a", "b: c"]),
        ("key: |\n  one: 1\n  # two", "one: 1\n# two"),
        ("key: >-\n  one\n  two", "one two"),
        ("key: one\n  two", "one two"),
        ("key:", ""),
        ("# comment\nmetadata:\n  other: 1\n  key: inside", "inside"),
        ("metadata: {key: inside}", "inside"),
        ("other: 1\n  key: indented", "indented"),
        ("key: mine\nauthor:\n  key: theirs", "mine"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_value_is_read_as_its_author_meant(header, value, newline):
    fields, body = split(f"\n---\n{header}\n--- \nBody\n\nMore\n".replace("\n", newline))

    assert (fields["key"], body) == (value, "Body\n\nMore")


@pytest.mark.parametrize("text", ["No header", "---\nJust prose.\n---\nMore", "---\nname: never closed\n"])
def test_text_without_a_header_is_all_body(text):
    assert split(text) == ({}, text)


strings = st.text() | st.lists(st.sampled_from([*"\n\r \"'\\#:[]{}\u2028\x85", "---", "a: b"])).map("".join)
values = strings | st.lists(strings, max_size=3) | st.dictionaries(st.text(max_size=9), strings, max_size=2)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(strings, values, strings)
def test_what_is_rendered_is_valid_yaml_and_reads_back_exactly(name, value, body):
    text = render({"name": name}, {"extra": value, "pinned": True, "absent": None}, body)

    assert split(text) == ({"name": name, "extra": value, "pinned": "true"}, body)
    header = yaml.safe_load(text.split("\n---\n")[0])
    assert header == {"name": name, "metadata": {"extra": value, "pinned": True}}
