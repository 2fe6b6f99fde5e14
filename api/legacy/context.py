"""0.4's search route, whose answer its hook injects."""

from typing import Any

from api.tools import searching
from api.tools.reading import summary
from memories import access, drafts
from memories.actor import Actor
from memories.models import Memory, Status
from memories.recall.choosing import pinned_part

_PINNED_CHARS = 6_000


def _pinned(actor: Actor) -> list[Memory]:
    rules = access.served(actor).filter(pinned=True, raw=False, wrong=False, branch="")
    return drafts.as_seen_by(actor, rules.exclude(status=Status.SUPERSEDED).order_by("pk")[:20])


def search_route(
    actor: Actor, q: str = "", k: int = 6, expand: bool = True, limit: int = 1200, pinned: bool = False
) -> dict[str, Any]:
    rules = _pinned(actor) if pinned else []
    # Text copied from Slack or GitHub is never injected.
    found = [one for one in searching.find(actor, q, k, expand=expand, raw=False) if one.memory not in rules]
    excerpt_chars = max(limit, 0)
    texts = "\n\n".join(searching.quoted(pinned_part(rule.body)) for rule in rules)[:_PINNED_CHARS]
    return {
        "context": "\n\n".join(
            filter(None, [texts and f"# Pinned\n\n{texts}", searching.block(q, found, excerpt_chars)])
        ),
        "results": [
            summary(one.memory)
            | {"via": one.via, "score": round(one.score, 4), "excerpt": one.excerpt[:excerpt_chars]}
            for one in found
        ],
    }
