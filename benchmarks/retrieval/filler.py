"""Generated notes of an imaginary company, to make a store large, and questions about them."""

import random

from benchmarks.retrieval.sets import Row

_AREAS = """billing checkout catalogue shipping returns loyalty payroll onboarding invoicing warehouse
procurement marketing newsletter reviews pricing subscriptions bookings claims helpdesk wishlist"""
_PARTS = "service worker dashboard importer scheduler gateway ledger form report feed widget portal"
_THINGS = """coupon refund parcel address voucher receipt barcode pallet supplier contract discount basket currency
banner survey timesheet licence warranty deposit courier quote thumbnail postcode signature"""
_PEOPLE = "accountants auditors buyers designers drivers editors lawyers managers resellers shoppers"
_FACTS = (
    "The {area} {part} keeps each {thing} for {number} days, because the {people} audit them every quarter.",
    "In the {area} {part}, a {thing} must be approved by the {people} before its {other} is issued.",
    "The {people} asked that the {area} {part} round every {thing} to {number} units and show the {other} beside it.",
    "A duplicate {thing} in the {area} {part} comes from ticket {code}; merge it with the older {other}.",
    "We decided that the {area} {part} owns the {thing}, and that the {other} is copied to the {people} overnight.",
    "Never edit a {thing} by hand in the {area} {part}: the {people} lose its {other}, as in ticket {code}.",
)
_QUESTIONS = (
    "how long does the {area} {part} keep a {thing}?",
    "who has to approve a {thing} in {area} before the {other} goes out?",
    "why do the {people} see the same {thing} twice in the {area} {part}?",
    "is it safe to change a {thing} manually in the {area} {part}?",
)


def _fill(template: str, chance: random.Random) -> str:
    thing, other = chance.sample(_THINGS.split(), 2)
    return template.format(
        area=chance.choice(_AREAS.split()),
        part=chance.choice(_PARTS.split()),
        people=chance.choice(_PEOPLE.split()),
        thing=thing,
        other=other,
        number=chance.randrange(2, 400),
        code=f"TK-{chance.randrange(10_000, 99_999)}",
    )


def notes(start: int, stop: int, *, sections: int = 1) -> list[Row]:
    found = []
    for number in range(start, stop):
        chance = random.Random(number)
        facts = [_fill(chance.choice(_FACTS), chance) for _ in range(sections)]
        found.append(
            {
                "project": f"office-{number % 20}",
                "name": str(number),
                "body": "\n\n## More\n\n".join(facts),
                "date": f"2026-{chance.randrange(1, 13):02}-{chance.randrange(1, 29):02}",
            }
        )
    return found


def questions(count: int) -> list[str]:
    chance = random.Random(0)
    return [_fill(chance.choice(_QUESTIONS), chance) for _ in range(count)]
