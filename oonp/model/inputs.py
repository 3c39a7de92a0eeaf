"""Converts requests to the index arrays that the network takes, for training and for parsing alike.

A batch's token vectors are the rows of one table, as are its span vectors and its object embeddings. Each record below
holds NumPy arrays, or tensors once it is on a device.
"""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oonp.model.config import INPUT_WINDOW, Labels
from oonp.ontology.schema import Cardinality
from oonp.text.document import TokenizedDocument
from oonp.text.spans import Span
from oonp.transitions.context import RELATION_COUNT
from oonp.transitions.features import AssignFeatures, PairFeatures, StepFeatures
from oonp.transitions.object_memory import ObjectState
from oonp.transitions.requests import MentionPair, NewAssign, SelectUpdate, StepOption

type Array = Any
"""A NumPy array or a torch tensor."""
type _CandidateRows = dict[tuple[int, ObjectState | Span], int]
"""By request index and candidate."""

MASK_VALUE = -1e4
"""The logit of an illegal option, and of padding."""
CARDINALITIES: tuple[Cardinality, ...] = ("one", "optional", "many")
_WINDOW_OFFSETS = np.arange(INPUT_WINDOW) - INPUT_WINDOW // 2


class Segments(NamedTuple):
    """Groups of table rows to be averaged."""

    rows: Array  # (entries,)
    segment_ids: Array  # (entries,)
    sizes: Array  # (segments,)


class SpanInputs(NamedTuple):
    first_tokens: Array  # (spans,)
    last_tokens: Array  # (spans,)
    tokens: Segments


class StepInputs(NamedTuple):
    spans: Array  # (steps,)
    features: Array  # (steps, StepFeatures)
    window_tokens: Array  # (steps, INPUT_WINDOW)
    priors: Array  # (steps, 1 + classes + most candidates): the span scorer's logit of each option, or MASK_VALUE
    candidate_rows: Array  # (steps, most candidates): indices into the arrays below
    candidate_steps: Array  # (candidates,)
    candidate_objects: Array  # (candidates,)
    candidate_last_spans: Array  # (candidates,)
    candidate_features: Array  # (candidates, AssignFeatures)


class ContextInputs(NamedTuple):
    objects: Array  # (objects,): rows of the object embeddings
    mentions: Segments
    distinct_tokens: Array  # (distinct tokens,)
    owners: Array  # (entries,): indices into `objects`
    tokens: Array  # (entries,): indices into `distinct_tokens`
    relations: Array  # (entries,)


class PairInputs(NamedTuple):
    value_spans: Array  # (distinct candidate values,)
    owners: Array  # (pairs,): indices into `ContextInputs.objects`
    candidates: Array  # (pairs,): indices into those objects, followed by `value_spans`
    owner_spans: Array  # (pairs,)
    candidate_spans: Array  # (pairs,)
    between_tokens: Segments
    features: Array  # (pairs, PairFeatures)
    priors: Array  # (pairs,): the span scorer's logit of a candidate value


class FieldInputs(NamedTuple):
    contexts: ContextInputs
    pairs: PairInputs
    score_indices: Array  # (queries, 1 + most options): indices into the flattened object scores, then pair scores
    masks: Array  # (queries, 1 + most options): 0 or MASK_VALUE
    cardinalities: Array  # (queries,): indices into CARDINALITIES


