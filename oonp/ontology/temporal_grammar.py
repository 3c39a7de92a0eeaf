"""Splits English and Chinese date and time expressions into terms."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from oonp.ontology.context import build_word_pattern
from oonp.ontology.dates import NUMERIC_DATE
from oonp.ontology.numerals import CHINESE_DIGIT, ENGLISH_NUMBER

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
WEEKDAYS = {
    **{name: index for index, name in enumerate(("mon", "tue", "wed", "thu", "fri", "sat", "sun"))},
    **{name: index for index, name in enumerate("一二三四五六日")},
    "天": 6,
}


def _expand_keys[T](table: dict[str, T]) -> dict[str, T]:
    return {key: value for keys, value in table.items() for key in keys.split("|")}


KEYWORDS: dict[str, dict[str, int]] = _expand_keys(
    {
        "today|tonight|this|今天|今日|今": {"days": 0},
        "yesterday|last|昨天|昨日|昨": {"days": -1},
        "day before yesterday|before last|前天": {"days": -2},
        "大前天": {"days": -3},
        "tomorrow|明天|明日": {"days": 1},
        "this week|本周|这周": {"weeks": 0},
        "last week": {"weeks": -1},
        "this month|本月|这个月": {"months": 0},
        "last month|上月|上个月": {"months": -1},
        "this year|今年|本年": {"years": 0},
        "last year|去年": {"years": -1},
        "前年": {"years": -2},
        "new year's day|new years day|元旦": {"month": 1, "day": 1},
        "valentine's day": {"month": 2, "day": 14},
        "fourth of july": {"month": 7, "day": 4},
        "halloween": {"month": 10, "day": 31},
        "christmas eve": {"month": 12, "day": 24},
        "christmas day": {"month": 12, "day": 25},
        "boxing day": {"month": 12, "day": 26},
        "new year's eve|new years eve": {"month": 12, "day": 31},
        # `anaphoric` offsets count from the previous date in the text, not from the report's date.
        "同日|当日|当天|当|同": {"days": 0, "anaphoric": 1},
        "次日|翌日|第二天|第二日": {"days": 1, "anaphoric": 1},
        "同月|当月": {"months": 0, "anaphoric": 1},
        "次月": {"months": 1, "anaphoric": 1},
        "同年|当年": {"years": 0, "anaphoric": 1},
        "次年|翌年": {"years": 1, "anaphoric": 1},
    }
)
# The hours that each part of the day covers. Hours from 24 fall on the next calendar day.
DAY_PARTS = _expand_keys(
    {
        "early hours|凌晨": range(7),
        "morning|上午|早上|早晨|清晨|早|晨": range(12),
        "中午|午": range(11, 15),
        "afternoon|下午": range(12, 20),
        "evening|傍晚": range(16, 24),
        "night|晚上|晚间|夜里|夜间|夜晚|深夜|半夜|午夜|晚|夜": range(18, 30),
        "白天": range(7, 19),
    }
)
_PREFIX_KEYWORDS = {"this", "last", "before last", "今", "昨", "当", "同"}


_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)(?![a-z])\.?"
)
_WEEKDAY = r"(?P<weekday>(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)\b\.?"
_MERIDIEM = r" ?(?P<meridiem>[ap])(?:\.? ?m\b\.?|(?<!\d [ap])\b)"
_24_HOUR_SUFFIX = r" ?(?:hours|hrs?|h|utc|gmt|lt|z)\b\.?"
_DAY = r"(?P<day>\d\d?)(?: ?(?:st|nd|rd|th)\b|(?![\d:a-z]|\.\d\d?(?!\d)| [ap]\.?m\b))"
_YEAR = r"(?:(?:,? '|, ?|[ -]| of | in )(?P<year>[12]\d{3}|(?:(?<=')|(?<=[a-z]-))\d\d)(?![\d:]| ?h(?:ou)?rs))"
_DAY_PART = build_word_pattern(DAY_PARTS)
_SMALL_NUMBER = rf"(?:\d\d?|(?:{CHINESE_DIGIT}|十){{1,3}})"
_CHINESE_DAY = rf"(?P<day>{_SMALL_NUMBER}) ?[日号](?![楼院门房室线])"

# The first pattern that matches at an offset wins.
_TERMS = [
    ("date", rf"(?P<numeric>{NUMERIC_DATE})(?:t(?=\d\d:))?"),
    ("date", r"(?P<numeric>\d\d?/\d\d?)(?![\d/])"),
    ("time", rf"(?P<hour>\d\d?)(?:(?:[:.;] ?)?(?P<minute>\d\d)(?::(?P<second>\d\d))?)?{_MERIDIEM}"),
    ("time", rf"(?P<hour>\d\d?)[:.]?(?P<minute>\d\d)(?::(?P<second>\d\d))?(?P<is_24_hour>{_24_HOUR_SUFFIX})"),
    ("time", r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?!\d)(?P<is_24_hour>[时分])?"),
    (
        "time",
        rf"(?P<hour>\d\d?|{ENGLISH_NUMBER})(?:\.(?P<minute>\d\d))?"
        rf"(?: o'?clock|(?= (?:in the|at|this|last|yesterday) {_DAY_PART})|(?<=[a-z]){_MERIDIEM})",
    ),
    ("time", r"(?<=at )(?P<hour>[0-2]\d)(?:\.|(?P<is_24_hour>(?=\d)))(?P<minute>\d\d)(?![\d.]\d|\d)"),
    ("time", r"(?:12 ?)?(?P<name>noon|midday|midnight)\b"),
    (
        "time",
        rf"(?P<hour>{_SMALL_NUMBER})(?:(?P<is_24_hour>时)|点钟?)"
        rf"(?:(?P<half>半)|(?P<minute>{_SMALL_NUMBER})(?:分|(?!\w))(?:(?P<second>{_SMALL_NUMBER})秒)?|整)?",
    ),
    ("date", rf"{_MONTH} ?(?:the )?{_DAY}{_YEAR}?"),
    ("date", rf"{_DAY}(?: of |[ -]){_MONTH}(?! \d\d?(?:, |st|nd|rd|th)){_YEAR}?"),
    ("date", rf"(?!may|mar\b){_MONTH}{_YEAR}?"),
    ("date", r"(?P<day>\d\d?)(?:st|nd|rd|th)\b(?! (?:st|ave|street|avenue|floor|and|district|precinct)\b)"),
    (
        "date",
        rf"(?:(?P<year>\d{{4}}|\d\d|{CHINESE_DIGIT}{{4}}) ?年 ?|(?P<unresolved>[\d*×x某]+年|农历|阴历))?"
        rf"(?P<month>{_SMALL_NUMBER}) ?月份? ?(?:{_CHINESE_DAY}|(?P<bare_day>\d\d?)(?![\d时点]))?",
    ),
    ("date", _CHINESE_DAY),
    ("date", r"(?P<unresolved>\d{4}年|[一某]天(?!前)|某日)"),
    (
        "date",
        rf"(?P<unresolved>(?:next|coming|previous|following|prior|every|each|a) {_WEEKDAY.replace('?P<weekday>', '')})",
    ),
    ("date", r"(?P<unresolved>(?:weeks?|months?|years?) (?:ago|earlier)|next (?:week|month|year))"),
    ("date", rf"the {_WEEKDAY} (?P<unresolved>before|after|prior)"),
    ("date", rf"(?P<exclusive>(?:last|(?:this )?past) )?(?:this )?{_WEEKDAY}(?P<exclusive_suffix> last(?! [a-z]))?"),
    ("date", r"(?P<week>上*|下+|本|这)个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])"),
    ("date", rf"(?P<days_ago>\d\d?|{ENGLISH_NUMBER}|{_SMALL_NUMBER})(?: days? ago|天以?前)"),
    ("date", rf"(?P<keyword>{build_word_pattern(KEYWORDS.keys() - _PREFIX_KEYWORDS)})"),
    ("date", r"(?P<keyword>this|last|[今昨当同])(?= (?:morning|afternoon|evening|night)|[早晨晚夜])"),
    ("date", r"(?<=night )(?P<keyword>before last)"),
    ("day_part", rf"(?P<day_part>{_DAY_PART})"),
]
_PATTERNS = [(kind, re.compile(pattern)) for kind, pattern in _TERMS]
# `re` allows a group name once in a pattern, so the scanner only tells which pattern to apply.
_SCANNER = re.compile(
    r"(?:(?<![a-z\d])|(?<=\dt)|(?=[^\x00-\x7f]))(?=\w)(?:"
    + "|".join(f"({re.sub(r'\((?:\?P<\w+>|(?!\?))', '(?:', pattern)})" for _, pattern in _TERMS)
    + ")"
)


class Term(NamedTuple):
    """One term of an expression. `kind` is `date`, `time` or `day_part`, and `groups` are its named captures."""

    kind: str
    match: re.Match[str]

    @property
    def groups(self) -> dict[str, str]:
        return {name: text for name, text in self.match.groupdict().items() if text is not None}


def iter_terms(text: str) -> Iterator[Term]:
    """Yield the date and time terms of folded `text`, from left to right."""
    for scanned in _SCANNER.finditer(text):
        kind, pattern = _PATTERNS[(scanned.lastindex or 0) - 1]
        if match := pattern.match(text, scanned.start()):
            yield Term(kind, match)
