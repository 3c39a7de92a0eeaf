"""The typed, streamed table that data frames, export files and SQL are all made from."""

import datetime
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from oonp.io.exports.json_encoding import encode_json

if TYPE_CHECKING:
    import pandas as pd

type Row = Sequence[Any]


class CellType(StrEnum):
    """A scalar type, whose value is its SQL name."""

    TEXT = "VARCHAR"
    BOOLEAN = "BOOLEAN"
    INTEGER = "BIGINT"
    FLOAT = "DOUBLE"
    DATE = "DATE"
    TIME = "TIME"


class Column(NamedTuple):
    """A column. A cell is None or of `type`; if `is_list`, it is a list of those."""

    name: str
    type: CellType = CellType.TEXT
    is_list: bool = False


@dataclass(frozen=True)
class Table:
    """Columns, and a function that returns a new iterator over the rows."""

    columns: Sequence[Column]
    iter_rows: Callable[[], Iterator[Row]]

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    def iter_records(self) -> Iterator[dict[str, Any]]:
        """Yield each row as a dictionary of cells by column name."""
        column_names = self.column_names
        return (dict(zip(column_names, row, strict=True)) for row in self.iter_rows())


class _LongInteger:
    """Marks a 64-bit integer that a float would round."""


_CELL_TYPES = {
    bool: CellType.BOOLEAN,
    int: CellType.INTEGER,
    _LongInteger: CellType.INTEGER,
    float: CellType.FLOAT,
    datetime.date: CellType.DATE,
    datetime.time: CellType.TIME,
}
_PANDAS_TYPES = {
    CellType.TEXT: "string",
    CellType.BOOLEAN: "boolean",
    CellType.INTEGER: "Int64",
    CellType.FLOAT: "Float64",
    CellType.DATE: "datetime64[s]",
    CellType.TIME: "object",
}


def classify_value(value: object) -> type:
    """Return the type under which `infer_cell_type` counts `value`. An integer of over 64 bits counts as text."""
    if type(value) is int and abs(value) > 2**53:
        return _LongInteger if abs(value) < 2**63 else str
    return type(value)


def infer_cell_type(value_types: Iterable[type]) -> CellType:
    """Return the cell type that holds values of all `value_types` (from `classify_value`) without loss."""
    known_types = set(value_types) - {type(None)}
    if known_types == {int, float}:
        return CellType.FLOAT
    cell_types = {_CELL_TYPES.get(value_type, CellType.TEXT) for value_type in known_types}
    return cell_types.pop() if len(cell_types) == 1 else CellType.TEXT


class ColumnProfile:
    """Infers the type of one column from its values, which may be of any mix of types, and casts them to it."""

    def __init__(self) -> None:
        self._value_types: set[type] = set()
        self._is_list = False

    def observe(self, cell: object) -> None:
        """Record the type of `cell`, or of its elements if it is a list."""
        if isinstance(cell, list):
            self._is_list = True
            self._value_types.update(map(classify_value, cell))
        else:
            self._value_types.add(classify_value(cell))

    def build_column(self, name: str) -> Column:
        """Return the column that holds every observed cell."""
        return Column(name, infer_cell_type(self._value_types), self._is_list)


def cast_cell(cell: Any, column: Column) -> Any:
    """Return `cell` in the type of `column`, which a `ColumnProfile` that observed `cell` has built."""
    if cell is None:
        return None
    values = cell if isinstance(cell, list) else [cell]
    if column.type is CellType.TEXT:
        values = [value if value is None or isinstance(value, str) else encode_json(value) for value in values]
    return values if column.is_list else values[0]


def infer_table(column_names: Iterable[str], rows: Collection[Row]) -> Table:
    """Return the table of `rows`, with column types inferred from the cells."""
    profiles = {name: ColumnProfile() for name in column_names}
    for row in rows:
        for profile, cell in zip(profiles.values(), row, strict=True):
            profile.observe(cell)
    columns = [profile.build_column(name) for name, profile in profiles.items()]
    return Table(columns, lambda: (list(map(cast_cell, row, columns, strict=True)) for row in rows))


def convert_to_frame(table: Table) -> pd.DataFrame:
    """Return `table` as a data frame with nullable types, so that a null does not turn integers into floats."""
    import pandas as pd

    frame = pd.DataFrame(list(table.iter_rows()), columns=table.column_names, dtype=object)
    return frame.astype({column.name: _PANDAS_TYPES[column.type] for column in table.columns if not column.is_list})


def convert_from_frame(frame: pd.DataFrame) -> Table:
    """Return the table of `frame`, whose timestamps are taken as dates."""
    dates = {name: column.dt.date for name, column in frame.select_dtypes("datetime").items()}
    cells = frame.assign(**dates).astype(object).where(frame.notna(), None)
    return infer_table(frame.columns, cells.to_numpy().tolist())
