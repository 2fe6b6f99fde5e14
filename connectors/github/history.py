"""A repository's history, oldest first, list by list. After a page of issues come its pull requests' reviews.

The cursor holds `list` (an index into `_LISTS`), `next` (GitHub's link), `pulls` (those whose
reviews are still to read) and `next_reviews`.

GitHub gives no more than 300 pages of comments, and does not say that it stopped early. So a list of several pages
is followed by a second pass, over what was updated since its last item. `from` is how far that pass has come.
"""

import datetime as dt
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from connectors.github import api, commands, posts
from connectors.models.sources import Mapping
from connectors.sources.changes import Change, Post
from connectors.sources.payload import Payload
from connectors.sources.remote import ServiceError
from connectors.sources.service import Page

_PAGE = {"per_page": "100"}


def _number(item: Payload, path: str) -> str:
    return Payload({path: item.text(path).rpartition("/")[2]}).identifier(path)


_LISTS: list[tuple[str, str, Callable[[Payload], Post]]] = [
    ("issues and pull requests", "issues?state=all", posts.issue),
    ("comments", "issues/comments", lambda item: posts.comment(item, _number(item, "issue_url"))),
    (
        "review comments",
        "pulls/comments",
        lambda item: posts.review_comment(item, _number(item, "pull_request_url")),
    ),
]


def page(mapping: Mapping, since: dt.datetime | None, cursor: dict[str, Any]) -> Page:
    if not cursor:
        place = api.repository(mapping.connection, mapping.name)
        if mapping.place_id not in ("", place.id):
            raise ServiceError(f"{mapping} is now the name of another repository, which is not mapped.")
        return Page([], {"list": 0}, place=place)
    return _reviews(mapping, cursor) if cursor.get("pulls") else _list(mapping, since, cursor)


def _worth_storing(found: list[Post]) -> list[Change]:
    asked = ((post, commands.text_to_remember(post.text)) for post in found)
    return [replace(post, to_remember=text or "") for post, text in asked if text != ""]


def _list(mapping: Mapping, since: dt.datetime | None, cursor: dict[str, Any]) -> Page:
    label, path, reader = _LISTS[cursor["list"]]
    if link := cursor.get("next"):
        reply = api.call(mapping.connection, link)
    elif reached_time := cursor.get("from"):
        params = _PAGE | {"sort": "updated", "direction": "asc", "since": reached_time}
        reply = api.call(mapping.connection, f"repos/{mapping.name}/{path}", params)
    else:
        # By creation: sorted by update, an edit made meanwhile would shift an unread item onto a page already read.
        params = _PAGE | {"sort": "created", "direction": "asc"}
        params |= {"since": f"{since:%Y-%m-%dT%H:%M:%SZ}"} if since else {}
        reply = api.call(mapping.connection, f"repos/{mapping.name}/{path}", params)
    items = reply.payload.children()
    found = [reader(item) for item in items if posts.is_by_person(item)]
    following = _following(cursor, items, reply.next_page, since)
    pulls = [item.identifier("number") for item in items if item.get("pull_request")]
    reached = f", up to {dt.datetime.fromtimestamp(found[-1].written, dt.UTC):%Y-%m-%d}" if found else ""
    return Page(
        _worth_storing(found),
        {**following, "pulls": pulls} if following["list"] < len(_LISTS) else None,
        label + reached,
    )


def _following(
    cursor: dict[str, Any], items: list[Payload], next_page: str, since: dt.datetime | None
) -> dict[str, Any]:
    number, start = cursor["list"], cursor.get("from", "")
    is_one_of_several = next_page or cursor.get("next")
    # From the last time seen rather than by page, which an edit would shift.
    latest = max((item.line("updated_at") for item in items), default="")
    if start and is_one_of_several and latest > start:
        return {"list": number, "from": latest, "next": ""}
    if next_page:
        return {"list": number, "from": start, "next": next_page}
    if is_one_of_several and not start and items and number > 0:
        earliest = f"{since:%Y-%m-%dT%H:%M:%SZ}" if since else ""
        return {"list": number, "from": max(items[-1].line("created_at"), earliest), "next": ""}
    return {"list": number + 1, "next": ""}


def _reviews(mapping: Mapping, cursor: dict[str, Any]) -> Page:
    number, *others = cursor["pulls"]
    try:
        reply = api.call(
            mapping.connection,
            cursor.get("next_reviews") or f"repos/{mapping.name}/pulls/{number}/reviews",
            _PAGE,
        )
    except ServiceError as error:
        if error.code != "404":
            raise
        return Page([], cursor | {"next_reviews": "", "pulls": others})
    said = [item for item in reply.payload.children() if item.get("submitted_at") and item.get("body")]
    found = [posts.review(item, number) for item in said if posts.is_by_person(item)]
    pulls = cursor["pulls"] if reply.next_page else others
    return Page(_worth_storing(found), cursor | {"next_reviews": reply.next_page, "pulls": pulls})
