"""Reads CSV and TSV files."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee

from oonp.files import MAX_LINE_CHARACTERS, iter_lines
from oonp.io.inputs.base import Diagnostic, Failure, InputFile, InputItem, InputWarning, ReadOptions, Record
from oonp.io.inputs.records import convert_records
from oonp.io.inputs.tabular_files import (
    SAMPLE_ROWS,
    Layout,
    Row,
    detect_layout,
    find_header,
    has_text_name,
    iter_data_rows,
)

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 500
# Unlike an id, the rest of a narrative has several words or ends a sentence.
_NARRATIVE_FRAGMENT = re.compile(r"\b[a-z]{2,} \S| [a-z]{2,}\b|(\S+ ){3}|^[^\d ]+ \D+$|[^\W\d]{2}[.!?]$|[。，]")


def read_csv(file: InputFile) -> Iterator[InputItem]:
    """Yield a document for each data row, and a failure for rows that missing or stray quotes have split."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    name = str(file.path)
    # With surrogateescape, undecodable bytes fail their own row and not the file.
    with file.open_text(errors="surrogateescape") as stream:
        lines = iter_lines(stream, name)
        sample = list(islice(lines, _SAMPLE_LINES))
        delimiter = max(_DELIMITERS, key=lambda candidate: _score_delimiter(sample, candidate, file.options))
        records = _iter_records(chain(sample, lines), delimiter, name, file.options)
        yield from convert_records(records, name, file.stem, file.options)


def _score_delimiter(lines: Sequence[str], delimiter: str, options: ReadOptions) -> tuple[bool, float, int]:
    """Prefer a header that names the narrative, then rows as wide as the header, then more columns.

    `csv.Sniffer` counts characters, and so chooses the commas of the narratives in a file with other delimiters.
    """
    entries = list(islice(_parse_rows(lines, delimiter, ""), SAMPLE_ROWS))
    rows = [entry for entry in entries if isinstance(entry, Row)]
    if not rows:
        return False, 0.0, 0
    header = rows[find_header(rows, options)]
    regular_count = sum(len(row.cells) == len(header.cells) > 1 for row in rows)
    return has_text_name(header, options), regular_count / len(entries), len(header.list_texts())


def _parse_rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row | Failure]:
    lines, copies = tee(lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        source_lines = list(islice(copies, reader.line_num - number + 1))
        # Most TSV has no quoting, so a quotation in the text can be invalid, or can enclose whole rows.
        encloses_rows = len(source_lines) > 1 and len({line.count("\t") for line in source_lines}) == 1
        if delimiter == "\t" and (cells is None or (encloses_rows and "\t" in "".join(cells))):
            rows = [
                Row(index, line.rstrip("\r\n").split("\t"), line) for index, line in enumerate(source_lines, number)
            ]
        elif cells is None:
            extent = f"lines {number} to {reader.line_num}" if reader.line_num > number else "this line"
            yield Failure(
                f'{name}:{number}: a stray or unclosed quote affects {extent}; write "" for a quote in a cell'
            )
            continue
        else:
            rows = [Row(number, cells, "".join(source_lines))]
        yield from (row for row in rows if any(map(str.strip, row.cells)))


def _iter_records(
    lines: Iterable[str], delimiter: str, name: str, options: ReadOptions
) -> Iterator[Record | Diagnostic]:
    entries = _parse_rows(lines, delimiter, name)
    sample = list(islice(entries, SAMPLE_ROWS))
    rows = [entry for entry in sample if isinstance(entry, Row)]
    if not rows:
        yield from (entry for entry in chain(sample, entries) if isinstance(entry, Failure))
        return
    layout = detect_layout(rows, name, options)
    cell_counts = {len(row.cells) for row in rows if row.number > layout.header.number}
    # Some programs end every data row with a delimiter, but not the header.
    max_cell_count = max(len(layout.column_names), min(cell_counts, default=0))
    for group in _group_split_rows(iter_data_rows(chain(sample, entries), layout, name), layout):
        match group:
            case Failure() | InputWarning():
                yield group
            case [Row() as row] if _is_split_at_delimiter(row, layout, delimiter, max_cell_count):
                counts = f"{len(row.cells)} cells under {len(layout.column_names)} column names"
                yield Failure(
                    f"{name}:{row.number}: an unquoted {delimiter!r} splits a cell ({counts}); quote the text"
                )
            case [Row() as row] if not _is_fragment(row, layout):
                yield layout.create_record(row)
            case _:
                first, last = group[0].number, group[-1].number
                extent = f"lines {first} to {last}" if last > first else "this line"
                yield Failure(f"{name}:{first}: missing cells or an unquoted line break in {extent}; quote the text")


def _group_split_rows(entries: Iterable[Row | Diagnostic], layout: Layout) -> Iterator[list[Row] | Diagnostic]:
    """Group each row with the following lines that continue its narrative."""
    group: list[Row] = []
    for entry in entries:
        ends_in_narrative = bool(group) and (len(group[-1].cells) - 1 <= layout.text_index or len(group) > 1)
        if isinstance(entry, Row) and ends_in_narrative and _continues_row(entry, group[-1], layout):
            group.append(entry)
            continue
        if group:
            yield group
        group = [entry] if isinstance(entry, Row) else []
        if not isinstance(entry, Row):
            yield entry
    if group:
        yield group


def _continues_row(row: Row, previous: Row, layout: Layout) -> bool:
    if layout.text_index == 0:
        return len(previous.cells) == 1 < len(layout.column_names)
    return _is_fragment(row, layout, follows_short_row=len(previous.cells) < len(layout.column_names))


def _is_fragment(row: Row, layout: Layout, *, follows_short_row: bool = False) -> bool:
    """Return whether `row` starts within a narrative and not with its first column."""
    if layout.text_index == 0 or len(row.cells) == 1:
        return layout.text_index > 0
    is_short = len(row.cells) < len(layout.column_names)
    if not (is_short or follows_short_row or layout.id_index == 0) or _NARRATIVE_FRAGMENT.search(layout.first_cell):
        return False
    cell = row.get_text(0)
    is_word = is_short and cell.isalpha() and not layout.first_cell.isalpha()
    return is_word or bool(_NARRATIVE_FRAGMENT.search(cell))


def _is_split_at_delimiter(row: Row, layout: Layout, delimiter: str, max_cell_count: int) -> bool:
    """Return whether `row` has too many cells, or its narrative continues in the next cell."""
    if len(row.cells) > max_cell_count or any(map(str.strip, row.cells[len(layout.column_names) :])):
        return True
    text, following = row.get_text(layout.text_index), row.get_text(layout.text_index + 1)
    if not text or not following or f"{delimiter} " in layout.header.source:
        return False
    is_unexpected = len(row.cells) > len(layout.column_names) or not layout.header.get_text(layout.text_index + 1)
    is_continuation = following[0].islower() and " " in following and text[-1] not in ".!?"
    return (is_unexpected or is_continuation) and f"{text}{delimiter} {following}" in row.source
