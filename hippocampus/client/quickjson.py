"""JSON through the standard library's C half alone.

`import json` pulls in `re` and `enum`, which costs two thirds of a bare Python start on every hook.
Whatever the C half does not handle, errors included, goes to `json`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _DecoderSettings:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    text = text.strip()
    try:
        from _json import make_scanner

        value, end = make_scanner(_DecoderSettings)(text, 0)  # type: ignore[arg-type]
    except Exception:
        end = -1
    if end == len(text):
        return value
    import json

    return json.loads(text)


def dumps(value: Any) -> str:
    """ASCII text for dictionaries, lists, strings, numbers, booleans and None."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_quote(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(dumps, value)) + "]"
    if isinstance(value, str):
        return _quote(value)
    return "null" if value is None else repr(value).lower()


def _quote(text: str) -> str:
    try:
        from _json import encode_basestring_ascii
    except ImportError:
        from json.encoder import encode_basestring_ascii
    return encode_basestring_ascii(text)
