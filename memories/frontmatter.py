"""Reads and writes Markdown files with front matter. Standard library only: the client uses it too.

Most front matter in the wild is not valid YAML (`globs: **/*`, a bare colon in a description), and YAML
turns `no` or `1.10` into something the author did not write. So this reads it line by line, as text.
"""

import codecs
import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from memories import field_table
from memories.field_table import Kind, Use

_BOMS = (  # UTF-32 first: its little-endian mark starts with UTF-16's.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SAMPLE_BYTES = 4096
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# What another code page looks like when it is read as Windows-1252: accents in a row, or a sign inside a word.
_GARBLED = re.compile(r"[\xa1-\xff]{4}|[a-z\xe0-\xff][£¥³¹¾¿][a-z\xe0-\xff]")
# These keys hold words or patterns, so a ` #` in them starts a comment. In a description it is text.
_PLAIN_KEYS = (
    *field_table.names(Use.EXPORT, Kind.CHOICE, Kind.FLAG, Kind.DAY, Kind.TIME),
    *("project", "metadata", "date", "globs", "paths", "applyto", "alwaysapply", "trigger"),
)
_PROSE_KEYS = ("name", "title", "description", "summary", "status_note", "evidence", "origin", "tags", "tag")
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*)?$|\s#[^\W\d].*", re.DOTALL)
_OPENING = re.compile(r"\ufeff?\s*+---[ \t]*+(\r\n|\n|\r)")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*+(?:\n|\Z)", re.MULTILINE)
_ENTRY = re.compile(r"""\s*+["']?(\w[\w .-]{0,80}?)["']?[ \t]{0,40}:(?!//)(.*)""", re.DOTALL)
_BLOCK_SCALAR = re.compile(r"[|>][+\-\d]{0,2}(?:\s+#.*)?")
_FLOW_TOKEN = re.compile(r""""(?>(?:[^"\\]|\\.)*)"?|(?<!\w)'[^']*+'|[^"'\[\]{},]++|.""", re.DOTALL)
# What YAML cannot hold in a one-line string, and JSON leaves unescaped.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_MAX_DEPTH = 8


def encoding_of(head: bytes) -> str:
    """The Unicode encoding that a file's first bytes show; UTF-8 when they show none."""
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    head = head[:_SAMPLE_BYTES]
    if b"\0" not in head:
        return "utf-8"
    zeros = [head[offset::4].count(0) for offset in range(4)]
    if zeros[3] * 4 == len(head) and zeros[2] > zeros[0]:
        return "utf-32-le"
    if zeros[0] * 4 == len(head) and zeros[1] > zeros[3]:
        return "utf-32-be"
    even, odd = zeros[0] + zeros[2], zeros[1] + zeros[3]
    if max(even, odd) * 40 < len(head) or min(even, odd) * 3 > max(even, odd):
        return "utf-8"
    return "utf-16-le" if odd > even else "utf-16-be"


def decode(data: bytes) -> str:
    """The text of a file, however an editor saved it. Raises ValueError for what is not text."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if not encoding.startswith("utf-8"):
            raise ValueError(f"not text: binary data, or {encoding} damaged at byte {error.start}") from None
        text = _decode_legacy(data.removeprefix(codecs.BOM_UTF8), error.start)
    if "\0" in text:
        raise ValueError("not text: the file is binary (it holds NUL bytes)")
    return text.removeprefix("\ufeff")


def _decode_legacy(data: bytes, position: int) -> str:
    # Stray bytes are read one by one, so the UTF-8 parts of a file that two editors wrote stay right.
    text = data.decode("utf-8", "surrogateescape")
    try:
        text = re.sub(
            "[\udc80-\udcff]+", lambda m: m[0].encode("utf-8", "surrogateescape").decode("cp1252"), text
        )
    except UnicodeDecodeError:
        raise ValueError(
            f"not text: binary, or an unknown encoding (byte {position}); save it as UTF-8"
        ) from None
    if _GARBLED.search(without_binary(text)):
        raise ValueError(f"not text in UTF-8 or Windows-1252 (byte {position}); save it as UTF-8")
    return text


def without_binary(text: str) -> str:
    if _CONTROL.search(text):
        raise ValueError("not text: the file is binary (it holds control bytes)")
    return text


def split(text: str) -> tuple[dict[str, Any], str]:
    """The front matter, with lower-case keys, and the body. A text without any is all body."""
    opening = _OPENING.match(text)
    if not opening:
        return {}, text
    rest = text[opening.end() :]
    if opening[1] != "\n":
        rest = rest.replace(opening[1], "\n")
    closing = _CLOSING.search(rest)
    if not closing:
        return {}, text
    lines = without_colours(rest[: closing.start()]).split("\n")
    first = next((line for line in lines if _is_content(line)), "")
    if any(lines) and (not _ENTRY.match(first) or _is_sentence(first, lines)):
        return {}, text  # Prose between two horizontal rules.
    fields: dict[str, Any] = {}
    for key, value in _mapping(lines, 0).items():
        if key == "metadata" and (isinstance(value, dict) or not value):
            fields.update({name.lower(): item for name, item in (value or {}).items()})
        else:
            fields[key] = value
    # Exactly the two line ends that `render` puts around a body.
    return fields, rest[closing.end() :].removeprefix("\n").removesuffix("\n")


def _is_sentence(first: str, lines: list[str]) -> bool:
    """`Note: the queue stalls at night.` has a colon, but so has prose."""
    keys = [entry[1] if (entry := _ENTRY.match(line)) else "" for line in lines if _is_content(line)]
    if any(key.lower() in (*_PROSE_KEYS, *_PLAIN_KEYS) for key in keys):
        return False
    value = first.partition(":")[2].strip()
    is_closed = value.endswith((".", "!", "?", "。"))
    if keys[0].islower():
        return is_closed and len(keys) == 1
    return is_closed or len(value.split()) > 3 or keys[0].count(" ") > 1


def render(fields: Mapping[str, Any], metadata: Mapping[str, Any], body: str) -> str:
    """A note in Claude Code's shape, which `split` reads back exactly. A value of None is left out."""
    lines = [f"{key}: {_quoted(value)}" for key, value in fields.items() if value is not None]
    nested = [f"  {key}: {_quoted(value)}" for key, value in metadata.items() if value is not None]
    if nested:
        lines += ["metadata:", *nested]
    return "\n".join(["---", *lines, "---", "", body, ""])


