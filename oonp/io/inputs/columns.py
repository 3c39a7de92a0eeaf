"""Chooses the columns of a table that hold the narrative, the id and the date."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from statistics import fmean
from typing import Any, NamedTuple

from oonp.errors import OonpError, suggest_name
from oonp.io.inputs.base import ReadOptions

type Column = tuple[str, ...]
"""The keys that lead to a value in a record: one for a table, and more for a nested JSON object."""

_SUBJECT = "(?:case|report|incident|record|doc|document|offen[cs]e|crime)"
_NARRATIVE_NAME = re.compile(f"{_SUBJECT}?narrative(?:text)?|正文|案情")
_GENERIC_TEXT_NAME = re.compile(f"{_SUBJECT}text|文本")
_ID_NAMES = (re.compile("id"), re.compile(f"{_SUBJECT}(?:id|no|num|number|ref|#)|编号|案号"))
# The suffix of a column that continues another, as in `Narrative 2` or `Narrative (cont.)`.
_PART_SUFFIX = re.compile(r"(?<=\D)\(?(?:(?:part|page|pt|cont(?:inued|inuation|['’]?d)?|续)(\d{0,3})|(\d{1,3}))\)?$")
# A column is chosen by length if its mean length is at least this, and this multiple of any other column's.
MIN_NARRATIVE_LENGTH, _MIN_LENGTH_RATIO = 25, 2.5
_MAX_NESTING_DEPTH = 8


class NameMatch(IntEnum):
    """How strongly a column's name indicates the narrative."""

    NONE = 0
    GENERIC = 1
    """Such as `Offense Text`, which may also name a label."""
    NARRATIVE = 2
    TEXT = 3
    """`text`, which is oonp's own key, or the value of `--text-column`."""


class ColumnSelection(NamedTuple):
    """The columns from which a table's documents are built."""

    text: Sequence[Column]
    """The narrative's column, followed by those that continue it."""
    id: Column | None
    date: Column | None


@lru_cache(maxsize=4096)
def match_text_name(name: str, text_column: str | None) -> NameMatch:
    """Return how strongly `name` indicates the narrative. If `text_column` is given, only it does."""
    name = _normalize_name(name)
    if text_column:
        names = map(_normalize_name, (text_column, text_column.rpartition(".")[2]))
        return NameMatch.TEXT if name in names else NameMatch.NONE
    if name == "text":
        return NameMatch.TEXT
    if _NARRATIVE_NAME.fullmatch(_PART_SUFFIX.sub("", name)):
        return NameMatch.NARRATIVE
    return NameMatch.GENERIC if _GENERIC_TEXT_NAME.fullmatch(name) else NameMatch.NONE


def find_id_names(names: Sequence[str], id_column: str | None) -> list[str]:
    """Return those of `names` that equal `id_column`, or else that best indicate an id."""
    patterns = [re.compile(re.escape(_normalize_name(id_column)))] if id_column else _ID_NAMES
    matches = ([name for name in names if pattern.fullmatch(_normalize_name(name))] for pattern in patterns)
    return next(filter(None, matches), [])


def format_column(column: Column) -> str:
    """Return the quoted, dotted name of `column`."""
    return repr(".".join(column))


def select_columns(records: Sequence[Mapping[str, Any]], table_name: str, options: ReadOptions) -> ColumnSelection:
    """Choose the columns from a sample of a table's `records`. An ambiguous choice raises `OonpError`."""
    text_lengths: dict[Column, list[int]] = {}
    for record in records:
        for column, value in _iter_leaves(record):
            text_lengths.setdefault(column, []).extend([len(value)] if isinstance(value, str) and value else [])
    mean_lengths = {column: fmean(lengths or [0]) for column, lengths in text_lengths.items()} or {("text",): 0.0}
    columns = list(mean_lengths)
    if options.text_column:
        text = _find_column(options.text_column, columns, table_name)
    else:
        text = _select_text_column(mean_lengths, table_name, len(records))
    if options.id_column:
        id_column: Column | None = _find_column(options.id_column, columns, table_name)
    else:
        id_column = _select_id_column(columns, text, table_name)
    date = _find_column(options.date_column, columns, table_name) if options.date_column else None
    return ColumnSelection(_find_parts(text, columns), id_column, date)


