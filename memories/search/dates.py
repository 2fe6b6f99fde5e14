"""A note's date is indexed as terms, so that a query which names a day or a month meets it."""

import datetime as dt
import re

from memories.search.terms import fold

DATE = "@"

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTHS = {name: number for names in _MONTH_NAMES for number, name in enumerate(names.split(), 1)}
_FARTHEST_OFFSETS = (dt.timedelta(hours=-12), dt.timedelta(hours=14))
_YEAR = re.compile(r"(?:19|20)\d\d")
_ISO = re.compile(r"\b((?:19|20)\d\d)-(\d\d)(?:-(\d\d))?\b")
_WRITTEN = re.compile(
    rf"\b(?:(\d\d?)(?:st|nd|rd|th)? (?:of |de )?)?({'|'.join(_MONTHS)})\.?"
    r"(?: (\d\d?)(?:st|nd|rd|th)?)?,? (?:de )?((?:19|20)\d\d)\b"
)


def terms_for(day: dt.date) -> list[str]:
    """Times are stored in UTC, without their writer's offset. So the other days that it was somewhere count half."""
    own = _terms(day.year, day.month, day.day)
    # A bare date is stored as midnight, and is the same day everywhere.
    if not isinstance(day, dt.datetime) or day.time() == dt.time():
        return own * 2
    elsewhere = (day + offset for offset in _FARTHEST_OFFSETS)
    others = {term for there in elsewhere for term in _terms(there.year, there.month, there.day)}
    return own * 2 + sorted(others.difference(own))


def named_in(text: str) -> list[str]:
    if not _YEAR.search(text):
        return []
    found = [_terms(int(year), int(month), int(day or 0)) for year, month, day in _ISO.findall(text)]
    for before, month, after, year in _WRITTEN.findall(fold(text)):
        found.append(_terms(int(year), _MONTHS[month], int(before or after or 0)))
    return [term for terms in found for term in terms]


def _terms(year: int, month: int, day: int) -> list[str]:
    whole_month = f"{DATE}{year}-{month:02}"
    return [whole_month, f"{whole_month}-{day:02}"] if day else [whole_month]
