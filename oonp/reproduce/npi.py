"""The Neural Programmer-Interpreter (Reed and de Freitas, 2016), which CNPI's fixed core improves on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from oonp.reproduce.environments import Observation, TaskEnvironment
from oonp.reproduce.metrics import ExperimentConfig, Metric
from oonp.reproduce.sampler import DomainEncoder, ProblemSampler, Solver
from oonp.reproduce.traces import (
    ENTRY_PROGRAMS,
    NO_ARGUMENT,
    PRIMITIVES,
    PROGRAM_BODIES,
    Call,
    Frame,
    apply_primitive,
    iter_frames,
)
from oonp.training.optimization import ScheduledOptimizer

EXAMPLE_COUNT = 1024
_PROGRAMS = (*PROGRAM_BODIES, *PRIMITIVES)
_WIDTH, _KEY_WIDTH = 64, 16
_MAX_ROUNDS, _UPDATES_PER_ROUND, _BATCH_SIZE = 60, 40, 48
# Training continues past perfect accuracy, until every step's loss is below this.
_MAX_STEP_LOSS = 0.1
_PADDING = -100

State = tuple[Tensor, Tensor] | None


@dataclass
class _CachedStep:
    """The core's state after a prefix of a frame's observations. It is deterministic, so successors are cached."""

    state: State = None
    call: Call | None = None
    successors: dict[Observation, _CachedStep] = field(default_factory=dict)


class Npi(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoders = nn.ModuleDict(
            {
                environment_type.__name__: DomainEncoder(environment_type, 2 * _WIDTH)
                for environment_type in ENTRY_PROGRAMS
            }
        )
        self.keys = nn.Linear(_KEY_WIDTH, len(_PROGRAMS), bias=False)
        self.programs = nn.Embedding(len(_PROGRAMS), _KEY_WIDTH)
        self.core = nn.LSTM(2 * _WIDTH + _KEY_WIDTH, _WIDTH, batch_first=True)
        self.outputs = nn.Linear(_WIDTH, 1 + _KEY_WIDTH + NO_ARGUMENT + 1)

    def forward(
        self, environment_type: type[TaskEnvironment], programs: Tensor, observations: Tensor, state: State = None
    ) -> tuple[tuple[Tensor, Tensor, Tensor], State]:
        """programs: (frames,); observations: (frames, steps, entries) -> the logits of end, program and argument"""
        encoded = self.encoders[environment_type.__name__](observations)
        program_embeddings = self.programs(programs).unsqueeze(1).expand(-1, encoded.shape[1], -1)
        hidden, state = self.core(torch.cat([encoded, program_embeddings], dim=2), state)
        end, key, argument = self.outputs(hidden).split([1, _KEY_WIDTH, NO_ARGUMENT + 1], dim=2)
        return (end.squeeze(2), self.keys(key), argument), state

    def fit(
        self,
        environment_type: type[TaskEnvironment],
        environments: Iterable[TaskEnvironment],
        *,
        recursive: bool = True,
    ) -> None:
        """Train on the distinct frames of the reference program's traces in `environments`."""
        unique_frames = dict.fromkeys(
            frame
            for environment in environments
            for frame in iter_frames(environment, ENTRY_PROGRAMS[environment_type], recursive=recursive)
        )
        tensors = _collate_frames(list(unique_frames))
        optimizer = ScheduledOptimizer(torch.optim.Adam(self.parameters(), lr=0.01, fused=True), max_gradient_norm=1.0)
        for _ in range(_MAX_ROUNDS):
            with torch.no_grad():
                frame_losses = self._compute_losses(environment_type, *tensors).amax(1)
            if frame_losses.max() < _MAX_STEP_LOSS:
                return
            # The paper's adaptive curriculum: frames are sampled in proportion to their loss.
            sampled_rows = torch.multinomial(
                frame_losses + frame_losses.mean(), _UPDATES_PER_ROUND * _BATCH_SIZE, replacement=True
            )
            for rows in sampled_rows.split(_BATCH_SIZE):
                optimizer.minimize(self._compute_losses(environment_type, *(tensor[rows] for tensor in tensors)).mean())

    def create_solver(self) -> Solver:
        """Return a function that runs the learned program on an environment."""
        return partial(self._solve, {program: _CachedStep() for program in PROGRAM_BODIES})

    def _compute_losses(
        self, environment_type: type[TaskEnvironment], programs: Tensor, observations: Tensor, targets: Tensor
    ) -> Tensor:
        (end, program, argument), _ = self(environment_type, programs, observations)
        ends, callees, arguments = targets.unbind(2)
        losses = functional.binary_cross_entropy_with_logits(end, (ends == 1).float(), reduction="none")
        for logits, labels in ((program, callees), (argument, arguments)):
            losses = losses + functional.cross_entropy(logits.transpose(1, 2), labels, reduction="none")
        return losses * (ends != _PADDING)

    def _solve(self, initial_steps: dict[str, _CachedStep], environment: TaskEnvironment) -> None:
        stack = [(ENTRY_PROGRAMS[type(environment)], initial_steps[ENTRY_PROGRAMS[type(environment)]])]
        while stack:
            (program, previous_step), observation = stack.pop(), environment.observe()
            if observation not in previous_step.successors:
                previous_step.successors[observation] = self._step(
                    type(environment), program, observation, previous_step.state
                )
            cached_step = previous_step.successors[observation]
            if call := cached_step.call:
                stack.append((program, cached_step))
                if call.program in PROGRAM_BODIES:
                    stack.append((call.program, initial_steps[call.program]))
                else:
                    apply_primitive(environment, call)

    @torch.inference_mode()
    def _step(
        self, environment_type: type[TaskEnvironment], program: str, observation: Observation, state: State
    ) -> _CachedStep:
        inputs = torch.tensor([_PROGRAMS.index(program)]), torch.tensor([[observation]])
        (end, callee, argument), state = self(environment_type, *inputs, state)
        return _CachedStep(state, None if end > 0 else Call(_PROGRAMS[callee.argmax()], int(argument.argmax())))


