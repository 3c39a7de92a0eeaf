"""The New-Assign part of the policy net, and the update of object embeddings."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from oonp.model.controller import SLOT_WIDTH, Controller
from oonp.model.inputs import StepInputs
from oonp.model.layers import ConcatMLP, FeatureEmbedding, LabelClassifier, LabelEmbedding, gather_rows
from oonp.transitions.features import AssignFeatures, StepFeatures


class NewAssignScorer(nn.Module):
    """Scores None, New(class) and Assign(object) against a temporary object that is built from the current span."""

    def __init__(self, classes: Sequence[str], width: int, dropout: float) -> None:
        super().__init__()
        self.step_features = FeatureEmbedding(len(StepFeatures._fields), width)
        self.window_projection = nn.Linear(width, SLOT_WIDTH)
        self.controller = Controller(width)
        self.temporary_object = ConcatMLP(width + self.controller.output_width, width, dropout)
        self.none_scorer = nn.Linear(width, 1)
        self.new_scorer = LabelClassifier(classes, width)
        self.class_embedding = LabelEmbedding(classes, width)
        self.assign_features = FeatureEmbedding(len(AssignFeatures._fields), width)
        self.assign_encoder = ConcatMLP(4 * width, width, dropout)
        self.assign_scorer = nn.Linear(width, 1)
        self.object_update = nn.Linear(3 * width, 2 * width)

    def embed_steps(self, tokens: Tensor, spans: Tensor, inputs: StepInputs) -> tuple[Tensor, Tensor, Tensor]:
        """Return each step's span vector and controller input, both (steps, width), and its input window."""
        step_spans = gather_rows(spans, inputs.spans)
        windows = self.window_projection(gather_rows(tokens, inputs.window_tokens))
        return step_spans, step_spans + self.step_features(inputs.features), windows

    def forward(self, temporary: Tensor, spans: Tensor, objects: Tensor, inputs: StepInputs) -> Tensor:
        """temporary: (steps, width); spans, objects: tables -> (steps, 1 + classes + most candidates)"""
        span = gather_rows(spans, gather_rows(inputs.spans, inputs.candidate_steps))
        stored = gather_rows(objects, inputs.candidate_objects)
        last_span = gather_rows(spans, inputs.candidate_last_spans)
        parts = [gather_rows(temporary, inputs.candidate_steps), stored, span * stored, span * last_span]
        assign_scores = self.assign_scorer(self.assign_encoder(parts, self.assign_features(inputs.candidate_features)))
        scores = [self.none_scorer(temporary), self.new_scorer(temporary)]
        # The policy corrects the span scorer's logits.
        return torch.cat([*scores, gather_rows(assign_scores.squeeze(1), inputs.candidate_rows)], dim=1) + inputs.priors

    def update_objects(self, stored: Tensor, temporary: Tensor, span: Tensor, mention_counts: Tensor) -> Tensor:
        """Return the embeddings, (objects, width), after a mention. `mention_counts`, (objects,), excludes it."""
        gate, content = self.object_update(torch.cat([stored, temporary, span], dim=1)).chunk(2, dim=1)
        # The gate starts near a running mean, in which a first mention replaces the class embedding.
        return torch.lerp(stored, span + content, (gate - (mention_counts.unsqueeze(1) + 0.05).log()).sigmoid())
