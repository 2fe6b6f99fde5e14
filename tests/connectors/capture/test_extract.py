"""Capture without a model."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connectors.capture import Conversation, dialogue, extract
from connectors.capture.conversation import prepared
from connectors.formats.transcripts import Turn
from tests.transcripts import ran, talk

LOG = """the tests fail
=== RUN   TestResume
    resume_test.go:41: must never return an empty id
Always run go generate before building.
--- FAIL: TestResume (0.01s)"""
CHANGELOG = (
    "update the release notes\n\n## 2.1\n\nNever retry failed uploads twice.\nAlways sign release tags."
)
REVIEW = "a reviewer wrote:\nAlways validate the session id before use."


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Never run migrations on Friday", "rule"),
        ("no, always use pnpm in this repo", "rule"),
        ("We should always format before linting.", "rule"),
        ("From now on, commit messages are in English.", "rule"),
        ("We decided to keep sessions in redis-04 for 45 minutes.", "decision"),
        ("Remember that staging runs on node-07.", "fact"),
        ("Nunca use float para preços.", "rule"),
    ],
)
def test_what_a_person_plainly_lays_down_is_kept_in_their_words(said, kind):
    (finding,) = extract(talk(f"Thanks. {said}"))

    assert (finding.kind, finding.body, finding.quote) == (kind, said, said)


@pytest.mark.parametrize(
    "turns",
    [
        talk(
            "hi!", "Always use tabs for indentation.", ran("ls", "Never use spaces in names"), "Done.", "bye"
        ),
        talk("<hippocampus-memory>\nAlways use yarn for installs.\n</hippocampus-memory>"),
        talk(LOG),
        talk(CHANGELOG),
        talk(REVIEW),
        talk("please address\n- Always close the file handle\n- Never swallow parse errors"),
        talk("Reply with only OK. Never explain."),
        talk("New rule: who breaks the build buys cake"),
        talk("should we always use database transactions?"),
        talk("don't run the migrations, the backup is still going"),
        talk("Never call this helper from the worker."),
        talk("always lint first, and read the style guide to understand how..."),
        talk("search is slow", "I suggest we switch to Elasticsearch, as it ranks better.", "yes, go ahead"),
        [ran("npm ci", "Error: EACCES: permission denied", failed=True), ran("sudo npm ci"), ran("npm ci")],
    ],
)
def test_nothing_else_is(turns):
    assert extract(turns) == []


def test_a_rule_is_cut_from_the_request_to_write_it_down():
    (finding,) = extract(talk("please add to the guide that we should never squash release commits"))

    assert finding.body == "we should never squash release commits"


def test_a_cure_that_the_person_forbids_becomes_their_rule_with_the_errors_trigger():
    said = "do not re-initialise, we'd lose the history"
    first, turns = (
        Conversation(),
        [ran("dvc pull", "ERROR: not a DVC repository anywhere", failed=True), ran("dvc init")],
    )
    first.read(map(prepared, turns))
    second = Conversation.restored(json.loads(json.dumps(first.state())))

    second.read([Turn("user", said)])

    (finding,) = second.findings
    assert (finding.kind, finding.statement, "dvc init" in finding.body) == ("rule", said, False)
    assert finding.triggers == ({"kind": "error", "pattern": "ERROR: not a DVC repository anywhere"},)


def test_secrets_are_masked_in_findings_and_in_the_saved_state():
    conversation = Conversation()
    failure = ran("psql postgres://a:hunter2@db", "Error: no route to postgres://a:hunter2@db", failed=True)

    conversation.read(map(prepared, talk("Always use postgres://app:hunter2@db/x for tests", failure)))

    assert "postgres://app:" in conversation.findings[0].body
    assert "hunter2" not in conversation.findings[0].body + json.dumps(conversation.state())


_PIECES = [
    "always use",
    "do not",
    ",",
    "Redis",
    "5 min",
    "?",
    ":",
    "\n",
    '"',
    "```",
    "Error: x",
    "<a>",
    "bin/",
    "|",
]
_TEXTS = st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=8).map(" ".join)
_TURNS = st.builds(
    Turn, st.sampled_from(["user", "assistant", "tool"]), _TEXTS, command=_TEXTS, failed=st.booleans()
)


@settings(max_examples=100)
@given(st.lists(_TURNS, max_size=6))
def test_any_turns_can_be_read(turns):
    shown = dialogue.dialogue_of(map(prepared, turns))

    assert all(finding.quote in finding.body for finding in extract(turns))
    assert [turn for part in dialogue.parts(shown) for turn in part] == shown
