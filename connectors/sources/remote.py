"""Calls to a service's API. Its token goes to the address that the admin gave, and nowhere else."""

import ipaddress
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import httpx
import stamina

from connectors.models.sources import Connection
from connectors.sources.payload import Payload
from memories.errors import Invalid, Refusal

TIMEOUT_SECONDS = 10
REPLY_BYTES = 32 * 2**20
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


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def clean_api_url(text: str) -> str:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text.strip())
        is_encrypted = url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))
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


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


@stamina.retry(on=Unavailable, attempts=3, timeout=TIMEOUT_SECONDS, wait_initial=0.2, wait_jitter=0.2)
def _fetch(url: httpx.URL, headers: dict[str, str]) -> Reply:
    content = bytearray()
    deadline = time.monotonic() + 3 * TIMEOUT_SECONDS
    try:
        # A proxy would be sent the token of a plain-HTTP call.
        with httpx.stream(
            "GET",
            url,
            headers=headers,
            timeout=TIMEOUT_SECONDS,
            verify=_tls(),
            trust_env=url.scheme == "https",
        ) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > REPLY_BYTES or time.monotonic() > deadline:
                    raise ServiceError(f"The reply of {url.host} is too long or too slow.")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unavailable(f"{url.host} cannot be reached ({type(error).__name__}).") from None
    if response.is_server_error:
        raise Unavailable(f"{url.host} answered {response.status_code}.")
    next_page = response.links.get("next", {}).get("url", "")
    return Reply(response.status_code, response.headers, bytes(content), url, next_page)
