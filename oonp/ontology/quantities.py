"""Normalizes numbers and sums of money, with the unit, currency, hedge or range next to their span."""

import re

from oonp.ontology import units
from oonp.ontology.context import NormalizedValue, SpanContext, canonicalize_text
from oonp.ontology.money import MONEY, parse_money
from oonp.ontology.numerals import FRACTION, NUMERAL, convert_decimal, has_three_decimals, parse_number

_MAX_HEDGE_CHARACTERS = 24
_DECIMAL_POINT_LANGUAGES = {"en", "zh", "ja", "ko", "he", "hi", "th"}

_HEDGE_PREFIX = (
    r"(?<![a-z])(?:about|around|approx(?:imately|\.)?|appx\.?|circa|roughly|nearly|almost|some|over|under|above|below"
    r"|up to|at (?:least|most)|(?:more|less|fewer|greater|older|younger) than|as (?:much|many|little) as|close to"
    r"|(?:in excess|upwards?|north|shy|the (?:region|neighbou?rhood)|minimum|maximum) of|exceed(?:s|ed|ing)?"
    r"|(?:an )?estimated(?: (?:at|value of|loss of|to be(?: worth)?))?|est\.)(?![a-z])"
    r"|[~≈<>≤≥]|大约|大概|将近|(?<![合预纽违签相邀])约|(?<![附最靠])近|超过|逾|不足|不到|不满|未满|至少|最多|不[低少高]于"
)
_HEDGE_SUFFIX = (
    r" or (?:so|more|less|over|under|older|younger)\b|,? (?:give or take|at (?:most|least)(?=[.,;]))"
    r"|-?(?:plus|odd|ish)\b|\+|左右|上下|以[上下内]|出头"
)
_HEDGE = re.compile(rf"{_HEDGE_PREFIX}|{_HEDGE_SUFFIX}|[余多来]")
_HEDGE_BEFORE = re.compile(rf"(?:{_HEDGE_PREFIX})(?:the age of|价值|现金|[为合有值重 ])*$")
_HEDGE_AFTER = re.compile(
    rf"(?: years?(?: old)?)?(?:{_HEDGE_SUFFIX}|多(?![次人名个]))|,? \(?(?:approx\w*|est\.?|estimated)[.)]"
)
# In `handed over $900` and `argued about $20`, the preposition is no hedge.
_PREPOSITION = re.compile(
    r"\b(?:hand|turn|r[au]n|knock|pull|took|fight|fought|argu|disput|complain|call)\w* (?:over|about) $"
)

_MEASURE = re.compile(
    rf"(?:half an? )?(?P<numeral>{NUMERAL}){FRACTION}?[余多来]?"
    rf"(?:'?s\b|[- ]?something|[- ]{{0,2}}(?P<unit>{units.UNIT})(?P<age>[- ]olds?\b| of age\b)?(?:/[a-z]+)?)?"
)
_TRAILING_UNIT = re.compile(rf"[- ]*(?P<unit>{units.UNIT})\.?(?P<age>[- ]olds?| of age)?$")
_FIGURE_INTERIOR = re.compile(r"(?<=\d)[.,]?\d|(?<=\d[.,])\d")
_RANGE_SEPARATOR = re.compile(r" ?[-~至到] ?|,? (?:to|up to|or|through) |-to-|/")
_BETWEEN = re.compile(r"\bbetween (?:the )?(?:ages? )?(?:of )?$")


def normalize_quantity(type_name: str, text: str, start: int, end: int, language: str) -> NormalizedValue:
    """Normalize `text[start:end]` as an `integer`, a `number` or `money`.

    A span that is a number alone but not in its context, as `18` is in `18-month-old`, gives that whole expression
    as written.
    """
    context = SpanContext.from_offsets(text, start, end)
    left, right = _find_expression(context, type_name)
    normalized = _parse_expression(context.text[left:right], type_name, language)
    if normalized and not any(_FIGURE_INTERIOR.match(context.text, offset) for offset in (context.start, context.end)):
        is_hedged = _HEDGE_AFTER.match(context.text, right) or _has_hedge_before(context.text[:left])
        return normalized._replace(approximate=True) if is_hedged else normalized
    if _parse_expression(context.text[context.start : context.end], type_name, language) is None:
        return NormalizedValue(text[start:end])
    expression = context.text[left:right]
    source_text = text[max(0, start - context.start + left) : end + right - context.end]
    # Folding can change the length of the context, and then its offsets do not map to `text`.
    return NormalizedValue(source_text if canonicalize_text(source_text) == expression else expression)


