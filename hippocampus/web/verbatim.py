"""Text as an agent would read it. Rendered Markdown can hide words, and a reviewer must see them all."""

import re

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

# Control and tag characters, direction overrides, zero-width spaces, and the variation selectors that no emoji uses.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufe00-\ufe0d\ufeff\U000e0000-\U000e01ef]+"
)
_CODE = re.compile(r"(?<!`)`([^`\n]{1,400})`(?!`)")
_FENCE = re.compile(r"^```([^`\n]*)$\n?", re.MULTILINE)


def revealed(text: str) -> SafeString:
    """Escaped for HTML, with a sign in place of each run of invisible characters."""

    def sign(run: re.Match[str]) -> str:
        more = f" and {len(run[0]) - 1} more" if len(run[0]) > 1 else ""
        return f'<span class="badge bad">hidden U+{ord(run[0][0]):04X}{more}</span>'

    return mark_safe(_INVISIBLE.sub(sign, escape(text)))


def verbatim(text: str) -> SafeString:
    prose, *rest = _FENCE.split(revealed(text.strip()))
    html = [_CODE.sub(r"<code>\1</code>", prose)]
    for at, (label, stretch) in enumerate(zip(rest[::2], rest[1::2], strict=True)):
        shown = f'<span class="badge">{label}</span>\n{stretch}' if label.strip() else stretch
        html.append(_CODE.sub(r"<code>\1</code>", shown) if at % 2 else f"<pre>{shown.rstrip()}</pre>")
    return mark_safe(f'<div class="plain-text" dir="auto">{"".join(html)}</div>')