def without_colours(text: str) -> str:
    """Text copied from a terminal carries its colour codes, which hide the bullet or key after them."""
    return re.sub(r"\x1b\[[\d;]{0,20}m", "", text)


def split_commas(text: str) -> list[str]:
    """The items of `a, "b, c", *.{d,e}`: commas inside quotes and brackets do not separate."""
    items: list[list[str]] = [[]]
    for token, depth in _flow_tokens(text):
        if token == "," and depth <= 0:
            items.append([])
        else:
            items[-1].append(token)
    return [_scalar(item) for tokens in items if (item := "".join(tokens).strip())]


def _quoted(value: Any) -> str:
    return _UNPRINTABLE.sub(lambda m: f"\\u{ord(m[0]):04x}", json.dumps(value, ensure_ascii=False))


def _is_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _mapping(lines: list[str], depth: int) -> dict[str, Any]:
    entries: list[tuple[str, str, list[str]]] = []
    margin = 0
    for line in lines:
        entry = _ENTRY.match(line)
        if entry and (not entries or _indent(line) <= margin or _is_stray_key(entry, entries[-1][1])):
            margin = _indent(line)
            entries.append((entry[1].strip().lower(), entry[2].strip(), []))
        elif entries and not (line.lstrip().startswith("#") and _indent(line) <= margin):
            entries[-1][2].append(line)
    return {key: _value(*_without_comments(key, value, below), depth) for key, value, below in entries}


def _without_comments(key: str, value: str, below: list[str]) -> tuple[str, list[str]]:
    def cut(text: str) -> str:
        start = text.strip().removeprefix("- ")[:1]
        if start in ("[", '"', "'"):
            closed = re.search(r"""[\]"'](\s+#[^\]"']*)$""", text)
            return text[: closed.start(1)] if closed else text
        return _COMMENT.sub("", text).rstrip()

    if key in ("tags", "tag"):  # `#ops` is a tag, and `# ops` a comment.
        return re.sub(r"(?:^|\s)# .*", "", value), below
    if key not in _PLAIN_KEYS:
        return value, below
    return cut(value), below if key == "metadata" else [cut(line) for line in below]


def _is_stray_key(entry: re.Match[str], value_above: str) -> bool:
    """A key indented by mistake, below a value that is already complete."""
    is_open = value_above[:1] in "|>[{" or (value_above[0] in "\"'" and value_above[-1] != value_above[0])
    return not is_open and entry[1].islower() and " " not in entry[1] and entry[2].startswith(" ")


def _value(value: str, below: list[str], depth: int) -> Any:
    if _BLOCK_SCALAR.fullmatch(value):
        block = textwrap.dedent("\n".join(below)).strip()
        return block if value[0] == "|" else "\n".join(p.replace("\n", " ") for p in block.split("\n\n"))
    content = [line.strip() for line in below if _is_content(line)]
    if not value and content:
        if content[0].startswith("- ") or content[0] == "-":
            return [_scalar(line.removeprefix("-").strip()) for line in content if line != "-"]
        entry = _ENTRY.match(content[0])
        if entry and " " not in entry[1] and depth < _MAX_DEPTH:
            return _mapping(below, depth + 1)
    value = " ".join([value, *content]).strip()
    return _flow(value) if value[:1] + value[-1:] in ("[]", "{}") else _scalar(value)


def _flow_tokens(text: str) -> Iterator[tuple[str, int]]:
    depth = 0
    for match in _FLOW_TOKEN.finditer(text):
        depth += (match[0] in "[{") - (match[0] in "]}")
        yield match[0], depth


def _flow(value: str) -> Any:
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        inner = value[1:-1]
    if value.startswith("[[") or any(depth < 0 for _, depth in _flow_tokens(inner)):
        return value  # A wiki link, or "[draft] see [1]".
    items = split_commas(inner)
    if value[0] == "[":
        return items
    entries = [entry for item in items if (entry := _ENTRY.match(item))]
    if len(entries) < len(items):
        return value
    return {entry[1].lower(): _scalar(entry[2].strip()) for entry in entries}


def _scalar(value: str) -> str:
    quote = value[:1]
    if quote not in ('"', "'"):
        return value
    if quote == '"':
        try:
            text, end = json.JSONDecoder(strict=False).raw_decode(value)
            if not _is_content(value[end:]):
                return text
        except ValueError:
            pass  # Such as "C:\Users", read below as it stands.
    if len(value) < 2 or value[-1] != quote:
        return value
    inner = value[1:-1]
    if re.match(rf"[^{quote}]*[^\s\\{quote}]{quote}(?:, ?| .* ){quote}", inner):
        return value  # "one" or "other": the outer quotes belong to the text.
    return inner.replace('\\"', '"') if quote == '"' else inner.replace("''", "'")
