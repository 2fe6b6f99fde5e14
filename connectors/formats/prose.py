"""Markdown as plain words: a document's title, date and opening statement, and whether it only points elsewhere."""

import datetime as dt
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from connectors.formats.documents import text_of
from connectors.formats.splitting import Block, Section
from memories.redaction import mask
from memories.text import sentences

_POINT_CHARS = 200
_ENOUGH_CHARS = 60
_IMAGE = re.compile(r"!\[[^\]\n]{0,300}\](?:\([^)\n]{0,500}\)|\[[^\]\n]{0,100}\])")
_LINK = re.compile(r"\[([^\[\]\n]{0,300})\](?:\([^)\n]{0,500}\)|\[[^\]\n]{0,100}\])|\[\[([^\]\n]{1,300})\]\]")
_ROLE = re.compile(r"\{(?:ref|doc)\}`([^`<]{1,200}?)(?: <[^`>]{1,200}>)?`")  # A link in MyST.
_ADDRESS = re.compile(r"<?https?://[^\s>]+>?")
_CODE_OR_TAG = re.compile(
    r"(`[^`]{1,500}`)|<!--.{0,2000}?-->|</?[A-Za-z][\w-]*(?:\s[^<>]{0,500})?/?>", re.DOTALL
)
_MARKER = re.compile(r"^[ \t]*(?:(?:#{1,6}|>|[-*+•]|\d{1,3}[.)])[ \t]+)+(?:\[[ xX]\] )?", re.MULTILINE)
# `Status: draft`, `**Owner:** Ana`
_LABELLED = re.compile(r"[*_]{0,2}\w[\w ()/-]{0,24}[*_]{0,2}:[*_]{0,2}(?:\s|$)")
# What site generators read: MyST labels and directives, MDX imports, Liquid tags, admonitions.
_DIRECTIVE = re.compile(r"\([\w.-]+\)=|import .* from |export |\{[%{:]|:::|!!!|\[!\w+\]|\[[^\]]+\]: |\[TOC\]")
_WORD = re.compile(r"[\u2e80-\ud7af]|[^\W\u2e80-\ud7af]+")
_DAY_FORMATS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%Y %m %d", "%Y %B %d", "%Y %b %d")
_TOCTREE = re.compile(r"```\{toctree\}[^`]{0,20000}```")


def words(text: str) -> list[str]:
    """In a script without spaces, each character counts as a word."""
    return _WORD.findall(text)


def plain(text: str) -> str:
    text = _CODE_OR_TAG.sub(lambda match: match[1] or " ", _ROLE.sub(r"\1", mask(text[:4_000])))
    text = _LINK.sub(lambda match: match[1] or match[2] or "", _IMAGE.sub("", text))
    return " ".join(_MARKER.sub("", text).replace("**", "").split())


