"""Tools are plain typed functions. Every agent pays for their schemas in context, so these are kept bare."""

import inspect
import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.db import OperationalError
from mcp import types

from api import arguments
from api.tools.refusals import error_of, is_domain_error
from api.v1.base import UNAVAILABLE
from memories import fields
from memories.actor import Actor
from memories.errors import Invalid, Refusal

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tool:
    function: Callable[..., str]
    read_only: bool

    @property
    def definition(self) -> types.Tool:
        parameters = arguments.parameters(self.function)
        schema: dict[str, Any] = {
            "type": "object",
            "properties": {one.name: one.schema for one in parameters},
        }
        if required := [one.name for one in parameters if one.required]:
            schema["required"] = required
        return types.Tool(
            name=self.function.__name__,
            description=" ".join((inspect.getdoc(self.function) or "").split()),
            input_schema=schema,
            # No tool destroys anything: every change is a revision.
            annotations=types.ToolAnnotations(
                read_only_hint=self.read_only, destructive_hint=False, open_world_hint=False
            ),
        )

    @property
    def usage(self) -> str:
        described = (
            f"{one.name}{'' if one.required else '?'}: {one.schema['type']}"
            for one in arguments.parameters(self.function)
        )
        return f"{self.function.__name__}({', '.join(described)})"

    def run(self, actor: Actor, given: Mapping[str, Any]) -> str:
        known = {parameter.name for parameter in arguments.parameters(self.function)}
        unknown = [name for name in given if name not in known and not name.startswith("_")]
        if not self.read_only:
            fields.unknown(given, known)  # Refuses `_private` too.
        try:
            bound = arguments.bind(self.function, given)
            # Ignoring one would drop what the model meant to store.
            if unknown and not self.read_only:
                raise Invalid(f"There is no argument '{unknown[0][:60]}'.")
        except Invalid as refusal:
            raise Invalid(f"{refusal.message} Call it as {self.usage}.") from None
        return self.function(actor, **bound)


TOOLS: dict[str, Tool] = {}


def tool(*, read_only: bool) -> Callable[[Callable[..., str]], Callable[..., str]]:
    """Offer a function as a tool. It takes the Actor first, and its docstring is the description."""

    def register(function: Callable[..., str]) -> Callable[..., str]:
        TOOLS[function.__name__] = Tool(function, read_only)
        return function

    return register


def as_json(content: Any) -> str:
    return json.dumps(content, ensure_ascii=False)


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)


def call(actor: Actor, name: str, given: Mapping[str, Any]) -> types.CallToolResult:
    try:
        if name not in TOOLS:
            raise Invalid(f"There is no tool '{name[:60]}'. The tools are: {', '.join(TOOLS)}.")
        return _result(TOOLS[name].run(actor, given))
    except Refusal as refusal:
        return _result(as_json(error_of(refusal)), is_error=not is_domain_error(refusal))
    except OperationalError as error:
        logger.error("The database refused a tool call: %s", error)
        return _result(as_json({"error": UNAVAILABLE}), is_error=True)
