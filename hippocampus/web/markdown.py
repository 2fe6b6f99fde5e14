"""A memory's Markdown as HTML. The text is untrusted: no raw HTML passes, and no image is fetched."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import nh3
from django.utils.html import escape, format_html, urlize
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from memories.links import LINK

# The address that a `[[link]]` leads to, or None while it dangles.
LinkTarget = Callable[[str], str | None]

_WEB_ADDRESS = re.compile(r"https?://[^\s<>]{1,2000}")
_cleaner = nh3.Cleaner(
    tags={
        *("a", "blockquote", "br", "code", "em", "hr", "li", "ol", "p", "pre", "s", "span", "strong", "ul"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "table", "tbody", "td", "th", "thead", "tr"),
    },
    attributes={"a": {"href", "title"}, "ol": {"start"}, "span": {"title"}},
    allowed_classes={"a": {"wikilink"}, "span": {"dangling"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="noopener noreferrer nofollow",
)


def _parse_wikilink(state: StateInline, silent: bool) -> bool:
    match = LINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        token = state.push("wikilink", "", 0)
        token.info = match[1].strip()
        token.content = (match[2] or "").strip() or token.info
    state.pos = match.end()
    return True


def _wikilink(renderer: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    token = tokens[at]
    if address := env["target"](token.info):
        return format_html('<a class="wikilink" href="{}">{}</a>', address, token.content)
    return format_html('<span class="dangling" title="No memory has this name yet">{}</span>', token.content)


def _image(renderer: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    token = tokens[at]
    return format_html('<a href="{}">Image: {}</a>', token.attrs["src"], token.content or token.attrs["src"])


def _text(renderer: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    text = tokens[at].content
    if "://" not in text or (at and tokens[at - 1].type == "link_open"):
        return escape(text)
    parts, end = [], 0
    for match in _WEB_ADDRESS.finditer(text):
        parts += [escape(text[end : match.start()]), urlize(match[0], autoescape=True)]
        end = match.end()
    return "".join(parts) + escape(text[end:])


_parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_parser.inline.ruler.before("link", "wikilink", _parse_wikilink)
_parser.add_render_rule("wikilink", _wikilink)
_parser.add_render_rule("image", _image)
_parser.add_render_rule("text", _text)


def to_html(text: str, target: LinkTarget) -> SafeString:
    return mark_safe(_cleaner.clean(_parser.render(text, {"target": target})))
