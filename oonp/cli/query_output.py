"""Prints the result of `oonp query` to standard output."""

import json
import math
import sys
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from oonp.cli.common import create_console, escape_control_characters, report_error
from oonp.io.exports.json_encoding import flatten_cell, write_json_members
from oonp.io.exports.spreadsheets import write_csv
from oonp.io.exports.table import Row

_MAX_TABLE_ROWS = 1000
_UNWRAPPED_WIDTH = 100_000


def _print_table(column_names: list[str], rows: Iterator[Row]) -> None:
    from rich import box
    from rich.table import Table

    displayed_rows = list(islice(rows, _MAX_TABLE_ROWS))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(column_names):
        is_numeric = any(type(row[index]) in (int, float, Decimal) for row in displayed_rows)
        table.add_column(escape_control_characters(name), justify="right" if is_numeric else "left", overflow="fold")
    for row in displayed_rows:
        table.add_row(*map(_format_cell, row))
    console = create_console()
    if not console.is_terminal:
        console.width = _UNWRAPPED_WIDTH
    console.print(table)
    if next(rows, None) is not None:
        report_error(f"only the first {_MAX_TABLE_ROWS:,} rows are shown; pass --format csv or json for all")


def _format_cell(cell: Any) -> str:
    if cell is None:
        return ""
    return f"{cell:.15g}" if isinstance(cell, float) else escape_control_characters(str(flatten_cell(cell)))


def _print_csv(column_names: list[str], rows: Iterator[Row]) -> None:
    write_csv(chain([column_names], rows), sys.stdout, line_terminator="\n")


def _print_json(column_names: list[str], rows: Iterator[Row]) -> None:
    records = (json.dumps(_convert_to_json(dict(zip(column_names, row, strict=True))), default=str) for row in rows)
    write_json_members(sys.stdout, "[", records, "]\n")


def _convert_to_json(value: Any) -> Any:
    """Return `value` with decimals as numbers, dictionary keys as text, and NaN and infinities as None."""
    match value:
        case dict():
            return {str(key): _convert_to_json(member) for key, member in value.items()}
        case list() | tuple():
            return list(map(_convert_to_json, value))
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
    return value


PRINTERS = {"table": _print_table, "csv": _print_csv, "json": _print_json}
