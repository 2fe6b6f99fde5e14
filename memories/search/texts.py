"""What is indexed of a memory."""

import zlib

from memories import names
from memories.models import Memory
from memories.search import dates, sections, tuning
from memories.search.terms import index_terms


def weighted_terms(memory: Memory) -> list[str]:
    title = index_terms(memory.name, stopwords=True) + index_terms(memory.description)
    rest = index_terms("\n".join([memory.body, memory.status_note, *memory.tags]))
    return title * tuning.TITLE_REPEATS + rest + dates.terms_for(memory.modified)


def title(memory: Memory) -> str:
    """The name and the description. A name that is only a serial number would blur the vector."""
    return " | ".join(filter(None, ["" if _is_serial(memory.name) else memory.name, memory.description]))


def section_texts(memory: Memory) -> list[str]:
    """Each section as it is embedded: under the title, and under its heading if it was split."""
    head = title(memory)
    found = []
    for span in sections.split(memory.body):
        text = memory.body[span.start : span.end].strip()
        heading = "" if text.startswith("##") else span.heading
        found.append("\n".join(filter(None, [head, heading, text])))
    return found


def sitting(memory: Memory) -> int:
    """A number that one author's short, unnamed notes of one day and project share. 0 for any other note."""
    if len(memory.body) > tuning.SHORT_NOTE_CHARS:
        return 0
    if _is_serial(memory.name) or memory.name.startswith(
        names.name_from_text(memory.description or memory.body)
    ):
        return label(f"{memory.project_id} {memory.author_id} {memory.modified.date()}")
    return 0


def _is_serial(name: str) -> bool:
    pieces = names.slug(name).split("-")
    return sum(piece[1:].isdigit() or piece.isdigit() for piece in pieces) > len(pieces) / 2


def label(text: str) -> int:
    """A number that stands for a text in the catalogue. Only the empty text gives 0."""
    return (zlib.crc32(text.encode(errors="replace")) >> 1 or 1) if text else 0
