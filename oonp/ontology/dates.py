"""Resolves the parts of a calendar date, and parses a report's date."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Literal, get_args

from dateutil.relativedelta import relativedelta, weekday

from oonp.errors import OonpError

DateOrder = Literal["mdy", "dmy", "ymd"]
DateParts = Mapping[str, int]
"""Any of `year`, `month`, `day`, `weekday` (0 is Monday), and the offsets `years`, `months`, `weeks` and `days`.

`exclusive` is 1 if a weekday cannot be the reference day itself, as in `last Tuesday`.
"""

NUMERIC_DATE = r"(?<![\d:])\d{1,4}(?:/ ?\d\d?/ ?|- ?\d\d?- ?|\.\d\d?\.)(?:\d{4}|\d\d?)(?!\d|:\d)"
# A date without a year that falls this soon after the report may be an upcoming one, not one of the year before.
_UPCOMING_PERIOD = datetime.timedelta(days=14)


def check_date_order(date_order: str | None) -> None:
    """Raise `OonpError` unless `date_order` is None or a `DateOrder`."""
    if date_order not in (None, "mdy", "dmy", "ymd"):
        raise OonpError(f"date_order is {date_order!r}; it must be one of {', '.join(get_args(DateOrder))}")


@lru_cache(maxsize=4096)
def parse_report_date(text: str, date_order: DateOrder | None = None) -> datetime.date:
    """Parse a report's date, such as a cell of `--date-column`. A time of day next to it is ignored.

    A two-digit year is in 1969 to 2068. Raises `OonpError` if `text` is not one complete date, if it contradicts
    `date_order`, or if it is ambiguous and `date_order` is None.
    """
    check_date_order(date_order)
    numeric_dates = re.findall(NUMERIC_DATE, re.sub(r"(?<=\d) ?[年月] ?", "-", text))
    if numeric_dates:
        dates = {
            date
            for numeric_date in numeric_dates
            for parts in split_numeric_date(numeric_date, date_order, max_year=2068)
            if (date := resolve_date(parts, None))
        }
    else:
        dates = _parse_free_form_date(text, date_order)
    if len(dates) > 1:
        fix = "give one date" if len(numeric_dates) > 1 else "set --date-order to mdy or dmy"
        raise OonpError(f"the date {text!r} is ambiguous; {fix}")
    if not dates:
        order = f" in the order {date_order}" if date_order and numeric_dates else ""
        raise OonpError(f"{text!r} is not a complete date{order}; write it as YYYY-MM-DD")
    return dates.pop()


def _parse_free_form_date(text: str, date_order: DateOrder | None) -> set[datetime.date]:
    from dateutil import parser  # slow to import, and most dates are numeric

    orders = ("ymd",) if re.match(r"\s*\d{4}(?:\D|\d{4})", text) else (date_order,) if date_order else ("mdy", "dmy")
    dates = set()
    with suppress(ValueError, OverflowError):
        for order in orders:
            # dateutil fills a missing part from `default`, so an incomplete date gives two results.
            first, second = (
                parser.parse(text, default=default, ignoretz=True, dayfirst=order == "dmy", yearfirst=order == "ymd")
                for default in (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3))
            )
            if first == second:
                dates.add(first.date())
    return dates


def split_numeric_date(text: str, date_order: DateOrder | None, max_year: int | None) -> list[dict[str, int]]:
    """Return the distinct readings of a date such as `8/14/21` or `8/14` whose month is in range.

    Without `date_order`, both `mdy` and `dmy` are tried. `max_year` is passed to `expand_year`.
    """
    fields = re.findall(r"\d+", text)
    if len(fields[0]) == 4:
        date_order = "ymd"
    elif date_order == "ymd" and len(fields[-1]) == 4:
        date_order = None
    readings: list[dict[str, int]] = []
    for order in (date_order,) if date_order else ("mdy", "dmy"):
        field_by_letter = dict(zip(order if len(fields) == 3 else order.replace("y", ""), fields, strict=True))
        parts = {"month": int(field_by_letter["m"]), "day": int(field_by_letter["d"])}
        if year := field_by_letter.get("y"):
            full_year = expand_year(int(year), max_year) if len(year) == 2 else int(year)
            if full_year is None or len(year) not in (2, 4):
                continue
            parts["year"] = full_year
        if parts["month"] <= 12 and parts not in readings:
            readings.append(parts)
    return readings


def expand_year(two_digit_year: int, max_year: int | None) -> int | None:
    """Return the latest year up to `max_year` that ends in `two_digit_year`, or None if `max_year` is None."""
    return None if max_year is None else max_year - (max_year - two_digit_year) % 100


def resolve_date(parts: DateParts, reference: datetime.date | None) -> datetime.date | None:
    """Return the one day that `parts` denote, or None if they are incomplete, invalid or inconsistent.

    A missing part is completed from `reference`, giving the latest matching day on or before it.
    """
    try:
        if {"year", "month", "day"} <= parts.keys():
            date: datetime.date | None = datetime.date(parts["year"], parts["month"], parts["day"])
        else:
            date = reference and _complete_date(parts, reference)
    except ValueError, OverflowError:
        return None
    if date is None:
        return None
    actual = {"year": date.year, "month": date.month, "day": date.day, "weekday": date.weekday()}
    return date if all(parts.get(name, value) == value for name, value in actual.items()) else None


def _complete_date(parts: DateParts, reference: datetime.date) -> datetime.date | None:
    has_offset = "years" in parts or "months" in parts
    if "days" in parts and not {"month", "day"} <= parts.keys():
        return None if has_offset else reference + relativedelta(days=parts["days"])
    if "day" in parts:
        if "years" in parts and "month" not in parts:
            return None
        shifted = reference + relativedelta(years=parts.get("years", 0), months=parts.get("months", 0))
        # relativedelta clips `day` to the length of the month, which `resolve_date` then rejects.
        day = relativedelta(month=parts.get("month"), day=parts["day"])
        if has_offset:
            return shifted + day
        step = relativedelta(years=1) if "month" in parts else relativedelta(months=1)
        date = reference + day if reference + day <= reference else reference - step + day
        is_upcoming = "month" in parts and "weekday" not in parts and date + step <= reference + _UPCOMING_PERIOD
        return None if is_upcoming else date
    if "weekday" not in parts or has_offset or "month" in parts:
        return None
    if "weeks" in parts:
        return reference + relativedelta(weeks=parts["weeks"], days=parts["weekday"] - reference.weekday())
    return reference + relativedelta(days=-parts.get("exclusive", 0), weekday=weekday(parts["weekday"], -1))
