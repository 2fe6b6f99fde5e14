"""Separates what a person wrote from what they pasted, and from what a program put in their turn."""

import re
from functools import lru_cache

from .cues import speech, trouble
from .words import fold

_QUERY = re.compile(r"<user_query>(.*?)</user_query>", re.DOTALL)
_EDITOR_CONTEXT = re.compile(r"\A.*^## My request for Codex:$", re.DOTALL | re.MULTILINE)
# Agents and editors wrap their additions in tags, as our own recall does.
_OPENING_TAG = re.compile(
    r"<([a-zA-Z]+[_-][\w-]{1,40})(?:\s[^<>]{0,400})?>|^<([a-zA-Z]{3,40})(?:\s[^<>]{0,400})?>", re.MULTILINE
)
_UNCLOSED = re.compile(r"<(?:hippocampus|system-reminder)\b.*", re.DOTALL)
_FENCED = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)", re.DOTALL)
_RULED_OFF = re.compile(r"^-{3,}[^\n]*\n.*?^-{3,}[^\n]*$", re.DOTALL | re.MULTILINE)
_LONG_QUOTATION = re.compile(r"[\"“][^\"“”]{60,}[\"”]")
_PROGRAM_TEXT = (
    "This session is being continued from",
    "Caveat: The messages below",
    "# AGENTS.md instructions",
)
_NOT_PROSE = re.compile(
    r"\s*(?:>|\$ |//|/\*|#|\||at \S+ \(|File \"|Traceback|\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d:|"
    r"\[Request interrupted|\[?(?:INFO|WARN|WARNING|DEBUG|ERROR|FATAL)\b|npm (?:ERR|WARN)|"
    r"(?:E +)?[\w.]*(?:Error|Exception):|/\w+$)|.*[{};]$"
)
_INTRODUCTION = re.compile(r"([^\n:]{1,200}):(?=\s)")


def without_injections(text: str) -> str:
    if text.startswith(_PROGRAM_TEXT):
        return ""
    text = "\n".join(_QUERY.findall(text)) or _EDITOR_CONTEXT.sub("", text)
    return _UNCLOSED.sub("", _without_tagged(text)).strip()


def _without_tagged(text: str) -> str:
    kept, position, never_closed = [], 0, set()
    for tag in _OPENING_TAG.finditer(text):
        closing = f"</{tag[1] or tag[2]}>"
        if tag.start() < position or closing in never_closed:
            continue
        if (end := text.find(closing, tag.end())) < 0:
            never_closed.add(closing)
        else:
            kept.append(text[position : tag.start()])
            position = end + len(closing)
    return "".join(kept) + text[position:]


def without_code(text: str) -> str:
    return _FENCED.sub("\n", text)


@lru_cache(maxsize=128)
def own_words(text: str) -> str:
    if speech.RELAYS_ANOTHER.match(fold(text[:200])):
        return ""
    paragraphs = text.split("\n\n")
    if len(paragraphs) > 2 and len(paragraphs[0]) < 120 and speech.PASTE_HEADING.search(fold(paragraphs[0])):
        text = paragraphs[-1]
    for introduction in _INTRODUCTION.finditer(text):
        if speech.PASTE_INTRODUCTION.search(fold(introduction[1])):
            text = text[: introduction.end()] + "\n\n" + _after_the_paste(text[introduction.end() :].strip())
            break
    text = _LONG_QUOTATION.sub("\n", _RULED_OFF.sub("\n", without_code(text)))
    return "\n".join(line for line in text.splitlines() if _is_prose(line)).strip()


def _is_prose(line: str) -> bool:
    is_a_note_on_an_error = trouble.NAMED_ERROR.match(line) and trouble.FIX_TOLD.search(fold(line))
    return bool(is_a_note_on_an_error) or not _NOT_PROSE.match(line)


def _after_the_paste(text: str) -> str:
    """A paste that is marked off ends at its mark. Any other may run to the end of the turn."""
    if text.startswith(("```", '"""', "---", ">")):
        return text
    return re.split(r"[\"”]", text[1:], maxsplit=1)[1:][0] if re.match(r"[\"“][^\"”]*[\"”]", text) else ""
