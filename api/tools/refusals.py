"""A refusal as Hippocampus 0.4 words it."""

from typing import Any

from memories.errors import Clash, Invalid, NotFound, Refusal


class Declined(Invalid):
    """One of 0.4's own errors, whose wording its scripts know."""


def is_domain_error(refusal: Refusal) -> bool:
    """0.4 answers these as an ordinary result that holds `error`."""
    return isinstance(refusal, Declined | NotFound | Clash)


def error_of(refusal: Refusal) -> dict[str, Any]:
    return {"error": refusal.message, **refusal.details}
