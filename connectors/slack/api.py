"""The Web API. Most of its errors come with status 200, and `ok` false."""

import re
from collections.abc import Iterator
from functools import partial

from django.core.cache import cache

from connectors.models.sources import Connection, Mapping
from connectors.slack.markup import NameOf
from connectors.sources import remote
from connectors.sources.payload import Payload
from connectors.sources.remote import RateLimited, ServiceError
from connectors.sources.service import Place
from memories.errors import Invalid
from memories.outgoing import retry_after

PAGE_SIZE = "200"
_CHANNEL_ID = re.compile(r"[CG][A-Z0-9]{6,30}")
_NAME_SECONDS = 24 * 3600
_MOST_CHANNEL_PAGES = 20
_ADVICE = {
    "not_in_channel": "Invite the app to the channel with /invite @hippocampus.",
    "channel_not_found": "Check the channel, and invite the app to it if it is private.",
    "missing_scope": "Update the app from the manifest, and install it again.",
    **dict.fromkeys(
        ("not_authed", "invalid_auth", "token_revoked", "token_expired", "account_inactive"),
        "Enter the app's bot token in the settings.",
    ),
}


def call(connection: Connection, method: str, **params: str) -> Payload:
    """A ServiceError has Slack's own word for it as its `code`."""
    reply = remote.get(connection, method, {name: value for name, value in params.items() if value})
    if reply.status == 429:
        raise RateLimited(reply.url.host, retry_after(reply.headers) or 60)
    payload = reply.payload
    if payload.get("ok") is not True:
        error = payload.line("error", 60) or str(reply.status)
        raise ServiceError(
            f"Slack answered {error} to {method}. {_ADVICE.get(error, '')}".strip(), code=error
        )
    return payload


def next_cursor(payload: Payload) -> str:
    return payload.text("response_metadata.next_cursor")


def names(connection: Connection) -> NameOf:
    return partial(_name, connection)


def _name(connection: Connection, user_id: str) -> str:
    key = f"slack-name:{connection.key}:{user_id}"
    if name := cache.get(key):
        return name
    try:
        user = call(connection, "users.info", user=user_id).child("user")
    except ServiceError as error:
        # People of another workspace, in a shared channel.
        if error.code not in ("user_not_found", "user_not_visible"):
            raise
        user = Payload({})
    known = (user.line(path, 80) for path in ("profile.display_name", "real_name", "name"))
    name = next(filter(None, known), user_id)
    cache.set(key, name, _NAME_SECONDS)
    return name


def message(mapping: Mapping, ts: str) -> list[Payload]:
    """One message, in a thread or not. Empty if it is gone."""
    try:
        found = call(mapping.connection, "conversations.replies", channel=mapping.place_id, ts=ts, limit="1")
    except ServiceError as error:
        if error.code != "thread_not_found":
            raise
        return []
    return [item for item in found.children("messages") if item.get("ts") == ts]


def _place(channel: Payload) -> Place:
    return Place(
        channel.identifier("id"), f"#{channel.line('name', 100)}", channel.get("is_private") is not False
    )


def _joined_channels(connection: Connection) -> Iterator[Place]:
    cursor = ""
    for _ in range(_MOST_CHANNEL_PAGES):
        kinds = "public_channel,private_channel"
        page = call(connection, "users.conversations", types=kinds, limit=PAGE_SIZE, cursor=cursor)
        yield from map(_place, page.children("channels"))
        if not (cursor := next_cursor(page)):
            return


def find_channel(connection: Connection, name: str) -> Place:
    if _CHANNEL_ID.fullmatch(name):
        if not connection.token:
            return Place(name, name)
        return _place(call(connection, "conversations.info", channel=name).child("channel"))
    if not connection.token:
        raise Invalid(
            "Finding a channel by its name takes the bot token. Enter it, or give the channel's ID."
        )
    wanted = f"#{name.removeprefix('#').lower()}"
    for place in _joined_channels(connection):
        if place.name == wanted:
            return place
    raise Invalid(f"The app is in no channel named {wanted}. {_ADVICE['not_in_channel']}")
