"""Slack's markup as Markdown."""

import re
from collections.abc import Callable

NameOf = Callable[[str], str]

_BRACKETED = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<@([UW][A-Z0-9]{1,30})>")
_SCHEME = re.compile(r"^(?:mailto:|tel:|https?://)")
_FENCED = re.compile(r"\n?```\n?(.+?)\n?```\n?", re.DOTALL)
_MOST_MENTIONS = 50


def _unbracket(match: re.Match[str]) -> str:
    target, label = match[1], match[2]
    if target.startswith("@"):
        return f"@{label}" if label else f"<{target}>"
    if target.startswith("#"):
        return f"#{label or target[1:]}"
    if target.startswith("!"):
        return label or f"@{target[1:]}"
    # Slack links whatever looks like an address, even the `password@host` in a connection string.
    # It is put back as it was typed, or the secret would not be recognised.
    if not label or label in (target, _SCHEME.sub("", target)):
        return label or target
    return f"[{label}]({target})"


def to_markdown(text: str) -> str:
    """Mentions of people stay as `<@U123>`, for `name_mentions`."""
    text = _BRACKETED.sub(_unbracket, text)
    # In Slack, code may share a line with its fence. In Markdown, that line would be lost.
    text = _FENCED.sub(lambda match: f"\n```\n{match[1]}\n```\n", text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def name_mentions(text: str, name_of: NameOf) -> str:
    return _MENTION.sub(lambda match: f"@{name_of(match[1])}", text, count=_MOST_MENTIONS)
