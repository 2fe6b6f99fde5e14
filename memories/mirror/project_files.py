"""The mirror's file for each project: its settings, aliases and members."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memories import fields, limits
from memories.errors import Invalid
from memories.mirror import files, paths
from memories.models import Project, Role
from memories.models.projects import Verbosity
from memories.names import file_name, fold

_SHAPES = {
    "name": str,
    "restricted": bool,
    "auto_approve": bool,
    "half_life_days": int,
    "verbosity": str,
    "aliases": list,
    "members": dict,
    "guests": list,
}
# Files of the first release lack these.
_DEFAULTS: dict[str, Any] = {"verbosity": Verbosity.NORMAL.value, "guests": []}


@dataclass(frozen=True)
class Described:
    name: str
    restricted: bool = True
    auto_approve: bool = False
    half_life_days: int = 365
    verbosity: str = Verbosity.NORMAL
    aliases: tuple[str, ...] = ()
    # A user's name, their role, and whether they are a guest.
    members: tuple[tuple[str, str, bool], ...] = ()


def checked(content: Any) -> Described:
    given = _DEFAULTS | content if isinstance(content, dict) else {}
    for key, shape in _SHAPES.items():
        if not isinstance(given.get(key), shape):
            raise Invalid(f"'{key}' is missing or is not a {shape.__name__}.")
    if not 1 <= given["half_life_days"] <= limits.HALF_LIFE_DAYS:
        raise Invalid(f"'half_life_days' must be from 1 to {limits.HALF_LIFE_DAYS:,}.")
    given["verbosity"] = given["verbosity"].strip().lower()
    if given["verbosity"] not in Verbosity.values:
        raise Invalid(f"'verbosity' must be one of: {', '.join(Verbosity.values)}.")
    if any(role not in Role.values for role in given["members"].values()):
        raise Invalid(f"A member's role must be one of: {', '.join(Role.values)}.")
    return Described(
        name=fields.clean_field("project", given["name"]),
        aliases=tuple(fields.clean_field("project", alias) for alias in given["aliases"]),
        members=tuple((name, role, name in given["guests"]) for name, role in given["members"].items()),
        **{key: given[key] for key in ("restricted", "auto_approve", "half_life_days", "verbosity")},
    )


def all_paths() -> list[Path]:
    return sorted(paths.absolute(paths.PROJECTS).glob("*.json"))


def _lost() -> Iterator[Described]:
    held = {file_name(name) for name in Project.objects.values_list("name", flat=True)}
    for path in all_paths():
        if path.stem in held:
            continue
        try:
            yield checked(json.loads(files.read_text(path)))
        except (OSError, ValueError, RecursionError, Invalid):
            # Nobody knows who may see it, so it counts as restricted.
            yield Described(path.stem)


def find(name: str) -> Described | None:
    """The project that the files know by this name or alias, and the database does not."""
    keys = {fold(name), fold(file_name(name))}
    found = [one for one in _lost() if keys & {fold(known) for known in (one.name, *one.aliases)}]
    return max(found, key=lambda one: one.restricted, default=None)
