"""The symbolic half of the inline memory: a document's tokens, sentences, clauses and lexicon matches."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from oonp.graph import Document
from oonp.ontology import Ontology
from oonp.text.phrases import PhraseMatcher
from oonp.text.sentences import find_clause_boundaries, find_sentence_boundaries
from oonp.text.spans import LabeledSpan, Span
from oonp.text.tokens import TokenizedText


@dataclass(eq=False)
class TokenizedDocument:
    source: Document
    tokens: TokenizedText
    clauses: list[Span]
    sentence_boundaries: list[int]
    """The first token of each sentence, followed by the number of tokens."""
    clause_ids: list[int]
    """For each token, the index of its clause."""
    sentence_ids: NDArray[np.int64]
    """For each token, the index of its sentence."""
    tags: NDArray[np.bool_]
    """(tokens, lexicons): where each of the ontology's lexicons matches."""
    matched_spans: list[LabeledSpan]
    """The spans that the ontology's words and patterns propose."""
    supplied_spans: list[LabeledSpan]
    """The spans of `source.spans` whose labels are in the ontology."""


class Preprocessor:
    """Converts a `Document` to a `TokenizedDocument`. Sentences are split further at `max_sentence_tokens`."""

    def __init__(self, ontology: Ontology, max_sentence_tokens: int) -> None:
        self._lexicons = ontology.lexicons
        self._lexicon_indices = {lexicon.name: index for index, lexicon in enumerate(ontology.lexicons)}
        self._max_sentence_tokens = max_sentence_tokens
        # A supplied span may name its property as `Class.property` or as `property`.
        self._labels_by_name: dict[str, list[str]] = defaultdict(list)
        for label in ontology.span_labels:
            for name in {label, label.rpartition(".")[2]}:
                self._labels_by_name[name].append(label)
        self._phrase_matcher = PhraseMatcher(ontology.lexicons)
        self._pattern_matcher = None
        if any(lexicon.patterns for lexicon in ontology.lexicons):
            from oonp.text.patterns import PatternMatcher  # imports spaCy, which takes a second

            self._pattern_matcher = PatternMatcher(ontology)

    def __call__(self, document: Document) -> TokenizedDocument:
        tokens = TokenizedText(document.text)
        sentences = pairwise(find_sentence_boundaries(tokens))
        sentence_boundaries = [index for pair in sentences for index in range(*pair, self._max_sentence_tokens)]
        sentence_boundaries.append(len(tokens))
        clause_boundaries = sorted({*sentence_boundaries, *find_clause_boundaries(tokens)})
        tags = np.zeros((len(tokens), len(self._lexicons)), dtype=bool)
        matched_spans: list[LabeledSpan] = []
        supplied_spans: list[LabeledSpan] = []
        for start, end, index in self._find_matches(tokens):
            tags[start:end, index] = True
            matched_spans += [LabeledSpan(start, end, label) for label in self._lexicons[index].proposes]
        for span in document.spans or ():
            if token_range := tokens.find_tokens(span.start, span.end):
                labels = self._labels_by_name.get(span.label, ())
                supplied_spans += [LabeledSpan(*token_range, label) for label in labels]
                if span.label in self._lexicon_indices:
                    tags[slice(*token_range), self._lexicon_indices[span.label]] = True
        return TokenizedDocument(
            source=document,
            tokens=tokens,
            clauses=[Span(start, end, index) for index, (start, end) in enumerate(pairwise(clause_boundaries))],
            sentence_boundaries=sentence_boundaries,
            clause_ids=_compute_segment_ids(clause_boundaries).tolist(),
            sentence_ids=_compute_segment_ids(sentence_boundaries),
            tags=tags,
            matched_spans=matched_spans,
            supplied_spans=supplied_spans,
        )

    def _find_matches(self, tokens: TokenizedText) -> Iterator[tuple[int, int, int]]:
        yield from self._phrase_matcher.find_matches(tokens)
        if self._pattern_matcher:
            for start, end, index in self._pattern_matcher.find_matches(tokens.normalized_text):
                yield *tokens.find_normalized_tokens(start, end), index


def _compute_segment_ids(boundaries: list[int]) -> NDArray[np.int64]:
    return np.repeat(np.arange(len(boundaries) - 1), np.diff(boundaries))
