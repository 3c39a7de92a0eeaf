"""The losses. Each is a sum over the decisions of a batch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from oonp.model.batch import Batch
from oonp.model.field_modules import compute_field_losses, compute_marginal_loss
from oonp.model.inputs import MASK_VALUE
from oonp.model.network import ModelOutput

ENTROPY_COEFFICIENT = 0.03
# Penalizes the spread of a query's logits, because an option that is no longer sampled gets no other gradient.
LOGIT_L2_COEFFICIENT = 1e-3


class SupervisedLoss(nn.Module):
    """The negative log-likelihood of the gold spans and of the oracle's answers."""

    def forward(self, output: ModelOutput, batch: Batch) -> Tensor:
        trajectory, span_logits = batch.trajectory, output.span_logits.flatten()
        span_targets = torch.zeros_like(span_logits).index_fill_(0, batch.tokens.gold_span_indices, 1.0)
        loss = functional.binary_cross_entropy_with_logits(span_logits, span_targets, reduction="sum")
        if trajectory and output.step_logits is not None:
            loss = loss + compute_marginal_loss(output.step_logits, trajectory.step_targets).sum()
        if trajectory and trajectory.fields and output.field_logits is not None:
            losses = compute_field_losses(
                output.field_logits, trajectory.field_targets, trajectory.fields.cardinalities
            )
            loss = loss + (losses * ~trajectory.is_sampled).sum()
        return loss


class ReinforceLoss(nn.Module):
    """The policy gradient loss of the sampled answers."""

    def forward(self, output: ModelOutput, batch: Batch) -> Tensor:
        trajectory, logits = batch.trajectory, output.field_logits
        if not trajectory or not trajectory.fields or logits is None:
            return output.span_logits.new_zeros(())
        surprisals = compute_field_losses(logits, trajectory.field_targets, trajectory.fields.cardinalities)
        is_legal = logits > MASK_VALUE / 2
        means = (logits * is_legal).sum(1, keepdim=True) / is_legal.sum(1, keepdim=True)
        spreads = ((logits - means) * is_legal).square().sum(1)
        losses = compute_reinforce_losses(surprisals, trajectory.advantages, ENTROPY_COEFFICIENT)
        return ((losses + LOGIT_L2_COEFFICIENT * spreads) * trajectory.is_sampled).sum()


def compute_reinforce_losses(surprisals: Tensor, advantages: Tensor, entropy_coefficient: float) -> Tensor:
    """Return REINFORCE's loss for each sample, from its negative log-probability, with an entropy bonus."""
    return surprisals * (advantages + entropy_coefficient * surprisals.detach())
