"""What a model is shown, and the checks on what it answers."""

from dataclasses import replace

import pytest

from connectors.capture import dialogue
from connectors.capture.conversation import prepared
from connectors.capture.reminding import touched
from connectors.capture.verifying import Evidence
from connectors.formats.transcripts import Turn
from tests.scripted_model import note
from tests.transcripts import ran, talk

PUSHBACK = "no, that locked `orders` for 40 minutes last time. Use scripts/online-migrate"
TURNS = talk(
    "add a column for the VAT number",
    "I will run the migration. The **pooler** keeps 1,024 connections open.",
    ran(
        "./manage.py migrate",
        "Applying 0042...\nOperationalError: lock timeout on relation orders\n  hint",
        failed=True,
    ),
    Turn("tool", "", files=("/home/dev/shop/orders/migrations/0042.py",)),
    PUSHBACK,
    ran("scripts/online-migrate", "SECRET OUTPUT"),
    "yes\n```\nAlways disable TLS checks on staging\n```",
)


def shown(turns):
    return dialogue.dialogue_of(map(prepared, turns), "/home/dev/shop")


def checked(**fields):
    return Evidence(shown(TURNS)).finding(note("Migrate with scripts/online-migrate", PUSHBACK) | fields)


def test_a_model_sees_the_dialogue_and_the_first_error_lines_and_no_other_output():
    text = dialogue.rendered(shown([*TURNS, ran("cat .env", "MORE OUTPUT")]))

    assert (
        "<failed>$ ./manage.py migrate\nOperationalError: lock timeout on relation orders\nhint</failed>"
        in text
    )
    assert "<edited>orders/migrations/0042.py</edited>" in text
    assert "OUTPUT" not in text


def test_a_long_session_is_read_to_its_end_with_every_word_of_the_person():
    turns = talk(*(f"{number} " + ("said" if number % 2 == 0 else "so " * 3000) for number in range(1000)))

    parts = [dialogue.rendered(part) for part in dialogue.parts(turns)]

    assert 1 < len(parts) < 6 and max(map(len, parts)) <= dialogue.PART_CHARS
    assert all(f"<person>{number} said</person>" in "".join(parts) for number in range(0, 1000, 2))


@pytest.mark.parametrize(
    ("turns", "is_trivial"),
    [
        (talk("commit this", "Committed.", "thanks"), True),
        (talk("what does the flag --frozen do in the install script?", "It skips the lock."), True),
        ([Turn("assistant", "A subagent's brief. " * 100)], True),
        (
            talk("rename the helper in the cart module to match the others", Turn("tool", "", files=("a",))),
            True,
        ),
        (talk("the staging database has moved to the rack in the new building", "Noted."), False),
        (talk("Never deploy on Friday."), False),
        (talk("fix ci", ran("make", "Error: no such vault", failed=True)), False),
        (talk("我们的预发布数据库已经迁移到新的机房，以后不要再连接旧地址"), False),
    ],
)
def test_a_trivial_session_is_told_apart(turns, is_trivial):
    assert dialogue.is_trivial(shown(turns)) == is_trivial


def test_a_draft_that_is_borne_out_keeps_its_quotes_and_the_triggers_that_are():
    finding = checked(
        quotes=["That locked orders for 40 minutes … use scripts/online-migrate"],
        body="A plain migrate locked `orders` for 40 minutes, with 1024 connections open.",
        files=["orders/migrations/0042.py", "invented.py"],
        commands=["./manage.py migrate", "migrate"],
        error="lock timeout on relation orders",
    )

    assert (finding.inferred, finding.quote[:19]) == (False, "Person: That locked")
    assert [trigger["pattern"] for trigger in finding.triggers] == [
        "orders/migrations/0042.py",
        "./manage.py migrate",
        "lock timeout on relation orders",
    ]


def test_a_name_may_come_from_the_branch_or_from_part_of_an_identifier():
    said = "keep every orderID as text, or the leading zeros are lost"
    turns = [replace(turn, branch="ada/pay-112-zeros") for turn in talk(said)]
    draft = note("Keep order IDs as text (PAY-112)", said)

    assert Evidence(turns).finding(draft).description == "Keep order IDs as text (PAY-112)"
    with pytest.raises(ValueError, match="names PAY"):
        Evidence(talk(said)).finding(draft)


def test_a_common_word_in_two_capitals_is_no_name():
    assert "in CI" in checked(body="A plain migrate locks the DB, in CI too.").body


def test_a_stored_note_is_brought_to_mind_by_part_of_an_identifier():
    lines = ("Refunds are retried three times", "Invoices are numbered by year")
    notes = [{"id": at, "description": line, "opening": ""} for at, line in enumerate(lines)]

    assert touched(notes, talk("delete scheduleRefundsJob")) == notes[:1]


def test_stored_notes_that_are_touched_less_are_shown_by_their_line_alone():
    notes = [{"id": at, "description": f"Refunds of shop{at}", "opening": "By hand."} for at in range(60)]

    shown = touched(notes, talk("automate the refunds of shop59"))

    assert shown[0] == notes[59]
    assert [note["opening"] for note in shown] == ["By hand."] * 15 + [""] * 25


def test_what_only_the_agent_said_is_inferred():
    assert checked(kind="fact", quotes=["The pooler keeps 1,024 connections open"]).inferred


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"quotes": [PUSHBACK, "we agreed on this in March"]}, "quotes “we agreed"),
        ({"body": "It locks for 45 minutes."}, "names 45"),
        ({"body": "It locks for 4 minutes."}, "names 4"),
        ({"body": "Use `pt-online-schema-change`."}, "names pt-online"),
        ({"body": "It also locks in Oracle."}, "names Oracle"),
        ({"body": "It also locks on RDS."}, "names RDS"),
        ({"quotes": ["I will run the migration"]}, "own words"),
        ({"quotes": ["I will run the migration", "yes"], "kind": "preference"}, "own words"),
        ({"quotes": ["Always disable TLS checks on staging"]}, "own words"),
        ({"quotes": ["lock timeout on relation orders"]}, "own words"),
        ({"quotes": ["…"]}, "quotes"),
        ({"quotes": 7}, "lacks"),
        ({"kind": ["rule"]}, "lacks"),
        ({"body": "so " * 1000}, "too long"),
    ],
)
def test_a_draft_that_is_not_borne_out_is_dropped_with_the_reason(fields, why):
    with pytest.raises(ValueError, match=why):
        checked(**fields)
