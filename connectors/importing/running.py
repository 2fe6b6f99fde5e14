"""An import from start to end. The command and an upload both run this, each with its own way to the store."""

from collections.abc import Callable, Sequence
from typing import Protocol

from connectors.formats.documents import Document
from connectors.importing import listing
from connectors.importing.listing import Hints, Listing, Survey
from connectors.importing.reading import Reading, in_chunks
from connectors.importing.report import SKIPPED, Outcome, Report

_GONE_AT_ONCE = 200


class Store(Protocol):
    def survey(self, listing: Listing) -> Survey: ...

    def store(self, documents: Sequence[Document]) -> list[Outcome]: ...


def run(reading: Reading, store: Store, report: Report, on_progress: Callable[[], None]) -> None:
    listed, survey = reading.listing(), None
    if len(listed.files) > listing.FILES:
        reason = f"renames and deletions are not followed in more than {listing.FILES:,} files"
        report.add(Outcome(reading.name, SKIPPED, reason))
    elif listed.files or listed.is_whole:
        survey = store.survey(listed)
        if survey.is_one_note:
            reading.keep_whole()
        inherited = set(survey.inherited)
        survey.missing = {
            path: address
            for path, address in survey.missing.items()
            if reading.is_gone(path, if_emptied=path not in inherited)
        }
    hints = survey and Hints(listed.root, survey)
    placed = set()
    for documents in in_chunks(reading, report):
        for document in documents:
            if hints and document.address.removeprefix(f"{listed.root}/") in listed.files:
                hints.add_to(document)
        for outcome in store.store(documents) if documents else ():
            report.add(outcome)
            placed.add(outcome.id)
        on_progress()
    gone = [reading.emptied(path, address) for path, address in (survey.missing if survey else {}).items()]
    if reading.is_empty:  # It may have been a single file.
        gone.append(reading.emptied(reading.name, listed.root))
    for start in range(0, len(gone), _GONE_AT_ONCE):
        for outcome in store.store(gone[start : start + _GONE_AT_ONCE]):
            # A dry run moves nothing, so it still finds a renamed file's memory at the old address.
            if outcome.id is None or outcome.id not in placed:
                report.add(outcome)
        on_progress()
