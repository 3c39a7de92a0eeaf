"""Normalizes a span value by its property's type. An ambiguous value stays as written."""

import datetime
import re

from oonp.ontology.context import NormalizedValue, canonicalize_text
from oonp.ontology.dates import DateOrder
from oonp.ontology.quantities import normalize_quantity
from oonp.ontology.temporal import normalize_temporal
from oonp.ontology.temporal_grammar import iter_terms

_MAX_VALUE_CHARACTERS = 80
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:]+)?")


def normalize_value(
    type_name: str,
    text: str,
    language: str = "en",
    *,
    offsets: tuple[int, int] | None = None,
    report_date: datetime.date | None = None,
    date_order: DateOrder | None = None,
) -> NormalizedValue:
    """Normalize the span of `text` at `offsets`, or all of `text` if `offsets` is None.

    Args:
        type_name: The property's type: `text`, `integer`, `number`, `money` or `date`.
        text: The source text. A unit, currency, hedge or range next to the span is part of the value.
        language: The ontology's language, which selects the decimal separator.
        offsets: The span's start and end.
        report_date: The reference for weekdays, relative days, missing years and two-digit years.
        date_order: The order of the parts of an ambiguous numeric date.

    Returns:
        A number or an ISO 8601 string with its qualifiers, or else the text as written.
    """
    start, end = offsets or (0, len(text))
    if type_name == "text" or end - start > _MAX_VALUE_CHARACTERS:
        return NormalizedValue(text[start:end])
    if type_name == "date":
        return normalize_temporal(text, start, end, report_date, date_order) or NormalizedValue(text[start:end])
    return normalize_quantity(type_name, text, start, end, language)


def is_value_of_span(value: object, type_name: str, text: str, offsets: tuple[int, int], language: str) -> bool:
    """Return whether `value` is the span of `text` at `offsets`, as written or normalized under some report date."""
    source_text = text[slice(*offsets)]
    if value in (
        source_text,
        normalize_value(type_name, source_text, language).value,
        normalize_value(type_name, text, language, offsets=offsets).value,
    ):
        return True
    return (
        type_name == "date"
        and bool(_ISO_DATE.fullmatch(str(value)))
        and any(iter_terms(canonicalize_text(source_text)))
    )
