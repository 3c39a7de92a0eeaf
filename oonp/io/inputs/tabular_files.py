"""The layout that CSV files and worksheets share: title rows, a header, data rows, and totals or footers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from oonp.errors import OonpError
from oonp.io.inputs.base import Diagnostic, InputWarning, ReadOptions, Record
from oonp.io.inputs.columns import find_id_names, match_text_name

SAMPLE_ROWS = 50
"""The number of rows in which the header is searched for."""

_MAX_NAME_LENGTH = 80
_SENTENCE = re.compile(r"( [^ ]+){3}[.!]$|。")
_FOOTER = re.compile(
    r"\W*((grand |sub-?)?totals?\b|sum$|count$|page \d|\d+ (rows?|records?)\b|end of \w+\W*$"
    r"|(generated|printed|exported)\b|[合总小]计)",
    re.IGNORECASE,
)


class Row(NamedTuple):
    """A row that is not blank, with its 1-based line or row number."""

    number: int
    cells: Sequence[Any]
    source: str = ""
    """The lines of a CSV row, with their quotes."""

    def get_text(self, index: int) -> str:
        """Return the cell at `index` as a stripped string, which is empty if the row is shorter."""
        return str(self.cells[index]).strip() if index < len(self.cells) else ""

    def list_texts(self) -> list[str]:
        """Return the cells that are not empty, as stripped strings."""
        return [text for cell in self.cells if (text := str(cell).strip())]


@dataclass(frozen=True)
class Layout:
    """The header of a table, and the positions of the columns that tell data rows from other rows."""

    header: Row
    titles: Sequence[Row]
    column_names: Sequence[str]
    text_index: int
    """The column that is named as the narrative, or else the longest."""
    id_index: int | None
    first_cell: str
    """The first cell of the first data row."""

    def classify_row(self, row: Row) -> str | None:
        """Return what `row` is if it is not a data row, and otherwise None."""
        texts = row.list_texts()
        if self._is_repeated(texts):
            return "a repeated header"
        text = row.get_text(self.text_index)
        has_narrative = any(map(str.isalpha, text)) and (text != texts[0] or len(text.split()) > 3)
        if not has_narrative and len(self.column_names) > 1:
            if _FOOTER.match(texts[0]) and not _SENTENCE.search(texts[0]):
                return "a total or footer"
            if not text and self.id_index is not None and not row.get_text(self.id_index):
                return "a row with neither id nor text"
        return None

    def _is_repeated(self, texts: list[str]) -> bool:
        texts = [texts[0].lstrip("\ufeff").strip('"'), *texts[1:]]  # concatenated files keep their byte order marks
        return any(
            row.get_text(0) in ("", texts[0]) and row.list_texts() == texts for row in (self.header, *self.titles)
        )

    def create_record(self, row: Row) -> Record:
        """Return the cells of `row` by column name. An unnamed column is included only where it has a value."""
        fields = {}
        for index in range(max(len(row.cells), len(self.column_names))):
            cell = row.cells[index] if index < len(row.cells) else ""
            if self.header.get_text(index) or row.get_text(index):
                name = self.column_names[index] if index < len(self.column_names) else f"column {index + 1}"
                fields[name] = cell
        return Record(row.number, fields)


def find_header(rows: Sequence[Row], options: ReadOptions) -> int:
    """Return the index in `rows` of the widest row that names the narrative, or else of the first full row."""
    widths = [len(row.list_texts()) for row in rows]
    named = [
        index
        for index, row in enumerate(rows)
        if (text_index := _find_text_index(row, options)) is not None
        # Otherwise a data cell such as "Narrative" would make a title of the rows above it.
        and (max(widths[:index], default=0) < widths[index] or text_index == _find_longest_column(rows[index + 1 :]))
        and not any(widths[above] >= widths[index] > 1 and _has_sentence(rows[above]) for above in range(index))
    ]
    usual_width = max(widths, key=lambda width: (widths.count(width), width))
    # One name may be empty, as above an index column.
    first_full = next(index for index, width in enumerate(widths) if width >= min(usual_width, max(2, usual_width - 1)))
    return max(named, key=widths.__getitem__, default=first_full)


def has_text_name(row: Row, options: ReadOptions) -> bool:
    """Return whether a cell of `row` names the narrative column."""
    return _find_text_index(row, options) is not None


def detect_layout(rows: Sequence[Row], table_name: str, options: ReadOptions) -> Layout:
    """Return the layout of a table from its first `rows`. A table without a header raises `OonpError`."""
    header_index = find_header(rows, options)
    header, data_rows = rows[header_index], rows[header_index + 1 :]
    text_index = _find_text_index(header, options)
    longest_index = _find_longest_column(data_rows or [header])
    if text_index is None and _resembles_data(header, data_rows, longest_index):
        raise OonpError(f"{table_name}:{header.number}: this is not a header; add a row that names the columns")
    names = _make_column_names(header)
    id_names = find_id_names(names, options.id_column)
    return Layout(
        header=header,
        titles=rows[:header_index],
        column_names=names,
        text_index=longest_index if text_index is None else text_index,
        id_index=names.index(id_names[0]) if id_names else None,
        first_cell=data_rows[0].get_text(0) if data_rows else "",
    )


def iter_data_rows(entries: Iterable[Row | Diagnostic], layout: Layout, table_name: str) -> Iterator[Row | Diagnostic]:
    """Yield the data rows and diagnostics of `entries`, and then one warning for each type of row that was skipped."""
    if layout.titles:
        yield InputWarning(f"{table_name}: took line {layout.header.number} as the header, and skipped those above it")
    counts: Counter[str] = Counter()
    first_numbers: dict[str, int] = {}
    for entry in entries:
        if not isinstance(entry, Row):
            yield entry
        elif entry.number > layout.header.number:
            if row_type := layout.classify_row(entry):
                counts[row_type] += 1
                first_numbers.setdefault(row_type, entry.number)
            else:
                yield entry
    for row_type, count in counts.items():
        others = f", and {count - 1:,} more" if count > 1 else ""
        yield InputWarning(f"{table_name}:{first_numbers[row_type]}: skipped {row_type}{others}")


def _find_text_index(row: Row, options: ReadOptions) -> int | None:
    matches = [match_text_name(str(cell), options.text_column) for cell in row.cells]
    # A sentence beside the name is its definition, as in a data dictionary.
    return matches.index(max(matches)) if any(matches) and not any(map(_SENTENCE.search, row.list_texts())) else None


def _find_longest_column(rows: Sequence[Row]) -> int:
    lengths: Counter[int] = Counter()
    for row in rows:
        lengths.update({index: len(str(cell)) for index, cell in enumerate(row.cells)})
    return max(lengths, key=lengths.__getitem__, default=0)


def _has_sentence(row: Row) -> bool:
    return any(len(text) > _MAX_NAME_LENGTH or _SENTENCE.search(text) for text in row.list_texts())


def _resembles_data(header: Row, data_rows: Sequence[Row], longest_index: int) -> bool:
    """Return whether `header` has a sentence, or a cell that has the form of the cell below it."""
    if _has_sentence(header) or not data_rows:
        return _has_sentence(header)
    name, text = header.get_text(longest_index), data_rows[0].get_text(longest_index)
    return (len(name.split()) > 3 and 2 * len(name) > len(text)) or any(
        re.search(r"\d", name := header.get_text(index))
        and re.sub(r"\d+", "0", name) == re.sub(r"\d+", "0", data_rows[0].get_text(index))
        and (index == 0 or not name.isdecimal())  # years are common column names
        for index in range(len(header.cells))
    )


def _make_column_names(header: Row) -> list[str]:
    counts: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(header.cells, 1):
        name = " ".join(str(cell).split()) or f"column {number}"
        counts[name] += 1
        names.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return names
