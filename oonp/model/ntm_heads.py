"""The matrix memory's heads, from the Neural Turing Machine (Graves, Wayne and Danihelka, 2014)."""

import torch
from torch import Tensor, nn
from torch.linalg import vector_norm
from torch.nn import functional

# Both keep training stable: a memory that starts almost empty, and bounded head outputs.
INITIAL_CONTENT = 1e-6
OUTPUT_LIMIT = 20.0


class Head(nn.Module):
    """Computes a weighting over a memory's slots: content lookup, interpolation, circular shift and sharpening."""

    def __init__(self, controller_width: int, slot_width: int, vector_count: int) -> None:
        super().__init__()
        self.sizes = [slot_width, 1, 1, 1, 3, *[slot_width] * vector_count]
        self.projection = nn.Linear(controller_width, sum(self.sizes))

    def compute_weights(self, control: Tensor, memory: Tensor, previous: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Return the new weighting, and the `vector_count` further vectors that the head emits.

        control: (batch, controller width); memory: (batch, slots, slot width); previous: (batch, slots)
        """
        parameters = self.projection(control).clamp(-OUTPUT_LIMIT, OUTPUT_LIMIT)
        key, strength, sharpness, gate, shift, *vectors = parameters.split_with_sizes(self.sizes, 1)
        products = (memory * key.unsqueeze(1)).sum(2)
        norms = vector_norm(memory, dim=2) * vector_norm(key, dim=1, keepdim=True)
        by_content = (functional.softplus(strength) * products / (norms + 1e-8)).softmax(1)
        gated = torch.lerp(previous, by_content, gate.sigmoid())
        # (batch, slots, 3): each slot with its two neighbors
        neighbors = torch.cat([gated[:, -1:], gated, gated[:, :1]], dim=1).unfold(1, 3, 1)
        shifted = (neighbors * shift.softmax(1).unsqueeze(1)).sum(2)
        return ((1 + functional.softplus(sharpness)) * (shifted + 1e-12).log()).softmax(1), vectors


class ReadHead(Head):
    def __init__(self, controller_width: int, slot_width: int) -> None:
        super().__init__(controller_width, slot_width, vector_count=0)

    def forward(self, control: Tensor, memory: Tensor, previous: Tensor) -> tuple[Tensor, Tensor]:
        """Return the read vector, (batch, slot width), and the weighting."""
        weights, _ = self.compute_weights(control, memory, previous)
        return (weights.unsqueeze(2) * memory).sum(1), weights


class WriteHead(Head):
    def __init__(self, controller_width: int, slot_width: int) -> None:
        super().__init__(controller_width, slot_width, vector_count=2)

    def forward(self, control: Tensor, memory: Tensor, previous: Tensor) -> tuple[Tensor, Tensor]:
        """Return the memory after erasing and adding, and the weighting."""
        weights, (erase, add) = self.compute_weights(control, memory, previous)
        change = add.tanh().unsqueeze(1) - memory * erase.sigmoid().unsqueeze(1)
        return memory.addcmul(weights.unsqueeze(2), change), weights
