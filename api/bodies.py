"""Reading a JSON request body within the stated limits."""

import json
from typing import Any

from django.http import HttpRequest

from memories import limits
from memories.errors import Invalid, TooLarge


def read_body(request: HttpRequest, limit: int = limits.REQUEST_BYTES) -> bytes:
    too_large = TooLarge(f"The request is larger than the limit of {limit:,} bytes.")
    declared = request.META.get("CONTENT_LENGTH") or ""
    if declared.isdecimal() and (len(declared) > 15 or int(declared) > limit):
        raise too_large
    # Django reads nothing from a chunked request, since it has no length.
    chunked = not declared and "chunked" in request.META.get("HTTP_TRANSFER_ENCODING", "").lower()
    try:
        body = request.META["wsgi.input"].read(limit + 1) if chunked else request.read(limit + 1)
    except OSError:
        raise Invalid("The request body was cut short.") from None
    if len(body) > limit:
        raise too_large
    return body


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        containers = [
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        ]
        if not containers:
            return False
        level = [item for container in containers for item in container]
    return True


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")


def parse_json(body: bytes) -> Any:
    too_deep = Invalid(f"The JSON is nested deeper than the limit of {limits.JSON_DEPTH} levels.")
    try:
        value = json.loads(body, parse_constant=_refuse_constant)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise Invalid(f"The request body is not valid JSON: {error}.", code="bad_json") from None
    if _too_deep(value):
        raise too_deep
    return value


def read_object(request: HttpRequest, limit: int = limits.REQUEST_BYTES) -> dict[str, Any]:
    """The body as a JSON object, whatever Content-Type it claims. An empty body is an empty object."""
    body = read_body(request, limit)
    value = parse_json(body) if body.strip() else {}
    if not isinstance(value, dict):
        raise Invalid("The request body must be a JSON object.")
    return value
