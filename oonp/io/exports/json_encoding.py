"""JSON encoding of table cells, and of collections that do not fit in memory."""

import json
from collections.abc import Iterable
from typing import Any, TextIO


def encode_json(value: object) -> str:
    """Return `value` as JSON, with non-ASCII characters unescaped, and dates and other scalars as strings."""
    return json.dumps(value, ensure_ascii=False, default=str)


def flatten_cell(cell: Any) -> Any:
    """Return a list or a dictionary as JSON text, and any other `cell` unchanged."""
    return encode_json(cell) if isinstance(cell, list | dict) else cell


def write_json_members(stream: TextIO, prefix: str, members: Iterable[str], suffix: str) -> None:
    """Write `prefix`, the encoded `members` of an array or object with a comma and a line each, and `suffix`."""
    stream.write(prefix)
    stream.writelines(f",\n{member}" if index else member for index, member in enumerate(members))
    stream.write(suffix)
