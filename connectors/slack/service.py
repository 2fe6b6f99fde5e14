import datetime as dt
import hmac
import json
import re
import time
from dataclasses import replace
from typing import Any

from django.http.request import HttpHeaders
from django.utils.crypto import constant_time_compare

from connectors.models.sources import Connection, Mapping
from connectors.slack import api, events, history, markup, messages
from connectors.slack.manifest import manifest
from connectors.sources.changes import Change, Post, Remember, masked
from connectors.sources.payload import Payload
from connectors.sources.service import Event, Page, Place, Service

_EPOCH_SECONDS = re.compile("[0-9]{1,12}")
_OLDEST_SECONDS = 300


class Slack(Service):
    label = "Slack"
    api_url = "https://slack.com/api"
    place_noun = "channel"
    place_help = "Its name, such as #deploys, or its ID. Invite the app to it first."
    token_label = "Bot token"
    token_help = "Starts with xoxb-. It looks up names and reads history."
    secret_label = "Signing secret"
    reaction = "brain"
    request_bytes = 2 * 2**20

    def is_signed(self, secret: str, headers: HttpHeaders, body: bytes) -> bool:
        # slack-sdk has a verifier, but importing it costs each process 15 MB and the first deliveries 150 ms.
        sent = headers.get("X-Slack-Request-Timestamp", "")
        if not _EPOCH_SECONDS.fullmatch(sent) or abs(time.time() - int(sent)) > _OLDEST_SECONDS:
            return False
        expected = "v0=" + hmac.new(secret.encode(), f"v0:{sent}:".encode() + body, "sha256").hexdigest()
        return constant_time_compare(headers.get("X-Slack-Signature", ""), expected)

    def read(self, connection: Connection, headers: HttpHeaders, body: bytes) -> Event:
        return events.read(connection, Payload.parse(body))

    def complete(self, mapping: Mapping, changes: list[Change]) -> list[Change]:
        if not mapping.connection.token:
            return [_named(change, str) for change in changes]
        missing = [
            masked(change)
            for asked in changes
            if isinstance(asked, Remember) and not mapping.items.filter(key=asked.key, version__gt=0).exists()
            for message in api.message(mapping, asked.key)
            for change in messages.read(mapping.connection, mapping.place_id, message)
        ]
        return [_named(change, api.names(mapping.connection)) for change in missing + changes]

    def check_token(self, connection: Connection) -> None:
        url = api.call(connection, "auth.test").line("url")
        connection.site_url = url.rstrip("/") if url.startswith("https://") else ""

    def find_place(self, connection: Connection, name: str) -> Place:
        return api.find_channel(connection, name)

    def history(self, mapping: Mapping, since: dt.datetime | None, cursor: dict[str, Any]) -> Page:
        return history.page(mapping, since, cursor)

    def instructions(self, connection: Connection, webhook_url: str) -> dict[str, str]:
        return {"manifest": json.dumps(manifest(webhook_url), indent=2)}


def _named(change: Change, name_of: markup.NameOf) -> Change:
    if isinstance(change, Post):
        return replace(change, author=name_of(change.author), text=markup.name_mentions(change.text, name_of))
    return replace(change, by=name_of(change.by)) if isinstance(change, Remember) else change
