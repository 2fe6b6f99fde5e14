"""A well-formed MCP `tools/call`, read and answered without the SDK's transport.

That transport starts a thread, an event loop and several tasks for each request, which costs as much as a
search. Whatever is not plainly right is left to it, so all refusals are still the SDK's own.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mcp import types
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from mcp_types import methods
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS
from pydantic_core import from_json, to_json

_METHOD = "tools/call"
_JSON = "application/json"


@dataclass(frozen=True)
class ToolCall:
    id: int | str
    version: str
    name: str
    arguments: dict[str, Any]

    def reply(self, result: types.CallToolResult, server_info: Mapping[str, Any]) -> bytes:
        dumped = result.model_dump(mode="json", by_alias=True, exclude_none=True)
        shaped = methods.serialize_server_result(_METHOD, self.version, dumped)
        if self.version in MODERN_PROTOCOL_VERSIONS:
            shaped["_meta"] = {types.SERVER_INFO_META_KEY: server_info}
        return to_json({"jsonrpc": "2.0", "id": self.id, "result": shaped})

    def failure(self) -> bytes:
        error = {"code": types.INTERNAL_ERROR, "message": "Internal server error"}
        return to_json({"jsonrpc": "2.0", "id": self.id, "error": error})


def read(headers: Mapping[str, str], body: bytes) -> ToolCall | None:
    headers = {name.lower(): value for name, value in headers.items()}
    if _JSON not in _media_types(headers, "accept") or _media_types(headers, "content-type") != [_JSON]:
        return None
    version = headers.get("mcp-protocol-version", types.DEFAULT_NEGOTIATED_VERSION)
    try:
        message = from_json(body)
        request = types.JSONRPCRequest.model_validate(message)
        if request.method != _METHOD or not request.params or not _is_served(version, message, headers):
            return None
        methods.validate_client_request(_METHOD, version, request.params)
    except ValueError:
        return None
    return ToolCall(request.id, version, request.params["name"], request.params.get("arguments") or {})


def _media_types(headers: Mapping[str, str], name: str) -> list[str]:
    return [part.partition(";")[0].strip() for part in headers.get(name, "").split(",")]


def _is_served(version: str, message: Mapping[str, Any], headers: Mapping[str, str]) -> bool:
    if version in HANDSHAKE_PROTOCOL_VERSIONS:
        # A message with the later protocol's envelope, under an earlier header, is the SDK's to judge.
        meta = message["params"].get("_meta") or {}
        return isinstance(meta, dict) and types.PROTOCOL_VERSION_META_KEY not in meta
    return not isinstance(classify_inbound_request(message, headers=headers), InboundLadderRejection)
