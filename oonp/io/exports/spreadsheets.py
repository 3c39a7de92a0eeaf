"""Writes tables as CSV files and Excel workbooks, in which a user's text stays text."""

import csv
import datetime
import io
import math
import re
import tempfile
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from oonp.errors import OonpError
from oonp.io.exports.directory import FileWriters
from oonp.io.exports.escaping import replace_invalid_xml_characters, sanitize_keys
from oonp.io.exports.json_encoding import flatten_cell
from oonp.io.exports.table import Row, Table

_FORMULA_PREFIX = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")

_EXCEL_MAX_ROWS, _EXCEL_MAX_COLUMNS = 1_048_575, 16_384
_EXCEL_MAX_SHEET_NAME_LENGTH = 31
_EXCEL_MAX_CELL_LENGTH = 32_767 // 2  # Excel counts UTF-16 code units, of which a character has up to two
_EXCEL_MAX_INTEGER = 10**15 - 1  # Excel keeps 15 significant digits
_EXCEL_MIN_DATE = datetime.date(1900, 3, 1)


def plan_csv_files(tables: Mapping[str, Table]) -> FileWriters:
    """Return a writer of one CSV file for each of `tables`."""
    return {f"{name}.csv": partial(_write_csv_file, table) for name, table in sanitize_keys(tables).items()}


def write_csv(rows: Iterable[Row], stream: TextIO, line_terminator: str = "\r\n") -> None:
    """Write `rows` to `stream`, with lists as JSON, and an apostrophe before text that would run as a formula."""
    csv.writer(stream, lineterminator=line_terminator).writerows(map(_encode_csv_cell, row) for row in rows)


def _write_csv_file(table: Table, path: Path) -> None:
    # The byte order mark makes Excel read the file as UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        write_csv(chain([table.column_names], table.iter_rows()), stream)


def _encode_csv_cell(cell: Any) -> Any:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA_PREFIX.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else flatten_cell(cell)


def plan_excel_files(tables: Mapping[str, Table]) -> FileWriters:
    """Return a writer of one workbook, with a sheet for each of `tables`."""
    sheets = sanitize_keys(tables, _EXCEL_MAX_SHEET_NAME_LENGTH)
    return {f"{next(iter(sheets)) if len(sheets) == 1 else 'graphs'}.xlsx": partial(_write_workbook, sheets)}


def _write_workbook(sheets: Mapping[str, Table], path: Path) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    widths = {name: _measure_column_widths(name, table) for name, table in sheets.items()}
    # The archive is assembled in memory: after a failed write to a file, its destructor would print a traceback.
    archive = io.BytesIO()
    with tempfile.TemporaryDirectory() as temporary_directory, ExitStack() as stack:
        workbook = xlsxwriter.Workbook(
            archive, {"constant_memory": True, "tmpdir": temporary_directory, "use_zip64": True}
        )
        formats = {
            datetime.date: workbook.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.time: workbook.add_format({"num_format": "hh:mm:ss"}),
        }
        for name, table in sheets.items():
            sheet = workbook.add_worksheet(name)
            stack.callback(_close_sheet_files, sheet)
            sheet.freeze_panes(1, 0)
            for row_index, row in enumerate(_iter_sheet_rows(table, widths[name])):
                for column_index, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(row_index, column_index, replace_invalid_xml_characters(cell))
                    elif cell is not None:
                        sheet.write(row_index, column_index, cell, formats.get(type(cell)))
        try:
            workbook.close()
        except FileCreateError as error:
            (os_error,) = error.args
            traceback.clear_frames(os_error.__traceback__)  # closes the ZipFile while `archive` is still open
            raise os_error from None
    path.write_bytes(archive.getbuffer())


def _close_sheet_files(sheet: Any) -> None:
    """Close the temporary files that a failed write leaves open; their destructors would print the error again."""
    for stream in (sheet.fh, sheet.row_data_fh):
        with suppress(OSError):
            stream.close()


def _encode_excel_cell(cell: Any) -> Any:
    """Return `cell`, or its text if Excel has no type that holds it exactly."""
    is_long_integer = isinstance(cell, int) and abs(cell) > _EXCEL_MAX_INTEGER
    is_not_finite = isinstance(cell, float) and not math.isfinite(cell)
    is_early_date = isinstance(cell, datetime.date) and cell < _EXCEL_MIN_DATE
    return str(cell) if is_long_integer or is_not_finite or is_early_date else flatten_cell(cell)


def _measure_column_widths(name: str, table: Table) -> list[int]:
    """Return the number of Excel columns that each column's longest text needs. Refuse a table that does not fit."""
    widths, row_count = [1] * len(table.columns), 0
    for row in table.iter_rows():
        row_count += 1
        for index, cell in enumerate(map(flatten_cell, row)):
            if isinstance(cell, str):
                widths[index] = max(widths[index], math.ceil(len(cell) / _EXCEL_MAX_CELL_LENGTH))
    if row_count > _EXCEL_MAX_ROWS or sum(widths) > _EXCEL_MAX_COLUMNS:
        size = f"{row_count:,} rows and {sum(widths):,} columns"
        raise OonpError(f"{name} has {size}, more than an Excel sheet holds; export --to csv or parquet")
    return widths


def _iter_sheet_rows(table: Table, widths: list[int]) -> Iterator[Row]:
    """Yield the header and the rows, with each column split over its number of `widths`."""
    yield [
        f"{name} ({part + 1})" if part else name
        for name, width in zip(table.column_names, widths, strict=True)
        for part in range(width)
    ]
    for row in table.iter_rows():
        yield list(chain.from_iterable(map(_split_cell, map(_encode_excel_cell, row), widths, strict=True)))


def _split_cell(cell: Any, width: int) -> list[Any]:
    if not isinstance(cell, str):
        return [cell, *[None] * (width - 1)]
    return [cell[part * _EXCEL_MAX_CELL_LENGTH : (part + 1) * _EXCEL_MAX_CELL_LENGTH] or None for part in range(width)]
