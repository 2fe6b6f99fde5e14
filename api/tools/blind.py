"""What a token that writes but cannot read is told. Without this it could read any memory by touching it."""

from collections.abc import Mapping
from typing import Any

from memories import field_table
from memories.actions import Result, Written
from memories.actor import READ, Actor

_ALLOWED = field_table.names(field_table.Use.BLIND)


def applies(actor: Actor, written: Written) -> bool:
    """A new memory holds only what the caller sent."""
    return READ not in actor.scopes and written.result != Result.CREATED


def reply(whole: Mapping[str, Any], *also_allowed: str) -> dict[str, Any]:
    """Every key stays, since callers index them, but only the allowed ones keep their values."""
    allowed = {*_ALLOWED, *also_allowed}
    return {name: value if name in allowed else _emptied(value) for name, value in whole.items()}


def _emptied(value: Any) -> Any:
    return type(value)() if type(value) in (str, list) else None
