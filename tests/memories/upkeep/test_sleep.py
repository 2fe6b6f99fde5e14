import pytest

from memories import actions
from memories.actions.reports import undo_change
from memories.models import Memory, Proposal
from memories.upkeep.nightly import nightly, sleep

FACT = "The invoice worker must be restarted after a tax table update."
EPISODES = [
    "The checkout test failed because the fixture database was not migrated.",
    "Checkout test failed again: the fixture database was not migrated.",
    "Today the checkout test failed since the fixture database was not migrated first.",
]


def found(person, query):
    return [result["id"] for result in person.api.post("search/", {"query": query}).json()["results"]]


def test_of_two_copies_one_stays_served_and_an_unused_pin_is_untouched(reviewer, teammate):
    copies = [reviewer.save(FACT, name="invoices"), reviewer.save(FACT.replace("The", "Our"), name="tax")]
    rule = reviewer.save("Never deploy on Friday.", pinned=True, modified="2015-01-01")

    change = nightly().changes.get()
    assert len(found(teammate, "restart invoice worker")) == 2
    assert not nightly().changes.exists()

    actions.approve_proposal(reviewer.actor, change.proposal_id)
    assert found(teammate, "restart invoice worker") == [change.other_id]
    assert {change.memory, change.other} == set(copies)
    rule.refresh_from_db()
    assert (rule.version, Memory.objects.filter(archived_at=None).count()) == (1, 3)

    undo_change(reviewer.actor, change.pk)
    assert len(found(teammate, "restart invoice worker")) == 2
    assert not sleep().changes.exists()


def test_a_pinned_copy_is_the_one_kept(reviewer):
    pinned = reviewer.save(FACT, name="rule", pinned=True)
    reviewer.save(FACT, name="copy")

    assert sleep().changes.get().other == pinned


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (f"{FACT} Wait 5 minutes.", f"{FACT} Wait 15 minutes."),
        (FACT, FACT.replace("must", "must not")),
        (FACT, FACT.replace("after", "before")),
        (FACT, FACT.replace("invoice", "payroll")),
        (f"{FACT} In staging.", FACT),
        ("The cart service calls the stock service.", "The stock service calls the cart service."),
    ],
)
def test_a_text_that_differs_in_substance_is_no_duplicate(reviewer, one, other):
    reviewer.save(one)
    reviewer.save(other)

    assert not sleep().changes.exists()


def test_nothing_is_merged_across_an_access_line(reviewer, writer, vault):
    reviewer.save(FACT, name="open")
    reviewer.save(FACT, name="mine", private=True)
    reviewer.save(FACT, name="also-mine", private=True)
    reviewer.save(FACT, project="vault")
    writer.save(FACT, name="proposed")

    assert not sleep().changes.exists()
    assert not Proposal.objects.exists()


def test_repeated_episodes_become_one_proposal_linked_to_them(reviewer, writer, teammate):
    episodes = [reviewer.save(body, layer="episodic", session=f"s{at}") for at, body in enumerate(EPISODES)]
    writer.save(f"{EPISODES[0]} Ugh.", layer="episodic", private=True)

    change = sleep().changes.get(kind="promotion")
    fact = change.memory

    assert (fact.review, fact.layer, fact.trust) == ("proposed", "semantic", "inferred")
    assert set(fact.derived_from.all()) == set(episodes)
    assert all(f"[[{episode.name}]]" in fact.body for episode in episodes)
    assert fact.pk not in found(teammate, "checkout test fixture")
    undo_change(reviewer.actor, change.pk)
    assert not sleep().changes.exists()


def test_one_session_repeating_itself_is_not_promoted(reviewer):
    for body in EPISODES:
        reviewer.save(body, layer="episodic", session="one")

    assert not sleep().changes.filter(kind="promotion").exists()


def test_a_fact_from_an_llm_must_rest_on_the_episode(reviewer):
    quote = "the export job must never run with more than 4 workers"
    reviewer.save(f"Long day. We learnt that {quote}. Lunch was good.", layer="episodic")
    facts = [
        {"fact": "The export job must never run with more than 4 workers.", "quote": quote},
        {"fact": "The export job must never run with more than 8 workers.", "quote": quote},
        {
            "fact": "The export job must run with more than 4 workers.",
            "quote": "run with more than 4 workers",
        },
    ]

    fact = sleep(lambda *question: {"facts": facts}).changes.get().memory

    assert fact.body.startswith(facts[0]["fact"])
    assert (fact.review, fact.evidence) == ("proposed", quote)