def shortened(text: str, limit: int = _POINT_CHARS) -> str:
    if len(text) <= limit:
        return text
    cut = text.rfind(" ", limit // 2, limit)
    return text[: cut if cut > 0 else limit - 1].rstrip(",;: ") + "…"


def title(header: dict[str, Any], found: list[Section]) -> str:
    """Empty where the first heading only names a section: it follows some prose, and has its like further down."""
    tops = list(dict.fromkeys(section.headings[0] for section in found if section.headings))
    heading = tops[0] if tops and not (tops[1:] and not found[0].headings and opening(found[:1])) else ""
    return plain(text_of(header.get("title")) or re.sub(r"\{#[\w-]+\}", "", heading))


def titled(name: str, point: str) -> str:
    if not point or point.casefold().startswith(name.casefold()):
        return shortened(point or name)
    return f"{name.rstrip('.:')}: {shortened(point)}"


def opening(found: Iterable[Section], *, spare_words: int = 3) -> str:
    """The first sentence that says something, with the next if it is short.

    A link with at most `spare_words` around it says nothing, though as a decision "Use [Redis](…)." does.
    """
    text = next((text for section in found for text in _statements(section.blocks, spare_words)), "")
    ends = sentences.ends(text[: _POINT_CHARS + 2], only_sure=True)
    if enough := [end for end in ends if end >= _ENOUGH_CHARS]:
        return text[: enough[0]]
    return text[: ends[-1]] if ends and len(text) > _POINT_CHARS and ends[-1] > 30 else text


def _statements(blocks: list[Block], spare_words: int) -> Iterator[str]:
    for block, following in pairwise([*blocks, Block("end", 0, "")]):
        if block.kind not in ("paragraph", "bullet_list", "ordered_list", "blockquote"):
            continue
        lines = list(filter(None, (_MARKER.sub("", line).strip() for line in block.text[:4_000].split("\n"))))
        text = _listed(block) if block.items else plain(block.text)
        is_unfinished = not text.rstrip("*_").endswith((".", "!", "?", "。"))
        introduces = following.items and is_unfinished and len(lines) == 1 and text.endswith((":", "because"))
        if not introduces and (not lines or _is_byline(lines) or _DIRECTIVE.match(lines[0])):
            continue
        if is_unfinished and following.items and not block.items:
            text = f"{text} {_listed(following)}"
        elif text.endswith(":") and following.kind == "fence" and following.text.count("\n") == 2:
            text = "{} `{}`".format(text, mask(following.text).split("\n")[1].strip())
        only_points = all(is_pointer(line, spare_words=spare_words) for line in lines)
        if len(words(text)) > (1 if text.endswith(".") else 2) and not only_points:
            yield text.rstrip(":")


def _is_byline(lines: list[str]) -> bool:
    """`Owner: Ana` is one, and `Chosen option: "Redis", because it is there.` is not."""
    most_words = 12 if len(lines) > 1 else 4
    is_short = all(_LABELLED.match(line) and len(words(plain(line))) <= most_words for line in lines)
    return plain(lines[0]).lower().startswith("status:") or (is_short and '"' not in lines[0])


def _listed(block: Block) -> str:
    return "; ".join(plain(item.text).rstrip(".;") for item in block.items[:8]) + "."


def day(text: str) -> str:
    """The day that a text opens with. 03/04/2024 gives none, as it could be either; 03.04.2024 is in April."""
    parts = re.findall(r"\d+|[A-Za-z]{3,}", plain(text))[:3]
    formats = list(_DAY_FORMATS)
    numbers = {int(part[:4]) for part in parts[:2] if part.isdecimal()}
    if len(numbers) == 1 or re.match(r"\d\d?\.\d\d?\.", plain(text)) or max(numbers, default=0) > 12:
        formats += ["%d %m %Y", "%m %d %Y"]
    for form in formats:
        with suppress(ValueError):
            return dt.datetime.strptime(" ".join(parts), form).date().isoformat()
    return ""


def _unlinked(line: str) -> str:
    return _ADDRESS.sub(" ", _LINK.sub(" ", _IMAGE.sub(" ", line)))


def is_pointer(line: str, *, spare_words: int = 3) -> bool:
    """A link, with no more than a few words around it."""
    line = _MARKER.sub("", line)
    rest = _unlinked(line)
    return rest != line and len(words(rest)) <= spare_words


def is_link_list(text: str) -> bool:
    """Nearly all of it is links, each with at most a line on what lies behind it."""
    rest = _TOCTREE.sub("", text)
    pointers, other_words = 3 * (rest != text), 0
    for line in rest.split("\n"):
        start = _MARKER.sub("", line).lstrip("|*_ ")
        is_entry = start != line.lstrip("*_ ") and _LINK.match(start) and len(words(_unlinked(start))) <= 25
        if is_entry or is_pointer(line, spare_words=1):
            pointers += 1
        else:
            other_words += len(words(_unlinked(line)))
    return pointers > 0 and other_words <= min(3 * (pointers - 1), 80)
