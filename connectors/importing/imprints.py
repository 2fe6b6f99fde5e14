"""A memory as its file last gave it, so that the file's next edit can be merged with those made in Hippocampus.

An imprint holds a hash for each field, and for each line of the body. That is all that a three-way merge needs,
and it keeps no second copy of a text for `purge` to miss.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from memories import field_values, merging

# These change when a file is moved or touched, and say nothing about its content.
INCIDENTAL = ("modified", "origin", "origin_key", "evidence")
# Who may see a memory is decided here, and not by its source.
_NOT_JOINED = (*INCIDENTAL, "review", "private")
# What a field goes back to when the source stops giving it.
_UNSET: dict[str, Any] = {"tags": [], "triggers": [], "status": "active", "pinned": False}
_HASH_CHARS = 8

Imprint = dict[str, Any]
# `json.dumps` would build an encoder for each line and field.
_as_json = json.JSONEncoder(sort_keys=True).encode


def json_digest(value: Any) -> str:
    return hashlib.sha256(_as_json(value).encode()).hexdigest()


def _hash(value: Any) -> str:
    return json_digest(field_values.plain(value))[:_HASH_CHARS]


def _print(name: str, value: Any) -> str:
    if name in ("body", "tags"):
        return " ".join(map(_hash, merging.lines_of(value) if name == "body" else value))
    return _hash(value)


def of(values: Mapping[str, Any]) -> Imprint:
    return {name: _print(name, value) for name, value in values.items() if name not in _NOT_JOINED}


def differing(imprint: Imprint, values: Mapping[str, Any]) -> set[str]:
    return {name for name, printed in of(values).items() if imprint.get(name) != printed}


def dropped(imprint: Imprint, values: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that the source gave before and gives no more, as they are without it."""
    return {name: value for name, value in _UNSET.items() if name in imprint and name not in values}


@dataclass
class Joined:
    changes: dict[str, Any] = field(default_factory=dict)
    # The fields in which both sides changed the same thing. `changes` holds the source's value for them.
    overlaps: list[str] = field(default_factory=list)
    keeps_edits: bool = False


def join(base: Imprint, here: Mapping[str, Any], source: Mapping[str, Any]) -> Joined:
    """What the source changed since `base`, as changes to the memory as it is here."""
    joined = Joined()
    for name in sorted(differing(base, source)):
        value = field_values.plain(source[name])
        if name in base and _print(name, here[name]) != base[name] and here[name] != value:
            if name == "name":
                continue
            if (both := _both(name, base[name].split(), here[name], value)) is None:
                joined.overlaps.append(name)
            else:
                value, joined.keeps_edits = both, True
        elif name == "tags" and name not in base:
            value = list(dict.fromkeys([*here[name], *value]))
        if value != here[name]:
            joined.changes[name] = value
    return joined


def _both(name: str, base: list[str], here: Any, source: Any) -> Any:
    if name == "tags":
        return merging.merge_tags({tag for tag in (*here, *source) if _hash(tag) in base}, here, source)
    if name != "body":
        return None
    # A line that neither side still has is in no merge, so any stand-in will do for it.
    known = {_hash(line): line for line in (*merging.lines_of(here), *merging.lines_of(source))}
    return merging.merge_text("\n".join(known.get(line, f"\0{line}") for line in base), here, source)