class InputBuilder:
    """Builds the inputs for a batch of `documents`, whose proposed spans are `proposals`."""

    def __init__(self, labels: Labels, documents: Sequence[TokenizedDocument], proposals: Sequence[list[Span]]) -> None:
        self.class_rows = {name: row for row, name in enumerate(labels.classes)}
        self._object_columns = {label: column for column, label in enumerate(labels.object_outputs)}
        self._pair_columns = {label: column for column, label in enumerate(labels.pair_outputs)}
        self._token_offsets = [0, *accumulate(len(document.tokens) for document in documents)]
        spans = [document.clauses + spans for document, spans in zip(documents, proposals, strict=True)]
        self._span_offsets = [0, *accumulate(map(len, spans))]
        self.span_count = self._span_offsets[-1]
        ranges = _to_matrix([(span.start, span.end) for span in chain(*spans)], 2)
        self._span_ranges = ranges + np.repeat(self._token_offsets[:-1], np.diff(self._span_offsets))[:, None]

    def build_span_inputs(self, rows: slice = slice(None)) -> SpanInputs:
        """Return the inputs for `rows` of the span table, which holds each document's clauses and proposals."""
        starts, ends = self._span_ranges[rows].T.copy()
        return SpanInputs(starts, ends - 1, _build_range_segments(starts, ends))

    def list_options(self, request: NewAssign) -> list[StepOption]:
        """Return the option that each column of a step's logits stands for."""
        return [None, *self.class_rows, *(candidate.state for candidate in request.candidates)]

    def build_step_inputs(self, requests: Sequence[NewAssign]) -> StepInputs:
        """Return the inputs with one step for each of `requests`."""
        first_column, candidate_count = 1 + len(self.class_rows), max(len(request.candidates) for request in requests)
        priors = np.full((len(requests), first_column + candidate_count), MASK_VALUE, np.float32)
        priors[:, 0] = 0
        candidate_rows = np.zeros((len(requests), candidate_count), np.int64)
        steps, candidates, candidate_features = [], list[tuple[int, int, int]](), []
        for row, (document_index, span, _, classes, request_candidates) in enumerate(requests):
            span_offset = self._span_offsets[document_index]
            steps.append((span_offset + span.index, *self._token_offsets[document_index : document_index + 2]))
            for name in classes:
                priors[row, 1 + self.class_rows[name]] = span.scores.get(name, 0.0)
            for column, (state, embedding_index, last_span, features) in enumerate(request_candidates):
                priors[row, first_column + column] = span.scores[state.cls.name]
                candidate_rows[row, column] = len(candidates)
                candidates.append((row, embedding_index, span_offset + last_span.index))
                candidate_features.append(features)
        spans, document_starts, document_ends = _to_matrix(steps, 3).T.copy()
        windows = self._span_ranges[spans, 1:] - 1 + _WINDOW_OFFSETS
        candidate_steps, candidate_objects, candidate_last_spans = _to_matrix(candidates, 3).T.copy()
        return StepInputs(
            spans=spans,
            features=_to_matrix([request.features for request in requests], len(StepFeatures._fields)),
            window_tokens=np.minimum(np.maximum(windows, document_starts[:, None]), document_ends[:, None] - 1),
            priors=priors,
            candidate_rows=candidate_rows,
            candidate_steps=candidate_steps,
            candidate_objects=candidate_objects,
            candidate_last_spans=candidate_last_spans,
            candidate_features=_to_matrix(candidate_features, len(AssignFeatures._fields)),
        )

    def build_field_inputs(self, requests: Sequence[SelectUpdate], max_tokens_between: int) -> FieldInputs:
        """Return the inputs with one row of logits for each query of `requests`, in order."""
        # In a trajectory, several requests can have one object, each with its own context and embedding.
        owners = ((index, context.owner) for index, request in enumerate(requests) for context in request.contexts)
        object_rows: _CandidateRows = {key: row for row, key in enumerate(owners)}
        object_stride, pair_stride = len(self._object_columns), len(self._pair_columns)
        pair_offset, queries = len(object_rows) * object_stride, []
        for index, request in enumerate(requests):
            for owner, field, options, first_pair_index in request.queries:
                null_index = object_rows[index, owner] * object_stride + self._object_columns[field.key]
                first_index, stride = null_index + 1, 1
                if field.kind != "category":
                    first_index = pair_offset + first_pair_index * pair_stride + self._pair_columns[field.key]
                    stride = pair_stride
                cardinality = CARDINALITIES.index("optional" if field.is_queried_per_target else field.cardinality)
                queries.append((null_index, first_index, stride, len(options), cardinality))
            pair_offset += len(request.pairs) * pair_stride
        null_indices, first_indices, strides, option_counts, cardinalities = _to_matrix(queries, 5).T.copy()
        columns = np.arange(-1, option_counts.max())
        is_option = columns < option_counts[:, None]
        score_indices = (first_indices[:, None] + columns * strides[:, None]) * is_option
        score_indices[:, 0] = null_indices
        return FieldInputs(
            contexts=self._build_context_inputs(requests),
            pairs=self._build_pair_inputs(requests, object_rows, max_tokens_between),
            score_indices=score_indices,
            masks=np.where(is_option, np.float32(0), np.float32(MASK_VALUE)),
            cardinalities=cardinalities,
        )

    def _build_context_inputs(self, requests: Sequence[SelectUpdate]) -> ContextInputs:
        contexts = [(request.document_index, context) for request in requests for context in request.contexts]
        mentions = [self._span_offsets[index] + span.index for index, context in contexts for span in context.spans]
        tokens = np.concatenate([self._token_offsets[index] + context.tokens for index, context in contexts])
        distinct_tokens, token_indices = np.unique(tokens, return_inverse=True)
        relations = [self.class_rows[c.owner.cls.name] * RELATION_COUNT + c.relations for _, c in contexts]
        return ContextInputs(
            objects=np.array([context.embedding_index for _, context in contexts]),
            mentions=_build_segments(np.array(mentions), [len(context.spans) for _, context in contexts]),
            distinct_tokens=distinct_tokens,
            owners=np.repeat(np.arange(len(contexts)), [len(context.tokens) for _, context in contexts]),
            tokens=token_indices,
            relations=np.concatenate(relations),
        )

    def _build_pair_inputs(
        self, requests: Sequence[SelectUpdate], object_rows: _CandidateRows, max_tokens_between: int
    ) -> PairInputs:
        candidate_rows = dict(object_rows)
        rows, value_spans = [], []
        for index, request in enumerate(requests):
            offset = self._span_offsets[request.document_index]
            for pair in request.pairs:
                if (index, pair.candidate) not in candidate_rows:
                    candidate_rows[index, pair.candidate] = len(candidate_rows)
                    value_spans.append(offset + pair.candidate_span.index)
                span_rows = offset + pair.owner_span.index, offset + pair.candidate_span.index
                rows.append((object_rows[index, pair.owner], candidate_rows[index, pair.candidate], *span_rows))
        pairs: list[MentionPair] = [pair for request in requests for pair in request.pairs]
        owners, candidates, owner_spans, candidate_spans = _to_matrix(rows, 4).T.copy()
        # Of the tokens between the two spans, those nearest to the candidate are pooled.
        (owner_starts, owner_ends), (starts, ends) = (
            self._span_ranges[owner_spans].T,
            self._span_ranges[candidate_spans].T,
        )
        follows_owner = starts >= owner_ends
        between_starts = np.where(follows_owner, np.maximum(owner_ends, starts - max_tokens_between), ends)
        between_ends = np.where(follows_owner, starts, np.minimum(owner_starts, ends + max_tokens_between))
        return PairInputs(
            value_spans=np.array(value_spans, dtype=np.int64),
            owners=owners,
            candidates=candidates,
            owner_spans=owner_spans,
            candidate_spans=candidate_spans,
            between_tokens=_build_range_segments(between_starts, between_ends),
            features=_to_matrix([pair.features for pair in pairs], len(PairFeatures._fields)),
            priors=np.array([pair.prior for pair in pairs], dtype=np.float32),
        )


def _to_matrix(rows: Sequence[tuple[int, ...]], column_count: int) -> NDArray[np.int64]:
    return np.fromiter(chain.from_iterable(rows), np.int64, len(rows) * column_count).reshape(-1, column_count)


def _build_segments(rows: NDArray[np.int64], sizes: ArrayLike) -> Segments:
    sizes = np.asarray(sizes)
    return Segments(rows, np.repeat(np.arange(len(sizes)), sizes), sizes)


def _build_range_segments(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> Segments:
    sizes = np.maximum(ends - starts, 0)
    return _build_segments(np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes), sizes)
