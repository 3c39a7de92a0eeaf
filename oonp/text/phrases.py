"""Matches the `words` and `cues` of an ontology's lexicons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import regex

from oonp.ontology import Lexicon
from oonp.text.tokens import TokenizedText

# The letters of `p.m.` and the `m` of `I'm` are tokens, but not words.
_JOINED_BEFORE = regex.compile(r"(?<=[a-zA-Z][.'])[a-zA-Z]\b")
_JOINED_AFTER = regex.compile(r"[a-zA-Z]\.[a-zA-Z]\b")


class PhraseMatcher:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self._lexicon_indices: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._lengths_by_first_form: dict[str, set[int]] = defaultdict(set)
        for index, lexicon in enumerate(lexicons):
            for forms in filter(None, (tuple(TokenizedText(word).forms) for word in lexicon.words)):
                self._lexicon_indices[forms].append(index)
                self._lengths_by_first_form[forms[0]].add(len(forms))

    def find_matches(self, tokens: TokenizedText) -> Iterator[tuple[int, int, int]]:
        """Yield the start token, the end token and the lexicon index of each case-insensitive match."""
        forms, text = tokens.forms, tokens.normalized_text
        for start in [index for index, form in enumerate(forms) if form in self._lengths_by_first_form]:
            offset = tokens.normalized_starts[start]
            for length in self._lengths_by_first_form[forms[start]]:
                is_joined = _JOINED_BEFORE.match(text, offset) or (length == 1 and _JOINED_AFTER.match(text, offset))
                if start + length <= len(forms) and not is_joined:
                    for index in self._lexicon_indices.get(tuple(forms[start : start + length]), ()):
                        yield start, start + length, index
