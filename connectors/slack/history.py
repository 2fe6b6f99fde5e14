"""A channel's history, newest first. After each page come the threads that start on it.

The cursor holds `page` (Slack's cursor), `latest` (where that began), `reached` (the oldest message so far), `ended`,
`threads` (those still to read) and `thread_page`.
"""

import datetime as dt
from typing import Any

from connectors.models.sources import Mapping
from connectors.slack import api, messages
from connectors.sources.payload import Payload
from connectors.sources.remote import ServiceError
from connectors.sources.service import Page


def page(mapping: Mapping, since: dt.datetime | None, cursor: dict[str, Any]) -> Page:
    found, cursor = _thread(mapping, cursor) if cursor.get("threads") else _channel(mapping, since, cursor)
    changes = [
        change for item in found for change in messages.read(mapping.connection, mapping.place_id, item)
    ]
    reached = cursor.get("reached")
    progress = f"back to {dt.datetime.fromtimestamp(float(reached), dt.UTC):%Y-%m-%d}" if reached else ""
    return Page(changes, None if cursor.get("ended") and not cursor["threads"] else cursor, progress)


def _channel(
    mapping: Mapping, since: dt.datetime | None, cursor: dict[str, Any]
) -> tuple[list[Payload], dict[str, Any]]:
    try:
        reply = api.call(
            mapping.connection,
            "conversations.history",
            channel=mapping.place_id,
            limit=api.PAGE_SIZE,
            oldest=str(int(since.timestamp())) if since else "",
            latest=cursor.get("latest", ""),
            cursor=cursor.get("page", ""),
        )
    except ServiceError as error:
        if error.code != "invalid_cursor" or not cursor.get("page"):
            raise
        # Slack's cursors expire, as over a long stop. The time that was reached serves as well.
        return [], cursor | {"page": "", "latest": cursor.get("reached", "")}
    found, following = reply.children("messages"), api.next_cursor(reply)
    threads = [messages.timestamp(item, "ts") for item in found if item.get("reply_count")]
    reached = {"reached": messages.timestamp(found[-1], "ts")} if found else {}
    return found, cursor | reached | {"page": following, "ended": not following, "threads": threads}


def _thread(mapping: Mapping, cursor: dict[str, Any]) -> tuple[list[Payload], dict[str, Any]]:
    ts, *others = cursor["threads"]
    at = cursor.get("thread_page", "")
    try:
        reply = api.call(
            mapping.connection,
            "conversations.replies",
            channel=mapping.place_id,
            ts=ts,
            limit=api.PAGE_SIZE,
            cursor=at,
        )
    except ServiceError as error:
        if error.code == "invalid_cursor" and at:
            return [], cursor | {"thread_page": ""}
        if error.code != "thread_not_found":
            raise
        reply = Payload({})
    following = api.next_cursor(reply)
    replies = [item for item in reply.children("messages") if item.get("ts") != ts]
    return replies, cursor | {"thread_page": following, "threads": cursor["threads"] if following else others}
