import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connectors import jsonc
from hippocampus.client import quickjson

_TEXT = st.text('a/*",]}\\é😀\n', max_size=5)
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXT, inner, max_size=3),
    max_leaves=6,
)
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@seeded
@given(_VALUES)
def test_quick_json_agrees_with_the_standard_library(value):
    assert quickjson.dumps(value) == json.dumps(value)
    assert quickjson.loads(json.dumps(value, indent=1, ensure_ascii=False)) == value


@pytest.mark.parametrize("text", ["", "{", '{"a": }', '"open', "{} {}"])
def test_quick_json_refuses_what_is_not_json(text):
    with pytest.raises(json.JSONDecodeError):
        quickjson.loads(text)


@seeded
@given(st.dictionaries(_TEXT, _VALUES, max_size=3), _VALUES, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_removing_what_was_put_gives_the_same_bytes_back(settings_, value, indent, windows):
    before = json.dumps(settings_, indent=indent).replace("\n", "\r\n" if windows else "\n")

    after = jsonc.put(before, ["hooks", "Start", 0], value)

    assert json.loads(after) == settings_ | {"hooks": {"Start": [value]}}
    assert jsonc.remove(after, ["hooks", "Start", 0]) == before


@pytest.mark.parametrize(
    "before",
    [
        '// top {\n{\n  "a": "http://x" // why\n}\n',
        '{\n  "a": [1, 2,], /* } */\n}',
        "{\n  // nothing yet\n}",
        '{"hooks": {"Start": [1 /* mine */]}}',
    ],
)
def test_comments_and_trailing_commas_survive(before):
    keys = ["hooks", "Start", len(jsonc.get(before, ["hooks", "Start"], list))]

    after = jsonc.put(before, keys, {"ours": True})

    assert jsonc.get(after, keys[:2], list)[-1] == {"ours": True}
    assert jsonc.loads(jsonc.remove(after, keys)) == jsonc.loads(before)
    assert jsonc.remove(after, keys).split() == before.split()


def test_removal_never_pulls_a_neighbour_into_a_comment():
    assert jsonc.loads(jsonc.remove('{"a": 1, // one\n "b": 2, "c": 3}', ["b"])) == {"a": 1, "c": 3}
