"""The Select and Update part of the policy net: scores each option of each field of each object."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from oonp.model.config import Labels
from oonp.model.inputs import ContextInputs, FieldInputs, PairInputs
from oonp.model.layers import (
    EMBEDDING_SCALE,
    ConcatMLP,
    FeatureEmbedding,
    LabelClassifier,
    LabelEmbedding,
    gather_rows,
    mean_pool_segments,
    softmax_segments,
    sum_segments,
)
from oonp.transitions.context import RELATION_COUNT
from oonp.transitions.features import PairFeatures

_HEAD_COUNT = 8
_KEY_WIDTH = 8


class FieldScorer(nn.Module):
    def __init__(self, labels: Labels, width: int, dropout: float) -> None:
        super().__init__()
        self.query = nn.Linear(2 * width, _HEAD_COUNT * _KEY_WIDTH)
        self.key = nn.Linear(width, _HEAD_COUNT * _KEY_WIDTH)
        self.relation_bias = LabelEmbedding(labels.classes, RELATION_COUNT * _HEAD_COUNT, scale=0.3)
        self.object_encoder = ConcatMLP(3 * width, width, dropout)
        self.object_norm = nn.LayerNorm(width)
        self.pair_features = FeatureEmbedding(len(PairFeatures._fields), width)
        self.pair_encoder = ConcatMLP(7 * width, width, dropout)
        self.owner_attention = GroupAttention(width)
        self.candidate_attention = GroupAttention(width)
        self.pair_refiner = ConcatMLP(width, width, dropout)
        self.object_classifier = LabelClassifier(labels.object_outputs, width)
        self.pair_classifier = LabelClassifier(labels.pair_outputs, width)

    def forward(self, tokens: Tensor, spans: Tensor, objects: Tensor, inputs: FieldInputs) -> Tensor:
        """tokens, spans, objects: tables -> (queries, 1 + most options), where column 0 is "no value"."""
        summaries = self._encode_objects(tokens, spans, objects, inputs.contexts)
        pairs = self._encode_pairs(tokens, spans, summaries, inputs.pairs)
        pair_scores = self.pair_classifier(pairs) + inputs.pairs.priors.unsqueeze(1)
        scores = torch.cat([self.object_classifier(summaries).flatten(), pair_scores.flatten()])
        return gather_rows(scores, inputs.score_indices) + inputs.masks

    def _encode_objects(self, tokens: Tensor, spans: Tensor, objects: Tensor, inputs: ContextInputs) -> Tensor:
        """Each object attends to its context window -> (objects, width)"""
        stored, mentions = gather_rows(objects, inputs.objects), mean_pool_segments(spans, inputs.mentions)
        tokens = gather_rows(tokens, inputs.distinct_tokens)
        queries = gather_rows(self.query(torch.cat([stored, mentions], dim=1)), inputs.owners)
        products = (queries * gather_rows(self.key(tokens), inputs.tokens)).view(-1, _HEAD_COUNT, _KEY_WIDTH)
        bias = gather_rows(EMBEDDING_SCALE * self.relation_bias.weight.view(-1, _HEAD_COUNT), inputs.relations)
        scores = products.sum(2) * _KEY_WIDTH**-0.5 + bias  # (entries, heads)
        weights = softmax_segments(scores, inputs.owners, stored.shape[0])
        # One head's values are gathered at a time, which lowers a long document's peak memory.
        values = (gather_rows(head, inputs.tokens) for head in tokens.chunk(_HEAD_COUNT, 1))
        context = _pool_heads(values, weights, inputs.owners, stored.shape[0])
        return self.object_norm(mentions + context + self.object_encoder([stored, mentions, context]))

    def _encode_pairs(self, tokens: Tensor, spans: Tensor, summaries: Tensor, inputs: PairInputs) -> Tensor:
        """Encode each pair, then compare it with the pairs that share its owner or its candidate -> (pairs, width)"""
        candidates = torch.cat([summaries, gather_rows(spans, inputs.value_spans)])
        owner, candidate = gather_rows(summaries, inputs.owners), gather_rows(candidates, inputs.candidates)
        owner_span, candidate_span = gather_rows(spans, inputs.owner_spans), gather_rows(spans, inputs.candidate_spans)
        between = mean_pool_segments(tokens, inputs.between_tokens)
        parts = [owner, candidate, owner_span, candidate_span, between, owner * candidate, owner_span * candidate_span]
        pairs = self.pair_encoder(parts, self.pair_features(inputs.features))
        same_owner = self.owner_attention(pairs, inputs.owners, summaries.shape[0])
        same_candidate = self.candidate_attention(pairs, inputs.candidates, candidates.shape[0])
        return pairs + self.pair_refiner([pairs], same_owner + same_candidate)


class GroupAttention(nn.Module):
    """Gives each row an attention-weighted summary of its group, and its own attention weights."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scorer = nn.Linear(width, _HEAD_COUNT)
        self.group_projection = nn.Linear(width, width, bias=False)
        self.weight_projection = nn.Linear(_HEAD_COUNT, width, bias=False)

    def forward(self, rows: Tensor, group_ids: Tensor, group_count: int) -> Tensor:
        """rows: (rows, width); group_ids: (rows,) -> (rows, width)"""
        weights = softmax_segments(self.scorer(rows), group_ids, group_count)
        groups = self.group_projection(_pool_heads(rows.chunk(_HEAD_COUNT, 1), weights, group_ids, group_count))
        return gather_rows(groups, group_ids) + self.weight_projection(weights)


def _pool_heads(values: Iterable[Tensor], weights: Tensor, segment_ids: Tensor, segment_count: int) -> Tensor:
    """Sum each head's `values`, (entries, head width), by `weights`, (entries, heads) -> (segments, width)"""
    heads = zip(values, weights.chunk(_HEAD_COUNT, 1), strict=True)
    return torch.cat([sum_segments(value * weight, segment_ids, segment_count) for value, weight in heads], dim=1)
