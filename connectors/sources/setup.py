"""What an admin does with sources. Each action checks access itself, and is recorded in the activity."""

import datetime as dt
import re
import secrets

from django.db.models import QuerySet

from connectors.models.sources import Backfill, Connection, Mapping, WebhookDelivery
from connectors.sources import backfill, deliveries, erasing, places
from connectors.sources.remote import clean_api_url
from connectors.sources.service import service_named
from memories import access, actions, fields, limits, names
from memories.actor import Actor
from memories.errors import Clash, Invalid, or_not_found

_CREDENTIAL = re.compile(r"[!-~]{8,500}")
_REACTION = re.compile(r"[\w+'-]{1,100}")
_PREFIX_CHARS = 100


def connections(actor: Actor) -> QuerySet[Connection]:
    access.require_admin(actor)
    return Connection.objects.all()


def get_connection(actor: Actor, connection_id: int) -> Connection:
    return or_not_found(connections(actor).filter(pk=connection_id).first(), "connection")


def get_mapping(actor: Actor, mapping_id: int) -> Mapping:
    access.require_admin(actor)
    return or_not_found(
        Mapping.objects.select_related("connection", "project").filter(pk=mapping_id).first(), "mapping"
    )


def failed_deliveries(actor: Actor, connection: Connection) -> QuerySet[WebhookDelivery]:
    access.require_admin(actor)
    return WebhookDelivery.objects.filter(mapping__connection=connection, state=WebhookDelivery.State.FAILED)


@actions.writing()
def add_connection(actor: Actor, service_name: str) -> Connection:
    service = service_named(service_name)
    others = connections(actor).filter(service=service_name).count()
    name = f"{service.label} {others + 1}" if others else service.label
    connection = Connection(
        service=service_name, name=name, api_url=service.api_url, reaction=service.reaction
    )
    if not service.secret_label:
        connection.secret = secrets.token_hex(32)
    connection.save()
    actions.log_event(actor, f"added the connection {name}")
    return connection


def _credential(label: str, text: str) -> str:
    if not _CREDENTIAL.fullmatch(text.strip()):
        raise Invalid(f"The {label} must be 8 to 500 characters, with no spaces or accents. Paste it again.")
    return text.strip()


def configure(
    actor: Actor,
    connection_id: int,
    *,
    name: str = "",
    api_url: str = "",
    secret: str = "",
    token: str = "",
    reaction: str = "",
) -> Connection:
    """What is left blank stays as it is. A new token is tried before it is kept."""
    connection = get_connection(actor, connection_id)
    name = fields.clean_text("name", name, limit=limits.PROJECT_CHARS, one_line=True)
    connection.name = name or connection.name
    if api_url and (address := clean_api_url(api_url)) != connection.api_url:
        if connection.token and not token:
            raise Invalid("A stored token is never sent to another address. Enter the token again with it.")
        connection.api_url = address
    if reaction:
        connection.reaction = reaction.strip(": ").lower()
        if not _REACTION.fullmatch(connection.reaction):
            raise Invalid("Give the reaction by its name, such as brain or pushpin.")
    if secret:
        connection.secret = _credential("secret", secret)
    if token:
        connection.token = _credential("token", token)
        service_named(connection.service).check_token(connection)
    with actions.writing():
        connection.save()
        actions.log_event(actor, f"changed the settings of the connection {connection}")
    return connection


@actions.writing()
def remove_connection(actor: Actor, connection_id: int) -> None:
    connection = get_connection(actor, connection_id)
    if connection.mappings.exists():
        raise Clash("Remove its mappings first, which erases what they brought in.")
    actions.log_event(actor, f"removed the connection {connection}")
    connection.delete()


