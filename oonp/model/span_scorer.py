"""Scores every span for every label at once, so that the reader stops only at likely spans."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from oonp.model.inputs import MASK_VALUE
from oonp.model.layers import EMBEDDING_SCALE, LabelClassifier, gather_rows

_HIDDEN_WIDTH = 96
# A sum over a long span varies strongly with each update, and would flood early training with false proposals.
_CONTENT_WEIGHT = 0.1


class SpanScorer(nn.Module):
    def __init__(self, labels: Sequence[str], width: int, max_span: int) -> None:
        super().__init__()
        self.max_span = max_span
        self.boundary_projection = nn.Linear(width, 2 * _HIDDEN_WIDTH)
        self.length_embedding = nn.Parameter(0.02 * torch.randn(max_span, _HIDDEN_WIDTH))
        self.boundary_classifier = LabelClassifier(labels, _HIDDEN_WIDTH, bias=-7.0)
        self.content_classifier = LabelClassifier(labels, width)

    def forward(self, tokens: Tensor, remaining_tokens: Tensor) -> Tensor:
        """tokens: (tokens, width); remaining_tokens, to each document's end: (tokens,) -> (tokens, max_span, labels)"""
        firsts, lasts = self.boundary_projection(tokens).chunk(2, dim=1)
        hidden = (firsts.unsqueeze(1) + EMBEDDING_SCALE * self.length_embedding).add_(self._unfold(lasts)).relu_()
        # A span's content score is the sum over its tokens, as a product with a triangular matrix.
        prefix_sums = tokens.new_full((self.max_span, self.max_span), _CONTENT_WEIGHT).tril()
        logits = self.boundary_classifier(hidden) + prefix_sums @ self._unfold(self.content_classifier(tokens))
        crosses_end = torch.arange(self.max_span, device=tokens.device) >= remaining_tokens.unsqueeze(1)
        return logits.masked_fill(crosses_end.unsqueeze(2), MASK_VALUE)

    def _unfold(self, rows: Tensor) -> Tensor:
        """(tokens, width) -> (tokens, max_span, width): each row with those that follow it."""
        padded = functional.pad(rows, (0, 0, 0, self.max_span - 1))
        return gather_rows(
            padded,
            torch.arange(rows.shape[0], device=rows.device).unsqueeze(1)
            + torch.arange(self.max_span, device=rows.device),
        )
