"""Normalizes a date, a clock time or both to ISO 8601."""

import datetime
import re
from collections.abc import Sequence
from itertools import pairwise

from oonp.ontology.context import NormalizedValue, SpanContext, canonicalize_text
from oonp.ontology.dates import DateOrder, expand_year, resolve_date, split_numeric_date
from oonp.ontology.numerals import parse_integer
from oonp.ontology.temporal_grammar import DAY_PARTS, KEYWORDS, MONTHS, WEEKDAYS, Term, iter_terms

_ANTECEDENT_CHARACTERS = 600
_APPROXIMATE = (
    r"(?<![a-z])(?:around|about|approx(?:imately|\.)?|roughly|(?:before|after)\b(?! yesterday| last)"
    r"|since|until|between|by)|约|~"
)
_FILLER = re.compile(
    rf"(?:[ ,.()@的于在至到间许多-]|左右|前后|期间|之间|时分|{_APPROXIMATE}"
    r"|(?:on|of|the|at|in|or|early|earlier|late|hours|shortly|just|sometime|[ecmp][sd]?t|bst|gmt|utc)\b)*+"
)
_CONNECTOR = re.compile(r"(?:[ ,(的]|(?:on|of|the|at|in|early|late|around|about|approximately)\b){0,8}")
_HEDGE = re.compile(rf"{_APPROXIMATE}|许|多|左右|前后")
_HEDGE_BEFORE = re.compile(rf"(?:{_APPROXIMATE}|\bbetween .+ and|(?:half|quarter) (?:past|to)|至) ?$")
_HEDGE_AFTER = re.compile(r"许(?!某)|左右|前后|至|-?ish\b")
_MILITARY_TIME = re.compile(r"([01]\d|2[0-3])([0-5]\d)")
_TIME_SUFFIX = re.compile(r" ?(?:[ap]\.?m|h(?:ou)?rs?|utc|lt)\b")
_TIME_CUE = re.compile(r"(?:\bat|@|\btime:?) ?(?:about |around |approx\S* )?$")
_YEAR_CUE = re.compile(r"\b(?:in|of|year) $")
_END_OF_DAY = re.compile(r"\b(?:before|and|until|to|by) midnight")
_BIRTH_DATE = re.compile(r"(?:born|born on|dob:?|生于) ?$")


def normalize_temporal(
    text: str, start: int, end: int, report_date: datetime.date | None, date_order: DateOrder | None
) -> NormalizedValue | None:
    """Return `text[start:end]` as `YYYY-MM-DD`, `HH:MM[:SS]` or both joined by `T`, or None if it is ambiguous.

    Adjacent terms outside the span complete it, as `p.m.` does `9:15`, and `March 3` does `Tuesday`.
    """
    context = SpanContext.from_offsets(text, start, end)
    span = context.text[context.start : context.end]
    if len(span) == 4 and span.isdecimal() and not _TIME_SUFFIX.match(context.text, context.end):
        return _normalize_four_digits(context)
    expression = next((terms for terms in _group_terms(context.text) if terms[-1].match.end() > context.start), [])
    span_terms = [term for term in expression if context.overlaps(term.match)]
    if not span_terms or not _covers_span(span_terms, context):
        return None
    times = [term for term in span_terms if term.kind == "time"]
    hours = _get_day_part_hours(expression)
    time = _resolve_time(times[0], hours) if len(times) == 1 else None
    parts = [time] if time else []
    if any(term.kind == "date" for term in span_terms):
        if _is_after_midnight(expression, hours) or _may_end_with_time(expression, context, report_date):
            return None
        date = _resolve_expression(expression, text, start, report_date, date_order)
        if date is None:
            return None
        parts.insert(0, date.isoformat())
    left, right = min(context.start, span_terms[0].match.start()), max(context.end, span_terms[-1].match.end())
    # `just before midnight on Friday` is at the end of Friday, not at its start.
    if not parts or (time == "00:00" and _END_OF_DAY.search(context.text, 0, right)):
        return None
    # A hedge on a clock time that was left out of the value does not apply to the date.
    is_hedged = (time or not times) and (
        _HEDGE.search(span) or _HEDGE_BEFORE.search(context.text, 0, left) or _HEDGE_AFTER.match(context.text, right)
    )
    return NormalizedValue("T".join(parts), approximate=True if is_hedged else None)