def _has_hedge_before(text: str) -> bool:
    return bool(_HEDGE_BEFORE.search(text, max(0, len(text) - _MAX_HEDGE_CHARACTERS))) and not _PREPOSITION.search(text)


def _find_expression(context: SpanContext, type_name: str) -> tuple[int, int]:
    """Return the offsets in `context.text` of the span with its unit or currency and the rest of its range."""
    matches = list((MONEY if type_name == "money" else _MEASURE).finditer(context.text))
    indices = [index for index, match in enumerate(matches) if context.overlaps(match)]
    if not indices:
        return context.start, context.end
    first, last = indices[0], indices[-1]
    left, right = matches[first].start(), matches[last].end()
    if type_name != "money" and _has_false_unit(matches[last], context.end):
        right = matches[last].end("numeral")
    if first > 0 and _is_one_expression(matches[first - 1], matches[first]):
        left = matches[first - 1].start()
    if last + 1 < len(matches) and _is_one_expression(matches[last], matches[last + 1]):
        right = matches[last + 1].end()
    return min(left, context.start), max(right, context.end)


def _has_false_unit(match: re.Match[str], span_end: int) -> bool:
    """Return whether the word after the span only resembles a unit: `two day laborers`, `34 L/M`, `two bags`."""
    spelling = match["unit"]
    if not spelling or match.start("unit") <= span_end or match["age"] or match.string[span_end] == "-":
        return False
    if match.string.startswith(" of ", match.end()):
        return False
    return units.UNITS[spelling] in units.COUNT_NOUNS or spelling in ("day", "hour", "foot") or "/" in match[0][-2:]


def _is_one_expression(first: re.Match[str], second: re.Match[str]) -> bool:
    """Return whether two consecutive quantities are the ends of a range, or a unit and its subunit."""
    separator = first.string[first.end() : second.start()]
    if separator == " and " and _BETWEEN.search(first.string, 0, first.start()):
        return True
    if first.re is _MEASURE and separator in (" ", " and "):
        return (units.UNITS.get(first["unit"]), units.UNITS.get(second["unit"])) in units.SUBUNITS
    if not _RANGE_SEPARATOR.fullmatch(separator):
        return False
    if first.re is MONEY and all(match["prefix"] or match["suffix"] for match in (first, second)):
        return True
    # A list number or a house number next to a value is not the other end of a range.
    low, high = (parse_number(match["numeral"] or "") for match in (first, second))
    has_scale = second["numeral"] and not second["numeral"][-1].isdecimal()
    return low is None or high is None or (low < high and bool(has_scale or high <= 10 * (low or 1)))


def _parse_expression(expression: str, type_name: str, language: str) -> NormalizedValue | None:
    expression, hedge_count = _HEDGE.subn("", expression)
    decimal_comma = language not in _DECIMAL_POINT_LANGUAGES
    if type_name == "money":
        normalized = parse_money(expression, decimal_comma=decimal_comma)
    else:
        normalized = _parse_measure(expression.strip(), decimal_comma=decimal_comma, is_integer=type_name == "integer")
    return normalized._replace(approximate=True) if normalized and hedge_count else normalized


def _parse_measure(expression: str, *, decimal_comma: bool, is_integer: bool) -> NormalizedValue | None:
    unit = ""
    if match := _TRAILING_UNIT.search(expression):
        expression, unit = expression[: match.start()], units.UNITS[match["unit"]]
        # An age is a number of years, so `18-month-old` must not become 18.
        if unit in units.DURATIONS and (is_integer or match["age"]):
            if unit != "year":
                return None
            unit = ""
    number = parse_number("1" if unit and expression in ("a", "an") else expression, decimal_comma=decimal_comma)
    if number is None:
        return None
    value = convert_decimal(number)
    if is_integer and (isinstance(value, float) or has_three_decimals(expression, decimal_comma=decimal_comma)):
        return None
    return NormalizedValue(value, unit=unit or None)
