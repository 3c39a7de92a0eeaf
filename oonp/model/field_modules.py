"""Field modules, as in Abstract Syntax Networks (Rabinovich, Stern and Klein, 2017): one for each cardinality.

Each normalizes the Select decision (is the field updated at all?) together with the Update decision (with what?).
`logits` is (queries, 1 + options), where column 0 is "no value", and `targets` is a boolean (queries, options).
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from oonp.model.inputs import CARDINALITIES, MASK_VALUE


class SingleField(nn.Module):
    """Exactly one option."""

    def forward(self, logits: Tensor) -> Tensor:
        """Return the probability of each option, (queries, options)."""
        return logits[:, 1:].softmax(1)

    def compute_loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Return the negative log-likelihood of `targets`, (queries,). It is 0 if no option is correct."""
        return compute_marginal_loss(logits[:, 1:], targets) * targets.any(1)


class OptionalField(SingleField):
    """At most one option."""

    def forward(self, logits: Tensor) -> Tensor:
        return logits.softmax(1)[:, 1:]

    def compute_loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        return compute_marginal_loss(logits, torch.cat([~targets.any(1, keepdim=True), targets], dim=1))


class SequenceField(SingleField):
    """Any number of options, each compared with "no value"."""

    def forward(self, logits: Tensor) -> Tensor:
        return (logits[:, 1:] - logits[:, :1]).sigmoid()

    def compute_loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        margins = logits[:, 1:] - logits[:, :1]
        return functional.binary_cross_entropy_with_logits(margins, targets.to(margins.dtype), reduction="none").sum(1)


FIELD_MODULES = {"one": SingleField(), "optional": OptionalField(), "many": SequenceField()}


def compute_field_probabilities(logits: Tensor, cardinalities: Tensor) -> Tensor:
    """Return (queries, options), by the module of each query's index in `CARDINALITIES`."""
    return _dispatch(lambda module: module.forward(logits), cardinalities.unsqueeze(1))


def compute_field_losses(logits: Tensor, targets: Tensor, cardinalities: Tensor) -> Tensor:
    """Return (queries,), by the module of each query's index in `CARDINALITIES`."""
    return _dispatch(lambda module: module.compute_loss(logits, targets), cardinalities)


def compute_marginal_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Return each row's negative log of the summed probability of its `targets` columns."""
    return logits.logsumexp(1) - logits.masked_fill(~targets, MASK_VALUE).logsumexp(1)


def _dispatch(function: Callable[[SingleField], Tensor], cardinalities: Tensor) -> Tensor:
    result = function(FIELD_MODULES[CARDINALITIES[0]])
    for index, name in enumerate(CARDINALITIES[1:], 1):
        result = torch.where(cardinalities == index, function(FIELD_MODULES[name]), result)
    return result
