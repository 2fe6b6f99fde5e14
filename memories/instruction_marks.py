"""Recognises a note that an agent has read in its instruction files, without those leaving the machine.

The hook sends a checksum of each line. It imports this, so this imports next to nothing.
"""

from zlib import crc32

MOST_MARKS = 5_000
MARK_CHARS = 8
# A few letters may be in both by chance.
_SHORTEST_RULE = 12


def _plain(line: str) -> str:
    return "".join(filter(str.isalnum, line.casefold()))


def _mark(plain: str) -> str:
    return f"{crc32(plain.encode(errors='replace')):08x}"


def marks_of(text: str) -> list[str]:
    """One for each line, whatever its bullet, case and spacing."""
    return [_mark(plain) for plain in map(_plain, text.splitlines()) if plain]


def unpack(packed: str) -> frozenset[str]:
    return frozenset(packed[at : at + MARK_CHARS] for at in range(0, len(packed), MARK_CHARS))


def is_among(body: str, marks: frozenset[str]) -> bool:
    """Whether each line of a note is marked. Headings are not looked at: an import writes its own."""
    said = 0
    for line in body.splitlines() if marks else ():
        if not line.startswith("#") and (plain := _plain(line)):
            if _mark(plain) not in marks:
                return False
            said += len(plain)
    return said >= _SHORTEST_RULE
