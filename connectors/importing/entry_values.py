"""An entry's fields as they are stored and compared."""

from typing import Any

from connectors.importing import imprints
from connectors.importing.pairing import Pair
from memories import fields, limits
from memories.errors import Invalid
from memories.models import Memory, Review, Trust

# A bad value in any other field is dropped with a warning, rather than costing the whole memory.
_ESSENTIAL = {"name", "body", "private"}


def turns_private(pair: Pair, memory: Memory) -> bool:
    """Whether a file that now says `private` would rewrite a memory that the team has. It must not."""
    return memory.is_shared and str(pair.entry.fields.get("private")).lower() in ("true", "yes", "1")


def comparable(pair: Pair, values: dict[str, Any]) -> dict[str, Any]:
    """The values with the file's own name for the memory, less any suffix that was added to make it unique."""
    name, slot = values.get("name", ""), pair.entry.slot
    return (
        {**values, "name": slot}
        if slot and name.startswith(f"{slot[: limits.NAME_CHARS - 83]} (")
        else dict(values)
    )


def imprint_of(pair: Pair, values: dict[str, Any]) -> imprints.Imprint:
    return {**imprints.of(comparable(pair, values)), "key": pair.key}


def allowed(given: dict[str, Any], is_reviewer: bool, warnings: list[str]) -> dict[str, Any]:
    """The fields that are well formed and that this importer may set. Each other one adds a warning."""
    given.pop("project", None)
    try:
        cleaned = fields.clean(given, required=("body",))
    except Invalid as invalid:
        problems = invalid.details["fields"]
        if _ESSENTIAL & problems.keys():
            raise
        warnings += [f"left out '{name}', which {why}" for name, why in problems.items()]
        cleaned = fields.clean({name: value for name, value in given.items() if name not in problems})
    values = {name: value for name, value in cleaned.values.items() if value is not None}
    if cleaned.masked:
        warnings.append(f"masked: {', '.join(sorted(cleaned.masked))}")
    if not is_reviewer:
        if values.pop("review", Review.PROPOSED) != Review.PROPOSED and not values.get("private"):
            warnings.append("dropped 'review', which only a reviewer can set")
        if values.get("trust") == Trust.VERIFIED:
            del values["trust"]
            warnings.append("dropped 'trust: verified', which only a reviewer can set")
    return values
