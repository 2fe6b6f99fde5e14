"""The people in the tests, and how they call."""

import json
from functools import cached_property

from django.test import Client

from api.tokens import create_token
from memories import actions
from memories.actor import Actor


class Api(Client):
    """Django's test client, sending JSON with a bearer token. A path without a leading slash is under /api/v1/."""

    def __init__(self, secret):
        super().__init__(headers={"Authorization": f"Bearer {secret}"})
        self.secret = secret

    def generic(self, method, path, *args, **kwargs):
        return super().generic(
            method, path if path.startswith(("/", "http")) else f"/api/v1/{path}", *args, **kwargs
        )

    def _send(self, method, path, data, **extra):
        body = data if isinstance(data, bytes | str) else json.dumps({} if data is None else data)
        return self.generic(method, path, body, "application/json", **extra)

    def post(self, path, data=None, **extra):
        return self._send("POST", path, data, **extra)

    def patch(self, path, data=None, **extra):
        return self._send("PATCH", path, data, **extra)

    def put(self, path, data=None, **extra):
        return self._send("PUT", path, data, **extra)

    def tool(self, tool_name, /, **arguments):
        """Call an MCP tool, and return its result."""
        call = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": tool_name, "arguments": arguments},
        }
        return self.post("/mcp", call, headers={"Accept": "application/json, text/event-stream"}).json()[
            "result"
        ]

    def tool_text(self, tool_name, /, **arguments):
        return self.tool(tool_name, **arguments)["content"][0]["text"]


class Person:
    def __init__(self, name, *, scopes=("read", "write"), **roles):
        self.user = actions.add_user(Actor.job("test"), name, password=f"{name}-password", **roles)
        self.scopes = scopes
        self.actor = Actor(self.user, frozenset(scopes), source="rest")

    def api_with(self, *scopes, **options):
        return Api(create_token(Actor.job("test"), self.user, scopes=scopes, **options)[1])

    @cached_property
    def api(self):
        return self.api_with(*self.scopes)

    @cached_property
    def web(self):
        client = Client()
        client.force_login(self.user)
        return client

    def save(self, body="The shop's database runs on node-07.", *, project="shop", **fields):
        return actions.create_memory(self.actor, {"project": project, "body": body, **fields}).memory
