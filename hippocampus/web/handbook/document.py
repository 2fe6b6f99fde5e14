"""A handbook as one Markdown file."""

from collections.abc import Iterator

from django.utils import timezone

from memories.handbook.contents import Handbook
from memories.handbook.entries import Entry
from memories.markdown_text import as_line, as_quote
from memories.models import Status, Trust
from memories.recall import line_of

_DOCUMENT_CHARS = 4_000


def remarks(entry: Entry) -> list[str]:
    """What a reader must know before relying on a note."""
    memory = entry.memory
    said = {
        "pinned": memory.pinned,
        "private": memory.private,
        memory.review: not memory.is_shared and not memory.private,
        memory.status: memory.status in (Status.RESOLVED, Status.SUPERSEDED),
        memory.trust: memory.trust in (Trust.STALE, Trust.INFERRED),
        "wrong": memory.wrong,
        "disputed": entry.is_disputed,
        f"only on {memory.branch}": bool(memory.branch),
    }
    return [str(word) for word, holds in said.items() if holds]


def says_more(entry: Entry) -> bool:
    """Whether its text is more than its line."""
    return entry.memory.body.strip() != line_of(entry.memory)


def as_markdown(book: Handbook, site: str) -> str:
    sections = book.sections()
    book.load([section for section in sections if section.key != "documents"])
    book.load([section for section in sections if section.key == "documents"], _DOCUMENT_CHARS)
    blocks = [f"# {as_line(book.project.name)}: handbook", f"From <{site}> on {timezone.now():%Y-%m-%d}."]
    for section in sections:
        blocks.append(f"## {section.title}")
        for title, entries in section.groups:
            blocks.append(f"### {as_line(title)}")
            blocks += [block for entry in entries for block in _note(entry, site)]
    return "\n\n".join(blocks) + "\n"


def _note(entry: Entry, site: str) -> Iterator[str]:
    def link(one: Entry) -> str:
        return f"[{as_line(line_of(one.memory))}]({site}{one.memory.get_absolute_url()})"

    told = [f"told again {entry.retold}×"] if entry.retold else []
    facts = [f"{entry.modified:%Y-%m-%d}", *remarks(entry), *told, *(f"#{tag}" for tag in entry.tags)]
    yield f"**{link(entry)}** ({as_line(', '.join(facts))})"
    if entry.section != "documents" and says_more(entry):
        yield as_quote(entry.memory.body)
    for old in entry.replaced:
        yield f"Replaces: {link(old)} ({old.modified:%Y-%m-%d})"
