"""Cuts Markdown into pieces that stand alone: each keeps its headings, and no block is cut in two."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from connectors.formats.documents import Entry, PastLimit, summary
from memories.frontmatter import without_colours
from memories.redaction import mask

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LINES = 50_000

_PIECE_CHARS = 2_000
_LIST_CHARS = 10_000
_LEAD_CHARS = 80
_ANNOUNCEMENT_CHARS = 1_000
_HEADING_CHARS = 200
_LABEL_WORDS = 6
_CODE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|(``?)[^`]{1,500}\2", re.MULTILINE | re.DOTALL)
_COMMENT = re.compile(r"\s*<!--.*?-->", re.DOTALL)
# What `init` and `export` write into an instruction file must not come back as new rules.
_OWN_MARKER = re.compile(r"<!-- hippocampus:(?:\w+:)?(start|end) -->")


@dataclass
class Block:
    kind: str  # A markdown-it token type, without its "_open".
    line: int
    text: str
    items: list["Block"] = field(default_factory=list)


@dataclass
class Section:
    headings: tuple[str, ...]
    blocks: list[Block] = field(default_factory=list)


@dataclass
class Piece:
    headings: tuple[str, ...]
    line: int
    text: str
    lead: str = ""

    @property
    def body(self) -> str:
        path = " > ".join(self.headings)
        return "\n\n".join(filter(None, [path and f"## {path}", self.lead, self.text]))

    def entry(self, origin: str, **fields: Any) -> Entry:
        path, body = " > ".join(self.headings), self.body
        topic = summary(mask(self.lead)) or (self.headings[-1] if self.headings else "")
        # Masked first: a summary cut inside a secret would keep a part that no longer looks like one.
        description = ": ".join(filter(None, [topic.rstrip(".:"), summary(mask(self.text))]))
        return Entry(
            {"description": description, "body": body, "origin": f"{origin}#L{self.line}", **fields}, path
        )


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Slow to import, and a folder of notes needs no splitting.

    return MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def without_code(text: str) -> str:
    return _CODE.sub(" ", text)


def lines_of(text: str) -> list[str]:
    """Copied from a web page, a bullet is followed by a no-break space, and is then no bullet to Markdown."""
    lines = without_colours(unix_lines(text)).replace("\xa0", " ").split("\n", LINES)
    if len(lines) > LINES:
        raise PastLimit(f"has more than the limit of {LINES:,} lines for a file that is split")
    return lines


def _blocks(text: str, first_line: int) -> Iterator[tuple[Block, int]]:
    """The top-level blocks, each with its level if it is a heading."""
    text = textwrap.dedent("\n".join(lines_of(text)))
    lines = text.split("\n")

    def block(kind: str, span: list[int]) -> Block:
        return Block(kind, span[0] + first_line, "\n".join(lines[span[0] : span[1]]).strip("\n").rstrip())

    found: list[tuple[Block, int]] = []
    for token, following in pairwise([*_parser().parse(text), None]):
        if token is None or token.map is None:
            continue
        if token.type == "heading_open" and token.level == 0 and following:
            found.append(
                (
                    Block("heading", token.map[0] + first_line, " ".join(following.content.split())),
                    int(token.tag[1]),
                )
            )
        elif token.level == 0:
            found.append((block(token.type.removesuffix("_open"), token.map), 0))
        elif token.level == 1 and token.type == "list_item_open":
            found[-1][0].items.append(block("item", token.map))
    yield from found


def sections(text: str, first_line: int = 1) -> list[Section]:
    """The blocks under each heading, without comments."""
    found = [Section(())]
    above: dict[int, str] = {}
    is_ours = False
    for (block, level), (_, next_level) in pairwise([*_blocks(text, first_line), (Block("end", 0, ""), 1)]):
        if block.kind == "html_block":
            if marker := _OWN_MARKER.search(block.text):
                is_ours = marker[1] == "start"
            while comment := _COMMENT.match(block.text):
                block.text = block.text[comment.end() :].strip()
        if is_ours or block.kind == "hr" or not block.text:
            continue
        if 0 < next_level <= level and len(block.text.split()) > 3:
            # It heads nothing, and is itself the rule.
            found.append(Section(tuple(title for depth, title in above.items() if depth < level), [block]))
        elif level and len(block.text) <= _HEADING_CHARS:
            above = {depth: title for depth, title in above.items() if depth < level} | {level: block.text}
            found.append(Section(tuple(above.values())))
        else:
            found[-1].blocks.append(block)
    return [section for section in found if section.blocks]


def _thoughts(blocks: list[Block]) -> list[list[Block]]:
    """Blocks that belong together: code, a list or a table goes with the words that introduce it."""
    groups: list[list[Block]] = []
    for block in blocks:
        before = groups[-1][-1] if groups else None
        introduced = (
            before and before.kind == "paragraph" and (block.items or before.text.rstrip("*_").endswith(":"))
        )
        if before and (introduced or block.kind in ("fence", "code_block", "table")):
            groups[-1].append(block)
        else:
            groups.append([block])
    return groups


def _joined(blocks: list[Block]) -> str:
    return "\n\n".join(block.text for block in blocks)


def by_section(found: list[Section]) -> Iterator[Piece]:
    """A piece for each section. A long section gives several."""
    for section in found:
        packs: list[list[Block]] = [[]]
        size = 0
        for thought in _thoughts(section.blocks):
            length = len(_joined(thought))
            if size and size + length > _PIECE_CHARS:
                packs.append([])
                size = 0
            packs[-1] += thought
            size += length
        for pack in packs:
            if len(_joined(pack)) > _LIST_CHARS:
                yield from by_rule([Section(section.headings, pack)])
            else:
                yield Piece(section.headings, pack[0].line, _joined(pack))


def by_rule(found: list[Section], *, keeps: Callable[[Block], bool] = lambda _: False) -> Iterator[Piece]:
    """A piece for each bullet or paragraph, with its sub-bullets and code.

    Numbered steps stay together, and so does a list that `keeps` is true of.
    """
    for section in found:
        headings = section.headings
        thoughts = _thoughts(section.blocks)
        for thought, following in pairwise([*thoughts, []]):
            # Alone, a line in title case is as likely a short rule as a heading.
            is_marked = thought[0].text.startswith(("**", "//")) and following and not _is_label(following[0])
            if _is_label(thought[0]) and (len(thought) > 1 or is_marked):
                headings, thought = (*section.headings, thought[0].text.strip("*_:/ ")), thought[1:]
            if (
                any(block.items and keeps(block) for block in thought)
                and len(_joined(thought)) <= _LIST_CHARS
            ):
                yield Piece(headings, thought[0].line, _joined(thought))
            elif thought:
                yield from _rules(headings, thought)


def _is_label(block: Block) -> bool:
    """A heading written without `#`: a few words in bold, in title case, or as a comment."""
    words = block.text.split()
    if block.kind != "paragraph" or "\n" in block.text or len(words) > _LABEL_WORDS:
        return False
    if block.text.rstrip("*_").endswith((".", "!", "?", "。", "`")):
        return False
    is_bold = block.text.startswith("**") and block.text.rstrip(":").endswith("**")
    is_title = block.text != block.text.upper() and all(word[0].isupper() for word in words if len(word) > 3)
    return is_bold or block.text.startswith("// ") or (is_title and block.text[0].isupper())


def _rules(headings: tuple[str, ...], thought: list[Block]) -> Iterator[Piece]:
    position = next((at for at, block in enumerate(thought) if _holds_separate_rules(block)), None)
    if len(thought) == 1 and (lines := _sentence_lines(thought[0])):
        yield from (Piece(headings, thought[0].line + at, line) for at, line in enumerate(lines))
        return
    if position is None:
        yield Piece(headings, thought[0].line, _joined(thought))
        return
    lead, (*items, last) = _joined(thought[:position]), thought[position].items
    # A sentence that announces the list ("Never do these:") is part of each rule's meaning.
    if len(lead) > (_ANNOUNCEMENT_CHARS if lead.rstrip("*_").endswith(":") else _LEAD_CHARS):
        yield Piece(headings, thought[0].line, lead)
        lead = ""
    for item in items:
        yield Piece(headings, item.line, item.text, lead)
    yield Piece(headings, last.line, _joined([last, *thought[position + 1 :]]), lead)


def _sentence_lines(block: Block) -> list[str]:
    """The lines of a paragraph that is really a list without bullets: three or more, each a sentence of its own."""
    lines = block.text.split("\n") if block.kind == "paragraph" else []
    stand_alone = all(line[:1].isupper() and not line.rstrip().endswith((":", ",")) for line in lines)
    return [line.strip() for line in lines] if len(lines) > 2 and stand_alone else []


def _holds_separate_rules(block: Block) -> bool:
    if len(block.text) > _PIECE_CHARS:
        return bool(block.items)
    return block.kind == "bullet_list" and any(_is_statement(item.text[2:]) for item in block.items)


def _is_statement(text: str) -> bool:
    """A name or two ("Postgres", "MySQL 8") is part of an enumeration, and means nothing taken apart."""
    has_no_spaces_between_words = not text.isascii() and len(text) > 8
    return len(text.split()) > 2 or text.endswith(".") or has_no_spaces_between_words
