"""Layers that several parts of the network share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from oonp.model.inputs import Segments
from oonp.transitions.features import BUCKET_COUNT

EMBEDDING_SCALE = 6.0
"""Multiplies looked-up vectors, so that they learn about as fast as a dense layer's output at one learning rate."""


class LabelEmbedding(nn.Module):
    """One vector for each label. A model for a changed ontology keeps the rows of the labels that it shares."""

    def __init__(self, labels: Sequence[str], width: int, scale: float = 0.02) -> None:
        super().__init__()
        self.labels = labels
        self.weight = nn.Parameter(scale * torch.randn(len(labels), width))


class LabelClassifier(LabelEmbedding):
    """A linear layer with one output for each label. The last column of `weight` is the bias."""

    def __init__(self, labels: Sequence[str], width: int, bias: float = 0.0) -> None:
        super().__init__(labels, width + 1)
        self.weight.data[:, -1] = bias

    def forward(self, inputs: Tensor) -> Tensor:
        """(..., width) -> (..., labels)"""
        if not self.labels:
            return inputs[..., :0]
        return functional.linear(inputs, self.weight[:, :-1], self.weight[:, -1])


class FeatureEmbedding(nn.Module):
    """Sums one vector for the bucket of each symbolic feature."""

    offsets: Tensor

    def __init__(self, feature_count: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(0.02 * torch.randn(feature_count * BUCKET_COUNT, width))
        self.register_buffer("offsets", torch.arange(feature_count) * BUCKET_COUNT, persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        """(rows, features) -> (rows, width)"""
        multi_hot = self.weight.new_zeros(features.shape[0], self.weight.shape[0])
        return multi_hot.scatter(1, features + self.offsets, EMBEDDING_SCALE) @ self.weight


class ConcatMLP(nn.Module):
    """Projects concatenated vectors, adds `bias`, and applies GELU and dropout."""

    def __init__(self, input_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.linear = nn.Linear(input_width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, parts: Sequence[Tensor], bias: Tensor | None = None) -> Tensor:
        hidden = self.linear(torch.cat(list(parts), dim=-1))
        return self.dropout(functional.gelu(hidden if bias is None else hidden + bias))


def gather_rows(table: Tensor, rows: Tensor) -> Tensor:
    """table: (table rows, ...); rows: any shape -> (*rows.shape, ...). Its gradient is cheaper than `table[rows]`'s."""
    return table.index_select(0, rows.flatten()).view(*rows.shape, *table.shape[1:])


def sum_segments(values: Tensor, segment_ids: Tensor, segment_count: int) -> Tensor:
    """values: (entries, width); segment_ids: (entries,) -> (segment_count, width)"""
    return values.new_zeros(segment_count, values.shape[1]).index_add(0, segment_ids, values)


def mean_pool_segments(table: Tensor, segments: Segments) -> Tensor:
    """table: (rows, width) -> (segments, width). An empty segment gives zeros."""
    sums = sum_segments(table.index_select(0, segments.rows), segments.segment_ids, segments.sizes.shape[0])
    return sums / segments.sizes.clamp(min=1).unsqueeze(1)


def softmax_segments(scores: Tensor, segment_ids: Tensor, segment_count: int) -> Tensor:
    """Normalize each column of `scores`, (entries, heads), within each segment."""
    weights = scores.clamp(-30, 30).exp()
    return weights / sum_segments(weights, segment_ids, segment_count).index_select(0, segment_ids)
