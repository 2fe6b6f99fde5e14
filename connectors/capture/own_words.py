"""Separates what a person wrote from what they pasted, and from what a program put in their turn."""

import re

_QUERY = re.compile(r"<user_query>(.*?)</user_query>", re.DOTALL)
_EDITOR_CONTEXT = re.compile(r"\A.*^## My request for Codex:$", re.DOTALL | re.MULTILINE)
# Agents and editors wrap their additions in tags, as our own recall does.
_OPENING_TAG = re.compile(
    r"<([a-zA-Z]+[_-][\w-]{1,40})(?:\s[^<>]{0,400})?>|^<([a-zA-Z]{3,40})(?:\s[^<>]{0,400})?>", re.MULTILINE
)
_UNCLOSED = re.compile(r"<(?:hippocampus|system-reminder)\b.*", re.DOTALL)
_FENCED = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)", re.DOTALL)
_PROGRAM_TEXT = (
    "This session is being continued from",
    "Caveat: The messages below",
    "# AGENTS.md instructions",
    "[Request interrupted",
)
# What people do not type into a prompt: headings, tables, quoting, logs, stack frames and code.
_NOT_TYPED = re.compile(
    r"\s*(?:[>#|]|\$ |//|/\*|\*\*|[-=]{3}|at \S+ \(|File \"|\[?\d{4}-\d\d-\d\d|\[?[A-Z]{4,}\b[\]:]?|\S+:\d+\b|"
    r"[\w.]*(?:Error|Exception):|[^\w\s\"'`“(*•@./-])|(?: {2}|\t)|.*[{};]$"
)
_QUOTATION = re.compile(r"[\"“][^\"“”]{60,}[\"”]")
_TYPED_CHARS = 1_200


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


def own_words(text: str) -> str:
    """What stands before the first sign of a paste, which may run to the end of the turn.

    A colon that ends a line is such a sign, and so is a turn longer than people type.
    """
    lines = []
    for line in _QUOTATION.sub("\n", without_code(text)).splitlines():
        if _NOT_TYPED.match(line):
            break
        lines.append(line)
        if line.rstrip().endswith(":"):
            break
    typed = "\n".join(lines).strip()
    return typed if len(typed) <= _TYPED_CHARS else typed.partition("\n")[0][:_TYPED_CHARS]