def _iter_leaves(record: Mapping[str, Any], prefix: Column = ()) -> Iterator[tuple[Column, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and value and len(prefix) < _MAX_NESTING_DEPTH:
            yield from _iter_leaves(value, (*prefix, key))
        else:
            yield (*prefix, key), value


def _find_column(name: str, columns: Sequence[Column], table_name: str) -> Column:
    """Return the column that `name` denotes exactly, or else ignoring case and punctuation, or else by its last key."""
    by_name = {".".join(column): column for column in columns}
    if name in by_name:
        return by_name[name]
    for start in (0, -1):
        matches = [column for column in columns if _normalize_name("".join(column[start:])) == _normalize_name(name)]
        if len(matches) == 1:
            return matches[0]
    raise OonpError(f"{table_name}: has no column {name!r}; {suggest_name(name, by_name)}")


def _select_text_column(mean_lengths: Mapping[Column, float], table_name: str, record_count: int) -> Column:
    def rank_name(column: Column) -> NameMatch:
        match = match_text_name(column[-1], None)
        return NameMatch.GENERIC if match is NameMatch.TEXT and len(column) > 1 else match

    by_length = sorted(mean_lengths, key=lambda column: -mean_lengths[column])
    best = max(by_length, key=lambda column: (rank_name(column), -len(column) if rank_name(column) else 0))
    parts = _find_parts(best, by_length, include_preceding=True)
    length = sum(mean_lengths[part] for part in parts)
    rivals = [column for column in by_length if column not in parts]
    match rank_name(best):
        case NameMatch.TEXT:
            rivals = [column for column in rivals if rank_name(column) is NameMatch.NARRATIVE]
            is_clear = all(mean_lengths[rival] < _MIN_LENGTH_RATIO * max(length, 1) for rival in rivals)
        case NameMatch.NARRATIVE:
            # A column of flags or codes can also have this name.
            is_code = 0 < length < MIN_NARRATIVE_LENGTH / 2
            is_clear = not any(
                (rank_name(rival) is NameMatch.NARRATIVE and len(rival) == len(best))
                or (is_code and mean_lengths[rival] >= MIN_NARRATIVE_LENGTH)
                for rival in rivals
            )
        case NameMatch.GENERIC:
            is_clear = all(mean_lengths[rival] < length and not rank_name(rival) for rival in rivals)
        case NameMatch.NONE:
            # The nested keys of a single object may be row numbers or ids, and not columns.
            is_clear = (len(best) == 1 or record_count > 1) and length >= MIN_NARRATIVE_LENGTH
            is_clear = is_clear and all(_MIN_LENGTH_RATIO * mean_lengths[rival] <= length for rival in rivals)
    if is_clear:
        return parts[0]
    candidates = ", ".join(map(format_column, by_length[:8]))
    raise OonpError(f"{table_name}: the narrative column is ambiguous; pass --text-column, one of {candidates}")


def _find_parts(column: Column, columns: Sequence[Column], *, include_preceding: bool = False) -> list[Column]:
    """Return `column` and the columns that continue it, in order. A later part that is named alone stands alone."""

    def split_suffix(candidate: Column) -> tuple[Column, int]:
        name = _normalize_name(candidate[-1])
        match = _PART_SUFFIX.search(name)
        base_name, number = (name[: match.start()], int(match[1] or match[2] or 2)) if match else (name, 0)
        return (*candidate[:-1], base_name), number

    base = split_suffix(column)[0]
    parts = sorted((candidate for candidate in columns if split_suffix(candidate)[0] == base), key=split_suffix)
    return parts if include_preceding or parts[0] == column else [column]


def _select_id_column(columns: Sequence[Column], text: Column, table_name: str) -> Column | None:
    """Return the id column beside `text` or in an enclosing object, and never one such as `officer.id`."""
    for depth in reversed(range(len(text))):
        names = [column[-1] for column in columns if column[:-1] == text[:depth] and column != text]
        match find_id_names(names, None):
            case [name]:
                return (*text[:depth], name)
            case [_, *_] as matches:
                candidates = ", ".join(format_column((*text[:depth], name)) for name in matches)
                raise OonpError(f"{table_name}: the id column is ambiguous; pass --id-column, one of {candidates}")
    return None


def _normalize_name(name: str) -> str:
    return re.sub(r"[\s_.:-]", "", name.casefold())
