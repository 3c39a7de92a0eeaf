"""Reads Excel workbooks."""

import datetime
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice, zip_longest
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from oonp.errors import OonpError
from oonp.io.inputs.base import Diagnostic, Failure, InputFile, InputItem, InputWarning, Record, translate_errors
from oonp.io.inputs.columns import find_id_names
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

# openpyxl's streaming mode does not expose these, and its other mode holds every cell in memory.
_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell ref=["']([A-Z0-9:]+)""")
_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row (?=[^>]*\bhidden=["'](?:1|true))[^>]*?\br=["'](\d+)""")
_UNCALCULATED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def read_excel(file: InputFile) -> Iterator[InputItem]:
    """Yield a document for each data row of each visible sheet that is a table of narratives."""
    with translate_errors(file.path, "an Excel workbook", is_zip=True), warnings.catch_warnings(action="ignore"):
        workbook = openpyxl.load_workbook(file.path, read_only=True, data_only=True)
    with closing(workbook), translate_errors(file.path, "an Excel workbook"):
        visible_sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        ranks = {sheet.title: _rank_sheet(sheet, file) for sheet in visible_sheets}
        for sheet in workbook.worksheets:
            suffix = f"[{sheet.title}]" if len(workbook.worksheets) > 1 else ""
            name = f"{file.path}{suffix}"
            if sheet.title not in ranks:
                yield InputWarning(f"{name}: skipped this hidden sheet; unhide it to parse it")
            elif 0 < ranks[sheet.title] < max(ranks.values()):
                yield InputWarning(f"{name}: skipped this sheet, which has no narrative column; see --text-column")
            elif ranks[sheet.title] or not any(ranks.values()):
                try:
                    yield from convert_records(_iter_records(sheet, name, file), name, file.stem + suffix, file.options)
                except OonpError as error:
                    yield Failure(str(error))


def _rank_sheet(sheet: Any, file: InputFile) -> int:
    """Rank a sheet: 0 if empty, 1 for one column, 2 for more, 3 with an id column, and 4 with a narrative column."""
    rows = list(islice(_iter_rows(sheet), SAMPLE_ROWS))
    if not rows:
        return 0
    header = rows[find_header(rows, file.options)]
    if has_text_name(header, file.options):
        return 4
    names = header.list_texts()
    return 3 if find_id_names(names, file.options.id_column) else min(len(names), 2)


def _iter_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs understate them, which would truncate the sheet
    rows = (Row(number, list(map(_get_value, cells))) for number, cells in enumerate(sheet.iter_rows(), 1))
    return (row for row in rows if row.list_texts())


def _get_value(cell: Any) -> Any:
    match cell.value:
        case None:
            return ""
        case str(text):
            return unescape(text).replace("\r\n", "\n")
        case int(number) if re.fullmatch("00+", cell.number_format):
            return str(number).zfill(len(cell.number_format))
        case datetime.datetime() as timestamp if timestamp.time() == datetime.time():
            return timestamp.date()
    return cell.value


def _iter_records(sheet: Any, name: str, file: InputFile) -> Iterator[Record | Diagnostic]:
    with sheet._get_source() as stream:
        xml = stream.read()
    merged_ranges = [range_boundaries(reference.decode()) for reference in _MERGED_RANGE.findall(xml)]
    # The rows that a filter hides are still data.
    hidden_rows = set() if b"filterColumn" in xml else set(map(int, _HIDDEN_ROW.findall(xml)))
    if hidden_rows:
        yield InputWarning(f"{name}: skipped {len(hidden_rows):,} hidden row(s); unhide them to parse them")
    if _UNCALCULATED_FORMULA.search(xml):
        yield InputWarning(f"{name}: read formulas without a stored result as empty; save the file in Excel first")
    del xml
    rows = (row for row in _iter_rows(sheet) if row.number not in hidden_rows)
    if sample := list(islice(rows, SAMPLE_ROWS)):
        layout = detect_layout(sample, name, file.options)
        merged_rows = _resolve_merged_cells(chain(sample, rows), merged_ranges, layout)
        for entry in iter_data_rows(merged_rows, layout, name):
            yield layout.create_record(entry) if isinstance(entry, Row) else entry


def _resolve_merged_cells(
    rows: Iterable[Row], merged_ranges: Iterable[tuple[int, int, int, int]], layout: Layout
) -> Iterator[Row]:
    """Combine the rows under a merged id, or else a merged narrative, and fill other merged cells downward."""
    last_rows = {(top, left - 1): bottom for left, top, _, bottom in merged_ranges if bottom > top}
    key_index = layout.text_index if layout.id_index is None else layout.id_index
    open_ranges: dict[int, tuple[int, Any]] = {}  # the last row and the value of the latest range in each column
    pending: Row | None = None
    for row in rows:
        inherited = {index: value for index, (bottom, value) in open_ranges.items() if row.number <= bottom}
        for index, value in enumerate(row.cells if row.number > layout.header.number else ()):
            if (row.number, index) in last_rows:
                open_ranges[index] = last_rows[row.number, index], value
        if pending and key_index in inherited:
            cell_pairs = zip_longest(pending.cells, row.cells, fillvalue="")
            pending = Row(pending.number, [_join_cells(upper, lower) for upper, lower in cell_pairs])
            continue
        if pending:
            yield pending
        cells = [*row.cells, *[""] * (len(layout.column_names) - len(row.cells))]
        pending = Row(row.number, [inherited.get(index, cell) for index, cell in enumerate(cells)])
    if pending:
        yield pending


def _join_cells(upper: Any, lower: Any) -> Any:
    return lower if upper == "" else upper if lower == "" else f"{upper}\n{lower}"
