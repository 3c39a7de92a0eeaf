"""Parses one number, in digits, English words or Chinese numerals."""

import re
from decimal import Decimal

_UNDER_TWENTY = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen"
    "|seventeen|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_CHINESE_DIGITS = {
    **{sign: value for signs in ("零一二三四五六七八九", "〇壹贰叁肆伍陆柒捌玖") for value, sign in enumerate(signs)},
    "两": 2,
}
_DIGITS = {
    **{word: value for value, word in enumerate(_UNDER_TWENTY.split("|"))},
    **{word: 10 * value for value, word in enumerate(_TENS.split("|"), 2)},
    **_CHINESE_DIGITS,
}
_SCALES = {
    **dict.fromkeys("十拾", 10),
    "dozen": 12,
    **dict.fromkeys(("hundred", "百", "佰"), 10**2),
    **dict.fromkeys(("thousand", "千", "仟"), 10**3),
    **dict.fromkeys("万萬", 10**4),
    **dict.fromkeys(("lakh", "lakhs"), 10**5),
    "million": 10**6,
    **dict.fromkeys(("crore", "crores"), 10**7),
    **dict.fromkeys("亿億", 10**8),
    "billion": 10**9,
    "trillion": 10**12,
}
_ABBREVIATED_SCALES = {"k": 10**3, "grand": 10**3, "m": 10**6, "mn": 10**6, "mil": 10**6, "b": 10**9, "bn": 10**9}

CHINESE_DIGIT = f"[{''.join(_CHINESE_DIGITS)}]"
ENGLISH_NUMBER = rf"(?<![a-z])(?:(?:{_TENS})(?:[- ](?:{_UNDER_TWENTY}))?|{_UNDER_TWENTY})(?![a-z])"
# Two consecutive Chinese digits are a range: 三四 is "three or four".
_CHINESE_NUMBER = rf"(?:一两|两三|二三|三四|四五|五六|六七|七八|八九|[数几]|{CHINESE_DIGIT})"
_COEFFICIENT = rf"(?:\d+(?:[.,]\d+| 000(?!\d))*|{ENGLISH_NUMBER}|{_CHINESE_NUMBER})"
_SCALE_WORD = rf"(?:[- ]?(?:{'|'.join(filter(str.isascii, _SCALES))})(?![a-z]))"
NUMERAL = (
    rf"(?:{_COEFFICIENT}|十{_CHINESE_NUMBER}?)"
    rf"(?:(?:{_SCALE_WORD}+(?:(?: and)? {ENGLISH_NUMBER})?)|[余多来]?[十拾百佰千仟万萬亿億]+零?{_COEFFICIENT}?"
    rf"|点{CHINESE_DIGIT}+)*+"
)
"""A pattern for the extent of one number in folded text."""
FRACTION = r"(?:[- ]and[- ]a[- ]half| ?\d?[/⁄]\d+(?![/\d])|半)"
"""A pattern for a fraction after a number, which `parse_number` does not read."""

_TOKEN = re.compile(r"\.?\d+(?:[.,]\d+| \d{3}\b)*|[a-z]+|\S")
# Groups of three digits, or of two as in India, then a fraction.
_FIGURE = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[, ]\d{2,3})*[, ]\d{3})(?:\.\d+)?")
_CHINESE_DECIMAL = re.compile(rf"([^点万亿]+)点((?:{CHINESE_DIGIT}|\d)+)")
_THREE_DECIMALS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_SWAP_SEPARATORS = str.maketrans(".,", ",.")


def parse_number(text: str, *, decimal_comma: bool = False, abbreviations: bool = False) -> Decimal | None:
    """Return the number that lower-case `text` spells, or None if it holds anything else, such as a range.

    With `decimal_comma`, `1.234,5` is 1234.5. With `abbreviations`, `k` and `m` are thousands and millions, as they
    are in a sum of money but not in a length.
    """
    if text.isdecimal():
        return Decimal(text)
    sign = -1 if text.startswith(("-", "−")) else 1
    text = text[1:] if sign < 0 else text
    text = _CHINESE_DECIMAL.sub(_convert_chinese_decimal, text.translate(_SWAP_SEPARATORS) if decimal_comma else text)
    text = re.sub(r"(?<=\w)-(?=[a-z])|(?:(?<=hundred)|(?<=thousand)) and ", " ", text)
    tokens = _TOKEN.findall(re.sub(r"^an? (?=[a-z])", "one ", text))
    number = _sum_terms(tokens, _SCALES | _ABBREVIATED_SCALES if abbreviations else _SCALES) if tokens else None
    return None if number is None else sign * number


def parse_integer(text: str) -> int | None:
    """Return the integer in a date or a time, where Chinese digits may be positional (`二〇一八`), or None."""
    digits = _convert_chinese_digits(text)
    number = parse_number(digits if digits.isdecimal() else text)
    return None if number is None else int(number)


def has_three_decimals(figure: str, *, decimal_comma: bool) -> bool:
    """Return whether the decimal separator of `figure` may be a thousands separator, as in `25.000`."""
    match = _THREE_DECIMALS.fullmatch(figure)
    return match is not None and (match[1] == ",") == decimal_comma


def convert_decimal(number: Decimal) -> int | float:
    """Return `number` as an int if it is integral, and otherwise as a float."""
    return int(number) if number == number.to_integral_value() else float(number)


def _convert_chinese_digits(text: str) -> str:
    return "".join(str(_CHINESE_DIGITS.get(character, character)) for character in text)


def _convert_chinese_decimal(match: re.Match[str]) -> str:
    integer_part = parse_number(match[1])
    return match[0] if integer_part is None else f"{integer_part}.{_convert_chinese_digits(match[2])}"


def _sum_terms(tokens: list[str], scales: dict[str, int]) -> Decimal | None:
    # Complete terms with their scales: `two million five hundred` is 2,000,000 and 500.
    terms: list[tuple[Decimal, int]] = []
    pending: Decimal | None = None
    for index, token in enumerate(tokens):
        if token in scales:
            scale = scales[token]
            smaller_terms = [term for term, term_scale in terms if term_scale < scale]
            if pending is None and not smaller_terms and scale != 10:
                return None
            terms = terms[: len(terms) - len(smaller_terms)]
            if terms and terms[-1][1] == scale:
                return None
            terms.append(((sum(smaller_terms) + (pending or Decimal(0)) or Decimal(1)) * scale, scale))
            pending = None
        elif (coefficient := _parse_coefficient(token)) is None:
            return None
        elif not pending:
            pending = coefficient
        elif tokens[index - 1] in _TENS.split("|") and token in _DIGITS and 0 < coefficient < 10:
            pending += coefficient
        else:
            return None
    # A final Chinese digit takes the next lower scale: 一万五 is 15,000.
    if pending and pending < 10 and len(tokens) > 1 and tokens[-2] in "百佰千仟万萬亿億":
        pending *= _SCALES[tokens[-2]] // 10
    return sum(term for term, _ in terms) + (pending or Decimal(0))


def _parse_coefficient(token: str) -> Decimal | None:
    if token in _DIGITS:
        return Decimal(_DIGITS[token])
    return Decimal(re.sub("[, ]", "", token)) if _FIGURE.fullmatch(token) else None
