"""Reading what a browser sent, which may be anything."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict

from memories.errors import Invalid
from memories.search.terms import readable

_LAST_PAGE = 100_000


def text(values: QueryDict, name: str) -> str:
    return readable(values.get(name, "")).strip()


def number(values: QueryDict, name: str, default: int | None = None) -> int:
    given = text(values, name)
    if not given and default is not None:
        return default
    if not (given.isascii() and given.isdigit() and len(given) < 19):
        raise Invalid(f"'{name}' must be a whole number.")
    return int(given)


@dataclass
class Slice:
    """A page of rows that were not counted, since counting can cost more than the page."""

    rows: list[Any]
    previous: int | None
    next: int | None


def page_of(rows: QuerySet[Any], values: QueryDict, size: int) -> Slice:
    page = min(number(values, "page", 1) or 1, _LAST_PAGE)
    found = list(rows[(page - 1) * size : page * size + 1])
    return Slice(found[:size], page - 1 or None, page + 1 if len(found) > size else None)