def add_mapping(actor: Actor, connection_id: int, place_name: str, project_name: str) -> Mapping:
    connection = get_connection(actor, connection_id)
    place = service_named(connection.service).find_place(connection, place_name.strip())
    with actions.writing():
        taken = places.mapping_of(connection, place)
        if taken := taken or connection.mappings.filter(name__iexact=place.name).first():
            raise Clash(f"{taken} already feeds the project '{taken.project}'.")
        mapping = connection.mappings.create(
            project=actions.ensure_project(actor, project_name),
            place_id=place.id,
            name=place.name,
            private=place.private is not False,
            prefix=_free_prefix(f"{connection.service}-{names.slug(place.name)}"[:_PREFIX_CHARS]),
        )
        actions.log_event(actor, f"mapped {mapping} of {connection} to this project", mapping.project)
    return mapping


def _free_prefix(stem: str) -> str:
    taken = set(Mapping.objects.filter(prefix__startswith=stem).values_list("prefix", flat=True))
    candidates = [stem, *(f"{stem}-{number + 2}" for number in range(len(taken)))]
    return next(prefix for prefix in candidates if prefix not in taken)


def _changeable(actor: Actor, mapping_id: int) -> Mapping:
    mapping = get_mapping(actor, mapping_id)
    if mapping.state == Mapping.State.ERASING:
        raise Clash(f"{mapping} is being erased.")
    return mapping


@actions.writing()
def pause_mapping(actor: Actor, mapping_id: int, *, paused: bool) -> None:
    mapping = _changeable(actor, mapping_id)
    mapping.state = Mapping.State.PAUSED if paused else Mapping.State.ACTIVE
    mapping.save()
    if paused:
        stop_backfill(actor, mapping_id)
    actions.log_event(actor, f"{'paused' if paused else 'resumed'} {mapping}", mapping.project)


@actions.writing()
def remove_mapping(actor: Actor, mapping_id: int) -> None:
    """Its raw memories go too: without the mapping, a deletion at the source could no longer reach them."""
    mapping = _changeable(actor, mapping_id)
    actions.log_event(actor, f"removed {mapping} and what it brought in", mapping.project)
    erasing.start_erasing(mapping)


def _active(actor: Actor, mapping_id: int) -> Mapping:
    mapping = _changeable(actor, mapping_id)
    if mapping.state == Mapping.State.PAUSED:
        raise Clash(f"{mapping} is paused. Resume it first.")
    return mapping


@actions.writing()
def start_backfill(actor: Actor, mapping_id: int, since: dt.date | None = None) -> None:
    mapping = _active(actor, mapping_id)
    Backfill.objects.filter(mapping=mapping).delete()
    start = dt.datetime.combine(since, dt.time(), dt.UTC) if since else None
    backfill.go_on(Backfill(mapping=mapping, since=start))
    actions.log_event(actor, f"began to read the history of {mapping}", mapping.project)


@actions.writing()
def stop_backfill(actor: Actor, mapping_id: int) -> None:
    running = Backfill.objects.filter(mapping=get_mapping(actor, mapping_id), state=Backfill.State.RUNNING)
    running.update(state=Backfill.State.STOPPED, waits_until=None)


@actions.writing()
def resume_backfill(actor: Actor, mapping_id: int) -> None:
    halted = (Backfill.State.STOPPED, Backfill.State.FAILED)
    for unfinished in Backfill.objects.filter(mapping=_active(actor, mapping_id), state__in=halted):
        unfinished.error = ""
        backfill.go_on(unfinished)


def _chosen(actor: Actor, connection_id: int, delivery_id: int | None) -> QuerySet[WebhookDelivery]:
    failed = failed_deliveries(actor, get_connection(actor, connection_id))
    return failed if delivery_id is None else failed.filter(pk=delivery_id)


def replay(actor: Actor, connection_id: int, delivery_id: int | None = None) -> int:
    """One failed delivery, or all of them."""
    return deliveries.retry(_chosen(actor, connection_id, delivery_id))


@actions.writing()
def discard(actor: Actor, connection_id: int, delivery_id: int | None = None) -> int:
    count = _chosen(actor, connection_id, delivery_id).update(state=WebhookDelivery.State.DONE, changes=None)
    actions.log_event(actor, f"discarded failed deliveries: {count}")
    return count
