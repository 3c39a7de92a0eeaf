"""Converts span scores to the spans at which the reader stops."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from oonp.text.document import TokenizedDocument
from oonp.text.spans import LabeledSpan, Span

SUPPLIED_SPAN_LOGIT = 8.0


class SpanGrid:
    """Addresses the span scorer's output for a batch, (start tokens, `max_span` lengths, `labels`), by flat index.

    `required_spans` holds, for each of `documents`, the spans that are proposed whatever their logit.
    """

    def __init__(
        self,
        labels: Sequence[str],
        max_span: int,
        documents: Sequence[TokenizedDocument],
        required_spans: Sequence[Sequence[LabeledSpan]],
    ) -> None:
        self._labels = labels
        self._columns = {label: column for column, label in enumerate(labels)}
        self._max_span = max_span
        self._documents = documents
        self._required_spans = required_spans
        self.token_stride = max_span * len(labels)
        lengths = [len(document.tokens) for document in documents]
        self._offsets = np.cumsum([0, *lengths]) * self.token_stride
        self.remaining_tokens = np.concatenate([np.arange(length, 0, -1) for length in lengths])
        """(tokens,): the number of tokens from each one to the end of its document."""
        self.required_indices = self.get_indices(required_spans)

    def get_indices(self, spans: Sequence[Sequence[LabeledSpan]]) -> NDArray[np.int64]:
        """Return the flat indices of each document's `spans`. One over `max_span` tokens has that of its prefix."""
        indices = [
            offset
            + (start * self._max_span + min(end - start, self._max_span) - 1) * len(self._labels)
            + self._columns[label]
            for offset, document_spans in zip(self._offsets.tolist(), spans, strict=False)
            for start, end, label in document_spans
        ]
        return np.array(indices, dtype=np.int64)

    def propose_spans(
        self, indices: NDArray[np.int64], logits: NDArray[np.float32], min_logit: float
    ) -> list[list[Span]]:
        """Return each document's spans whose logit exceeds `min_logit`, with its required and supplied ones.

        `indices` is sorted and holds at least the first two kinds, and `logits` is parallel to it.
        """
        required_logits = iter(logits[indices.searchsorted(self.required_indices)].tolist())
        indices, logits = indices[logits > min_logit], logits[logits > min_logit]
        bounds = indices.searchsorted(self._offsets)
        proposals = []
        for index, document in enumerate(self._documents):
            # A trained model stays far below one span a token. The limit keeps the cost linear for any weights.
            start, end = bounds[index : index + 2]
            rows = start + np.argsort(-logits[start:end], kind="stable")[: len(document.tokens) + 8]
            scores = dict(zip(self._required_spans[index], required_logits, strict=False))
            flat_indices = (indices[rows] - self._offsets[index]).tolist()
            scores |= zip(map(self._get_span, flat_indices), logits[rows].tolist(), strict=True)
            proposals.append(
                build_spans(document, scores | dict.fromkeys(document.supplied_spans, SUPPLIED_SPAN_LOGIT))
            )
        return proposals

    def _get_span(self, flat_index: int) -> LabeledSpan:
        start, remainder = divmod(flat_index, self.token_stride)
        extra_tokens, column = divmod(remainder, len(self._labels))
        return LabeledSpan(start, start + extra_tokens + 1, self._labels[column])


def build_spans(document: TokenizedDocument, scores: Mapping[LabeledSpan, float]) -> list[Span]:
    """Return one `Span` for each token range in `scores`, in reading order."""
    spans: list[Span] = []
    for (start, end, label), score in sorted(scores.items()):
        if not spans or (spans[-1].start, spans[-1].end) != (start, end):
            spans.append(Span(start, end, len(document.clauses) + len(spans)))
        spans[-1].scores[label] = score
    overlapping: list[Span] = []
    for span in spans:
        overlapping = [earlier for earlier in overlapping if earlier.end > span.start]
        for earlier in overlapping:
            for label in earlier.scores.keys() & span.scores.keys():
                (earlier if earlier.scores[label] < span.scores[label] else span).suppressed_labels.add(label)
        overlapping.append(span)
    return spans
