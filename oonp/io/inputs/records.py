"""Converts the records of a table into documents. The fields other than the narrative and the id become `meta`."""

import datetime
import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from oonp.errors import OonpError, format_validation_error
from oonp.graph import Document
from oonp.io.inputs.base import Diagnostic, Failure, InputItem, InputWarning, ReadOptions, Record, SourceDocument
from oonp.io.inputs.columns import Column, ColumnSelection, format_column, select_columns
from oonp.ontology.dates import parse_report_date

_SAMPLE_SIZE = 200
# The keys of a graph, which are not the user's own fields.
_GRAPH_KEYS = ("objects", "links", "trace")
# A part of this length was split by Excel's or a database's limit on a cell, possibly within a word.
_CELL_LIMITS = (255, 4000, 32767)
_MISSING = object()


def convert_records(
    entries: Iterable[Record | Diagnostic], table_name: str, stem: str, options: ReadOptions
) -> Iterator[InputItem]:
    """Yield a document or a failure for each record of `entries`, and pass on its diagnostics.

    `table_name` identifies the table in messages. A record without an id gets `stem` and its number as its id.
    """
    entries = iter(entries)
    has_failures = False
    for entry in entries:
        if isinstance(entry, Record):
            buffered = [entry, *islice(entries, _SAMPLE_SIZE - 1)]
            break
        has_failures |= isinstance(entry, Failure)
        yield entry
    else:
        if not has_failures:
            yield InputWarning(f"{table_name}: holds no documents")
        return
    selection = select_columns([entry.fields for entry in buffered if isinstance(entry, Record)], table_name, options)
    if selection.text != [("text",)] or selection.id not in (("id",), None):
        text_source = " and ".join(map(format_column, selection.text))
        id_source = format_column(selection.id) if selection.id else "row numbers (see --id-column)"
        yield InputWarning(f"{table_name}: took the text from {text_source}, and ids from {id_source}")
    missing_id_count = 0
    for entry in chain(buffered, entries):
        if isinstance(entry, Record):
            location = f"{table_name}:{entry.number}"
            try:
                document, given_id = _build_document(entry, stem, selection, options)
            except OonpError as error:
                yield Failure(f"{location}: {error}")
            else:
                missing_id_count += given_id is None
                yield SourceDocument(location, document, given_id)
        else:
            yield entry
    if selection.id and missing_id_count:
        yield InputWarning(f"{table_name}: {missing_id_count:,} row(s) have no id, and got ids from row numbers")


def _build_document(
    record: Record, stem: str, selection: ColumnSelection, options: ReadOptions
) -> tuple[Document, str | None]:
    """Return the document, and its id unless that was generated."""
    fields = dict(record.fields)
    date = _parse_date(_pop_value(dict(fields), selection.date), options) if selection.date else None
    text = _pop_text(fields, selection.text)
    document_id = _format_id(_pop_value(fields, selection.id)) if selection.id else ""
    spans = fields.pop("spans") if isinstance(fields.get("spans"), list) else None
    if [fields.pop(key) for key in _GRAPH_KEYS if isinstance(fields.get(key), list)]:
        for key in ("format", "parsed_by", "duplicate_of"):
            fields.pop(key, None)
        graph_date = _parse_date(fields.pop("date", None), options)
        date = date or graph_date
    own_meta = fields.pop("meta") if isinstance(fields.get("meta"), dict) else {}
    try:
        meta = to_jsonable_python(fields | own_meta, inf_nan_mode="null", bytes_mode="base64", fallback=str)
        document = Document(
            id=document_id or f"{stem}:{record.number}", text=text, date=date, meta=meta or None, spans=spans
        )
        document.model_dump_json()  # raises for the surrogates that stand for undecodable bytes
    except ValueError as error:
        if isinstance(error, ValidationError) and error.errors()[0]["type"] != "string_unicode":
            raise OonpError(format_validation_error(error)) from None
        raise OonpError("holds bytes that are invalid in the file's encoding; fix them, or pass --encoding") from None
    return document, document_id or None


def _pop_value(fields: dict[str, Any], column: Column) -> Any:
    """Remove and return the value of `column`, or return `_MISSING`. Nested objects are copied, not modified."""
    key, *nested_keys = column
    if not nested_keys:
        return fields.pop(key, _MISSING)
    if not isinstance(fields.get(key), dict):
        return _MISSING
    fields[key] = dict(fields[key])
    value = _pop_value(fields[key], tuple(nested_keys))
    if not fields[key]:
        del fields[key]
    return value


def _pop_text(fields: dict[str, Any], columns: Iterable[Column]) -> str:
    text, separator = "", ""
    for index, column in enumerate(columns):
        value = _pop_value(fields, column)
        if value is _MISSING:
            if index == 0:
                raise OonpError(f"has no {format_column(column)}; add it")
        elif not isinstance(value, str | None):
            raise OonpError(f"{format_column(column)} holds {type(value).__name__}, not text; make it a string")
        elif value:
            text += separator + value
            separator = "" if len(value) in _CELL_LIMITS else "\n"
    return text


def _is_empty(value: Any) -> bool:
    return value is None or value is _MISSING or (isinstance(value, float) and math.isnan(value))


def _format_id(value: Any) -> str:
    if _is_empty(value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _parse_date(value: Any, options: ReadOptions) -> datetime.date | None:
    text = "" if _is_empty(value) else str(value).strip()
    return parse_report_date(text, options.date_order) if text else None
