"""What a caller may put in a memory: each field is checked, and its secrets masked, here and only here."""

import datetime as dt
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from django.utils.dateparse import parse_datetime

from memories import field_table, limits
from memories.errors import Invalid
from memories.field_table import STATUS_ALIASES, TRIGGER_KINDS, Field, Kind, Use
from memories.models import Memory
from memories.redaction import redact

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
# "privte" and "privacy" reach it; "provider" and "priority" do not.
_NEAR_MISS = 0.7
_MOST_NAMED = 20


@dataclass
class Cleaned:
    values: dict[str, Any] = field(default_factory=dict)
    masked: set[str] = field(default_factory=set)


def _text(value: Any, masked: set[str], *, limit: int, required: bool = False) -> str:
    if value is None and not required:
        return ""
    if not isinstance(value, str):
        raise ValueError("must be text")
    if len(value) > limit:
        raise ValueError(f"has {len(value):,} characters; the limit is {limit:,}")
    if UNSTORABLE.search(value):
        raise ValueError("holds a NUL character or half of a surrogate pair, so it is not text")
    if required and not value.strip():
        raise ValueError("must not be empty")
    redacted = redact(value)
    if len(redacted.text) > limit:
        raise ValueError(f"passes the limit of {limit:,} characters once its secrets are masked")
    masked.update(redacted.kinds)
    return redacted.text


def _line(value: Any, masked: set[str], *, limit: int, required: bool = False) -> str:
    if isinstance(value, str):
        value = unicodedata.normalize("NFC", value.strip())
    text = _text(value, masked, limit=limit, required=required)
    if _CONTROL.search(text):
        raise ValueError("must be one line, with no control characters")
    return text


def choices(name: str) -> list[str]:
    return [str(value) for value, _ in Memory.column(name).choices or ()]


def _choice(value: Any, masked: set[str], *, name: str) -> str:
    word = value.strip().lower() if isinstance(value, str) else ""
    if name == "status":
        word = STATUS_ALIASES.get(word, word)
    if word not in choices(name):
        raise ValueError(f"must be one of: {', '.join(choices(name))}")
    return word


def _score(value: Any, masked: set[str]) -> float:
    score = float(str(value))
    return score if -1 <= score <= 1 else 0.0


def as_flag(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "false", "yes", "no", "1", "0"):
        raise ValueError("must be true or false")
    return word in ("true", "yes", "1")


def _moment(value: Any) -> dt.datetime | None:
    """As written, in its own offset."""
    if value is None or value == "":
        return None
    try:
        moment = parse_datetime(value.isoformat() if isinstance(value, dt.date) else value.strip())
    except (AttributeError, TypeError, ValueError):
        moment = None
    if moment is None or not 1900 <= moment.year <= 2200:
        raise ValueError("must be a day (2026-05-04) or a time (2026-05-04T09:30:00Z) from 1900 to 2200")
    return moment


def _time(value: Any, masked: set[str]) -> dt.datetime | None:
    if (moment := _moment(value)) is None:
        return None
    return moment.astimezone(dt.UTC) if moment.tzinfo else moment.replace(tzinfo=dt.UTC)


def _day(value: Any, masked: set[str]) -> dt.date | None:
    moment = _moment(value)
    return moment.date() if moment else None


def _list(value: Any, masked: set[str], *, limit: int, item: Callable[[Any, set[str]], Any]) -> list[Any]:
    if value is None:
        return []
    if not isinstance(value, list | tuple):
        raise ValueError("must be a list")
    if len(value) > limit:
        raise ValueError(f"has {len(value):,} items; the limit is {limit}")
    items: list[Any] = []
    for position, given in enumerate(value, 1):
        try:
            cleaned = item(given, masked)
        except ValueError as error:
            raise ValueError(f"item {position} {error}") from None
        if cleaned not in items:
            items.append(cleaned)
    return items


def _trigger(value: Any, masked: set[str]) -> dict[str, str]:
    if not isinstance(value, Mapping) or value.get("kind") not in TRIGGER_KINDS or not value.get("pattern"):
        raise ValueError(f"needs a 'pattern' and a 'kind' ({', '.join(TRIGGER_KINDS)})")
    return {
        "kind": value["kind"],
        "pattern": _line(value["pattern"], masked, limit=limits.TRIGGER_CHARS, required=True),
    }


