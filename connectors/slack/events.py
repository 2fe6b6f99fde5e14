"""The Events API's requests."""

from connectors.models.sources import Connection
from connectors.slack import messages
from connectors.sources.changes import Change, Deletion, PlaceDeleted, Remember
from connectors.sources.payload import Payload
from connectors.sources.service import Event, Place


def read(connection: Connection, payload: Payload) -> Event:
    if payload.get("type") == "url_verification":
        return Event(reply={"challenge": payload.text("challenge")})
    if payload.get("type") != "event_callback":
        return Event()
    event = payload.child("event")
    place, changes = _read(connection, event)
    name = " ".join(filter(None, [event.line("type", 50), event.line("subtype", 50)]))
    return Event(payload.identifier("event_id"), name, place, changes)


def _read(connection: Connection, event: Payload) -> tuple[Place | None, list[Change]]:
    match event.get("type"):
        case "message":
            kind = event.get("channel_type")
            place = Place(event.identifier("channel"), private=kind != "channel" if kind else None)
            return place, _message(connection, place.id, event)
        case "reaction_added" if event.get("item.type") == "message":
            # A skin tone follows the name: `+1::skin-tone-3`.
            is_chosen = event.text("reaction").partition("::")[0] == connection.reaction
            asked = Remember(messages.timestamp(event, "item.ts"), event.identifier("user"))
            return Place(event.identifier("item.channel")), [asked] if is_chosen else []
        case "channel_rename" | "group_rename":
            return Place(event.identifier("channel.id"), f"#{event.line('channel.name', 100)}"), []
        case "channel_id_changed":
            return Place(event.identifier("new_channel_id"), former_id=event.identifier("old_channel_id")), []
        case "channel_deleted" | "group_deleted":
            return Place(event.identifier("channel")), [PlaceDeleted()]
    return None, []


def _message(connection: Connection, channel: str, event: Payload) -> list[Change]:
    match event.get("subtype"):
        case "message_deleted":
            return [Deletion(messages.timestamp(event, "deleted_ts"))]
        case "message_changed":
            return messages.read(connection, channel, event.child("message"))
    return messages.read(connection, channel, event)
