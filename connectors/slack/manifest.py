"""Each team makes its own app: Slack gives an internal app far higher rate limits than a distributed one."""

from typing import Any

# It only reads, and only in the channels that it is invited to.
SCOPES = [
    "channels:history",
    "channels:read",
    "groups:history",
    "groups:read",
    "reactions:read",
    "users:read",
]
EVENTS = [
    "message.channels",
    "message.groups",
    "reaction_added",
    "channel_rename",
    "group_rename",
    "channel_id_changed",
    "channel_deleted",
    "group_deleted",
]


def manifest(webhook_url: str) -> dict[str, Any]:
    return {
        "display_information": {
            "name": "Hippocampus",
            "description": "Makes chosen channels searchable in the team's memory.",
        },
        "features": {"bot_user": {"display_name": "hippocampus", "always_online": False}},
        "oauth_config": {"scopes": {"bot": SCOPES}},
        "settings": {
            "event_subscriptions": {"request_url": webhook_url, "bot_events": EVENTS},
            "org_deploy_enabled": False,
            "socket_mode_enabled": False,
            "token_rotation_enabled": False,
        },
    }
