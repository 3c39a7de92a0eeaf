"""Finds sentence and clause boundaries, from punctuation and from line breaks that are not hard wrapping."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

import regex

from oonp.text.tokens import UNSPACED_SCRIPTS, TokenizedText

# A terminator with its closing marks, before a space, in a script without spaces, or between joined words (`left.The`).
_SENTENCE_END = regex.compile(
    rf"""(?<!\p{{STerm}})(\p{{STerm}}++)(?:['")\]]*+(?= |[{UNSPACED_SCRIPTS}])|(?<=[^\x00-\x7f])"""
    r"""|(?<=\p{Ll}{2}\.)(?=\p{Lu}\p{Ll}))"""
)
# Chinese joins with commas what other languages write as sentences.
_CLAUSE_END = regex.compile(r";|(?<=\p{Han}),|,(?=\p{Han})")
_TITLE = regex.compile("mr|mrs|ms|dr|prof|rev|hon|sgt|lt|capt|cpl|det|ofc|dep|insp|supt|tpr|gov|sen|rep|approx|vs|mt")
# These and single letters end a sentence only before a word that usually starts one.
_ABBREVIATION = regex.compile(
    "st|ave|blvd|rd|hwy|ln|ct|pl|pkwy|apt|ft|jr|sr|inc|co|corp|ltd|dept|etc|jan|feb|aug|sep|sept|oct|nov|dec"
)
_SENTENCE_OPENER = regex.compile("the|a|an|he|she|they|it|his|her|this|there|police|officers?|upon|no|one")
# A form's field label, or a list item's marker.
_ITEM_START = regex.compile(r"\p{Lu}[\w/#.()'-]*+(?: [\w/#.()'-]++){0,3}:(?!\d)|[*•·▪☐☑☒]")
_MAX_WRAP_WIDTH = 200
# In a proportional font, a wrapped line can have this fraction of its neighbours' characters.
_MIN_WRAPPED_LINE_FRACTION = 0.7


def find_sentence_starts(text: str) -> list[int]:
    """Return the character offset at which each sentence of `text` starts."""
    tokens = TokenizedText(text)
    return [tokens.starts[index] for index in find_sentence_boundaries(tokens)[:-1]]


def find_sentence_boundaries(tokens: TokenizedText) -> list[int]:
    """Return the first token of each sentence, followed by the number of tokens."""
    line_starts = (bisect_left(tokens.starts, offset) for offset in _find_unwrapped_line_starts(tokens.text))
    return sorted({0, *_find_punctuation_boundaries(tokens), *line_starts, len(tokens)})


def find_clause_boundaries(tokens: TokenizedText) -> Iterator[int]:
    """Yield the index of each token that follows punctuation which ends a clause inside a sentence."""
    for match in _CLAUSE_END.finditer(tokens.normalized_text):
        yield tokens.find_normalized_tokens(*match.span())[1]


def _find_punctuation_boundaries(tokens: TokenizedText) -> Iterator[int]:
    forms = tokens.forms
    for match in _SENTENCE_END.finditer(tokens.normalized_text):
        terminator, boundary = tokens.find_normalized_tokens(*match.span())
        if match[1] == "." and terminator and boundary < len(forms):
            word = forms[terminator - 1]
            is_initial = len(word) == 1 and word.islower() and forms[terminator - 2] != "'"
            is_abbreviation = is_initial or _ABBREVIATION.fullmatch(word)
            if _TITLE.fullmatch(word) or (is_abbreviation and not _SENTENCE_OPENER.fullmatch(forms[boundary])):
                continue
        yield boundary


def _find_unwrapped_line_starts(text: str) -> Iterator[int]:
    """Yield the offset of each line that starts a paragraph, a form field or a list item.

    Hard wrapping breaks a line only where the next word does not fit, so it never leaves a line much shorter than the
    lines around it.
    """
    raw_lines = text.splitlines(keepends=True)
    lines = [line.strip() for line in raw_lines]
    is_item = [bool(_ITEM_START.match(line)) for line in lines]
    for index, offset in enumerate(accumulate(map(len, raw_lines[:-1])), 1):
        previous, line = lines[index - 1], lines[index]
        if not line or line[0].islower():
            continue
        nearby = slice(max(index - 3, 0), index + 2)
        width = max(map(len, lines[nearby]))
        next_word_fits = len(previous) + len(line.split(maxsplit=1)[0]) < _MIN_WRAPPED_LINE_FRACTION * width
        is_form_field = is_item[index] and sum(is_item[nearby]) > 1
        if not previous or len(previous) > _MAX_WRAP_WIDTH or next_word_fits or is_form_field:
            yield offset
