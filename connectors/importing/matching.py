"""`match` as release 1.0 has it, on memories rather than the ledger's rows. Imports use `pairing`."""

from dataclasses import dataclass, field

from connectors.formats.documents import Document, Entry
from connectors.importing import ledger, pairing
from connectors.importing.imprints import INCIDENTAL
from connectors.importing.pairing import (
    DOCUMENT_CHARS,
    document_prefix,
    imported_from,
    origin_key,
    same_place,
)
from memories.models import Memory

__all__ = [
    "DOCUMENT_CHARS",
    "INCIDENTAL",
    "Matches",
    "Pair",
    "document_prefix",
    "imported_from",
    "match",
    "origin_key",
    "same_place",
]


@dataclass
class Pair:
    entry: Entry
    key: str
    memory: Memory | None = None


@dataclass
class Matches:
    pairs: list[Pair]
    # Memories of this document whose entries it no longer has.
    gone: list[Memory] = field(default_factory=list)


def match(document: Document, earlier: list[Memory]) -> Matches:
    """`earlier` holds the memories that were imported under the document's key."""
    pairs = pairing.pairs_of(document)
    gone = pairing.match(
        document, pairs, ledger.of_one_record(document, pairs, list(map(ledger.row_for, earlier)))
    )
    return Matches(
        [Pair(pair.entry, pair.key, pair.row.memory if pair.row else None) for pair in pairs],
        [row.memory for row in gone],
    )
