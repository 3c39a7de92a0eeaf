"""Ablations of `OonpModel`: the rows of the OONP paper's comparison."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from oonp.model.config import ModelConfig
from oonp.model.encoder import Encoder
from oonp.model.field_scorer import FieldScorer
from oonp.model.inputs import ContextInputs, StepInputs
from oonp.model.layers import ConcatMLP, FeatureEmbedding, gather_rows, mean_pool_segments
from oonp.model.network import OonpModel
from oonp.model.new_assign import NewAssignScorer
from oonp.transitions.features import BUCKET_COUNT, AssignFeatures

_ORDINAL_COLUMN = AssignFeatures._fields.index("ordinal")


class NoHeadsModel(OonpModel):
    """The controller is a GRU, without the matrix memory or the input head."""

    def __init__(self, config: ModelConfig, transformer: Any, dropout: float) -> None:
        super().__init__(config, transformer, dropout)
        _remove_heads(self.new_assign, config.width, dropout)


class NeuralModel(OonpModel):
    """The policy receives no features from the analyzer or the matcher."""

    def __init__(self, config: ModelConfig, transformer: Any, dropout: float) -> None:
        super().__init__(config, transformer, dropout)
        _disable_features(self)


class BiLstmModel(OonpModel):
    """The paper's baseline, without object memory: an object is a numbered slot, represented by its mentions."""

    def __init__(self, config: ModelConfig, transformer: Any, dropout: float) -> None:
        super().__init__(config, transformer, dropout)
        self.encoder = _BiLstmEncoder(transformer, config.width, dropout)
        self.new_assign = _SlotScorer(config, dropout)
        self.field_scorer = _MentionFieldScorer(config.labels, config.width, dropout)
        _remove_heads(self.new_assign, config.width, dropout)
        _disable_features(self)


VARIANTS: dict[str, type[OonpModel]] = {
    "bi-lstm": BiLstmModel,
    "neural": NeuralModel,
    "no-ntm-heads": NoHeadsModel,
    "structured": OonpModel,
}


class _GruController(nn.Module):
    """Has the interface of `Controller`, and ignores the input windows."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.output_width = width
        self.gru = nn.GRU(width, width)
        self.register_buffer("initial_state", torch.zeros(width), persistent=False)

    def forward(self, state: Tensor, inputs: Tensor, window: Tensor) -> Tensor:
        return self.gru(inputs.unsqueeze(0), state.unsqueeze(0))[0].squeeze(0)

    def unroll(self, state: Tensor, inputs: Tensor, windows: Tensor) -> Tensor:
        return self.gru(inputs, state.unsqueeze(0))[0]


class _BiLstmEncoder(Encoder):
    """Adds a residual bidirectional LSTM over the subwords of each window."""

    def __init__(self, transformer: Any, width: int, dropout: float) -> None:
        super().__init__(transformer, width, dropout)
        self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        assert mask is not None  # only an exported graph omits it
        subwords = super().forward(ids, mask)
        packed = pack_padded_sequence(subwords, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        return subwords + pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=ids.shape[1])[0]


class _SlotScorer(NewAssignScorer):
    """Scores an Assign by the candidate's ordinal in its class, and never updates an object's embedding."""

    def __init__(self, config: ModelConfig, dropout: float) -> None:
        super().__init__(config.labels.classes, config.width, dropout)
        self.slot_scorer = nn.Linear(config.width, BUCKET_COUNT)

    def forward(self, temporary: Tensor, spans: Tensor, objects: Tensor, inputs: StepInputs) -> Tensor:
        slot_scores = self.slot_scorer(temporary)[inputs.candidate_steps, inputs.candidate_features[:, _ORDINAL_COLUMN]]
        scores = [self.none_scorer(temporary), self.new_scorer(temporary)]
        return torch.cat([*scores, gather_rows(slot_scores, inputs.candidate_rows)], dim=1) + inputs.priors

    def update_objects(self, stored: Tensor, temporary: Tensor, span: Tensor, mention_counts: Tensor) -> Tensor:
        return stored


class _MentionFieldScorer(FieldScorer):
    """An object is the mean of its mentions, and does not attend to a context window."""

    def _encode_objects(self, tokens: Tensor, spans: Tensor, objects: Tensor, inputs: ContextInputs) -> Tensor:
        stored, mentions = gather_rows(objects, inputs.objects), mean_pool_segments(spans, inputs.mentions)
        return self.object_norm(mentions + self.object_encoder([stored, mentions, torch.zeros_like(mentions)]))


def _remove_heads(scorer: nn.Module, width: int, dropout: float) -> None:
    scorer.controller = _GruController(width)
    scorer.temporary_object = ConcatMLP(2 * width, width, dropout)


def _disable_features(model: OonpModel) -> None:
    tables = [module for module in model.modules() if isinstance(module, FeatureEmbedding)]
    for table in (*tables, model.field_scorer.relation_bias):
        table.get_parameter("weight").requires_grad_(False).zero_()
