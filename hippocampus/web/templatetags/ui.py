"""The design system's tags and filters: `{% load ui %}`."""

import datetime as dt
from typing import Any
from urllib.parse import urlencode

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from hippocampus.web import diffs
from hippocampus.web.markdown import to_html
from hippocampus.web.review import queue
from hippocampus.web.verbatim import revealed, verbatim
from memories import links
from memories.models import Memory, Review, Status, Trust

register = template.Library()
register.filter(revealed)
register.filter(verbatim)

_TONES = {
    "good": ("active", "verified", "approved"),
    "warn": ("pending", "proposed", "stale"),
    "bad": ("rejected", "wrong", "disputed"),
    "info": ("private", "pinned"),
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words}
_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


@register.simple_tag(takes_context=True)
def markdown(context: Any, text: str, project_id: int | None = None) -> SafeString:
    """Its `[[links]]` are resolved for the reader at once, so that the dangling ones show."""
    written = links.written_in(text)
    resolver = links.Resolver(context["request"].actor, written)

    def target(link: str) -> str | None:
        pk = resolver.target(link, project_id)
        return Memory(pk=pk).get_absolute_url() if pk else None

    return format_html('<div class="prose" dir="auto">{}</div>', to_html(text, target))


@register.filter(name="markdown")
def markdown_without_queries(text: str, project_id: int | None = None) -> SafeString:
    """For lists: each `[[link]]` is resolved when it is followed."""

    def target(link: str) -> str:
        return "/memories/link/?" + urlencode({"to": link, "from": project_id or ""})

    return format_html('<div class="prose" dir="auto">{}</div>', to_html(text, target))


@register.simple_tag
def word_diff(old: object, new: object) -> SafeString:
    return diffs.word_diff(str(old), str(new))


@register.simple_tag
def badge(word: str, tone: str = "") -> SafeString:
    return format_html('<span class="badge {}">{}</span>', tone or _TONE_OF.get(word, ""), word)


@register.simple_tag
def memory_badges(memory: Memory) -> SafeString:
    """Whatever sets a memory apart from an active, observed, approved one."""
    usual = (Status.ACTIVE, Trust.OBSERVED, Review.APPROVED)
    words = [axis for axis in (memory.review, memory.status, memory.trust) if axis not in usual]
    words += [flag for flag in ("private", "pinned", "archived", "wrong", "raw") if getattr(memory, flag)]
    return format_html_join(" ", "{}", ((badge(word),) for word in words))


@register.filter
def ago(moment: dt.datetime | None) -> str:
    if not moment:
        return ""
    seconds = int((timezone.now() - moment).total_seconds())
    words = "just now"
    for unit, length in _UNITS:
        if count := abs(seconds) // length:
            amount = f"{count} {unit}{'s' * (count > 1)}"
            words = f"{amount} ago" if seconds > 0 else f"in {amount}"
            break
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(), f"{moment:%Y-%m-%d %H:%M} UTC", words
    )


@register.simple_tag
def copyable(text: str) -> SafeString:
    return format_html(
        '<div class="copyable"><pre><code>{}</code></pre>'
        '<button type="button" class="small" data-copy>Copy</button></div>',
        text,
    )


@register.simple_tag(takes_context=True)
def nav_link(context: Any, path: str, label: str) -> SafeString:
    here = context["request"].path
    current = here == path or (path != "/" and here.startswith(path))
    return format_html('<a href="{}" aria-current="{}">{}</a>', path, "page" if current else "false", label)


@register.simple_tag(takes_context=True)
def review_count(context: Any) -> int:
    return queue.count(context["request"].actor)
