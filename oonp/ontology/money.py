"""Parses a sum of money and its currency."""

import re
from decimal import Decimal

from oonp.ontology.context import NormalizedValue
from oonp.ontology.numerals import (
    CHINESE_DIGIT,
    FRACTION,
    NUMERAL,
    convert_decimal,
    has_three_decimals,
    parse_number,
)
from oonp.ontology.units import CURRENCY, DOLLAR_SIGN_CURRENCIES, GENERIC_CURRENCIES, NATIONALITY, SPECIFIC_CURRENCIES

_JIAO_OR_FEN = rf"(?:零?(?:\d|{CHINESE_DIGIT})(?:[角毛](?![铁架形巾衣])|分(?!钟)))"
# `$900 Canadian` names a currency, and `$900 Canadian passport` does not.
_ATTRIBUTIVE_NATIONALITY = (
    rf"{NATIONALITY} (?!(?:dollar|pound|rupee|peso|franc|shilling|yen|yuan)s?\b"
    r"|(?:from|in|and|at|on|to|was|were|worth|of|cash|currency|each|for)\b)[a-z]"
)
MONEY = re.compile(
    rf"(?P<prefix>(?!{NATIONALITY} (?!\$))(?:{CURRENCY}|(?<![a-z])[a-z]{{1,3}}\$|(?<![a-z])r(?=\d))"
    rf"(?:现金|[约为计共 ])*){{0,2}}"
    rf"(?:{_JIAO_OR_FEN}+|(?P<numeral>{NUMERAL}))"
    rf"(?:(?:[bp]| ?(?:k|m|mn|mil|bn|grand))\b(?!/))?{FRACTION}?[余多来]?"
    rf"(?P<suffix>(?: [a-z]+(?:an|ese|i)(?= (?:dollar|pound|rupee)))?"
    rf"[- ]?(?!{_ATTRIBUTIVE_NATIONALITY}|[$€£]\d){CURRENCY}"
    rf"| ?\({CURRENCY}\)| in {CURRENCY} (?:currency|cash|funds|dollars)){{0,2}}"
    rf"(?:{_JIAO_OR_FEN}+|(?: and)? {NUMERAL} cents?\b)?"
)
"""The extent of a sum in folded text."""

_CURRENCY_MARKER = re.compile(rf"{CURRENCY}|^r(?= ?\d)")
_FILLER = re.compile(r"[()为计共]|现金|[整钱正]$|/-$|\b(?:in|currency|cash|funds)\b")
_DOLLARS_AND_CENTS = re.compile(r"(.+ dollars?|.+ euros?)(?: and)? (.+) cents?")
_YUAN_JIAO_FEN = re.compile(
    r"(?:人民币)?(?:(?P<yuan>.+)[元圆块])?零?(?:(?P<jiao>\w)[角毛])?(?:(?P<fen>\w)分|(?P<bare>\w))?(?:人民币)?"
)


def parse_money(expression: str, *, decimal_comma: bool) -> NormalizedValue | None:
    """Return the amount and currency of a folded `expression`, or None unless it is one sum in one known currency."""
    major, minor_amount = _split_minor_units(_FILLER.sub(" ", expression).strip())
    markers = set(_CURRENCY_MARKER.findall(major))
    # In `$50 CAD` or `港币50元`, the generic sign only repeats the specific marker.
    currencies = {SPECIFIC_CURRENCIES.get(marker, "ZAR") for marker in markers - GENERIC_CURRENCIES.keys()}
    currencies = currencies or {GENERIC_CURRENCIES[marker] for marker in markers}
    if minor_amount is None or len(currencies) > 1 or "" in currencies:
        return None
    currency = next(iter(currencies), None)
    if "$" in markers and currency not in DOLLAR_SIGN_CURRENCIES:
        return None
    figure = _CURRENCY_MARKER.sub(" ", major).rstrip("- ").strip()
    # Euros are written with either decimal separator, whatever the language.
    for use_comma in (decimal_comma, not decimal_comma) if currency == "EUR" else (decimal_comma,):
        amount = parse_number(figure, decimal_comma=use_comma, abbreviations=True)
        if amount is not None and not has_three_decimals(figure, decimal_comma=use_comma):
            return NormalizedValue(convert_decimal(amount + minor_amount), currency)
    return None


def _split_minor_units(expression: str) -> tuple[str, Decimal | None]:
    """Return `expression` without its cents, 角 and 分, and their amount in major units (None if it is invalid)."""
    if match := _DOLLARS_AND_CENTS.fullmatch(expression):
        cents = parse_number(match[2])
        return match[1], None if cents is None else cents / 100
    match = _YUAN_JIAO_FEN.fullmatch(expression)
    if not match or not (match["jiao"] or match["fen"] or (match["yuan"] and match["bare"])):
        return expression, Decimal(0)
    # A bare final digit takes the next lower unit: 三块五 is 3.5, and 三块五毛二 is 3.52.
    is_bare_fen = match["jiao"] or f"零{match['bare']}" in expression
    bare_jiao, bare_fen = (None, match["bare"]) if is_bare_fen else (match["bare"], None)
    jiao, fen = parse_number(match["jiao"] or bare_jiao or "0"), parse_number(match["fen"] or bare_fen or "0")
    return f"{match['yuan'] or 0}元", None if jiao is None or fen is None else jiao / 10 + fen / 100
