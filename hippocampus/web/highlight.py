"""Marking what a search matched."""

import re
from collections.abc import Collection

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from memories.search.terms import WORD, terms

_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af"
_UNSPACED_TERM = re.compile(f"[{_UNSPACED}]+")
_SNIPPET_CHARS = 280
_LEAD_CHARS = 80
# Heading signs, fences and link brackets say nothing in a one-paragraph snippet.
_MARKUP = re.compile(r"^#{1,6} |^```\w*|\[\[|\]\]|\*\*|`", re.MULTILINE)


class Highlighter:
    def __init__(self, matched: Collection[str] = (), query: str = "") -> None:
        """`matched` are index terms. The query's last one may be a word that is still being typed."""
        self._matched = set(matched)
        self._unfinished = tuple(
            term for term in terms(query)[-2:] if term in self._matched and len(term) > 1
        )

    def _is_match(self, word: str) -> bool:
        return any(term in self._matched or term.startswith(self._unfinished) for term in terms(word))

    def _spans(self, text: str) -> list[tuple[int, int]]:
        if not self._matched:
            return []
        found = [word.span() for word in WORD.finditer(text) if self._is_match(word[0])]
        for term in filter(_UNSPACED_TERM.fullmatch, self._matched):
            found += [match.span() for match in re.finditer(term, text)]
        joined: list[tuple[int, int]] = []
        for start, end in sorted(found):
            # `node-07` reads as one match, though it is two words.
            if joined and text[joined[-1][1] : start] in ("", "-", "_", ".", "/", ":"):
                start, earlier_end = joined.pop()
                end = max(end, earlier_end)
            joined.append((start, end))
        return joined

    def marked(self, text: str) -> SafeString:
        html, position = [], 0
        for start, end in self._spans(text):
            html += [escape(text[position:start]), f"<mark>{escape(text[start:end])}</mark>"]
            position = end
        return mark_safe("".join(html) + escape(text[position:]))

    def snippet(self, text: str) -> SafeString:
        """A few lines from around the first match."""
        text = " ".join(_MARKUP.sub("", text[:2000]).split())
        first = next(iter(self._spans(text)), (0, 0))[0] if len(text) > _SNIPPET_CHARS else 0
        start = 0 if first < 2 * _LEAD_CHARS else text.find(" ", first - _LEAD_CHARS, first) + 1 or first
        end = start + _SNIPPET_CHARS
        return self.marked("…" * bool(start) + text[start:end] + "…" * (end < len(text)))
