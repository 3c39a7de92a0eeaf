"""The Neural Turing Machine (Graves, Wayne and Danihelka, 2014), made of the reader's heads."""

import random
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from oonp.model.ntm_heads import INITIAL_CONTENT, ReadHead, WriteHead
from oonp.reproduce.metrics import ExperimentConfig, Metric
from oonp.reproduce.sequences import COPY, RECALL, ProblemBatch, Task
from oonp.training.optimization import ScheduledOptimizer
from oonp.view.plots import create_subplots

_WIDTH, _SLOT_WIDTH = 100, 20
# No weight depends on the number of slots, so training saves time with fewer.
_TRAINING_SLOT_COUNT, _TEST_SLOT_COUNT = 40, 128
_BATCH_SIZE, _TEST_BATCH_SIZE = 16, 128
_RUNS = [("copy", COPY, 1000, 80), ("recall", RECALL, 2000, 12)]
_QUICK_RUNS = [("copy", COPY, 300, 80)]
_MAX_INITIALIZATIONS, _MIN_TRAINING_ACCURACY = 10, 0.99
# The LSTM baseline gets this multiple of the NTM's updates.
_LSTM_UPDATE_FACTOR = 3


class _Feedforward(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, width)

    def forward(self, inputs: Tensor, _: object) -> tuple[Tensor]:
        return (self.hidden(inputs).relu(),)


