"""A spreadsheet saved as CSV: a memory for each row."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from connectors.formats import notes, splitting
from connectors.formats.documents import Document, Entry, Item, Omission, Unreadable, failure, summary
from connectors.formats.sources import TEXT_BYTES, Source
from memories.redaction import mask

SUFFIXES = (".csv", ".tsv")

_SEPARATORS = ",;\t|"
_TEXT_COLUMNS = ("body", "content", "text", "memory", "note", "notes", "description")
_COLUMNS = {*_TEXT_COLUMNS, *notes.FIELDS, "project"}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n')
_ROWS_ABOVE_HEADER = 10
_NO = ("false", "no", "n", "0", "")


def _column(cell: str) -> str:
    return "_".join(cell.lower().split())


def opens_with_header(text: str) -> bool:
    """Rows that were copied from a spreadsheet, or saved as its "Unicode text", have tabs and no suffix."""
    known = _COLUMNS.intersection(map(_column, text.lstrip("\ufeff").partition("\n")[0].split("\t")))
    return len(known) > 1 and not known.isdisjoint(_TEXT_COLUMNS)


def _header(text: str, separators: str) -> tuple[str, int]:
    """The separator and the number of the header's row, which may have a title above it."""

    def score(separator: str, number: int, row: list[str]) -> tuple[int, int, int, int]:
        known = _COLUMNS.intersection(map(_column, row))
        # With no column that we know, only the first row that has several cells can be the header.
        return len(known), sum(map(bool, row)) > 1, -number, len(row)

    found = []
    for separator in separators:
        rows = csv.reader(io.StringIO(text[:20_000]), delimiter=separator, skipinitialspace=True)
        for number, row in enumerate(islice(rows, _ROWS_ABOVE_HEADER)):
            found.append((score(separator, number, row), separator, number))
    return max(found, key=lambda one: one[0])[1:] if found else (",", 0)


def read(source: Source, *, needs_text_column: bool = False) -> Iterator[Item]:
    text = splitting.unix_lines(source.text()).lstrip("\n")
    if fenced := re.fullmatch(r"```\w*\n(.*\n)```\s*", text, re.DOTALL):  # As an assistant gives a table.
        text = fenced[1]
    declared = _SEPARATOR_LINE.match(text)
    text = text[declared.end() :] if declared else text
    csv.field_size_limit(max(csv.field_size_limit(), TEXT_BYTES))
    separator, above = _header(text, declared[1] if declared else _SEPARATORS)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    if any(any(row) for row in list(islice(reader, above))):
        yield Omission(f"{source.path}: line 1", "it stands above the header")
    header = [cell.strip() for cell in next(reader, [])]
    if needs_text_column and not set(_TEXT_COLUMNS) & set(map(_column, header)):
        yield Omission(source.path, "a table with no 'body' or 'text' column; import it by itself to have it")
        return
    before, _, after = text.rpartition('"')
    if text.count('"') % 2 and before[-1:] in ("", "\n", separator) and "\n" in after.strip():
        raise Unreadable("not a valid CSV: a quoted cell is never closed")
    projects: dict[str, list[Entry]] = {}
    line = reader.line_num + 1
    for row in reader:
        label, origin = f"{source.path}: line {line}", f"{source.origin}#L{line}"
        line = reader.line_num + 1
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            yield failure(
                label, f"it has {len(cells)} cells and the header {len(header)}; quote any '{separator}'"
            )
        elif any(cells) and cells != header:
            project, entry = _row(label, origin, list(zip(header, cells, strict=False)))
            if isinstance(entry, Omission):
                yield entry
            else:
                projects.setdefault(project, []).append(entry)
    for project, entries in projects.items():
        yield Document(source.path, f"list:{source.path}", source.origin, entries, project, path=source.path)


def _row(label: str, origin: str, cells: list[tuple[str, str]]) -> tuple[str, Entry | Omission]:
    record: dict[str, str] = {}
    others = []
    for title, cell in cells:
        if cell and _column(title) in _COLUMNS and _column(title) not in record:
            record[_column(title)] = cell
        elif cell:
            others.append(f"{title}: {cell}" if title else cell)
    if reason := notes.why_left_out(record):
        return "", Omission(label, reason)
    texts = [record[name] for name in _TEXT_COLUMNS[:-1] if name in record]
    body = "\n\n".join(filter(None, [*(texts or [record.get("description", "")]), "\n".join(others)]))
    if not body:
        return "", failure(label, "it has no text")
    if "private" in record:  # Any mark, such as "x" or "sim", means private: doubt must not share it.
        record["private"] = str(record["private"].lower() not in _NO).lower()
    if ";" in record.get("tags", ""):
        record["tags"] = record["tags"].replace(";", ",")
    entry = notes.entry_of({"origin": origin, **record}, body)
    entry.fields["description"] = entry.fields["description"] or summary(mask(body))
    return record.get("project", ""), entry
