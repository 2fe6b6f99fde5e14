"""Text that was saved in one of the code pages from before Unicode."""

import re

from memories import frontmatter
from memories.redaction import mask

WESTERN = "cp1252"

# These open with plain letters, and would pass for text.
_NOT_TEXT = {b"%PDF-": "a PDF", b"{\\rtf": "an RTF document", b"%!PS": "a PostScript file"}
# A byte that stands alone is a sign, such as £ or °, and says nothing about the language.
_IN_A_WORD = re.compile(rb"[A-Za-z\x80-\xff][\x80-\x90\x98-\xff]|[\x80-\x90\x98-\xff][A-Za-z]")
_NAME_CODE_PAGES = ("cp437", "cp850", "cp852")


def decode(data: bytes, encoding: str = "") -> tuple[str, str]:
    """The text, and the code page if it had to be guessed. `encoding` is for a file that is not Unicode."""
    start = data[:64].removeprefix(b"\xef\xbb\xbf").lstrip()
    if kind := next((kind for magic, kind in _NOT_TEXT.items() if start.startswith(magic)), None):
        raise ValueError(f"not text: it is {kind}; save it as Markdown or plain text")
    if not _is_in_a_code_page(data, ask_more=not encoding):
        return frontmatter.decode(data), ""
    page = encoding or (_detected(data) if _IN_A_WORD.search(data) else WESTERN)
    if not page:
        return frontmatter.decode(data), WESTERN
    try:
        text = data.decode(page)
    except UnicodeError:
        raise ValueError(f"not text in UTF-8 or {page}; save it as UTF-8, or name its --encoding") from None
    return frontmatter.without_binary(text), "" if encoding else page


def warning(page: str, text: str) -> str:
    """A few words fit several code pages. A person who sees them can tell at once."""
    words = re.findall(r"\w{0,12}[^\0-\x7f]{1,12}\w{0,12}", mask(text[:10_000]))[:3]
    shown = f" ({' '.join(words)})" if words else ""
    return f"not UTF-8, so read as {page}{shown}; if that is wrong, name its --encoding or save it as UTF-8"


def _is_in_a_code_page(data: bytes, *, ask_more: bool) -> bool:
    """With `ask_more`, not so for a UTF-8 file into which another editor wrote a few bytes."""
    if data.isascii() or b"\0" in data or frontmatter.encoding_of(data) != "utf-8":
        return False
    text = data.decode(errors="surrogateescape")
    stray = len(re.findall("[\udc80-\udcff]", text))
    if not stray or not ask_more:
        return bool(stray)
    sound = len(re.findall("[^\0-\x7f\udc80-\udcff]", text))
    # Chinese and Japanese code pages spell valid UTF-8 by chance, but leave their stray bytes in runs.
    return not sound or (stray > sound and bool(re.search("[\udc80-\udcff]{2}", text)))


def _detected(data: bytes) -> str:
    try:
        from chardetng_py import detect
    except ImportError:
        return ""
    page = detect(data[:1_000_000]).lower().replace("windows-", "cp").replace("ibm", "cp")
    return {"shift_jis": "cp932", "euc-kr": "cp949"}.get(page, page)


def member_name(name: bytes) -> str:
    """A name in a zip that does not say it is UTF-8. Windows writes it in the machine's DOS code page."""
    try:
        return name.decode()  # As macOS writes it.
    except UnicodeError:
        pass
    for page in _NAME_CODE_PAGES:
        text = name.decode(page)
        is_latin = all(char.isascii() or (char.isalpha() and char < "ƀ") for char in text)
        if is_latin and not re.search(r"[^\0-\x7f]{4}", text):
            return text
    return name.decode(_detected(name) or "cp850", errors="replace")
