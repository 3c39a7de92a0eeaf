"""The whole network. Training calls `forward`; parsing calls the other methods, or their exported graphs."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from oonp.errors import OonpError
from oonp.model.batch import Batch, ObjectUpdates, SubwordBatch, TokenBatch
from oonp.model.config import ModelConfig
from oonp.model.encoder import Encoder, create_transformer
from oonp.model.field_modules import compute_field_probabilities
from oonp.model.field_scorer import FieldScorer
from oonp.model.inputs import FieldInputs, SpanInputs, StepInputs
from oonp.model.layers import EMBEDDING_SCALE, LabelEmbedding, gather_rows, mean_pool_segments
from oonp.model.new_assign import NewAssignScorer
from oonp.model.span_scorer import SpanScorer

# In training, one row of a batch in this many continues from the same row of the previous batch. This trains the
# controller on the states of arbitrarily long inputs, so it does not drift on documents longer than the labelled ones.
_CONTINUATION_STRIDE = 4


class Encoding(NamedTuple):
    tokens: Tensor  # (tokens, width)
    span_logits: Tensor  # (tokens, max_span, labels)


class ModelOutput(NamedTuple):
    span_logits: Tensor  # (tokens, max_span, labels)
    step_logits: Tensor | None = None  # (steps, 1 + classes + most candidates)
    field_logits: Tensor | None = None  # (queries, 1 + most options)
    final_states: Tensor | None = None  # (documents, state width): the controller's, detached


class OonpModel(nn.Module):
    def __init__(self, config: ModelConfig, transformer: Any, dropout: float = 0.0) -> None:
        super().__init__()
        self.config = config
        width, labels = config.width, config.labels
        self.encoder = Encoder(transformer, width, dropout)
        self.lexicon_embedding = LabelEmbedding(labels.lexicons, width)
        self.token_norm = nn.LayerNorm(width)
        self.span_scorer = SpanScorer(labels.spans, width, config.max_span)
        self.span_projection = nn.Linear(3 * width, width)
        self.span_norm = nn.LayerNorm(width)
        self.new_assign = NewAssignScorer(labels.classes, width, dropout)
        self.field_scorer = FieldScorer(labels, width, dropout)

    @classmethod
    def from_weights(cls, config: ModelConfig, weights: Mapping[str, np.ndarray]) -> Self:
        """Return a model in evaluation mode with the float `weights`."""
        model = cls(config, create_transformer(config.encoder))
        try:
            model.load_state_dict({name: torch.tensor(weight) for name, weight in weights.items()})
        except RuntimeError:
            raise OonpError("the model's weights do not match its manifest; copy the model again") from None
        return model.eval()

    def get_weights(self) -> dict[str, np.ndarray]:
        """Return a copy of the float weights, by name."""
        return {name: weight.detach().cpu().numpy().copy() for name, weight in self.state_dict().items()}

    def forward(
        self, batch: Batch, encoding: Encoding | None = None, previous_states: Tensor | None = None
    ) -> ModelOutput:
        """Score every decision of a trajectory.

        `encoding` is the result of `encode(batch.tokens)`, if known. `previous_states` are the `final_states` of an
        earlier batch, from which some documents continue.
        """
        tokens, span_logits = encoding or self.encode(batch.tokens)
        trajectory, scorer = batch.trajectory, self.new_assign
        if trajectory is None:
            return ModelOutput(span_logits)
        spans = self.embed_spans(tokens, trajectory.spans)
        step_spans, inputs, windows = scorer.embed_steps(tokens, spans, trajectory.steps)
        grid = trajectory.step_grid
        states = self._get_start_states(grid.shape[1], previous_states)
        states = scorer.controller.unroll(states, gather_rows(inputs, grid), gather_rows(windows, grid)).flatten(0, 1)
        control = gather_rows(states, trajectory.step_positions)[:, : scorer.controller.output_width]
        temporary = scorer.temporary_object([inputs, control])
        objects = self._unroll_objects(temporary, step_spans, trajectory.updates)
        field_logits = self.field_scorer(tokens, spans, objects, trajectory.fields) if trajectory.fields else None
        step_logits = scorer(temporary, spans, objects, trajectory.steps)
        return ModelOutput(
            span_logits, step_logits, field_logits, gather_rows(states.detach(), trajectory.last_positions)
        )

    def encode(self, batch: TokenBatch) -> Encoding:
        """Return the token vectors and the span logits of a batch."""
        return self.score_spans(self.encode_subwords(batch.subwords), batch.tags, batch.remaining_tokens)

    def encode_subwords(self, batch: SubwordBatch) -> Tensor:
        """Return the mean of each token's first and last subword vector, (tokens, width)."""
        subwords = torch.cat([self.encoder(ids, mask).flatten(0, 1) for ids, mask in batch.groups])
        return gather_rows(subwords, batch.token_rows).mean(0)

    # The functions that are exported

    def encode_window(self, ids: Tensor) -> Tensor:
        """(subwords,) -> (subwords, width)"""
        return self.encoder(ids.unsqueeze(0)).squeeze(0)

    def score_spans(self, pooled: Tensor, tags: Tensor, remaining_tokens: Tensor) -> Encoding:
        """pooled, from `encode_subwords`: (tokens, width); tags: (tokens, lexicons); remaining_tokens: (tokens,)"""
        if self.config.labels.lexicons:
            pooled = pooled + EMBEDDING_SCALE * tags.to(pooled.dtype) @ self.lexicon_embedding.weight
        tokens = self.token_norm(pooled)
        return Encoding(tokens, self.span_scorer(tokens, remaining_tokens))

    def embed_spans(self, tokens: Tensor, inputs: SpanInputs) -> Tensor:
        """Return a vector for each span or clause, (spans, width), from its first, last and mean token."""
        means = mean_pool_segments(tokens, inputs.tokens)
        parts = [gather_rows(tokens, inputs.first_tokens), gather_rows(tokens, inputs.last_tokens), means]
        return self.span_norm(means + self.span_projection(torch.cat(parts, dim=1)))

    def get_initial_memories(self) -> tuple[Tensor, Tensor]:
        """Return the controller's initial state, and the embeddings that new objects start from, (classes, width)."""
        return self.new_assign.controller.initial_state.clone(), self.new_assign.class_embedding.weight.clone()

    def step(
        self, tokens: Tensor, spans: Tensor, objects: Tensor, states: Tensor, inputs: StepInputs
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Take one New-Assign step in each of several documents, from the controller's `states`.

        Return the options' probabilities, the next states, and the temporary objects, (steps, width).
        """
        scorer = self.new_assign
        _, step_inputs, windows = scorer.embed_steps(tokens, spans, inputs)
        states = scorer.controller(states, step_inputs, windows)
        temporary = scorer.temporary_object([step_inputs, states[:, : scorer.controller.output_width]])
        return scorer(temporary, spans, objects, inputs).softmax(1), states, temporary

    def update_objects(self, stored: Tensor, temporary: Tensor, spans: Tensor, mention_counts: Tensor) -> Tensor:
        """See `NewAssignScorer.update_objects`."""
        return self.new_assign.update_objects(stored, temporary, spans, mention_counts)

    def score_fields(self, tokens: Tensor, spans: Tensor, objects: Tensor, inputs: FieldInputs) -> Tensor:
        """Return the probability of each option of each query, (queries, most options)."""
        return compute_field_probabilities(self.field_scorer(tokens, spans, objects, inputs), inputs.cardinalities)

    def _get_start_states(self, document_count: int, previous_states: Tensor | None) -> Tensor:
        """Return the controller's state at the start of each document, (documents, state width)."""
        states = self.new_assign.controller.initial_state.repeat(document_count, 1)
        if previous_states is not None:
            continued = slice(1, min(document_count, len(previous_states)), _CONTINUATION_STRIDE)
            states[continued] = previous_states[continued]
        return states

    def _unroll_objects(self, temporary: Tensor, step_spans: Tensor, updates: ObjectUpdates) -> Tensor:
        """Return every version of every object's embedding, by embedding index."""
        levels: list[Tensor] = [self.new_assign.class_embedding.weight]
        inputs = (updates.sources, gather_rows(temporary, updates.steps), gather_rows(step_spans, updates.steps))
        chunks = (tensor.split_with_sizes(updates.level_sizes) for tensor in inputs)
        for mention_count, (sources, level_temporary, spans) in enumerate(zip(*chunks, strict=True)):
            mention_counts = torch.full_like(sources, mention_count)
            levels.append(self.update_objects(gather_rows(levels[-1], sources), level_temporary, spans, mention_counts))
        return gather_rows(torch.cat(levels), updates.embedding_rows)
