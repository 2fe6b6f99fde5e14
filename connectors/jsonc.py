"""Editing a JSON settings file in place, so that its layout and comments stay byte for byte.

Removing what was added gives the old text back. Comments and trailing commas are allowed.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"{_STRING}|{_COMMENT}|[\[\]{{}},:]|[^\s\[\]{{}},:/\"]+", re.DOTALL)
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|{_COMMENT}", re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int
    comma: int | None


def loads(text: str) -> dict[str, Any]:
    """The file's object; an empty file is an empty one. Raises ValueError for anything else."""
    for pattern in (_STRING_OR_COMMENT, _STRING_OR_TRAILING_COMMA):
        # Blanked, not cut, so that an error names the right line and column.
        text = pattern.sub(lambda match: match[1] or re.sub(r"\S", " ", match[0]), text)
    try:
        value = json.loads(text) if text.strip() else {}
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    if not isinstance(value, dict):
        raise ValueError("it does not hold a JSON object")
    return value


def get(text: str, keys: Keys, expected: type) -> Any:
    """The value at `keys`, or an empty one if it is missing."""
    value: Any = loads(text)
    for depth, key in enumerate(keys):
        value = value.get(key)
        if value is None:
            return expected()
        if not isinstance(value, expected if depth == len(keys) - 1 else dict):
            raise ValueError(f"{key!r} holds something unexpected")
    return value


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a value, making the objects on the way. The index after a list's last appends to it."""
    if not loads(text) and _root(text) is None:
        text += "\n{}\n" if text.strip() else "{}\n"
    opening = _root(text) or 0
    for depth, key in enumerate(keys):
        members, closing = _members(text, opening)
        member = _find(members, key)
        nested = _nest(keys[depth + 1 :], value)
        if member is None:
            return _insert(text, opening, closing, members, key, nested)
        if depth == len(keys) - 1 or text[member.value_start] not in "[{":
            rendered = _render(text, nested, _indent_at(text, member.start))
            return text[: member.value_start] + rendered + text[member.end :]
        opening = member.value_start
    raise ValueError("no key was given")


def remove(text: str, keys: Keys) -> str:
    """Take out a value that exists, and the containers that this leaves empty."""
    opening = _root(text) or 0
    for key in keys:
        container = opening
        members, closing = _members(text, container)
        member = _find(members, key)
        if member is None:
            return text
        opening = member.value_start
    assert member is not None
    others = text[container + 1 : member.start] + text[member.end : closing]
    if len(members) == 1 and not others.replace(",", "").strip():
        return remove(text, keys[:-1]) if len(keys) > 1 else text[: container + 1] + text[closing:]
    return _cut(text, members, member)


def _cut(text: str, members: list[_Member], member: _Member) -> str:
    after = text[member.end :]
    if member.comma is not None:
        after = text[member.end : member.comma] + text[member.comma + 1 :]
    before = text[: member.start]
    # The line break stays if what follows would otherwise land inside a line comment.
    last_line = _TOKEN.findall(before.rstrip().rpartition("\n")[2])
    if after[:1] in "\r\n" or not any(token.startswith("//") for token in last_line):
        before = before.rstrip()
    if member.comma is None and len(members) > 1:
        comma = members[-2].comma or 0
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _insert(text: str, opening: int, closing: int, members: list[_Member], key: str | int, value: Any) -> str:
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    outer = _indent_at(text, opening)
    indent = outer + _indent_unit(text)
    if members and "\n" in text[opening : members[-1].start]:
        indent = _indent_at(text, members[-1].start)
    addition = _newline(text) + indent + label + _render(text, value, indent)
    at = len(text[:closing].rstrip())
    if not members:
        return text[:at] + addition + _newline(text) + outer + text[closing:]
    last = members[-1]
    if last.comma is not None:
        return text[:at] + addition + "," + text[at:]
    return text[: last.end] + "," + text[last.end : at] + addition + text[at:]


def _root(text: str) -> int | None:
    return next((token.start() for token in _TOKEN.finditer(text) if token[0] == "{"), None)


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """The members of the container that opens here, and where it closes."""
    members: list[_Member] = []
    own: list[re.Match[str]] = []
    depth = 0
    for token in _TOKEN.finditer(text, opening + 1):
        if token[0].startswith("/"):
            continue
        if depth == 0 and token[0] in (",", "]", "}"):
            if own:
                is_object = text[opening] == "{"
                key, value = (json.loads(own[0][0]), own[2]) if is_object else (len(members), own[0])
                comma = token.start() if token[0] == "," else None
                members.append(_Member(key, own[0].start(), value.start(), own[-1].end(), comma))
            if token[0] != ",":
                return members, token.start()
            own = []
        else:
            depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
            own.append(token)
    raise ValueError("a bracket is never closed")


def _find(members: list[_Member], key: str | int) -> _Member | None:
    # Of two equal keys, parsers keep the last.
    return next((member for member in reversed(members) if member.key == key), None)


def _nest(keys: Keys, value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value} if isinstance(key, str) else [value]
    return value


def _render(text: str, value: Any, indent: str) -> str:
    rendered = json.dumps(value, indent=_indent_unit(text), ensure_ascii=False)
    return rendered.replace("\n", _newline(text) + indent)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent_unit(text: str) -> str:
    first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return first[1] if first else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
