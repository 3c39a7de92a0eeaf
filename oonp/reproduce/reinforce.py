"""Learns appliers and their detectors from reward alone, by REINFORCE."""

import random
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product, takewhile
from operator import eq
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.nn import functional

from oonp.reproduce.environments import SYMBOL_COUNT, BubbleSort, StepLimitError
from oonp.training.losses import compute_reinforce_losses
from oonp.training.optimization import ScheduledOptimizer
from oonp.transitions.combinators import Applier, Combinator, Core, Program
from oonp.transitions.interpreter import run_program

_SEED_COUNT = 10
_UPDATE_COUNT, _PROBLEMS_PER_UPDATE, _ROLLOUTS_PER_PROBLEM = 500, 8, 6
_ENTROPY_COEFFICIENT = 0.05
_COMBINATORS = (Combinator.SEQ, Combinator.COND, Combinator.LINREC)
_PRIMITIVES = {"swap": BubbleSort.swap, "move_right": BubbleSort.move_right}
_OBSERVATIONS = torch.cartesian_prod(*map(torch.arange, (10, SYMBOL_COUNT, 2, 2)))
_OBSERVATION_INDICES = {tuple(observation): row for row, observation in enumerate(_OBSERVATIONS.tolist())}
_SWAP, _PASS = "conditional swap", "bubble pass"
_LENGTHS = {_SWAP: (2, 2), _PASS: (3, 7)}


class ApplierPolicy(nn.Module):
    """A stochastic applier: distributions over its combinator, each argument, and its detector's output."""

    def __init__(self, callable_names: Sequence[str]) -> None:
        super().__init__()
        self.callable_names = (None, *callable_names)
        sizes = (len(_COMBINATORS), *[len(self.callable_names)] * 3)
        self.logits = nn.ParameterList(map(torch.zeros, sizes))
        # Linear and zero-initialized: with gradients this noisy, ReLU units die before they learn.
        self.detector = nn.Parameter(torch.zeros(BubbleSort.OBSERVATION_SIZE, SYMBOL_COUNT, 2))

    def compute_log_probabilities(self) -> list[Tensor]:
        """Return a row for each of the four choices, then one for the detector, with two entries per observation."""
        bits = self.detector[torch.arange(BubbleSort.OBSERVATION_SIZE), _OBSERVATIONS].sum(1).log_softmax(1).flatten()
        return [*(functional.log_softmax(logits, 0) for logits in self.logits), bits]


class _RolloutSampler:
    """Runs programs sampled from the policies, and records each choice."""

    def __init__(self, policies: dict[str, ApplierPolicy], core: Core, choose: Callable[[list[float]], int]) -> None:
        self._policies, self._core, self._choose = policies, core, choose
        self.log_probabilities = {name: policy.compute_log_probabilities() for name, policy in policies.items()}
        self._probabilities = {
            name: [row.exp().tolist() for row in rows] for name, rows in self.log_probabilities.items()
        }
        self.choices: list[tuple[str, int, int]] = []

    def compute_reward(self, task: str, digits: list[int]) -> float:
        """Return the correct prefix of `digits` after `task`, as a fraction. The swap must not move the pointer."""
        self.choices = []
        appliers = {name: self._sample_applier(name) for name in self._policies}
        program = Program(task, appliers, {name: partial(self._detect, name) for name in appliers}, _PRIMITIVES)
        environment = BubbleSort(list(digits))
        environment.remaining_steps = 3 * len(digits)
        try:
            deque(run_program(program, environment, self._core), maxlen=0)
        except StepLimitError:
            return 0.0
        correct_prefix = takewhile(bool, map(eq, environment.digits, _apply_bubble_pass(digits), strict=False))
        return 0.0 if task == _SWAP and environment.pointer else sum(correct_prefix) / len(digits)

    def _sample_applier(self, name: str) -> Applier:
        names = self._policies[name].callable_names
        combinator = _COMBINATORS[self._sample_choice(name, 0, 0, len(_COMBINATORS))]
        first, second, third = (names[self._sample_choice(name, part, 0, len(names))] for part in (1, 2, 3))
        return Applier(combinator, name, (first, second, third))

    def _detect(self, name: str, environment: BubbleSort) -> bool:
        return bool(self._sample_choice(name, -1, 2 * _OBSERVATION_INDICES[environment.observe()], 2))

    def _sample_choice(self, name: str, part: int, start: int, count: int) -> int:
        choice = self._choose(self._probabilities[name][part][start : start + count])
        self.choices.append((name, part, start + choice))
        return choice


