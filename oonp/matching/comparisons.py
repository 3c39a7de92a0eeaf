"""Property values in a form that can be compared across documents: exact values, identifiers and ages."""

import unicodedata
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import regex

from oonp.graph import Fact
from oonp.graph.identity import is_placeholder

type YearRange = tuple[int, int]
"""The first and the last year in which a document may have stated a value."""
type BlockingKeys = tuple[frozenset[Hashable], ...]
"""One set of keys per level of a `BlockingIndex`. An empty set is a wildcard."""

WILDCARD: frozenset[Hashable] = frozenset()
MIN_IDENTIFIER_LENGTH = 4
MAX_AGE = 150
APPROXIMATE_AGE_TOLERANCE = 5
UNDATED_AGE_TOLERANCE = 5

# Values that are partly masked or unknown: 张某, 李X, J*** Smith, XXX Smith, FNU Smith, Unknown Male.
_MASKED = regex.compile(
    r"[某*×█○]|\p{Han}x|x\p{Han}|\bx{2,}\b|\b(?:unknown|unk|unidentified|redacted|withheld|fnu|lnu)\b"
)
_INCOMPLETE_IDENTIFIER = regex.compile(r"[?_…]|\.\.|xxx|\bpartial|^(?:none|null|temp(?:orary)?|paper|not? \p{L}+)$")
_MORE_THAN_INITIALS = regex.compile(r"\p{Han}|[\p{L}\p{M}]{2}|\p{N}")
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N}]")
_CONFUSABLE_CHARACTERS = str.maketrans("oi", "01")
_INFANT_AGE = regex.compile(r"month|week|day|月|天")
_DECADE = regex.compile(r"0(?:['’]?s\b|[多余])")
_AGE_NUMBER = regex.compile(r"(?<!\d)\d{1,3}(?!\d)")


class Agreement(NamedTuple):
    """The evidence that two values which do not conflict belong to the same object."""

    weight: float
    """From 0 (no evidence) to 1 (certainty)."""
    reason: str
    is_tentative: bool = False
    """Whether the agreement counts only if another property supports it."""


class ComparableValue(Protocol):
    """An immutable, hashable property value."""

    @classmethod
    def parse(cls, fact: Fact, years: YearRange | None) -> Self | None:
        """Return the comparable form of `fact`, or None if it is a placeholder or cannot be interpreted."""

    @classmethod
    def get_blocking_keys(cls, value: Self | None) -> BlockingKeys:
        """Return keys such that two values which agree share a key, or have a wildcard, at every level."""

    def compare(self, other: Self) -> Agreement | None:
        """Return the agreement with `other`, or None if the values conflict."""


def normalize_text(text: str) -> str:
    """Return `text` in NFKC form, case-folded and with single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def remove_punctuation(text: str) -> str:
    """Return the letters and digits of `text`."""
    return _PUNCTUATION.sub("", text)


def is_identifying(normalized_text: str) -> bool:
    """Return whether `normalized_text` is more than a placeholder, a masked value or initials."""
    if is_placeholder(normalized_text.rstrip(".")) or _MASKED.search(normalized_text):
        return False
    return _MORE_THAN_INITIALS.search(normalized_text) is not None


@dataclass(frozen=True, slots=True)
class ExactValue:
    """A value that must be equal, apart from case and punctuation."""

    text: str
    is_category: bool = False

    @classmethod
    def parse(cls, fact: Fact, years: YearRange | None) -> Self | None:
        if fact.start is None or not isinstance(fact.value, str):
            return cls(str(fact.value), is_category=fact.start is None)
        text = normalize_text(fact.value)
        return cls(remove_punctuation(text)) if is_identifying(text) else None

    @classmethod
    def get_blocking_keys(cls, value: Self | None) -> BlockingKeys:
        return (frozenset({value.text}) if value else WILDCARD,)

    def compare(self, other: Self) -> Agreement | None:
        return Agreement(0.1 if self.is_category else 0.8, "same") if self.text == other.text else None


@dataclass(frozen=True, slots=True)
class Identifier:
    """A registration or serial number."""

    text: str

    @classmethod
    def parse(cls, fact: Fact, years: YearRange | None) -> Self | None:
        text = normalize_text(str(fact.value))
        characters = remove_punctuation(text)
        if len(characters) < MIN_IDENTIFIER_LENGTH or not is_identifying(text) or _INCOMPLETE_IDENTIFIER.search(text):
            return None
        return cls(characters)

    @classmethod
    def get_blocking_keys(cls, value: Self | None) -> BlockingKeys:
        return (frozenset({value.text.translate(_CONFUSABLE_CHARACTERS)}) if value else WILDCARD,)

    def compare(self, other: Self) -> Agreement | None:
        if self.text == other.text:
            return Agreement(0.95, "same")
        if self.get_blocking_keys(self) == self.get_blocking_keys(other):
            return Agreement(0.7, "same but for O/0 or I/1")
        return None


@dataclass(frozen=True, slots=True)
class Age:
    """An inclusive range of ages in years, and the birth years that it implies if its document is dated."""

    minimum: int
    maximum: int
    birth_years: YearRange | None

    @classmethod
    def parse(cls, fact: Fact, years: YearRange | None) -> Self | None:
        if (ages := _parse_age_range(fact)) is None or not 0 <= ages[1] <= MAX_AGE:
            return None
        minimum, maximum = ages
        return cls(minimum, maximum, (years[0] - maximum - 1, years[1] - minimum) if years else None)

    @classmethod
    def get_blocking_keys(cls, value: Self | None) -> BlockingKeys:
        if value is None or value.birth_years is None:
            return (WILDCARD,)
        first, last = value.birth_years
        return (frozenset(range(first, last + 1)) if last - first <= MAX_AGE else WILDCARD,)

    def compare(self, other: Self) -> Agreement | None:
        is_precise = self.minimum == self.maximum and other.minimum == other.maximum
        if self.birth_years and other.birth_years:
            if self.birth_years[0] > other.birth_years[1] or other.birth_years[0] > self.birth_years[1]:
                return None
            return Agreement(0.5, "consistent with the dates") if is_precise else Agreement(0.1, "in range")
        difference = max(self.minimum - other.maximum, other.minimum - self.maximum)
        if difference > UNDATED_AGE_TOLERANCE:
            return None
        if is_precise and difference <= 1:
            return Agreement(0.35, "within 1 year, undated")
        return Agreement(0.1, f"within {UNDATED_AGE_TOLERANCE} years, undated")


def _parse_age_range(fact: Fact) -> tuple[int, int] | None:
    """Return the minimum and maximum age that `fact` allows, or None if it states no number or range."""
    if _INFANT_AGE.search(f"{fact.value} {fact.unit}".casefold()):
        return 0, 2
    if not isinstance(fact.value, str):
        tolerance = APPROXIMATE_AGE_TOLERANCE if fact.approximate else 0
        return int(fact.value) - tolerance, int(fact.value) + tolerance
    numbers = [int(number) for number in _AGE_NUMBER.findall(fact.value)]
    if _DECADE.search(fact.value.casefold()) and numbers:
        return min(numbers), max(numbers) + 9
    return (min(numbers), max(numbers)) if len(numbers) > 1 else None
