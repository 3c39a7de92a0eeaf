"""Splits a text into tokens: the smallest units at which a span can start or end."""

import sys
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate

import regex

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_LETTER = rf"[\p{{L}}--[{UNSPACED_SCRIPTS}]]"
# A run of letters, a run of digits, or one other visible character. Format characters stay inside a word.
_TOKEN = regex.compile(
    rf"({_LETTER}(?:\p{{Cf}}*[{_LETTER}\p{{M}}])*|\p{{Nd}}+|[^\s\p{{Cc}}\p{{Cf}}]\p{{M}}*)", regex.VERSION1
)
_FORMAT_CHARACTER = regex.compile(r"\p{Cf}")
_TYPOGRAPHY = str.maketrans("‘’‚“”„‐‑‒–—−", "'''\"\"\"------")
_UNSPACED_CHARACTER = regex.compile(rf"[{UNSPACED_SCRIPTS}。、]")


class TokenizedText:
    """The tokens of `text`, and a `normalized_text` that does not depend on line wrapping or typography.

    Encoders and lexicons read `normalized_text`; graphs store offsets into `text`. All ranges are half-open.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        # Gaps and tokens alternate, so cumulative lengths give all offsets without a loop over tokens.
        parts = _TOKEN.split(text)
        self.starts, self.ends = _compute_offsets(parts)
        parts[::2] = [gap and " " for gap in parts[::2]]
        parts[0] = parts[-1] = ""
        if not text.isascii():
            parts[1::2] = [token if token.isascii() else _normalize_token(token) for token in parts[1::2]]
            for index in range(2, len(parts) - 1, 2):
                if parts[index] and (_is_unspaced(parts[index - 1]) or _is_unspaced(parts[index + 1])):
                    parts[index] = ""
        self.normalized_starts, self.normalized_ends = _compute_offsets(parts)
        self.normalized_text = "".join(parts)
        self.forms = [*map(sys.intern, map(str.casefold, parts[1::2]))]
        """Each token, normalized and case-folded."""

    def __len__(self) -> int:
        return len(self.starts)

    def find_tokens(self, start: int, end: int) -> tuple[int, int] | None:
        """Return the range of tokens that overlap `text[start:end]`, or None if that is only white space."""
        start_token, end_token = bisect_right(self.ends, start), bisect_left(self.starts, end)
        return (start_token, end_token) if start_token < end_token else None

    def find_normalized_tokens(self, start: int, end: int) -> tuple[int, int]:
        """Return the range of tokens that overlap `normalized_text[start:end]`."""
        return bisect_right(self.normalized_ends, start), bisect_left(self.normalized_starts, end)

    def get_offsets(self, start_token: int, end_token: int) -> tuple[int, int]:
        """Return the offsets in `text` of a range of tokens."""
        return self.starts[start_token], self.ends[end_token - 1]

    def get_form(self, start_token: int, end_token: int) -> str:
        """Return the normalized, case-folded text of a range of tokens."""
        start, end = self.normalized_starts[start_token], self.normalized_ends[end_token - 1]
        return self.normalized_text[start:end].casefold()


def _compute_offsets(parts: list[str]) -> tuple[array[int], array[int]]:
    offsets = array("q", list(accumulate(map(len, parts))))  # a list of integers is five times as large
    return offsets[:-1:2], offsets[1::2]


@lru_cache(maxsize=2**14)
def _normalize_token(token: str) -> str:
    return unicodedata.normalize("NFKC", _FORMAT_CHARACTER.sub("", token)).translate(_TYPOGRAPHY).strip() or token


def _is_unspaced(token: str) -> bool:
    return not token.isascii() and _UNSPACED_CHARACTER.match(token) is not None
