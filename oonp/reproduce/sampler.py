"""Samples small training problems and large test problems, and encodes their observations."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from oonp.reproduce.environments import SYMBOL_COUNT, Addition, BubbleSort, QuickSort, TaskEnvironment, TopologicalSort

_EXAMPLE_SIZES = (2, 8)
_TEST_SIZES: dict[type[TaskEnvironment], int] = {Addition: 1000, BubbleSort: 100, QuickSort: 100, TopologicalSort: 70}

Solver = Callable[[Any], object]


@dataclass(frozen=True)
class ProblemSampler:
    seed: int
    quick: bool = False
    """Whether to test on 3 problems of a fifth of the size, instead of 20."""

    def sample_examples(self, environment_type: type[TaskEnvironment], count: int) -> Iterator[TaskEnvironment]:
        """Yield `count` small training problems of `environment_type`."""
        generator = random.Random(f"examples/{self.seed}")
        return (environment_type.sample(generator.randint(*_EXAMPLE_SIZES), generator) for _ in range(count))

    def get_test_size(self, environment_type: type[TaskEnvironment]) -> int:
        """Return the size of the test problems of `environment_type`."""
        return _TEST_SIZES[environment_type] // (5 if self.quick else 1)

    def iter_outcomes(self, environment_type: type[TaskEnvironment], solver: Solver) -> Iterator[bool]:
        """Yield, for each test problem of `environment_type`, whether `solver` solves it."""
        generator = random.Random(f"tests/{self.seed}")
        return (
            environment_type.sample(self.get_test_size(environment_type), generator).is_solved_by(solver)
            for _ in range(3 if self.quick else 20)
        )

    def compute_accuracy(self, environment_type: type[TaskEnvironment], solver: Solver) -> float:
        """Return the fraction of the test problems of `environment_type` that `solver` solves."""
        outcomes = list(self.iter_outcomes(environment_type, solver))
        return sum(outcomes) / len(outcomes)


class DomainEncoder(nn.Module):
    """Embeds the observations of one environment type."""

    def __init__(self, environment_type: type[TaskEnvironment], width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(environment_type.OBSERVATION_SIZE * SYMBOL_COUNT, width)

    def forward(self, observations: Tensor) -> Tensor:
        """(..., entries) -> (..., width)"""
        return self.hidden(functional.one_hot(observations, SYMBOL_COUNT).flatten(-2).to(torch.float32)).relu()
