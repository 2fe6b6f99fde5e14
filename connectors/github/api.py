"""The REST API."""

import re
import time
from urllib.parse import quote

from connectors.github import posts
from connectors.models.sources import Connection, Mapping
from connectors.sources import remote
from connectors.sources.remote import RateLimited, Reply, ServiceError
from connectors.sources.service import Place
from memories.errors import Invalid
from memories.outgoing import retry_after

_HEADERS = {"Accept": "application/vnd.github+json"}
_REPOSITORY = re.compile(
    r"(?:https?://[^/]+/|git@[^:]+:)?(\w[\w-]{0,79}/(?!\.+/?$)[\w.-]{1,100}?)(?:\.git)?/?", re.ASCII
)
_ADVICE = {
    401: "Enter a valid access token in the settings.",
    403: "The access token may not read this.",
    404: "Check the name, and that the access token can read the repository.",
}


def call(connection: Connection, path: str, params: dict[str, str] | None = None) -> Reply:
    """A ServiceError has the status as its `code`."""
    reply = remote.get(connection, path, params, _HEADERS)
    if (seconds := _wait(reply)) is not None:
        raise RateLimited(reply.url.host, seconds)
    if reply.status != 200:
        advice = _ADVICE.get(reply.status, "")
        raise ServiceError(f"GitHub answered {reply.status}. {advice}".strip(), code=str(reply.status))
    return reply


def _wait(reply: Reply) -> float | None:
    if reply.status not in (403, 429):
        return None
    if (seconds := retry_after(reply.headers)) is not None:
        return seconds
    if reply.number("X-RateLimit-Remaining") == 0 and (reset := reply.number("X-RateLimit-Reset")):
        return reset - time.time() + 1
    return 60 if reply.status == 429 or b"rate limit" in reply.content else None


def full_name(text: str) -> str:
    if found := _REPOSITORY.fullmatch(text):
        return found[1]
    raise Invalid("Name one repository, as owner/name.")


def repository(connection: Connection, name: str) -> Place:
    return posts.place(call(connection, f"repos/{name}").payload)


def can_write(mapping: Mapping, login: str) -> bool:
    """A webhook calls someone a mere contributor when their membership of the organisation is private."""
    if not mapping.connection.token:
        return False
    try:
        reply = call(
            mapping.connection, f"repos/{mapping.name}/collaborators/{quote(login, safe='')}/permission"
        )
    except ServiceError as error:
        if error.code not in ("403", "404"):
            raise
        return False
    return reply.payload.get("permission") in ("admin", "write")