def measure_success_rates(
    core: Core, first_seed: int, *, curriculum: bool, seed_count: int = _SEED_COUNT
) -> tuple[float, float]:
    """Return the fractions of `seed_count` seeds that learn the conditional swap and the bubble pass.

    With `curriculum`, the swap is trained first; otherwise only the pass is rewarded.
    """
    successes = []
    for seed in range(first_seed, first_seed + seed_count):
        torch.manual_seed(seed)
        generator = random.Random(seed)
        policies = {_SWAP: ApplierPolicy(list(_PRIMITIVES)), _PASS: ApplierPolicy([*_PRIMITIVES, _SWAP])}
        if curriculum:
            _train_policies({_SWAP: policies[_SWAP]}, _SWAP, core, generator)
            policies[_SWAP].requires_grad_(False)
        for _ in range(1 if curriculum else 2):
            _train_policies(policies, _PASS, core, generator)
        with torch.no_grad():
            greedy = _RolloutSampler(policies, core, lambda probabilities: probabilities.index(max(probabilities)))
        pairs = (list(pair) for pair in product(range(10), repeat=2))
        long_arrays = (generator.choices(range(10), k=20) for _ in range(50))
        successes.append(
            [
                all(greedy.compute_reward(task, digits) == 1 for digits in tests)
                for task, tests in ((_SWAP, pairs), (_PASS, long_arrays))
            ]
        )
    return fmean(swap for swap, _ in successes), fmean(bubble for _, bubble in successes)


def _train_policies(policies: dict[str, ApplierPolicy], task: str, core: Core, generator: random.Random) -> None:
    optimizer = ScheduledOptimizer(torch.optim.Adam(nn.ModuleList(policies.values()).parameters(), lr=0.05, fused=True))
    for update in range(_UPDATE_COUNT):
        rollouts = _RolloutSampler(
            policies, core, lambda probabilities: generator.choices(range(len(probabilities)), probabilities)[0]
        )
        advantages = {name: [[0.0] * len(row) for row in rows] for name, rows in rollouts.log_probabilities.items()}
        for _ in range(_PROBLEMS_PER_UPDATE):
            digits = generator.choices(range(10), k=generator.randint(*_LENGTHS[task]))
            episodes = [(rollouts.compute_reward(task, digits), rollouts.choices) for _ in range(_ROLLOUTS_PER_PROBLEM)]
            baseline = fmean(reward for reward, _ in episodes)
            for reward, choices in episodes:
                for name, part, column in choices:
                    advantages[name][part][column] += (reward - baseline) / (
                        _PROBLEMS_PER_UPDATE * _ROLLOUTS_PER_PROBLEM
                    )
        losses, entropy_coefficient = [], _ENTROPY_COEFFICIENT * max(1 - 1.5 * update / _UPDATE_COUNT, 0)
        # A loop is worse than a sequence until its detector is accurate, so row 0, the combinator, is trained last.
        first_row = 1 if task == _PASS and update < _UPDATE_COUNT / 2 else 0
        for name, rows in rollouts.log_probabilities.items():
            losses += [
                compute_reinforce_losses(-row, torch.tensor(row_advantages), entropy_coefficient=0).sum()
                for row, row_advantages in zip(rows[first_row:], advantages[name][first_row:], strict=True)
            ]
            # The entropy bonus is the detector's alone, and is exact over all observations instead of sampled.
            losses.append(entropy_coefficient * (rows[-1].exp() * rows[-1]).mean())
        optimizer.minimize(torch.stack(losses).sum())


def _apply_bubble_pass(digits: list[int]) -> list[int]:
    result = list(digits)
    for index in range(len(result) - 1):
        result[index : index + 2] = sorted(result[index : index + 2])
    return result
