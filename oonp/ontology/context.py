"""The input and output types of value normalization, and helpers for patterns over folded text."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

_CONTEXT_CHARACTERS = 40
# A blank line, a list item or a labelled line ends an expression. Any other line break is a wrapped line.
_BLOCK_BREAK = re.compile(r"\n(?:\s*\n|(?=\s*(?:[-*•]|\w\w?[.)] )|[^\n:\d]{1,25}:))")
_WHITESPACE = re.compile(r"\s\s+|[^\S ]")
_DASH = re.compile("[‐‑‒–—]")


class NormalizedValue(NamedTuple):
    """The attributes of a fact that normalization sets."""

    value: int | float | str
    currency: str | None = None
    approximate: bool | None = None
    unit: str | None = None


class SpanContext(NamedTuple):
    """A span with a window of the text around it, after `canonicalize_text`. `start` and `end` index `text`."""

    text: str
    start: int
    end: int

    @classmethod
    def from_offsets(cls, text: str, start: int, end: int) -> Self:
        """Build the context of `text[start:end]`."""
        # A full-width comma outside the span separates clauses, not groups of digits.
        before = canonicalize_text(text[max(0, start - _CONTEXT_CHARACTERS) : start].replace("，", ", "))
        after = canonicalize_text(text[end : end + _CONTEXT_CHARACTERS].replace("，", ", "))
        span = canonicalize_text(text[start:end])
        return cls(before + span + after, len(before), len(before) + len(span))

    def overlaps(self, match: re.Match[str]) -> bool:
        """Return whether a match in `self.text` shares a character with the span."""
        return match.start() < self.end and match.end() > self.start


def canonicalize_text(text: str) -> str:
    """Return `text` in lower case and NFKC, with single spaces, ASCII dashes and `¶` at each block break."""
    if not text.isascii():
        text = _DASH.sub("-", unicodedata.normalize("NFKC", text)).replace("’", "'")
    return _WHITESPACE.sub(" ", _BLOCK_BREAK.sub("¶", text)).lower()


def invert_table[T](table: Mapping[T, str]) -> dict[str, T]:
    """Map each of the `|`-separated spellings in the values of `table` to its key."""
    return {spelling: key for key, spellings in table.items() for spelling in spellings.split("|")}


def build_word_pattern(spellings: Iterable[str]) -> str:
    """Return a pattern for the longest of `spellings` that does not start or end inside a Latin word."""
    alternation = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return rf"(?:(?:(?<![a-z])|(?![a-z]))(?:{alternation})(?:(?![a-z])|(?<![a-z])))"