class Ntm(nn.Module):
    def __init__(self, bit_count: int, *, by_content: bool) -> None:
        super().__init__()
        # A content key must summarize several steps. Otherwise a stateless controller forces use of the memory.
        inputs = bit_count + 2 + _SLOT_WIDTH
        self.controller = nn.LSTMCell(inputs, _WIDTH) if by_content else _Feedforward(inputs, _WIDTH)
        self.write_head = WriteHead(_WIDTH, _SLOT_WIDTH)
        self.read_head = ReadHead(_WIDTH, _SLOT_WIDTH)
        self.output = nn.Linear(_WIDTH + _SLOT_WIDTH, bit_count)
        self._initialize_heads(by_content)

    def forward(self, sequences: Tensor) -> Tensor:
        """(steps, problems, channels) -> the logits of the bits, (steps, problems, bits)"""
        return self.output(torch.stack([state for state, _, _ in self.iter_steps(sequences)]))

    def iter_steps(self, sequences: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Yield, for each step, the controller output with the read vector, and the write and read weightings."""
        batch_size, slot_count = sequences.shape[1], _TRAINING_SLOT_COUNT if self.training else _TEST_SLOT_COUNT
        memory = torch.full((batch_size, slot_count, _SLOT_WIDTH), INITIAL_CONTENT)
        write_weighting = read_weighting = torch.eye(slot_count)[0].expand(batch_size, -1)
        read, state = torch.zeros(batch_size, _SLOT_WIDTH), None
        for inputs in sequences:
            state = self.controller(torch.cat([inputs, read], dim=1), state)
            read, read_weighting = self.read_head(state[0], memory, read_weighting)
            memory, write_weighting = self.write_head(state[0], memory, write_weighting)
            yield torch.cat([state[0], read], dim=1), write_weighting, read_weighting

    @torch.no_grad()
    def _initialize_heads(self, by_content: bool) -> None:
        """Bias the heads toward sequential addressing, which converges much faster than random initialization."""
        write_layer, read_layer = self.write_head.projection, self.read_head.projection
        _, _, sharpness, gate, shift, _, add = write_layer.bias.split(self.write_head.sizes)
        sharpness += 2
        gate -= 3
        shift[0] += 2
        key, strength, sharpness, gate, shift = read_layer.bias.split(self.read_head.sizes)
        sharpness += 2
        if by_content:
            # Initial keys match what a similar controller state wrote, and the head shifts to the next slot.
            write_layer.weight[-_SLOT_WIDTH:] *= 4
            read_layer.weight[:_SLOT_WIDTH] = write_layer.weight[-_SLOT_WIDTH:]
            key.copy_(add)
            strength += 5
            shift[0] += 2
        else:
            gate -= 3


class Lstm(nn.Module):
    def __init__(self, bit_count: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(bit_count + 2, 256)
        self.output = nn.Linear(256, bit_count)

    def forward(self, sequences: Tensor) -> Tensor:
        return self.output(self.lstm(sequences)[0])


def train_network[Network: nn.Module](
    network: Network, task: Task, update_count: int, generator: random.Random
) -> Network:
    """Train `network` on `task` for `update_count` batches, and return it in evaluation mode."""
    adam = torch.optim.Adam(network.parameters(), lr=5e-3, betas=(0.9, 0.99), fused=True)
    optimizer = ScheduledOptimizer(adam, update_count, max_gradient_norm=1.0)
    sizes = task.training_sizes
    for update in range(update_count):
        progress = (update + 0.5) / update_count
        # Curriculum: short problems come first, because they are cheap and their gradients are less noisy.
        problems = task.sample_batch(generator.choice(sizes[: 2 + int(1.5 * progress * len(sizes))]), _BATCH_SIZE)
        logits = _predict_targets(network, problems)
        optimizer.minimize(functional.binary_cross_entropy_with_logits(logits, problems.targets))
    return network.eval()


@torch.inference_mode()
def compute_bit_accuracy(network: nn.Module, task: Task, size: int) -> float:
    """Return the fraction of target bits that `network` predicts correctly in problems of `size`."""
    problems = task.sample_batch(size, _TEST_BATCH_SIZE)
    return ((_predict_targets(network, problems) > 0) == problems.targets).float().mean().item()


def _predict_targets(network: nn.Module, problems: ProblemBatch) -> Tensor:
    return network(problems.inputs)[-len(problems.targets) :]


def _plot_weightings(network: Ntm, axes: Any) -> None:
    with torch.inference_mode():
        _, *weightings = zip(*network.iter_steps(COPY.sample_batch(40, 1).inputs), strict=True)
    for panel, head, weights in zip(axes, ("write", "read"), weightings, strict=True):
        panel.imshow(torch.cat(weights).T.numpy(), cmap="gray_r", origin="lower", aspect="auto", vmin=0, vmax=1)
        panel.set(title=f"{head} head, copying 40 vectors", xlabel="step", ylabel="slot")


def run_experiment(config: ExperimentConfig) -> Iterator[Metric]:
    """Yield the accuracies of the NTM and of an LSTM baseline, and plot the heads' weightings."""
    torch.manual_seed(config.seed)
    generator = random.Random(config.seed)
    with create_subplots(config.plot, 2) as axes:
        for name, task, update_count, test_size in _QUICK_RUNS if config.quick else _RUNS:
            max_training_size = task.training_sizes[-1]
            initialization_count, training_accuracy = 0, 0.0
            # Some initializations never converge. They are rejected on training sizes, without using test sizes.
            while training_accuracy < _MIN_TRAINING_ACCURACY and initialization_count < _MAX_INITIALIZATIONS:
                ntm = train_network(Ntm(task.bit_count, by_content=task is RECALL), task, update_count, generator)
                initialization_count, training_accuracy = (
                    initialization_count + 1,
                    compute_bit_accuracy(ntm, task, max_training_size),
                )
            yield Metric(f"{name}, NTM initializations", initialization_count)
            yield Metric(f"{name} of {max_training_size}, NTM", training_accuracy)
            yield Metric(
                f"{name} of {test_size}, NTM", compute_bit_accuracy(ntm, task, test_size), key=f"{name}_{test_size}"
            )
            if task is COPY:
                _plot_weightings(ntm, axes)
            if not config.quick:
                lstm = train_network(Lstm(task.bit_count), task, _LSTM_UPDATE_FACTOR * update_count, generator)
                yield from (
                    Metric(f"{name} of {size}, LSTM", compute_bit_accuracy(lstm, task, size))
                    for size in (max_training_size, test_size)
                )
