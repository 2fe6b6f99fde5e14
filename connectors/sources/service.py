"""What a connector provides. To add one, write a folder like `connectors/slack/` and list it in `SERVICES`."""

import datetime as dt
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.http.request import HttpHeaders
from django.utils.module_loading import import_string

from connectors.models.sources import Connection, Mapping
from connectors.sources.changes import Change
from memories.errors import NotFound

# Each also has its set-up steps in `templates/sources/steps/<name>.html`.
SERVICES = {
    "slack": "connectors.slack.service.Slack",
    "github": "connectors.github.service.GitHub",
}


@dataclass(frozen=True)
class Place:
    """A channel or a repository. What the service did not say is empty, or None."""

    id: str = ""
    name: str = ""
    private: bool | None = None
    former_id: str = ""


@dataclass(frozen=True)
class Event:
    """One webhook request. Without a place, it concerns no mapping."""

    id: str = ""
    name: str = ""
    place: Place | None = None
    changes: list[Change] = field(default_factory=list)
    reply: dict[str, str] | None = None


@dataclass(frozen=True)
class Page:
    """One call's worth of history. A `cursor` of None ends it."""

    changes: list[Change]
    cursor: dict[str, Any] | None
    progress: str = ""
    place: Place | None = None


class Service(ABC):
    label: str
    api_url: str
    place_noun: str
    place_help: str
    token_label: str
    token_help: str
    # Empty where the secret is ours to make up, and the service is told it.
    secret_label = ""
    # Empty where no reaction asks for a proposal.
    reaction = ""
    request_bytes: int

    @abstractmethod
    def is_signed(self, secret: str, headers: HttpHeaders, body: bytes) -> bool: ...

    @abstractmethod
    def read(self, connection: Connection, headers: HttpHeaders, body: bytes) -> Event:
        """The service is waiting for its answer, so this calls nothing."""

    @abstractmethod
    def complete(self, mapping: Mapping, changes: list[Change]) -> list[Change]:
        """Add what takes a call to the service. It runs in a job, outside any transaction."""

    @abstractmethod
    def check_token(self, connection: Connection) -> None:
        """Raise ServiceError for a token that does not work. May fill in the connection's `site_url`."""

    @abstractmethod
    def find_place(self, connection: Connection, name: str) -> Place:
        """The one place that an admin means by this name."""

    @abstractmethod
    def history(self, mapping: Mapping, since: dt.datetime | None, cursor: dict[str, Any]) -> Page:
        """The first cursor is empty. A cursor is stored, so it holds no text."""

    def instructions(self, connection: Connection, webhook_url: str) -> dict[str, str]:
        """More for the template of its set-up steps."""
        return {}


@cache
def service_named(name: str) -> Service:
    if name not in SERVICES:
        raise NotFound("There is no such service.")
    return import_string(SERVICES[name])()
