"""Where a value ends. A generated password may hold any quote or sign, so no single character ends it."""

from collections import namedtuple

from memories.redaction.values import compiled, is_random

# Not `typing.NamedTuple`: importing `typing` would cost a hook several milliseconds.
Value = namedtuple("Value", ["start", "end", "text", "quote"])

_LONGEST = 512
_LOOK_BACK = 200
_QUOTES_TRIED = 6
_OPENING = r"""(?:[bruN@]|\$(?='))?(\\?(?:\"\"\"|["'`]))"""
# What may follow a closing quote.
_AFTER_QUOTE = (
    r"""[,;.:?!)\]}>/*]{0,6}(?:\s|$|\\[nr])|[,;)\]}>]{1,4}\\?["'<{]"""
    r"""|[,;&.][A-Za-z_]{2,30}[=:(]|["'`](?:\s|$)"""
)
# The next parameter of a query or a connection string, the next line of an escaped text, or a closing tag.
_NEXT_FIELD = (
    r"(?:&amp;|[&;,]|\\r\\n|\\n)(?:[a-z][a-z_]{1,29}|(?:[A-Z][a-z]{2,12} ?){1,3}|[A-Z][A-Z_]{3,29})(?:=|: )"
    r"|</[a-z]{2}"
)
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}


def _open_quote(text: str, at: int) -> str:
    """The quote that the line opened before this place and has not closed, as in `-e "PASSWORD=`."""
    line = text[max(at - _LOOK_BACK, 0) : at].rpartition("\n")[2]
    # An apostrophe within a word opens nothing.
    line = compiled(r"(?<=[a-z])'(?=[a-z])").sub("", line)
    return max((quote for quote in "\"'`" if line.count(quote) % 2), key=line.rfind, default="")


def _trimmed(word: str) -> str:
    """Without the punctuation of the sentence or the code around it."""
    for _ in range(6):
        last = word[-1:]
        is_unopened = last in _CLOSERS and word.count(last) > word.count(_CLOSERS[last])
        if not (is_unopened or last in tuple(".,;:\\") or (last in tuple("\"'`") and word.count(last) % 2)):
            break
        word = word[:-1]
    return word


def bare_at(text: str, start: int) -> Value:
    word = compiled(r"[^\s\u3000-\u303f\uff00-\uff0f]*").match(text, start, start + _LONGEST)[0]  # type: ignore[index]
    is_cut = len(word) == _LONGEST
    ends = [len(word)]
    if (field := compiled(_NEXT_FIELD).search(word)) and not (0 < field.start() < 3 and is_random(word)):
        ends.append(field.start())
    if ("\\n" in word or not set(word).isdisjoint("\"'`")) and (quote := _open_quote(text, start)):
        closing = compiled(rf"\\?{quote}(?:{_AFTER_QUOTE})|\\n(?=[A-Za-z_]{{3}}|\\|$)").search(word)
        ends += [closing.start()] if closing else []
    if is_cut and len(ends) == 1:
        return Value(start, None, word, "")
    word = _trimmed(word[: min(ends)])
    return Value(start, start + len(word), word, "")


def _quoted(text: str, start: int, quote: str) -> Value | None:
    line = text[start : start + _LONGEST].partition("\n")[0]
    closings = [found.start() for found in compiled(quote.replace("\\", r"\\")).finditer(line)]
    first = next((at for at in closings if line[at - 1 : at] != "\\"), None)
    for at in closings[:_QUOTES_TRIED]:
        if first is not None and at > first and not is_random(line[:at]):
            continue
        is_escaped = line[at - 1 : at] == "\\" and at != closings[-1]
        if not is_escaped and compiled(_AFTER_QUOTE).match(text, start + at + len(quote)):
            return Value(start, start + at, line[:at], quote)
    if first is None or is_random(line.partition(" ")[0]):
        return None
    return Value(start, start + first, line[:first], quote)


def value_at(text: str, start: int) -> Value:
    """The quoted or bare value that starts here. Its `end` is None if it is very long: see `span`."""
    if opening := compiled(_OPENING).match(text, start):
        if quoted := _quoted(text, opening.end(), opening[1]):
            return quoted
        start = opening.end() if opening.end() == start + len(opening[1]) else start
    return bare_at(text, start)


def span(text: str, value: Value) -> tuple[int, int]:
    # Only a value that is to be masked is read to its end, or a long word full of keys would take quadratic time.
    if value.end is None:
        return value.start, compiled(r"""[^\s"'`<]*""").match(text, value.start + _LONGEST).end()  # type: ignore[union-attr]
    return value.start, value.end