def _collate_frames(frames: Sequence[Frame]) -> tuple[Tensor, Tensor, Tensor]:
    def encode_target(call: Call | None) -> tuple[int, int, int]:
        return (0, _PROGRAMS.index(call.program), call.argument) if call else (1, _PADDING, _PADDING)

    observations = [torch.tensor([observation for observation, _ in frame.steps]) for frame in frames]
    targets = [torch.tensor([encode_target(call) for _, call in frame.steps]) for frame in frames]
    return (
        torch.tensor([_PROGRAMS.index(frame.program) for frame in frames]),
        pad_sequence(observations, batch_first=True),
        pad_sequence(targets, batch_first=True, padding_value=_PADDING),
    )


def train_npi(
    environment_type: type[TaskEnvironment],
    sampler: ProblemSampler,
    example_count: int = EXAMPLE_COUNT,
    *,
    recursive: bool = True,
) -> Npi:
    """Return a new NPI, trained on `example_count` problems of `environment_type` from `sampler`."""
    torch.manual_seed(sampler.seed)
    npi = Npi()
    npi.fit(environment_type, sampler.sample_examples(environment_type, example_count), recursive=recursive)
    return npi


def run_experiment(config: ExperimentConfig) -> Iterator[Metric]:
    """Yield NPI's accuracies on large problems, with recursive and with iterative traces."""
    sampler = ProblemSampler(config.seed, config.quick)
    for environment_type, key in zip(ENTRY_PROGRAMS, ("addition", "bubble_sort"), strict=True):
        name = f"{key.replace('_', ' ')}, {sampler.get_test_size(environment_type):,} digits"
        yield Metric(
            f"{name}, recursive",
            sampler.compute_accuracy(environment_type, train_npi(environment_type, sampler).create_solver()),
            "100",
            key,
        )
        if not sampler.quick:
            iterative_npi = train_npi(environment_type, sampler, recursive=False)
            yield Metric(
                f"{name}, with loops", sampler.compute_accuracy(environment_type, iterative_npi.create_solver())
            )
