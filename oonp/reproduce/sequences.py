"""The Neural Turing Machine's tasks: copying and recalling sequences of random bits."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_VECTORS_PER_ITEM = 3


class ProblemBatch(NamedTuple):
    inputs: Tensor
    """(steps, problems, bits + 2). The last two channels are delimiters, and the target steps are blank."""
    targets: Tensor
    """(target steps, problems, bits)"""


class Task(NamedTuple):
    sample: Callable[[int, int, int], ProblemBatch]
    bit_count: int
    training_sizes: range

    def sample_batch(self, size: int, batch_size: int) -> ProblemBatch:
        """Return `batch_size` random problems of `size` vectors or items."""
        return self.sample(size, batch_size, self.bit_count)


def _sample_copy(length: int, batch_size: int, bit_count: int) -> ProblemBatch:
    vectors = torch.randint(2, (length, batch_size, bit_count)).float()
    return _build_batch([_encode_bits(vectors), _create_delimiter(1, batch_size, bit_count)], vectors)


def _sample_recall(item_count: int, batch_size: int, bit_count: int) -> ProblemBatch:
    """The input is a list of items, then one of them as the query. The target is the item after the query."""
    stored = torch.randint(2, (item_count, batch_size, _VECTORS_PER_ITEM, bit_count)).float()
    query_indices = torch.randint(item_count - 1, (batch_size,))
    query, targets = (
        stored[indices, torch.arange(batch_size)].transpose(0, 1) for indices in (query_indices, query_indices + 1)
    )
    item_inputs = [
        part
        for item in stored
        for part in (_create_delimiter(0, batch_size, bit_count), _encode_bits(item.transpose(0, 1)))
    ]
    return _build_batch(
        [
            *item_inputs,
            _create_delimiter(1, batch_size, bit_count),
            _encode_bits(query),
            _create_delimiter(1, batch_size, bit_count),
        ],
        targets,
    )


def _encode_bits(vectors: Tensor) -> Tensor:
    """Encode bits as -1 and 1, so that no vector equals a blank step."""
    return functional.pad(2 * vectors - 1, (0, 2))


def _create_delimiter(channel: int, batch_size: int, bit_count: int) -> Tensor:
    return torch.eye(bit_count + 2)[bit_count + channel].expand(1, batch_size, -1)


def _build_batch(parts: list[Tensor], targets: Tensor) -> ProblemBatch:
    return ProblemBatch(torch.cat([*parts, torch.zeros_like(_encode_bits(targets))]), targets)


COPY = Task(_sample_copy, 8, range(1, 21))
# With two items the target is always the last, which traps training in a local optimum.
RECALL = Task(_sample_recall, 6, range(3, 7))