def _normalize_four_digits(context: SpanContext) -> NormalizedValue | None:
    """Return a bare `0230` as a time, unless it can be a year."""
    before = context.text[: context.start]
    match = _MILITARY_TIME.fullmatch(context.text, context.start, context.end)
    if not match or _YEAR_CUE.search(before) or (match[1] in ("19", "20") and not _TIME_CUE.search(before)):
        return None
    return NormalizedValue(f"{match[1]}:{match[2]}", approximate=True if _HEDGE_BEFORE.search(before) else None)


def _group_terms(text: str) -> list[list[Term]]:
    """Return the runs of terms in folded `text` that only connectors such as `on` and `,` separate."""
    expressions: list[list[Term]] = []
    for term in iter_terms(text):
        if expressions and _continues_expression(expressions[-1], term):
            expressions[-1].append(term)
        else:
            expressions.append([term])
    return expressions


def _continues_expression(expression: Sequence[Term], term: Term) -> bool:
    # A date before a relative day is a dateline: in `March 3, 2021 Yesterday ...`, the two are different days.
    is_relative_day = "days" in KEYWORDS.get(term.match[0], ())
    if is_relative_day and any(previous.kind == "date" for previous in expression):
        return False
    return bool(_CONNECTOR.fullmatch(term.match.string, expression[-1].match.end(), term.match.start()))


def _covers_span(terms: Sequence[Term], context: SpanContext) -> bool:
    """Return whether the span holds nothing but `terms` and filler words."""
    boundaries = [(context.start, context.start), *(term.match.span() for term in terms), (context.end, context.end)]
    return all(
        left >= right or _FILLER.fullmatch(context.text, left, right) for (_, left), (right, _) in pairwise(boundaries)
    )


def _get_day_part_hours(expression: Sequence[Term]) -> range | None:
    for term in expression:
        if term.kind == "day_part" or term.match[0] == "tonight":
            return DAY_PARTS[term.match[0].removeprefix("to")]
    return None


def _resolve_time(term: Term, day_part_hours: range | None) -> str | None:
    """Return a time term as `HH:MM[:SS]`, or None if it is invalid or may be in either half of the day."""
    groups = term.groups
    if "name" in groups:
        return "00:00" if groups["name"] == "midnight" else "12:00"
    hour, second = parse_integer(groups["hour"]), parse_integer(groups.get("second", "0"))
    minute = 30 if "half" in groups else parse_integer(groups.get("minute", "0"))
    if hour is None or minute is None or second is None or hour > 23 or minute > 59 or second > 59:
        return None
    if "meridiem" in groups:
        if (hour > 12 and groups["meridiem"] == "a") or (hour == 0 and groups["meridiem"] == "p"):
            return None
        hour = hour % 12 + (12 if groups["meridiem"] == "p" else 0)
    elif 1 <= hour <= 12:
        if day_part_hours is not None:
            candidates = [candidate for candidate in day_part_hours if candidate % 12 == hour % 12]
            if not candidates:
                return None
            hour = candidates[0] % 24
        elif not ("is_24_hour" in groups or "second" in groups or groups["hour"].startswith("0")):
            return None
    return f"{hour:02}:{minute:02}" + (f":{second:02}" if "second" in groups else "")


def _is_after_midnight(expression: Sequence[Term], day_part_hours: range | None) -> bool:
    """Return whether the expression is like `Friday night at 1 a.m.`, which may be on Friday or on Saturday."""
    if day_part_hours != DAY_PARTS["night"]:
        return False
    times = (_resolve_time(term, day_part_hours) for term in expression if term.kind == "time")
    return any(time is not None and time < "06:00" for time in times)