def _citation(value: Any, masked: set[str]) -> dict[str, Any]:
    if not isinstance(value, Mapping) or not value.get("path"):
        raise ValueError("needs a 'path', a 'line' and the cited 'text'")
    line = value.get("line")
    end_line = value.get("end_line") or line
    if type(line) is not int or type(end_line) is not int or not 1 <= line <= end_line < 10**9:
        raise ValueError("needs a 'line' from 1 up, and an 'end_line' that is not before it")
    return {
        "path": _line(value["path"], masked, limit=limits.ORIGIN_CHARS, required=True),
        "line": line,
        "end_line": end_line,
        "text": _text(value.get("text"), masked, limit=limits.CITATION_CHARS),
        "commit": _line(value.get("commit"), masked, limit=limits.LABEL_CHARS),
    }


def _cleaner(declared: Field) -> Callable[[Any, set[str]], Any]:
    limit, required = declared.limit, declared.required
    by_kind: dict[Kind, Callable[[Any, set[str]], Any]] = {
        Kind.LINE: partial(_line, limit=limit, required=required),
        Kind.TEXT: partial(_text, limit=limit, required=required),
        Kind.CHOICE: partial(_choice, name=declared.name),
        Kind.FLAG: lambda value, masked: as_flag(value),
        Kind.DAY: _day,
        Kind.TIME: _time,
        Kind.TAGS: partial(_list, limit=limit, item=partial(_line, limit=limits.TAG_CHARS, required=True)),
        Kind.TRIGGERS: partial(_list, limit=limit, item=_trigger),
        Kind.CITATIONS: partial(_list, limit=limit, item=_citation),
        Kind.SCORE: _score,
    }
    return by_kind[declared.kind]


# Whether another memory may be named is for the access rule to say.
_CLEANERS = {name: _cleaner(one) for name, one in field_table.FIELDS.items() if one.kind != Kind.MEMORY}
WRITABLE = field_table.names(Use.INPUT)


def clean(given: Mapping[str, Any], *, required: tuple[str, ...] = ()) -> Cleaned:
    """Check the writable fields among `given`, and name every bad one. Other keys are left out."""
    return _clean({name: given[name] for name in WRITABLE if name in given}, required)


def clean_unwritable(given: Mapping[str, Any]) -> dict[str, Any]:
    """The fields among `given` that only actions set, for reading them back from the mirror."""
    return _clean({name: given[name] for name in _CLEANERS if name in given and name not in WRITABLE}).values


def _clean(given: Mapping[str, Any], required: tuple[str, ...] = ()) -> Cleaned:
    cleaned = Cleaned()
    problems = {name: "is required" for name in required if given.get(name) is None}
    for name in given.keys() - problems.keys():
        try:
            cleaned.values[name] = _CLEANERS[name](given[name], cleaned.masked)
        except ValueError as error:
            problems[name] = str(error)
    if problems:
        problems = dict(sorted(problems.items()))
        raise Invalid("; ".join(f"'{name}' {why}" for name, why in problems.items()) + ".", fields=problems)
    return cleaned


def unknown(given: Mapping[str, Any], known: Collection[str]) -> list[str]:
    """The keys that mean nothing here. A misspelt `private` is refused: ignoring it would share the note."""
    keys = sorted(key for key in given if key not in known)
    for key in keys:
        word = key[:40].strip().casefold()
        if "privat" in word or SequenceMatcher(None, word, "private").ratio() >= _NEAR_MISS:
            why = "is not a field. Did you mean 'private'? Nothing was stored"
            raise Invalid(f"'{_shown(key)}' {why}.", fields={_shown(key): why})
    return [_shown(key) for key in keys[:_MOST_NAMED]]


def _shown(key: str) -> str:
    return redact(UNSTORABLE.sub("?", key[: limits.LABEL_CHARS])).text


def clean_field(name: str, value: Any) -> Any:
    return clean({name: value}).values[name]


def clean_text(name: str, value: Any, *, limit: int = limits.NOTE_CHARS, one_line: bool = False) -> str:
    """Check and mask any other text that is about to be stored, such as a reason."""
    try:
        return (_line if one_line else _text)(value, set(), limit=limit)
    except ValueError as error:
        raise Invalid(f"'{name}' {error}.", fields={name: str(error)}) from None
