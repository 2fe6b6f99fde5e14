"""A message, which has one shape in events and in history."""

import re

from connectors.models.sources import Connection
from connectors.slack import markup
from connectors.sources.changes import Change, Deletion, Post
from connectors.sources.payload import Payload
from memories.errors import Invalid

_TIMESTAMP = re.compile(r"[0-9]{1,10}\.[0-9]{1,6}")
# Every other subtype is Slack's own notice, such as that someone joined.
_SAID_BY_PEOPLE = (None, "thread_broadcast", "file_share", "me_message")


def timestamp(payload: Payload, path: str) -> str:
    """It is also the message's id, so it stays text."""
    if not _TIMESTAMP.fullmatch(value := payload.text(path)):
        raise Invalid(f"'{path}' must be a message's timestamp.")
    return value


def read(connection: Connection, channel: str, message: Payload) -> list[Change]:
    # What is left of a deleted message that has replies.
    if message.get("subtype") == "tombstone":
        return [Deletion(timestamp(message, "ts"))]
    if message.get("subtype") not in _SAID_BY_PEOPLE or message.get("bot_id") or not message.get("user"):
        return []
    ts = timestamp(message, "ts")
    thread = timestamp(message, "thread_ts") if message.get("thread_ts") not in (None, ts) else ""
    url = f"{connection.site_url or 'https://slack.com'}/archives/{channel}/p{ts.replace('.', '')}"
    post = Post(
        key=ts,
        kind="reply" if thread else "message",
        author=message.identifier("user"),
        text=markup.to_markdown(message.text("text")),
        url=f"{url}?thread_ts={thread}&cid={channel}" if thread else url,
        written=float(ts),
        version=float(timestamp(message, "edited.ts") if message.get("edited") else ts),
        context="in a thread" if thread else "",
        reply_to=thread,
    )
    return [post]
