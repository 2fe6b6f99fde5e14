import datetime as dt
import hmac
from typing import Any
from urllib.parse import unquote_plus

from django.http.request import HttpHeaders
from django.utils.crypto import constant_time_compare

from connectors.github import api, events, history
from connectors.models.sources import Connection, Mapping
from connectors.sources.changes import Change, Remember
from connectors.sources.payload import Payload
from connectors.sources.service import Event, Page, Place, Service

_FORM_START = b"payload="


class GitHub(Service):
    label = "GitHub"
    api_url = "https://api.github.com"
    place_noun = "repository"
    place_help = "As owner/name, or its address."
    token_label = "Access token"
    token_help = "Optional. With read access to issues and pull requests, it reads private history."
    request_bytes = 25 * 2**20

    def is_signed(self, secret: str, headers: HttpHeaders, body: bytes) -> bool:
        expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
        return constant_time_compare(headers.get("X-Hub-Signature-256", ""), expected)

    def read(self, connection: Connection, headers: HttpHeaders, body: bytes) -> Event:
        # A webhook sends a form unless it is told to send JSON.
        is_form = body.startswith(_FORM_START)
        text = unquote_plus(body[len(_FORM_START) :].decode(errors="replace")) if is_form else body
        told = Payload({name: headers.get(name) for name in ("X-GitHub-Delivery", "X-GitHub-Event")})
        return events.read(
            told.identifier("X-GitHub-Delivery"), told.identifier("X-GitHub-Event"), Payload.parse(text)
        )

    def complete(self, mapping: Mapping, changes: list[Change]) -> list[Change]:
        return [
            change
            for change in changes
            if not isinstance(change, Remember) or change.allowed or api.can_write(mapping, change.by)
        ]

    def check_token(self, connection: Connection) -> None:
        api.call(connection, "")

    def find_place(self, connection: Connection, name: str) -> Place:
        full_name = api.full_name(name)
        return api.repository(connection, full_name) if connection.token else Place(name=full_name)

    def history(self, mapping: Mapping, since: dt.datetime | None, cursor: dict[str, Any]) -> Page:
        return history.page(mapping, since, cursor)
