"""Arguments as models and scripts really send them: a number, a flag or a list may come inside a string."""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from memories.errors import Invalid
from memories.fields import UNSTORABLE, as_flag

_JSON_TYPES = {str: "string", int: "integer", bool: "boolean", list: "array", dict: "object"}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Any
    required: bool
    # Its description, and any more JSON Schema, as given with `Annotated`.
    notes: tuple[Any, ...]

    @property
    def schema(self) -> dict[str, Any]:
        schema = _schema(self.kind)
        for note in self.notes:
            schema |= {"description": note} if isinstance(note, str) else note
        return schema


def _schema(kind: Any) -> dict[str, Any]:
    base = get_origin(kind) or kind
    return {"type": _JSON_TYPES[base]} | ({"items": _schema(get_args(kind)[0])} if base is list else {})


@cache
def parameters(function: Callable[..., Any]) -> list[Parameter]:
    """All but the first, which is the actor."""
    hints = get_type_hints(function, include_extras=True)
    found = []
    for name, parameter in list(inspect.signature(function).parameters.items())[1:]:
        kind, *notes = get_args(hints[name]) if get_origin(hints[name]) is Annotated else (hints[name],)
        if type(None) in get_args(kind):
            kind = get_args(kind)[0]
        found.append(Parameter(name, kind, parameter.default is parameter.empty, tuple(notes)))
    return found


def _unwrapped(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise ValueError("must be a string")
    if UNSTORABLE.search(text := value if isinstance(value, str) else json.dumps(value)):
        raise ValueError("holds a NUL character or half of a surrogate pair, so it is not text")
    return text


def _as_integer(value: Any) -> int:
    number = _unwrapped(value) if isinstance(value, str) else value
    if (
        isinstance(number, bool)
        or not isinstance(number, int | float)
        or not abs(number) < 2**63
        or number % 1
    ):
        raise ValueError("must be a whole number, such as 5")
    return int(number)


def _as_object(value: Any) -> dict[str, Any]:
    parsed = _unwrapped(value) if isinstance(value, str) else value
    if not isinstance(parsed, dict):
        raise ValueError("must be an object")
    return parsed


def _as_list(value: Any) -> list[Any]:
    parsed = _unwrapped(value) if isinstance(value, str) else value
    if isinstance(parsed, str):
        return [item for part in parsed.strip().strip("[]").split(",") if (item := part.strip().strip("'\""))]
    return parsed if isinstance(parsed, list) else [parsed]


def _coerce(value: Any, kind: Any) -> Any:
    base = get_origin(kind) or kind
    if base is list:
        try:
            return [_coerce(item, get_args(kind)[0]) for item in _as_list(value) if item is not None]
        except ValueError as error:
            raise ValueError(f"is a list, and each item {error}") from None
    return {str: _as_text, int: _as_integer, bool: as_flag, dict: _as_object}[base](value)


def bind(function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments for `function`. A null counts as not given, and unknown names are left out."""
    bound, problems = {}, []
    for parameter in parameters(function):
        value = given.get(parameter.name)
        if value is None or (value == "" and parameter.kind is not str):
            problems += [f"'{parameter.name}' is required"] if parameter.required else []
            continue
        try:
            bound[parameter.name] = _coerce(value, parameter.kind)
        except ValueError as error:
            problems.append(f"'{parameter.name}' {error}")
    if problems:
        raise Invalid("; ".join(problems) + ".", code="bad_arguments")
    return bound
