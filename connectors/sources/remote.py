"""Calls to a service's API. Its token goes to the address that the admin gave, and nowhere else."""

from contextlib import suppress
from dataclasses import dataclass

import httpx

from connectors.models.sources import Connection
from connectors.sources.payload import Payload
from memories import outgoing
from memories.errors import Invalid, Refusal

TIMEOUT_SECONDS = 10
_REDIRECTS = 3
_LONGEST_WAIT_SECONDS = 2 * 3600


class ServiceError(Refusal):
    code = "service_error"


class Unavailable(ServiceError):
    """It may well work later."""


class RateLimited(ServiceError):
    def __init__(self, host: str, seconds: float) -> None:
        super().__init__(f"{host} is limiting our calls. Try again later.")
        self.seconds = min(max(seconds, 1), _LONGEST_WAIT_SECONDS)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    content: bytes
    url: httpx.URL
    next_page: str

    @property
    def payload(self) -> Payload:
        try:
            return Payload.parse(self.content)
        except Invalid:
            raise ServiceError(
                f"{self.url.host} answered {self.status} without JSON. Check the API address."
            ) from None

    def number(self, header: str) -> int | None:
        value = self.headers.get(header, "")
        return int(value) if value.isdecimal() and len(value) < 15 else None


def clean_api_url(text: str) -> str:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text.strip())
        is_encrypted = url.scheme == "https" or (url.scheme == "http" and outgoing.is_loopback(url.host))
        if url.host and is_encrypted and not (url.userinfo or url.query or url.fragment):
            return str(url).rstrip("/")
    raise Invalid(
        "The API address must start with https:// (or http:// on this machine), and hold no query or password."
    )


def get(
    connection: Connection,
    path: str,
    params: dict[str, str] | None = None,
    headers: dict[str, str] | None = None,
) -> Reply:
    """`path` is under the API address, or is a whole address that the service gave."""
    home = httpx.URL(f"{connection.api_url}/")
    sent = {"User-Agent": "hippocampus", **(headers or {})}
    if token := connection.token:
        sent["Authorization"] = f"Bearer {token}"
    url = _at_home(home, home, path).copy_merge_params(params or {})
    for _ in range(_REDIRECTS + 1):
        reply = _fetch(url, sent)
        if not (httpx.codes.is_redirect(reply.status) and "Location" in reply.headers):
            return reply
        url = _at_home(home, url, reply.headers["Location"])
    raise ServiceError(f"{home.host} redirects without end.")


def _at_home(home: httpx.URL, base: httpx.URL, link: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = base.join(link)
        if (url.scheme, url.host, url.port, url.userinfo) == (home.scheme, home.host, home.port, b""):
            return url
    raise ServiceError(f"{home.host} pointed to another host, which was not followed. Check the API address.")


def _fetch(url: httpx.URL, headers: dict[str, str]) -> Reply:
    try:
        # A rate limit is not waited out here: the job that met it comes back later.
        response = outgoing.send(
            "GET",
            url,
            headers=headers,
            seconds=3 * TIMEOUT_SECONDS,
            timeout=TIMEOUT_SECONDS,
            attempts=3,
            again=lambda reply: reply.is_server_error,
            is_repeatable=True,
        )
    except outgoing.TooLong:
        raise ServiceError(f"The reply of {url.host} is too long.") from None
    except outgoing.NoReply as error:
        raise Unavailable(f"{url.host} cannot be reached ({error}).") from None
    if response.is_server_error:
        raise Unavailable(f"{url.host} answered {response.status_code}.")
    next_page = response.links.get("next", {}).get("url", "")
    return Reply(response.status_code, response.headers, response.content, url, next_page)
