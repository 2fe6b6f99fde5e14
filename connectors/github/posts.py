"""GitHub's objects, which have one shape in webhooks and in the API."""

from connectors.sources.changes import Post
from connectors.sources.payload import Payload
from connectors.sources.service import Place
from memories import limits


def place(repository: Payload) -> Place:
    return Place(
        repository.identifier("id"), repository.line("full_name"), repository.get("private") is not False
    )


def is_by_person(item: Payload) -> bool:
    return item.get("user.type") != "Bot"


def author(item: Payload) -> str:
    # GitHub's own name for a deleted account.
    return item.line("user.login", 80) or "ghost"


def _text(item: Payload) -> str:
    return item.text("body").replace("\r\n", "\n").strip()


def _url(item: Payload) -> str:
    url = item.line("html_url", limits.ORIGIN_CHARS)
    return url if url.startswith(("https://", "http://")) else ""


def issue(item: Payload) -> Post:
    """An issue or a pull request. Its key is its number: a pull request has another id when listed as an issue."""
    number = item.identifier("number")
    kind = "pull request" if item.get("pull_request") or item.get("head") else "issue"
    return Post(
        key=number,
        kind=kind,
        author=author(item),
        text=f"# {item.line('title', 1_000)}\n\n{_text(item)}",
        url=_url(item),
        written=item.time("created_at"),
        version=item.time("updated_at"),
        context=f"opened {kind} #{number}",
        closed=item.get("state") == "closed",
    )


def _remark(item: Payload, kind: str, number: str, context: str, reply_to: str = "") -> Post:
    written = item.time("created_at" if item.get("created_at") else "submitted_at")
    return Post(
        key=key(kind, item.identifier("id")),
        kind=kind,
        author=author(item),
        text=_text(item),
        url=_url(item),
        written=written,
        version=item.time("updated_at") if item.get("updated_at") else written,
        context=context,
        reply_to=reply_to or number,
        part_of=number,
    )


def key(kind: str, item_id: str) -> str:
    return f"{kind.replace(' ', '-')}-{item_id}"


def comment(item: Payload, number: str) -> Post:
    return _remark(item, "comment", number, f"commented on #{number}")


def review(item: Payload, number: str) -> Post:
    return _remark(item, "review", number, f"reviewed #{number}")


def review_comment(item: Payload, number: str) -> Post:
    earlier = key("review comment", item.identifier("in_reply_to_id")) if item.get("in_reply_to_id") else ""
    return _remark(
        item, "review comment", number, f"commented on {item.line('path', 300)} of #{number}", earlier
    )