def _may_end_with_time(expression: Sequence[Term], context: SpanContext, report_date: datetime.date | None) -> bool:
    """Return whether four digits after the span are a clock time rather than a year, as in `March 3, 1830`."""
    max_year = report_date.year if report_date else datetime.MAXYEAR
    return any(
        term.match.start("year") >= context.end and not 1960 <= int(term.match["year"]) <= max_year
        for term in expression
        if re.fullmatch(r"\d{4}", term.groups.get("year", ""))
    )


def _resolve_expression(
    expression: Sequence[Term], text: str, offset: int, report_date: datetime.date | None, date_order: DateOrder | None
) -> datetime.date | None:
    """Return the day of an expression at `offset` in `text`, if it has one reading, or a weekday that selects one."""
    readings = _list_readings(expression, report_date, date_order)
    if len(readings) > 1 and "weekday" not in readings[0]:
        return None
    dates = set()
    for parts in readings:
        reference = report_date
        if "anaphoric" in parts:
            reference = _find_antecedent(text, offset, report_date, date_order)
        elif report_date and parts.keys() == {"month", "day"}:
            # In a narrative of an earlier year, `March 5` is not in the report's year.
            antecedent = _find_antecedent(text, offset, report_date, date_order)
            if antecedent and (report_date - antecedent).days > 366:
                return None
        dates.add(resolve_date(parts, reference))
    dates.discard(None)
    return dates.pop() if len(dates) == 1 else None


def _find_antecedent(
    text: str, offset: int, report_date: datetime.date | None, date_order: DateOrder | None
) -> datetime.date | None:
    """Return the day of the last date expression before `offset`, other than a birth date, if it is resolvable."""
    window = canonicalize_text(text[max(0, offset - _ANTECEDENT_CHARACTERS) : offset])
    antecedent = None
    for expression in _group_terms(window):
        left, right = expression[0].match.start(), expression[-1].match.end()
        if _BIRTH_DATE.search(window, max(0, left - 8), left) or window.startswith(("出生", "生"), right):
            continue
        if any(term.kind == "date" for term in expression):
            readings = _list_readings(expression, report_date, date_order)
            parts = readings[0] if len(readings) == 1 else {}
            antecedent = resolve_date(parts, antecedent if "anaphoric" in parts else report_date)
    return antecedent


def _list_readings(
    expression: Sequence[Term], report_date: datetime.date | None, date_order: DateOrder | None
) -> list[dict[str, int]]:
    """Return the consistent combinations of the date parts that the terms of `expression` can denote."""
    readings: list[dict[str, int]] = [{}]
    for term in expression:
        if term.kind == "date":
            readings = [
                reading | parts
                for parts in _parse_date_term(term.groups, report_date, date_order)
                for reading in readings
                if all(reading.get(name, value) == value for name, value in parts.items())
            ]
    return readings


def _parse_date_term(
    groups: dict[str, str], report_date: datetime.date | None, date_order: DateOrder | None
) -> list[dict[str, int]]:
    if "unresolved" in groups or groups.get("week", "").startswith("下"):
        return []
    if "keyword" in groups:
        return [KEYWORDS[groups["keyword"]]]
    max_year = report_date.year + 1 if report_date else None
    if "numeric" in groups:
        # A date that is valid in one order only does not need `date_order`.
        return split_numeric_date(groups["numeric"], date_order, max_year) or split_numeric_date(
            groups["numeric"], None, max_year
        )
    if "weekday" in groups:
        parts = {"weekday": WEEKDAYS[groups["weekday"][:3]]}
        if "week" in groups:
            parts["weeks"] = -groups["week"].count("上")
        if "exclusive" in groups or "exclusive_suffix" in groups:
            parts["exclusive"] = 1
        return [parts]
    parts = {}
    for name, value in groups.items():
        number = MONTHS.index(value[:3]) + 1 if value[:3] in MONTHS else parse_integer(value)
        if name == "year" and number is not None:
            number = expand_year(number, max_year) if len(value) == 2 else number
        if number is None:
            return []
        parts |= {"days": -number} if name == "days_ago" else {name.removeprefix("bare_"): number}
    return [parts]
