"""Checks a model's draft against the dialogue that it was drawn from."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from connectors.formats.transcripts import Turn
from memories.redaction import mask

from . import errors
from .findings import Finding, Kind
from .own_words import without_code
from .reminding import Known, text_of
from .words import clip, names, storable, with_parts

# What a model may call a draft, and what it is then stored as.
DRAFT_KINDS: dict[str, Kind] = {
    "rule": "rule",
    "decision": "decision",
    "gotcha": "gotcha",
    "fact": "fact",
    "preference": "preference",
    "change": "decision",
}
DESCRIPTION_CHARS = 300
BODY_CHARS = 2_000
_QUOTES = 5
_QUOTE_CHARS = 350
_TRIGGERS_OF_A_KIND = 3
# "Yes" agrees to something, and lays nothing down.
_OWN_WORDS_CHARS = 12
_SPEAKERS = {"user": "Person", "assistant": "Agent", "tool": "Output"}
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_THOUSANDS = re.compile(r"(?<=\d)[,_](?=\d{3}\b)")
_ELLIPSIS = re.compile(r"\[?(?:…|\.{3})\]?")
# Two capitals, as in "UI" or "PRs", shorten a common word. They name nothing that a model could make up.
_SHORTHAND = re.compile(r"[A-Z]{2}s?")
_PLAIN_PATH = re.compile(r"[\w.@][\w.@/+-]*")


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def _plain(text: str) -> str:
    """Its letters and digits: a model that copies a passage drops Markdown and straightens quotes."""
    return "".join(_tokens(text))


def _holds(plain_text: str, quote: str) -> bool:
    pieces = [piece for piece in map(_plain, _ELLIPSIS.split(quote)) if piece]
    at = 0
    for piece in pieces:
        if (at := plain_text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return bool(pieces)


class Source:
    """The words and numbers of a text that a note was written from."""

    def __init__(self, text: str) -> None:
        self._words, self._run_together = set(_tokens(with_parts(text))), _plain(text)
        numbers = set(_numbers(text))
        # "Python 3.11", said of 3.11.7.
        self.numbers = numbers | {number.rpartition(".")[0] for number in numbers}

    def has(self, word: str) -> bool:
        # "macOS" is borne out by `MacOSNotarize`. A shorter word would be found inside anything.
        stem = word.removesuffix("s")
        return word in self._words or stem in self._words or (len(stem) > 3 and stem in self._run_together)


def _numbers(text: str) -> list[str]:
    return _NUMBER.findall(_THOUSANDS.sub("", text))


def unfounded(note: str, *sources: Source) -> list[str]:
    """The names and numbers of a note that none of its sources has."""
    missing = [
        name
        for name in names(note)
        if not _SHORTHAND.fullmatch(name)
        and not all(any(source.has(word) for source in sources) for word in _tokens(name))
    ]
    return missing + [one for one in _numbers(note) if not any(one in source.numbers for source in sources)]


def text_in(answer: dict[str, Any], field: str) -> str:
    value = answer.get(field)
    return mask(storable(value)).strip() if isinstance(value, str) else ""


def _texts_in(answer: dict[str, Any], field: str) -> list[str]:
    values = answer.get(field)
    found = (text_in({field: value}, field) for value in (values if isinstance(values, list) else [values]))
    return list(filter(None, found))


def numbered(shown: Sequence[Known], numbers: Any) -> list[Known]:
    """Those that an answer names by their number, which counts from 1."""
    named = set(map(str, numbers)) if isinstance(numbers, list) else set()
    return [one for at, one in enumerate(shown, 1) if str(at) in named]


class Evidence:
    def __init__(self, dialogue: Sequence[Turn], known: Sequence[Known] = ()) -> None:
        self._known = known
        texts = [turn.whole_text for turn in dialogue]
        # The model is told the branch, whose name is often the only place that has the ticket's.
        self._whole = "\n".join((*texts, *dict.fromkeys(turn.branch for turn in dialogue)))
        self._turns = list(zip(dialogue, map(_plain, texts), strict=True))

    @cached_property
    def _said(self) -> Source:
        return Source(self._whole)

    def finding(self, note: Any) -> Finding:
        """Raises ValueError, with the reason, unless the dialogue bears the note out."""
        note = note if isinstance(note, dict) else {}
        kind, quotes = text_in(note, "kind").lower(), _texts_in(note, "quotes")[:_QUOTES]
        description, body = clip(text_in(note, "description"), DESCRIPTION_CHARS), text_in(note, "body")
        if kind not in DRAFT_KINDS or not (description and quotes) or not 0 < len(body) <= BODY_CHARS:
            raise ValueError("a draft lacks its kind, description, body or quotes, or is too long")
        quoted = {quote: self._turn_with(quote, description) for quote in quotes}
        outdated = numbered(self._known, note.get("outdates"))
        if missing := unfounded(f"{description}\n{body}", self._said, *map(Source, map(text_of, outdated))):
            raise ValueError(f"“{description}” names {missing[0]}, which the session does not")
        said = [(quote, turn) for quote, turn in quoted.items() if turn.role == "user"]
        if kind in ("rule", "preference") and not any(_is_typed(quote, turn) for quote, turn in said):
            raise ValueError(f"“{description}” is a {kind} without the person's own words")
        last = max(quoted.values(), key=lambda turn: turn.at.timestamp() if turn.at else 0)
        return Finding(
            DRAFT_KINDS[kind],
            body,
            "\n".join(
                f"{_SPEAKERS[turn.role]}: {clip(quote, _QUOTE_CHARS)}" for quote, turn in quoted.items()
            ),
            at=last.at,
            triggers=tuple(self._triggers(note)),
            branch=last.branch if note.get("branch_only") is True else "",
            inferred=not any(len(quote.encode()) >= _OWN_WORDS_CHARS for quote, _ in said),
            description=description,
            only_corrects=kind == "change",
            until_now=clip(text_in(note, "until_now"), DESCRIPTION_CHARS),
            outdates=tuple(one["id"] for one in outdated),
        )

    def _turn_with(self, quote: str, description: str) -> Turn:
        """The first turn that has it: a person who pastes the agent's words back has not said them."""
        for turn, plain_text in self._turns:
            if _holds(plain_text, quote):
                return turn
        raise ValueError(f"“{description}” quotes “{clip(quote, 80)}”, which the session does not have")

    def _triggers(self, note: dict[str, Any]) -> Iterator[dict[str, str]]:
        """One that the dialogue does not bear out is left off, and the note stays."""
        for path in _texts_in(note, "files")[:_TRIGGERS_OF_A_KIND]:
            if _PLAIN_PATH.fullmatch(path) and path in self._whole and len(path) <= 200:
                yield {"kind": "file", "pattern": path.removeprefix("./")}
        for command in _texts_in(note, "commands")[:_TRIGGERS_OF_A_KIND]:
            # A program's name alone would warn at its every use.
            if command in self._whole and 2 <= len(command.split()) <= 6 and command.isprintable():
                yield {"kind": "command", "pattern": clip(command, 200)}
        if (error := text_in(note, "error")) and error in self._whole:
            yield from errors.stable_trigger(error)


def _is_typed(quote: str, turn: Turn) -> bool:
    typed = "\n".join(line for line in without_code(turn.text).splitlines() if not line.startswith(">"))
    return len(quote.encode()) >= _OWN_WORDS_CHARS and _holds(_plain(typed), quote)
