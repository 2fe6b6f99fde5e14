"""The REST client that the commands share."""

import json as json_module
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import click
import httpx

from hippocampus import __version__
from hippocampus.client.config import Config, is_loopback
from hippocampus.client.hooks.wire import tls_context
from memories import outgoing

_ATTEMPTS_WHEN_LIMITED = 5
_LONGEST_WAIT_SECONDS = 65
# `timeout` limits the server's silence. A large import over a slow line may take longer as a whole.
_WHOLE_CALL_SECONDS = 900
_REPLY_BYTES = 256 * 2**20


class ClientError(click.ClickException):
    """A failed request. `status` is 0 when no answer came; `data` is the answer's JSON."""

    def __init__(self, message: str, status: int = 0, code: str = "", data: Any = None) -> None:
        super().__init__(message)
        self.status, self.code, self.data = status, code, data

    @property
    def is_temporary(self) -> bool:
        """Whether the same request may work later."""
        return self.code == "unreachable" or self.status in (408, 429) or self.status >= 500


def if_readable(ask: Callable[[], Iterable[Any]]) -> list[Any]:
    """What the server lists, or nothing for a token that only writes."""
    try:
        return list(ask())
    except ClientError as error:
        if error.code != "missing_scope":
            raise
        return []


class Client:
    """Paths are relative to `/api/v1/`, or to the server's root when they start with a slash."""

    def __init__(self, url: str, token: str = "", timeout: float = 60) -> None:
        self.url = url
        self.last_status = 0
        if not (token.isascii() and token.isprintable()):
            raise ClientError("The token has characters that no token has. Copy it again.", code="bad_token")
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise ClientError(f"{url!r} is not an http or https address.", code="bad_url")
        self.is_exposed = address.scheme == "http" and not is_loopback(address.host)
        self._timeout = httpx.Timeout(timeout, connect=min(timeout, 5))
        self._headers = {"User-Agent": f"hippocampus/{__version__}", "Accept": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    @cached_property
    def _connections(self) -> httpx.Client:
        connections = outgoing.connect(httpx.URL(self.url), tls_context)  # The certificates that hooks trust.
        connections.headers.update(self._headers)
        return connections

    @classmethod
    def from_config(cls, config: Config | None = None, timeout: float = 60) -> "Client":
        config = config or Config.load()
        if config.damage and not config.connected:
            raise ClientError(f"{config.damage}.", code="not_logged_in")
        if not config.connected:
            raise ClientError(
                "Not logged in. Run `hippocampus login URL`, or set HIPPOCAMPUS_URL and HIPPOCAMPUS_TOKEN.",
                code="not_logged_in",
            )
        return cls(config.url, config.token, timeout)

    def get(self, path: str, /, **params: Any) -> Any:
        given = {name: value for name, value in params.items() if value is not None}
        return self._json(self.request("GET", path, params=given or None))

    def post(self, path: str, json: Any = None) -> Any:
        return self._send_json("POST", path, json)

    def patch(self, path: str, json: Any) -> Any:
        return self._send_json("PATCH", path, json)

    def delete(self, path: str) -> Any:
        return self._json(self.request("DELETE", path))

    def pages(self, path: str, /, **params: Any) -> Iterator[Any]:
        """Every item of a list, page after page."""
        page = self.get(path, **params)
        yield from page["results"]
        while page.get("next"):
            # Only the query is followed: behind a proxy, `next` may name a host that we must not send to.
            page = self.get(f"{path.partition('?')[0]}?{urlsplit(page['next']).query}")
            yield from page["results"]

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """A successful response, for bodies that are not JSON. `options` are those of httpx."""
        address = self.url + (path if path.startswith("/") else f"/api/v1/{path}")
        try:
            response = outgoing.send(
                method,
                httpx.URL(address),
                over=self._connections,
                seconds=_WHOLE_CALL_SECONDS,
                most_bytes=_REPLY_BYTES,
                attempts=_ATTEMPTS_WHEN_LIMITED,
                again=lambda reply: reply.status_code == 429,
                longest_pause=_LONGEST_WAIT_SECONDS,
                **{"timeout": self._timeout, **options},
            )
        except outgoing.NoReply as error:
            raise ClientError(f"Cannot reach {self.url}: {error}", code="unreachable") from error
        self.last_status = response.status_code
        if not response.is_success:
            raise _refusal(response)
        return response

    def _send_json(self, method: str, path: str, value: Any) -> Any:
        body = json_module.dumps({} if value is None else value, ensure_ascii=False).encode(errors="replace")
        headers = {"Content-Type": "application/json"}
        return self._json(self.request(method, path, content=body, headers=headers))

    def _json(self, response: httpx.Response) -> Any:
        try:
            return response.json() if response.content else None
        except ValueError as error:
            message = f"{self.url} did not answer with JSON. Is it a Hippocampus server?"
            raise ClientError(message, response.status_code, "not_json") from error


def _refusal(response: httpx.Response) -> ClientError:
    try:
        data = response.json()
    except ValueError:
        data = None
    fields = data if isinstance(data, dict) else {}
    message = str(fields.get("detail") or data or response.reason_phrase)
    if response.status_code == 401:
        message = f"The server refused the token: {message} Run `hippocampus login` again."
    elif response.is_redirect:
        message = f"The server has moved to {response.headers.get('Location')}. Log in at that address."
    elif "detail" not in fields:
        message = f"The server answered {response.status_code}: {message}"
    return ClientError(message, response.status_code, str(fields.get("code", "")), data)
